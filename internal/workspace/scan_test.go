package workspace

import (
	"context"
	"errors"
	"fmt"
	"os"
	"reflect"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"

	"vyred/internal/config"
	"vyred/ops"
	"vyred/scan"
)

const hashbang = "#!/usr/bin/env node\n"

// A row is a tree of files, the paths to name, and the start of each line of the result.
func TestWhatIsScannedAndShown(t *testing.T) {
	const settings = "exclude = ['gen/', './b.js']\n[severity]\neval = 'error'\ndocument-write = 'off'"
	for name, c := range map[string]struct {
		files   files
		options Options
		paths   []string
		want    []string
	}{
		"by extension in any case, or by hashbang": {
			files: files{
				".hidden/a.js": plain, "B.TSX": plain, "notes.txt": plain, "run": hashbang + plain, "run.cgi": "\uFEFF" + hashbang + plain,
				"shell": "#!/bin/sh\n" + plain, "empty.js": "", "folder.js/c.mjs": plain,
			},
			want: []string{".hidden/a.js eval", "B.TSX eval", "folder.js/c.mjs eval", "run eval", "run.cgi eval"},
		},
		"only a real .git folder is left out": {
			files: repository(".", repository("node_modules/p", files{".git/hooks/a.js": concealed, "fake/.git/a.js": plain, "node_modules/p/.git/a.js": concealed})),
			want:  []string{"fake/.git/a.js eval", "node_modules/p/.git/a.js eval error"},
		},
		"third-party files show only errors": {
			files: files{
				".gitignore": "\uFEFFdist/\r\n*.gen.js\r\n", "a.js": plain, "a.gen.js": plain, "dist/a.js": plain, "dist/b.js": concealed,
				"Vendor/a.js": plain, "lib/site-packages/a.js": plain, "node_modules/p/a.js": plain + concealed,
				"sub/.gitignore": "!dist/\nlocal.js", "sub/dist/a.js": plain, "sub/local.js": plain, "local.js": plain,
			},
			want: []string{"a.js eval warning", "dist/b.js eval error", "local.js eval", "node_modules/p/a.js eval error", "sub/dist/a.js eval"},
		},
		"ignore rules reach down to a root, but not into another repository": {
			files: repository(".", repository("src/inner", files{
				".gitignore": "a.js", ".git/info/exclude": "b.js", "src/a.js": plain, "src/b.js": plain, "src/c.js": plain, "src/inner/a.js": plain,
			})),
			paths: []string{"src"},
			want:  []string{"src/c.js eval", "src/inner/a.js eval"},
		},
		"comments count only in the user's own files": {
			files:   files{".gitignore": "b.js", "a.js": ignored + "\n" + markup, "b.js": ignored, "node_modules/p/a.js": ignored},
			options: Options{All: true},
			want:    []string{"a.js document-write", "b.js eval", "node_modules/p/a.js eval"},
		},
		"the configuration excludes and sets severities": {
			files: files{config.FileName: settings, "a.js": plain + markup, "b.js": plain, "src/b.js": plain, "src/gen/a.js": plain},
			want:  []string{"a.js eval error", "src/b.js eval error"},
		},
		"a named file has its project's configuration": {
			files: repository(".", files{config.FileName: settings, "src/a.js": plain, "b.js": plain, "gen/a.js": plain, "c.js": plain}),
			paths: []string{"src/a.js", "b.js", "gen"},
			want:  []string{"src/a.js eval error"},
		},
		"a dependency is third-party even as the root, and has no configuration": {
			files: files{"node_modules/p/.vyred.toml": "exclude = ['*']", "node_modules/p/a.js": plain + "// vyred-ignore eval: fine\n" + concealed, "alias": "-> node_modules/p"},
			paths: []string{"node_modules/p", "alias"},
			want:  []string{"alias/a.js eval error", "node_modules/p/a.js eval error"},
		},
		"a git-ignored configuration does not count": {
			files: files{".gitignore": ".vyred.toml", config.FileName: settings, "b.js": plain},
			want:  []string{"b.js eval warning"},
		},
		"untrusted trees have no say": {
			files:   files{config.FileName: "not even TOML", ".gitignore": "*", "a.js": ignored, "node_modules/a.js": plain},
			options: Options{Untrusted: true},
			want:    []string{"a.js eval warning"},
		},
		"the user's own sinks": {
			files: files{config.FileName: "[[sink]]\nname = 'db.raw'\nrule = 'raw-sql'\nseverity = 'error'", "a.js": "db.raw(q); other.raw(q)"},
			want:  []string{"a.js raw-sql error"},
		},
		"overlapping paths give each file once, under its innermost root": {
			files: files{"a.js": plain, "sub/a.js": plain, "sub/.vyred.toml": settings},
			paths: []string{"sub/a.js", ".", "sub", "a.js", "."},
			want:  []string{"a.js eval warning", "sub/a.js eval error"},
		},
		"links": {
			files: files{
				"data.txt": plain, "a.js": "-> data.txt", "lib/b.js": plain, "bin/b": "-> ../lib/b.js", "same": "-> lib", "lib/up": "-> ..",
				"../away/c.js": plain, "out": "-> ../away", "out.js": "-> ../away/c.js", "lost.js": "-> nowhere", "x.js": "-> y.js", "y.js": "-> x.js",
			},
			want: []string{
				"a.js eval", "lib/b.js eval", "x.js skipped: a loop", "y.js skipped: a loop",
				"lib/up " + LinkLoops, "lost.js " + LinkDangles, "out " + LinkLeaves, "out.js " + LinkLeaves,
			},
		},
		"named links are followed": {
			files: files{"../away/c.js": plain, "out": "-> ../away", "out.js": "-> ../away/c.js", "lost.js": "-> nowhere", "notes.txt": plain},
			paths: []string{".", "out", "out.js", "lost.js", "notes.txt"},
			want:  []string{"out.js eval", "out/c.js eval", "lost.js skipped: a link that points at nothing", "notes.txt skipped: neither"},
		},
		"what code points at is JavaScript": {
			files: repository(".", files{
				"a.js":        "require('./one.png'); require('./lib/bare'); require('./.git/hooks/x'); require('./b'); require('./same/six.txt'); require('../away.txt')",
				"one.png":     "require('./two.dat');" + plain,
				"two.dat":     "require('./one.png');" + plain,
				"lib/bare":    plain,
				"lib/six.txt": plain, "same": "-> lib", "b.js": plain, ".git/hooks/x.js": plain, "../away.txt": plain, "unused.txt": plain,
				"package.json": `{"main": "main.txt", "bin": {"tool": "./tool"}}`, "main.txt": plain, "tool": plain,
			}),
			want: []string{
				".git/hooks/x.js eval", "b.js eval", "lib/bare eval", "lib/six.txt eval", "main.txt eval", "one.png eval", "tool eval", "two.dat eval",
				"../away.txt " + LinkLeaves,
			},
		},
		"a named file brings along what it points at": {
			files: repository(".", files{"src/a.js": "require('../data'); require('./b')", "data": plain, "src/b.js": plain}),
			paths: []string{"src/a.js"},
			want:  []string{"data eval"},
		},
		"binary data is reported, and hides nothing": {
			files: files{"a.js": plain + "//" + strings.Repeat("\x00\x01", 50), "b.js": plain + "// one \x00, and caf\xe9", "c.js": "require('./d.png')", "d.png": "\x00\x00\x00\x00\x00"},
			want:  []string{"a.js eval", "b.js eval", "a.js skipped: binary"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSandbox(t, c.files)
			s.expect(s.scan(c.options, c.paths...), c.want...)
			c.options.Index = openIndex(t, t.TempDir())
			for range 2 {
				s.expect(s.scan(c.options, c.paths...), c.want...)
			}
		})
	}
}

func TestStatsAndProgress(t *testing.T) {
	s := newSandbox(t, files{config.FileName: "exclude = ['gen', 'c.js']", "a.js": ignored, "node_modules/b.js": plain, "c.js": plain, "gen/d.js": plain, "e.txt": plain})
	var last Progress
	got := s.scan(Options{OnProgress: func(p Progress) { last = p }}).Stats
	size := int64(len(ignored + plain))
	if want := (Stats{Files: 2, Bytes: size, CPUBytes: size, Suppressed: 1, Hidden: 1, Excluded: 2, Unread: Unread{ByExtension: map[string]int{".toml": 1, ".txt": 1}}}); !reflect.DeepEqual(got, want) {
		t.Errorf("stats are %+v, want %+v", got, want)
	}
	if want := (Progress{2, 2, size, size, true}); last != want {
		t.Errorf("the last progress is %+v, want %+v", last, want)
	}
}

func TestInputs(t *testing.T) {
	s := newSandbox(t, files{config.FileName: "severity.eval = 'error'"})
	t.Chdir(s.root)
	result, err := Scan(t.Context(), Options{Backend: onCPU()}, nil,
		Input{Name: "-", Data: []byte(plain)}, Input{Name: "a.json", Data: []byte(`{}`)}, Input{Name: "huge", Data: make([]byte, scan.MaxFileSize+1)})
	must(t, err)
	if s.expect(result, "- eval error", "huge skipped: larger than the limit of 256 MiB"); result.Stats.Files != 2 {
		t.Errorf("stats are %+v", result.Stats)
	}
}

func TestErrorsEndAScan(t *testing.T) {
	s := newSandbox(t, files{"bad/.vyred.toml": "\nexclude = 1", "good/a.js": plain})
	broken := hook(1, func(context.Context, []ops.Source) error { return errors.New("device lost") })
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for _, c := range []struct {
		ctx        context.Context
		path, want string
	}{{t.Context(), "absent", "absent: "}, {t.Context(), "bad", ".vyred.toml:2: "}, {t.Context(), "good", "device lost"}, {cancelled, "good", "canceled"}} {
		if _, err := Scan(c.ctx, Options{Backend: broken}, []string{s.path(c.path)}); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", c.path, err, c.want)
		}
	}
}

func TestAFilePastTheLimitIsRefusedUnread(t *testing.T) {
	s := newSandbox(t, files{"a.js": plain, "big.js": "", "big.iso": ""})
	for _, name := range []string{"big.js", "big.iso"} {
		must(t, os.Truncate(s.path(name), scan.MaxFileSize+1))
	}
	s.expect(s.scan(Options{}), "a.js eval", "big.js skipped: larger than the limit of 256 MiB")
}

// betweenWalkAndRead runs a change after every file has been listed and before any is read.
type betweenWalkAndRead struct {
	Backend
	change func()
}

func (b betweenWalkAndRead) BatchBytes() int { return 1 << 20 }
func (b betweenWalkAndRead) Expect(int64)    { b.change() }

func TestFilesThatChangeUnderAScan(t *testing.T) {
	for _, options := range []Options{{}, {Index: openIndex(t, t.TempDir())}} {
		s := newSandbox(t, files{"gone.js": plain, "grown.js": "x", "shrunk.js": strings.Repeat(markup, 9), "sub/gone.js": plain, "turned.js": plain})
		options.Backend = betweenWalkAndRead{onCPU(), func() {
			s.remove("gone.js")
			s.remove("sub")
			s.remove("turned.js")
			s.write(files{"grown.js": strings.Repeat(clean, 2000) + plain, "shrunk.js": plain, "turned.js/a": ""})
		}}
		s.expect(s.scan(options), "grown.js eval", "shrunk.js eval", "gone.js skipped: vanished", "sub/gone.js skipped: vanished", "turned.js skipped: cannot be read")
	}
}

func TestAFileThatCrashesTheScannerCostsOnlyItself(t *testing.T) {
	s := newSandbox(t, files{"a.js": plain, "b.js": "crash", "b2.js": "crash", "c.js": markup})
	backend := hook(1<<20, func(_ context.Context, sources []ops.Source) error {
		for _, source := range sources {
			if string(source.Text) == "crash" {
				panic("planted")
			}
		}
		return nil
	})
	s.expect(s.scan(Options{Backend: backend, Index: openIndex(t, t.TempDir())}),
		"a.js eval", "c.js document-write", "b.js skipped: the scanner failed", "b2.js skipped: the scanner failed")
}

func TestBatchesFollowTheBackend(t *testing.T) {
	t.Run("from the queue", func(t *testing.T) {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(walkingCores))
		checkBatchesFollowTheBackend(t)
	})
	t.Run("during the walk", func(t *testing.T) {
		withSpareCores(t)
		checkBatchesFollowTheBackend(t)
	})
}

func checkBatchesFollowTheBackend(t *testing.T) {
	content, total := files{"large.js": strings.Repeat(clean, 300_000) + plain}, int64(0)
	for i := range 100 {
		content[fmt.Sprintf("d%d/%d.js", i%7, i)] = fmt.Sprintf("%100d", i)
	}
	for _, text := range content {
		total += int64(len(text))
	}
	var batches atomic.Int32
	backend := hook(1000, func(_ context.Context, sources []ops.Source) error {
		if batches.Add(1); len(sources) != 10 && len(sources[0].Text) < largeFile {
			t.Errorf("a batch has %d files, want 10", len(sources))
		}
		for _, source := range sources {
			if cap(source.Into) < ops.PackedLen(len(source.Text)) {
				t.Error("a map has no room waiting for it")
			}
		}
		return nil
	})
	s := newSandbox(t, content)
	if s.expect(s.scan(Options{Backend: backend, Index: openIndex(t, t.TempDir())}), "large.js eval"); batches.Load() != 11 || backend.expected != total {
		t.Errorf("%d batches, and %d of %d bytes were announced", batches.Load(), backend.expected, total)
	}
}

func TestFilesOfUnknownSizeAreReadWholeWhateverRoomIsLeft(t *testing.T) {
	content, total := files{"empty.js": ""}, int64(0)
	for i := range 24 {
		size := []int{len(plain), largeFile - 1, largeFile, largeFile + 1, 100_000}[i%5]
		content[fmt.Sprintf("%d.js", i)] = strings.Repeat(" ", size-len(plain)) + plain
		total += int64(size)
	}
	var last Progress
	got := newSandbox(t, content).scan(Options{OnProgress: func(p Progress) { last = p }})
	if len(got.Files) != 24 || got.Stats.Bytes != total || got.Stats.CPUBytes != total || last != (Progress{25, 25, total, total, true}) {
		t.Errorf("%d files have findings; %+v, %+v", len(got.Files), got.Stats, last)
	}
}

func TestTheIndexSparesScansAndChangesNoResult(t *testing.T) {
	content := files{"other.ts": plain, "clean.js": clean}
	for i := range 40 {
		content[fmt.Sprintf("copy%d/a.js", i)] = plain
	}
	s, dir := newSandbox(t, content), t.TempDir()
	outlastTick(t)
	// run scans as a new process would, and returns how many bytes that tokenized and how many it queued to read.
	run := func(wantHits int) (tokenized, queued int64) {
		t.Helper()
		store, backend := openIndex(t, dir), hook(1, func(context.Context, []ops.Source) error { return nil })
		got := s.scan(Options{Index: store, Backend: backend})
		must(t, store.Close())
		if want := s.scan(Options{}); !reflect.DeepEqual(got.Files, want.Files) || len(got.Files) == 0 || got.Stats.IndexHits != wantHits {
			t.Fatalf("got %q with %d hits, want %q with %d", s.lines(got), got.Stats.IndexHits, s.lines(want), wantHits)
		}
		return got.Stats.CPUBytes, backend.expected
	}
	if tokenized, _ := run(39); tokenized != int64(len(plain+plain+clean)) {
		t.Errorf("a cold scan tokenized %d bytes", tokenized)
	}
	if tokenized, queued := run(42); tokenized != 0 || queued != 0 && exactStamps {
		t.Errorf("a warm scan tokenized %d bytes and read %d", tokenized, queued)
	}
	s.write(files{config.FileName: "severity.eval = 'error'"})
	run(42) // Policy comes after the lookup.
	s.write(files{config.FileName: "[[sink]]\nname = 'x'"})
	run(39)
}

// rewrite changes a file's content, but neither its size nor its modification time.
func (s *sandbox) rewrite(name, text string) {
	before, err := os.Stat(s.path(name))
	must(s.t, err)
	s.write(files{name: text + strings.Repeat(" ", int(before.Size())-len(text))})
	must(s.t, os.Chtimes(s.path(name), before.ModTime(), before.ModTime()))
}

func TestARewriteThatKeepsSizeAndTimeIsSeen(t *testing.T) {
	s, options := newSandbox(t, files{"a.js": clean}), Options{Index: openIndex(t, t.TempDir())}
	outlastTick(t)
	// After the first, these come faster than a coarse clock ticks.
	for range 20 {
		s.expect(s.scan(options))
		s.rewrite("a.js", plain)
		s.expect(s.scan(options), "a.js eval")
		s.rewrite("a.js", clean)
	}
}

func TestTheIndexIsNotOpenedByAScanOfItsFolder(t *testing.T) {
	s := newSandbox(t, nil)
	store := openIndex(t, s.path("cache"))
	// A named file of no language is reported, if it is looked at.
	s.expect(s.scan(Options{Index: store}, s.name(store.Path())))
}
