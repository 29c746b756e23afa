package main

import (
	"slices"
	"strings"
	"testing"

	"vyred/internal/testenv"
)

func TestArchives(t *testing.T) {
	tarball := testenv.Tgz("package/x.txt", hiddenWrite, "package/index.js", `require("./x.txt")`)
	onBothBackends(t, func(t *testing.T, backend string) {
		p := newProject(t, files{"in/left-pad.tgz": tarball, "download": tarball})
		const found = "!/package/x.txt:1 document-write error"
		p.scan(1, "--backend", backend, "in").expect(t, "in/left-pad.tgz"+found)
		p.withInput(tarball).scan(1, "--backend", backend, "download", "-").expect(t, "<stdin>"+found, "download"+found)
	})
	p := newProject(t, files{"a.tgz": tarball})
	contains(t, p.run(1, "scan").stdout, "a.tgz!/package/x.txt:1:", "Scanned 2 files", "read 1 archive as untrusted")
	p.withInput(testenv.Zip("a.js", hiddenWrite)).scan(1, "--stdin-name", "b.whl", "-").expect(t, "b.whl!/a.js:1 document-write error")
	// A name of source is believed, since a script can be made to start like a tar.
	p.withInput(testenv.Tar("/*", "*/"+hiddenWrite)).scan(2, "--stdin-name", "b.js", "-").expect(t, "b.js:1 document-write error")
}

func TestAnEntryCannotPassForAnotherFile(t *testing.T) {
	p := newProject(t, files{"a.js": hiddenWrite})
	p.run(0, "scan", "--write-baseline", "baseline.json")
	p.write("b.tar", testenv.Tar("../a.js", hiddenWrite, "../a.js", hiddenWrite))
	r := p.scan(1, "--baseline", "baseline.json", "b.tar")
	r.expect(t, "b.tar!/../a.js:1 document-write error", "b.tar!/../a.js:1 document-write error")
	if r.Findings[0].Fingerprint == r.Findings[1].Fingerprint {
		t.Error("two entries of one name share a fingerprint")
	}
	contains(t, p.run(1, "scan", "--format", "sarif", "b.tar").stdout, `"b.tar%21/..%2Fa.js"`)
	p.run(0, "scan", "--write-baseline", "baseline.json")
	p.run(0, "scan", "--baseline", "baseline.json")
}

func TestWatchFollowsAnArchive(t *testing.T) {
	p := newProject(t, files{"a.tgz": testenv.Tgz("a.js", hiddenWrite)})
	s := p.start("watch")
	contains(t, s.await("Watching"), "a.tgz!/a.js:1:")
	p.write("a.tgz", testenv.Tgz("a.js", ""))
	contains(t, s.await("resolved"), "a.tgz!/a.js:1:")
}

type scanLine struct {
	scanReport
	Input  string
	Status int
}

func TestOneBadInputCostsNoOther(t *testing.T) {
	p := newProject(t, files{
		"hostile.tgz": testenv.Tgz("a.js", hiddenWrite), "clean.zip": testenv.Zip("a.js", ""), "cut.tgz": testenv.Tgz("a.js", "")[:30],
		"folder/a b.js": hiddenWrite, "broken/.vyred.toml": "exclude = 1",
	})
	want := map[string]int{"hostile.tgz": 1, "clean.zip": 0, "cut.tgz": 2, "gone.tgz": 2, "folder": 1, "broken": 2}
	list := "hostile.tgz\r\n\r\ngone.tgz\r\ncut.tgz\nclean.zip\nfolder"
	lines := slices.Collect(strings.Lines(p.withInput(list).run(2, "scan", "--files-from", "-", "--format", "jsonl", "broken").stdout))
	for _, text := range lines {
		line := parse[scanLine](t, text)
		status, isAwaited := want[line.Input]
		if delete(want, line.Input); !isAwaited || line.Status != status || len(line.Findings) != status&1 || len(line.Skipped) != status/2 {
			t.Errorf("want status %d in %s", status, text)
		}
	}
	if len(want) > 0 {
		t.Errorf("no line for %v", want)
	}

	p.write("list", "hostile.tgz\x00gone.tgz\x00folder/a b.js\x00")
	r := p.scan(2, "--files-from", "list")
	r.expect(t, "folder/a b.js:1 document-write error", "hostile.tgz!/a.js:1 document-write error")
	if len(r.Skipped) != 1 || r.Skipped[0].Path != "gone.tgz" {
		t.Errorf("skipped %v", r.Skipped)
	}
}

func TestJSONLines(t *testing.T) {
	p := newProject(t, files{"a.js": hiddenWrite, "empty": ""})
	if out := p.run(0, "scan", "--files-from", "empty", "--format", "jsonl").stdout; out != "" {
		t.Errorf("an empty list gave %s", out)
	}
	p.scan(0, "--files-from", "empty").expect(t)
	line := parse[scanLine](t, p.withInput(hiddenWrite).run(1, "scan", "--format", "jsonl", "-").stdout)
	if line.expect(t, "<stdin>:1 document-write error"); line.Input != "-" {
		t.Errorf("the input is %q", line.Input)
	}
	p.run(0, "scan", "--write-baseline", "baseline.json", "a.js")
	p.run(0, "scan", "--baseline", "baseline.json", "--format", "jsonl", "a.js")
	contains(t, p.run(2, "scan", "--format", "jsonl", "--write-baseline", "b.json").stderr, "cannot go with")
	contains(t, p.run(2, "scan", "--files-from", "-", "-").stderr, "cannot be both")
	contains(t, p.run(2, "scan", "--files-from", "gone").stderr, "--files-from gone: ")
}
