package workspace

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"vyred/ops"
	"vyred/scan"
)

// lendingBackend marks the memory that it lends, so that a batch can tell where it lies.
type lendingBackend struct {
	*hookedBackend
	lending    sync.Mutex
	lent, back int
}

const lentMark = 0xA5

func (b *lendingBackend) Share(size int) ([]byte, func()) {
	b.lending.Lock()
	defer b.lending.Unlock()
	b.lent++
	return []byte(strings.Repeat("\xA5", size)), func() { b.back++ }
}

func TestLargeBatchesUseTheBackendsMemory(t *testing.T) {
	s := newSandbox(t, files{"a.js": plain, "b.js": markup})
	b := &lendingBackend{hookedBackend: hook(2*smallSlab, func(_ context.Context, sources []ops.Source) error {
		for _, source := range sources {
			if source.Into[:1][0] != lentMark {
				t.Error("a map is not in lent memory")
			}
		}
		return nil
	})}
	if s.expect(s.scan(Options{Backend: b}), "a.js eval", "b.js document-write"); b.lent != 1 || b.back != 1 {
		t.Errorf("%d slabs were lent, and %d given back", b.lent, b.back)
	}
}

func TestLargeFilesShareABudgetAndSmallOnesPassThem(t *testing.T) {
	in := &folder{scope: scope{territory: &territory{}, project: defaultProject()}}
	var waiting []*file
	for i, size := range []int64{10, 40 << 20, 200 << 20, 30 << 20} {
		waiting = append(waiting, &file{name: fmt.Sprint(i), folder: in, rules: defaultRules(), stamp: stamp{size: size}, queued: true})
	}
	q := newQueue()
	defer q.dropFree()
	q.push(waiting)
	take := func(want string) slab {
		batch, memory := q.take(onCPU())
		if len(batch) != 1 || batch[0].name != want {
			t.Errorf("took %v, want file %s", batch, want)
		}
		return memory
	}
	largest := take("2")
	q.release(take("0"))
	next := make(chan slab)
	go func() { next <- take("1") }()
	select {
	case <-next:
		t.Fatal("a second large file was given memory beyond the budget")
	case <-time.After(20 * time.Millisecond):
	}
	q.release(largest)
	reused, beside := <-next, take("3")
	if &reused.bytes[0] != &largest.bytes[0] || &beside.bytes[0] != &largest.bytes[len(reused.bytes)] {
		t.Error("two smaller files did not share the slab")
	}
	q.release(reused)
	q.release(beside)
}

func TestAFileThatChangedSinceItsHashbangWasReadIsLookedAtAgain(t *testing.T) {
	looked, read := stamp{size: 30, changed: 1}, stamp{size: 3 << 20, changed: 2}
	for name, c := range map[string]struct {
		byName      *scan.Language
		items       []item
		wantTrusted bool
	}{
		"unchanged":                      {nil, []item{{stamp: looked, done: true}}, true},
		"changed":                        {nil, []item{{stamp: read, done: true}}, false},
		"too large now for its batch":    {nil, []item{{stamp: read}, {stamp: read, done: true}}, false},
		"changed, but known by its name": {scan.JavaScript, []item{{stamp: read, done: true}}, true},
	} {
		tree := newTree(nil)
		tree.linker = scan.NewLinker(scan.LinkOptions{})
		f := &file{name: "run", folder: &folder{path: t.TempDir()}, stamp: looked, byName: c.byName, language: scan.JavaScript, queued: true}
		for _, it := range c.items {
			it.file, it.settled, it.digest = f, true, 1
			(&scheduler{ledger: tree}).conclude(&it)
		}
		if f.current != c.wantTrusted || (f.digest != 0) != c.wantTrusted {
			t.Errorf("%s: current is %v, and the digest %d", name, f.current, f.digest)
		}
	}
}
