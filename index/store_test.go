package index

import (
	"bytes"
	"compress/gzip"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"vyred/ops"
)

var update = flag.Bool("update", false, "rewrite the fixture of the current version")

// sample is an entry that follows from its number, so that any process can check it.
type sample struct {
	key, alias Key
	tokens     ops.TokenMap
	findings   []byte
}

func sampleOf(n, size int) sample {
	random := rand.New(rand.NewPCG(uint64(n), 1))
	size += n % 7
	packed := make([]byte, ops.PackedLen(size))
	for i := range packed {
		packed[i] = byte(random.Uint32()) & 0x77
	}
	name := fmt.Appendf(nil, "%d", n)
	return sample{NewKey("content", name), NewKey("alias", name), ops.NewTokenMap(packed, size), bytes.Repeat(name, n%3)}
}

func (e sample) put(s *Store) {
	s.Put(e.key, e.tokens, e.findings)
	s.Alias(e.alias, e.key)
}

// isIn fails the test if the store gives a wrong answer, and reports whether it gave one at all.
func (e sample) isIn(t *testing.T, s *Store) bool {
	t.Helper()
	all := true
	for _, key := range []Key{e.key, e.alias} {
		findings, ok := s.Findings(key)
		if ok && !bytes.Equal(findings, e.findings) {
			t.Fatalf("findings are %q, want %q", findings, e.findings)
		}
		all = all && ok
	}
	tokens, ok := s.TokenMap(e.alias)
	if ok && !tokens.Equal(e.tokens) {
		t.Fatal("the token map is not the one that was stored")
	}
	return all && ok
}

type messages struct {
	mu   sync.Mutex
	told []string
}

func (m *messages) add(message string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.told = append(m.told, message)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t testing.TB, options Options) *Store {
	t.Helper()
	s, err := Open(options)
	must(t, err)
	t.Cleanup(func() { _ = s.Close() })
	return s
}

// fill stores samples from one number up to another, a few to a pack, and closes the index.
func fill(t *testing.T, options Options, from, to, size int) {
	t.Helper()
	s := open(t, options)
	for n := from; n < to; n++ {
		if sampleOf(n, size).put(s); n%4 == 3 {
			must(t, s.Flush())
		}
	}
	must(t, s.Close())
}

func TestEntriesAreFoundAtOnceAndAfterARestart(t *testing.T) {
	options := Options{Dir: filepath.Join(t.TempDir(), "a folder?with#odd%41names")}
	samples := []sample{sampleOf(0, 0), sampleOf(7, 1), sampleOf(2, 1000), sampleOf(4, 2*packBytes+1)}
	s := open(t, options)
	for _, e := range samples {
		if e.isIn(t, s) {
			t.Fatal("a hit before anything was stored")
		}
		if e.put(s); !e.isIn(t, s) {
			t.Fatalf("a miss just after storing %d bytes", e.tokens.Len())
		}
	}
	must(t, s.Close())
	s = open(t, options)
	var sourceBytes int64
	for _, e := range samples {
		if sourceBytes += int64(e.tokens.Len()); !e.isIn(t, s) {
			t.Errorf("a miss for %d bytes after a restart", e.tokens.Len())
		}
	}
	stats, err := s.Stats()
	must(t, err)
	if stats.Entries != len(samples) || stats.SourceBytes != sourceBytes || filepath.Dir(stats.Path) != options.Dir {
		t.Errorf("stats are %+v", stats)
	}
}

func TestManyGoroutinesFillManyPacks(t *testing.T) {
	options := Options{Dir: t.TempDir()}
	s := open(t, options)
	const writers, each = 4, packEntries / 2
	var group sync.WaitGroup
	for w := range writers {
		group.Go(func() {
			for n := w * each; n < (w+1)*each; n++ {
				e := sampleOf(n, 10)
				e.put(s)
				if findings, ok := s.Findings(e.alias); !ok || !bytes.Equal(findings, e.findings) {
					t.Errorf("entry %d is %q, %v on its way to the disk", n, findings, ok)
				}
			}
		})
	}
	group.Wait()
	must(t, s.Close())
	s = open(t, options)
	for n := 0; n < writers*each; n += 37 {
		if !sampleOf(n, 10).isIn(t, s) {
			t.Fatalf("entry %d is lost", n)
		}
	}
}

func TestRecipeAndContentCannotTradeBytes(t *testing.T) {
	if NewKey("ab", []byte("c")) == NewKey("a", []byte("bc")) {
		t.Error("two recipes share a key")
	}
}

func TestKeysWithOneTagAreToldApart(t *testing.T) {
	s := open(t, Options{Dir: t.TempDir()})
	a, b, absent := sampleOf(1, 10), sampleOf(2, 10), sampleOf(4, 10)
	copy(b.key[:tagLen], a.key[:])
	copy(absent.key[:tagLen], a.key[:])
	for _, e := range []sample{a, b} {
		e.put(s)
		must(t, s.Flush())
	}
	if _, hit := s.Findings(absent.key); hit || !a.isIn(t, s) || !b.isIn(t, s) {
		t.Error("a tag was taken for a key")
	}
}

func TestSizeIsBoundedAndWhatIsUsedStays(t *testing.T) {
	clock := time.Now()
	now = func() time.Time { return clock }
	defer func() { now = time.Now }()
	const size = 20_000
	options := Options{Dir: t.TempDir(), MaxBytes: 768 << 10}
	for round := range 12 {
		clock = clock.Add(2 * useResolution)
		fill(t, options, 24*round, 24*round+24, size)
		clock = clock.Add(2 * useResolution)
		s := open(t, options)
		if !sampleOf(0, size).isIn(t, s) || !sampleOf(24*round+23, size).isIn(t, s) {
			t.Fatalf("round %d: the entry in use or the newest was evicted", round)
		}
		must(t, s.Close())
		file, err := os.Stat(s.Path())
		must(t, err)
		if file.Size() > options.MaxBytes {
			t.Fatalf("round %d: the index has %d bytes", round, file.Size())
		}
	}
	if sampleOf(5, size).isIn(t, open(t, options)) {
		t.Error("an unused entry outlived four times the bound")
	}
}

func TestCleanEmptiesTheIndexAndRemovesOtherVersions(t *testing.T) {
	options := Options{Dir: t.TempDir()}
	fill(t, options, 0, 16, 100_000)
	for _, name := range []string{"index-v0.db", "index-v99.db-wal", "notes.txt"} {
		must(t, os.WriteFile(filepath.Join(options.Dir, name), nil, 0o600))
	}
	s, other := open(t, options), open(t, options)
	must(t, s.Clean())
	stats, err := other.Stats()
	must(t, err)
	if stats.Entries != 0 || stats.Bytes > 200<<10 || sampleOf(1, 100_000).isIn(t, other) {
		t.Errorf("after Clean: %+v", stats)
	}
	left, _ := filepath.Glob(filepath.Join(options.Dir, "*"))
	left = slices.DeleteFunc(left, func(name string) bool { return slices.Contains(s.db.files(), name) })
	if len(left) != 1 || filepath.Base(left[0]) != "notes.txt" {
		t.Errorf("Clean left %q, want only notes.txt", left)
	}
}

func TestDefaultDirFollowsTheVariable(t *testing.T) {
	want := t.TempDir()
	t.Setenv("VYRED_CACHE_DIR", want)
	if got := filepath.Dir(open(t, Options{}).Path()); got != want {
		t.Errorf("the index is in %s, want %s", got, want)
	}
}

// A change of format that keeps the version fails here.
func TestFixtureOfThisVersionOpens(t *testing.T) {
	name := fmt.Sprintf("index-v%d.db", version)
	fixture, options := filepath.Join("testdata", name+".gz"), Options{Dir: t.TempDir()}
	if *update {
		fill(t, options, 0, 8, 40)
		data, err := os.ReadFile(filepath.Join(options.Dir, name))
		must(t, err)
		var packed bytes.Buffer
		w := gzip.NewWriter(&packed)
		_, err = w.Write(data)
		must(t, err)
		must(t, w.Close())
		must(t, os.WriteFile(fixture, packed.Bytes(), 0o600))
	}
	unpackFixture(t, name, options.Dir)
	s := open(t, options)
	for n := range 8 {
		if !sampleOf(n, 40).isIn(t, s) {
			t.Errorf("entry %d of the fixture is a miss", n)
		}
	}
}

func unpackFixture(t *testing.T, name, dir string) {
	packed, err := os.ReadFile(filepath.Join("testdata", name+".gz"))
	must(t, err)
	r, err := gzip.NewReader(bytes.NewReader(packed))
	must(t, err)
	data, err := io.ReadAll(r)
	must(t, err)
	must(t, os.WriteFile(filepath.Join(dir, name), data, 0o600))
}

func TestAnEarlierVersionIsRemovedAndALaterOneKept(t *testing.T) {
	options := Options{Dir: t.TempDir(), Notify: func(message string) { t.Error(message) }}
	unpackFixture(t, "index-v1.db", options.Dir)
	for _, name := range []string{"index-v1.db-wal", "index-v1.db-shm", "index-v99.db"} {
		must(t, os.WriteFile(filepath.Join(options.Dir, name), nil, 0o600))
	}
	s := open(t, options)
	if sampleOf(1, 40).isIn(t, s) {
		t.Error("an entry of version 1 is a hit")
	}
	left, _ := filepath.Glob(filepath.Join(options.Dir, "*"))
	left = slices.DeleteFunc(left, func(name string) bool { return slices.Contains(s.db.files(), name) })
	if len(left) != 1 || filepath.Base(left[0]) != "index-v99.db" {
		t.Errorf("opening left %q, want only index-v99.db", left)
	}
}

func FuzzCatalog(f *testing.F) {
	p, e := newPack(), sampleOf(1, 9)
	p.add(e.key, entry{textLen: e.tokens.Len(), findings: e.findings})
	p.add(e.alias, entry{alias: &e.key})
	f.Add(p.seal(e.tokens.Packed()).catalog[4:])
	f.Fuzz(func(t *testing.T, body []byte) {
		sum := checksum(body)
		c, err := parseCatalog(1, append([]byte{byte(sum), byte(sum >> 8), byte(sum >> 16), byte(sum >> 24)}, body...))
		if err != nil {
			return
		}
		for _, e := range c.entries {
			if e.offset+ops.PackedLen(e.textLen) > c.mapsLen {
				t.Fatalf("%+v lies outside %d bytes of maps", e, c.mapsLen)
			}
		}
	})
}
