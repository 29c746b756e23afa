//go:build unix

package main

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"vyred/internal/testenv"
)

func TestWatch(t *testing.T) {
	p := newProject(t, files{"a.js": "eval(a);\n"})
	session := p.start("watch")
	contains(t, session.await("Watching for changes"), "a.js:1:1: warning", "1 warning in 1 file")
	p.write("node_modules/b/index.js", hiddenWrite)
	session.await("node_modules/b/index.js:1:12: error")
	check(t, os.Remove(p.path("a.js")))
	session.await("a.js:1:1: resolved")
	check(t, session.command.Process.Signal(os.Interrupt))
	session.ends(0)
}

func TestHostileFileNames(t *testing.T) {
	const name = "-\x1b[2J\n\u202e\u200b\u009b"
	p := newProject(t, files{name + ".js": "/* \x1b[2J */ " + hiddenWrite})
	check(t, syscall.Mkfifo(p.path(name+"-pipe.js"), 0o600))
	check(t, os.Symlink(t.TempDir(), p.path(name+"-link")))
	for _, args := range [][]string{
		{"scan"}, {"scan", "--format", "json"}, {"scan", "--format", "sarif"}, {"scan", "--", name},
		{"tokens", "--", name + ".js", name}, {"tokens", "--format", "json", "--", name + ".js", name}, {"scan", "-" + name},
	} {
		got := p.run(2, args...)
		if all := got.stdout + got.stderr; strings.ContainsAny(all, "\x1b\u202e\u200b\u009b") {
			t.Errorf("vyred %q wrote %q", args, all)
		}
	}
	r := p.scan(2)
	r.expect(t, name+".js:1 document-write error")
	if len(r.Skipped) != 1 || r.Skipped[0].Path != name+"-pipe.js" || len(r.Links) != 1 || r.Links[0].Path != name+"-link" {
		t.Errorf("skipped %q and did not follow %q", r.Skipped, r.Links)
	}
}

func TestLinkOutOfTheRoot(t *testing.T) {
	outside := newProject(t, files{"a.js": hiddenWrite})
	p := newProject(t, files{"own.js": ""})
	check(t, os.Symlink(outside.dir, p.path("linked")))
	contains(t, p.run(0, "scan").stdout, "Did not follow 1 link", "linked → ")
	p.scan(1, "linked").expect(t, "linked/a.js:1 document-write error")
}

func TestDoctorFailsAnIndexThatCannotBeWritten(t *testing.T) {
	const nobody = 65534
	cache := t.TempDir()
	p := newProject(t, nil).withEnv("VYRED_CACHE_DIR=" + cache)
	program, err := os.ReadFile(testenv.Binary(t))
	check(t, err)
	check(t, os.WriteFile(p.path("vyred"), program, 0o755))
	check(t, os.Chmod(filepath.Dir(cache), 0o755))
	check(t, os.Chmod(cache, 0o777))
	doctor := func() (string, error) {
		command := p.command("doctor", "--backend", "cpu")
		if command.Path = p.path("vyred"); os.Geteuid() == 0 { // Permissions do not bind root.
			command.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
		}
		out, err := command.CombinedOutput()
		return string(out), err
	}
	_, err = doctor()
	check(t, err)
	check(t, os.Chmod(filepath.Join(cache, "index-v2.db"), 0o400))
	out, err := doctor()
	if contains(t, out, "cannot be written", "make it writable"); err == nil {
		t.Error("doctor passed")
	}
	check(t, os.Chmod(filepath.Join(cache, "index-v2.db"), 0o600))
	_, err = doctor()
	check(t, err)
}
