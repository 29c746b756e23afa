package workspace

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"vyred/scan"
)

// The benchmarks run on the folder in VYRED_CORPUS, or else on a made-up one. They never write into it.

func madeUpFile(n int) string {
	var text strings.Builder
	for line := range 1 + n%97*(n%5) {
		fmt.Fprintf(&text, "export function f%d(a, b) { return a.size > %d ? `${b} items` : 'none'; } // case %d\n", n, line*n, line)
	}
	return text.String()
}

func madeUp(b *testing.B, count int) *sandbox {
	content := files{}
	for n := range count {
		content[fmt.Sprintf("node_modules/p%d/lib%d/%d.js", n/100, n%10, n)] = madeUpFile(n)
	}
	defer outlastTick(b)
	return newSandbox(b, content)
}

func corpus(b *testing.B) *sandbox {
	if root := os.Getenv("VYRED_CORPUS"); root != "" {
		return &sandbox{b, absolute(root)}
	}
	return madeUp(b, 3000)
}

// cpuTime returns the processor time that some work takes, on all threads.
func cpuTime(work func()) time.Duration {
	now := func() time.Duration {
		var usage syscall.Rusage
		_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
		return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	start := now()
	work()
	return now() - start
}

func residentMB(b *testing.B) float64 {
	text, err := os.ReadFile("/proc/self/statm")
	must(b, err)
	pages, err := strconv.Atoi(strings.Fields(string(text))[1])
	must(b, err)
	return float64(pages*os.Getpagesize()) / 1e6
}

func liveHeap() float64 {
	runtime.GC()
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}

func BenchmarkScan(b *testing.B) {
	s := corpus(b)
	var bare, cold, warm time.Duration
	var sourceBytes, indexBytes int64
	for b.Loop() {
		dir := b.TempDir()
		indexed := func() {
			store := openIndex(b, dir)
			s.scan(Options{Index: store})
			must(b, store.Close())
		}
		bare += cpuTime(func() { sourceBytes += s.scan(Options{}).Stats.Bytes })
		cold += cpuTime(indexed)
		warm += cpuTime(indexed)
		stats, err := openIndex(b, dir).Stats()
		must(b, err)
		indexBytes += stats.Bytes
	}
	for unit, total := range map[string]time.Duration{"no-index-cpu-ms": bare, "cold-cpu-ms": cold, "warm-cpu-ms": warm} {
		b.ReportMetric(total.Seconds()*1000/float64(b.N), unit)
	}
	b.ReportMetric(100*float64(indexBytes)/float64(sourceBytes), "index-%-of-source")
}

// walkAndRead does what a scan without an index does, but for the scanning.
func walkAndRead(b *testing.B, path string) {
	named, err := newRoot(path)
	must(b, err)
	m := newMirror(Options{Backend: onCPU()}, newPolicy([]root{named}, Settings{}, &projects{}, newNotices(nil)), nil)
	s, r := m.scheduler, reader{}
	defer s.queue.dropFree()
	defer r.leaveFolder()
	for m.survey.walkAll(b.Context()); len(s.arrived) > 0; {
		s.queue.push(s.arrived)
		s.arrived = nil
		for batch, memory := s.queue.take(s.backend); batch != nil; batch, memory = s.queue.take(s.backend) {
			rest := memory.bytes
			for _, f := range batch {
				it := item{file: f, stamp: f.stamp}
				data, err := r.read(&it, rest)
				rest, it.done = rest[len(data):], !errors.Is(err, errNoRoom)
				s.conclude(&it)
			}
			s.queue.release(memory)
		}
	}
}

// BenchmarkWalkAndRead compares walkAndRead with the standard library's walk and read.
func BenchmarkWalkAndRead(b *testing.B) {
	s := corpus(b)
	var ours, standard time.Duration
	for b.Loop() {
		ours += cpuTime(func() { walkAndRead(b, s.root) })
		standard += cpuTime(func() {
			must(b, filepath.WalkDir(s.root, func(path string, entry fs.DirEntry, err error) error {
				if err == nil && entry.Type().IsRegular() && scan.LanguageOf(path) != nil {
					_, err = os.ReadFile(path)
				}
				return err
			}))
		})
	}
	b.ReportMetric(ours.Seconds()*1000/float64(b.N), "cpu-ms")
	b.ReportMetric(ours.Seconds()/standard.Seconds(), "x-standard-library")
}

func BenchmarkTenTimesTheFiles(b *testing.B) {
	few, many := madeUp(b, 2000), madeUp(b, 20_000)
	var cold, warm [2]time.Duration
	for b.Loop() {
		for i, s := range []*sandbox{few, many} {
			store := openIndex(b, b.TempDir())
			cold[i] += cpuTime(func() { s.scan(Options{Index: store}); must(b, store.Flush()) })
			warm[i] += cpuTime(func() { s.scan(Options{Index: store}) })
		}
	}
	b.ReportMetric(cold[1].Seconds()/cold[0].Seconds(), "x-cold")
	b.ReportMetric(warm[1].Seconds()/warm[0].Seconds(), "x-warm")
}

// startOnCorpus returns a daemon that has indexed the corpus, and a second root that may be written to.
func startOnCorpus(b *testing.B) *live {
	l := newSandbox(b, files{"node_modules/keep.js": ""}).start(DaemonOptions{Options: Options{Backend: onCPU(), Index: openIndex(b, b.TempDir())}}, ".")
	must(b, l.AddRoot(corpus(b).root))
	must(b, l.Settle(b.Context()))
	return l
}

// BenchmarkDroppedFile times a new package from its first folder to its finding.
func BenchmarkDroppedFile(b *testing.B) {
	l := startOnCorpus(b)
	var worst time.Duration
	for n := 0; b.Loop(); n++ {
		name, start := fmt.Sprintf("node_modules/p%d/lib/index.js", n), time.Now()
		l.write(files{name: fmt.Sprintf("require('./m%d');", n) + concealed})
		if !eventually(func() (shown bool) { l.with(func() { _, shown = l.screen[l.path(name)] }); return shown }) {
			b.Fatal("the file was never flagged")
		}
		worst = max(worst, time.Since(start))
	}
	b.ReportMetric(worst.Seconds()*1000, "worst-ms")
}

func BenchmarkIdleDaemon(b *testing.B) {
	startOnCorpus(b)
	time.Sleep(3 * restTime)
	var used time.Duration
	for b.Loop() {
		used += cpuTime(func() { time.Sleep(time.Second) })
	}
	b.ReportMetric(100*used.Seconds()/b.Elapsed().Seconds(), "%-of-a-core")
	b.ReportMetric(residentMB(b), "resident-MB")
}

// BenchmarkHundredThousandEdits types into a buffer, saves now and then, and reports how much the heap grew.
func BenchmarkHundredThousandEdits(b *testing.B) {
	l := newSandbox(b, nil).start(DaemonOptions{Options: Options{Index: openIndex(b, b.TempDir())}}, ".")
	buffer, text := l.Open(l.path("a.js"), ""), madeUpFile(21)
	edit := func(from, to int) float64 {
		for n := from; n < to; n++ {
			edited := fmt.Sprintf("%seval(x%d)", text, n)
			if l.analyze(buffer, edited, "eval warning"); n%100 == 0 {
				l.write(files{"a.js": edited})
			}
		}
		l.settled()
		must(b, l.options.Index.Flush())
		return liveHeap()
	}
	var growth float64
	for b.Loop() {
		before := edit(0, 1000)
		growth = edit(1000, 101_000) - before
	}
	b.ReportMetric(growth/1000, "heap-growth-KB")
}
