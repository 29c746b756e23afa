package conform

import (
	"errors"

	"vyred/gpu"
	"vyred/internal/cpu"
	"vyred/internal/device"
	"vyred/internal/pipeline"
	"vyred/ops"
)

// Subject is a backend to check. Whoever makes one closes its Backend.
type Subject struct {
	Name    string
	Backend ops.Backend
	// Slow subjects get a sample of each large class, and not all of it.
	Slow bool
}

// The devices get small chunks, batches and dispatches, so that small inputs reach every edge.
const (
	chunkBytes = 256
	batchBytes = 4096
	maxGroups  = 2
	// defaultChunkBytes is the edge that a backend with default options has.
	defaultChunkBytes = 1024
)

// CPU returns the tuned CPU backend.
func CPU() Subject { return Subject{Name: "cpu", Backend: cpu.New()} }

// Interpreter returns the GPU's kernels and pipeline, run by the IR interpreter with poisoned buffers. It
// needs no GPU, and also fails on what a GPU would let pass, such as an index out of range.
func Interpreter() Subject { return onDevice("interpreter", device.Interpreter{}) }

func onDevice(name string, d device.Device) Subject {
	options := pipeline.Options{BatchBytes: batchBytes, ChunkBytes: chunkBytes, MaxGroups: maxGroups, Poison: true}
	return Subject{Name: name, Backend: pipeline.New(d, options), Slow: true}
}

// GPU opens the WebGPU backend, on a software adapter if there is no other, with poisoned buffers. It
// returns it twice: with small batches, and with those of everyday use. Its error is that of gpu.Open.
func GPU() ([]Subject, error) {
	small, err := gpu.Open(gpu.Options{AllowSoftware: true, Poison: true, BatchBytes: batchBytes, ChunkBytes: chunkBytes, MaxGroups: maxGroups})
	if err != nil {
		return nil, err
	}
	full, err := gpu.Open(gpu.Options{AllowSoftware: true, Poison: true})
	if err != nil {
		return nil, errors.Join(err, small.Close())
	}
	return []Subject{{Name: "gpu", Backend: full}, {Name: "gpu, small batches", Backend: small}}, nil
}
