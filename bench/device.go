//go:build linux

package main

import (
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync/atomic"
	"time"

	"vyred/gpu"
	"vyred/internal/cpu"
	"vyred/internal/parallel"
	"vyred/ops"
)

const gigabyte = 1e9

// needsGPU reports a part as left out if its error only says that the machine has no hardware GPU.
func needsGPU(err error) error {
	var failure *gpu.Error
	if errors.As(err, &failure) {
		fmt.Println("  left out:", err)
		return nil
	}
	return err
}

// devices is the GPU opened twice, since timing its kernels keeps batches from overlapping.
type devices struct {
	plain, timed *gpu.Backend
	busy         atomic.Int64
}

// contenders returns two views of the same work: from host to host, and on the device alone.
func (d *devices) contenders(work func(*gpu.Backend) error) (hostToHost, onDevice contender) {
	return inProcess(func() error { return work(d.plain) }), func() (sample, error) {
		d.busy.Store(0)
		err := work(d.timed)
		return sample{wall: time.Duration(d.busy.Load())}, err
	}
}

func (b *bench) device() (err error) {
	d := new(devices)
	if d.plain, err = gpu.Open(gpu.Options{}); err != nil {
		return needsGPU(err)
	}
	defer d.plain.Close()
	if d.timed, err = gpu.Open(gpu.Options{Profile: func(_ string, elapsed time.Duration) { d.busy.Add(int64(elapsed)) }}); err != nil {
		return err
	}
	defer d.timed.Close()
	row("adapter", "%s, %s", d.plain.Adapter(), d.plain.Info().Driver)
	return errors.Join(b.tokenizeOn(d, 1), b.tokenizeOn(d, b.corpus.copiesFor(gigabyte)), b.decodeOn(d))
}

func (b *bench) tokenizeOn(d *devices, copies int) error {
	var forGPU, forCPU []ops.Source
	for range copies {
		for _, f := range b.corpus.files {
			text := bytes.Clone(f.text)
			forGPU = append(forGPU, ops.Source{Op: ops.TokenizeJS, Text: text, Into: make([]byte, ops.PackedLen(len(text)))})
			forCPU = append(forCPU, ops.Source{Op: ops.TokenizeJS, Text: text, Into: make([]byte, ops.PackedLen(len(text)))})
		}
	}
	var results []ops.Tokens
	hostToHost, onDevice := d.contenders(func(backend *gpu.Backend) (err error) {
		results, err = backend.Tokenize(context.Background(), forGPU)
		return err
	})
	// Largest first, so that no core is left with a large file at the end.
	queue := slices.SortedFunc(slices.Values(forCPU), func(a, b ops.Source) int { return len(b.Text) - len(a.Text) })
	// A turn is short, and the first few still take memory for some lane.
	medians, err := inTurns(3*b.turns, hostToHost, onDevice, inProcess(func() error { return tokenizeOnEveryCore(queue) }))
	if err != nil {
		return err
	}
	size, hostBytes := copies*b.corpus.bytes, 0
	for i, result := range results {
		if hostBytes += result.HostBytes; !bytes.Equal(result.Map.Packed(), forCPU[i].Into) {
			return fmt.Errorf("the backends differ on %s", b.corpus.files[i%len(b.corpus.files)].path)
		}
	}
	row(fmt.Sprintf("tokenizing %d MB", size/1e6), "maps equal; the host lexed %.2f%%", 100*float64(hostBytes)/float64(size))
	row("  GPU, on the device", "%6.1f GB/s", rate(size, medians[1].wall)/gigabyte)
	row("  GPU, host to host", "%6.1f GB/s %7.3f s CPU", rate(size, medians[0].wall)/gigabyte, medians[0].cpu.Seconds())
	row(fmt.Sprintf("  CPU, %d cores", runtime.NumCPU()), "%6.1f GB/s %7.3f s CPU", rate(size, medians[2].wall)/gigabyte, medians[2].cpu.Seconds())
	return nil
}

func tokenizeOnEveryCore(sources []ops.Source) error {
	lexer, err := cpu.LexerFor(ops.TokenizeJS)
	if err != nil {
		return err
	}
	parallel.Each(len(sources), func(i int) { lexer.Tokenize(sources[i].Into, sources[i].Text) })
	return nil
}

func (b *bench) decodeOn(d *devices) error {
	const plainBytes, smallRegion = 96 << 20, 128
	var plain []byte
	for i := 0; len(plain) < plainBytes; i++ {
		plain = append(plain, b.corpus.files[i%len(b.corpus.files)].text...)
	}
	encoded := base64.StdEncoding.AppendEncode(nil, plain[:plainBytes])
	for _, c := range []struct {
		op   ops.ID
		size int
	}{{ops.DecodeBase64, len(encoded)}, {ops.DecodeBase64, smallRegion}, {ops.DecodeBase64JS, len(encoded)}, {ops.DecodeBase64JS, smallRegion}} {
		op, size := c.op, c.size
		regions := slices.Collect(slices.Chunk(encoded, size))
		var outputs []ops.Output
		hostToHost, onDevice := d.contenders(func(backend *gpu.Backend) (err error) {
			outputs, err = backend.Transform(context.Background(), op, regions)
			return err
		})
		medians, err := inTurns(b.turns, hostToHost, onDevice)
		if err != nil {
			return err
		}
		for i, output := range outputs {
			if !bytes.Equal(output.Bytes, plain[i*size/4*3:][:size/4*3]) {
				return fmt.Errorf("region %d of base64 is wrong", i)
			}
		}
		row(fmt.Sprintf("%s, %d x %d", op, len(regions), size), "%6.1f GB/s on the device, %.1f GB/s host to host",
			rate(len(encoded), medians[1].wall)/gigabyte, rate(len(encoded), medians[0].wall)/gigabyte)
	}
	return nil
}
