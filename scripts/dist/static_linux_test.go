package main

import (
	"bytes"
	"debug/elf"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"

	"vyred/internal/testenv"
)

func TestTheStaticBuildNeedsNoOtherFile(t *testing.T) {
	t.Chdir(testenv.Root(t))
	// Without a release's flags, the compiler can reuse what it made for the other tests.
	binary, err := compile("linux-"+runtime.GOARCH+staticSuffix, "-buildvcs=false")
	check(t, err)
	program, err := elf.NewFile(bytes.NewReader(binary))
	check(t, err)
	needed, err := program.ImportedLibraries()
	check(t, err)
	if len(needed) > 0 || slices.ContainsFunc(program.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP }) {
		t.Fatalf("it has an interpreter, or needs %q", needed)
	}

	root := t.TempDir()
	check(t, os.WriteFile(filepath.Join(root, "vyred"), binary, 0o755))
	check(t, os.WriteFile(filepath.Join(root, "a.js"), []byte(`eval(atob("Z28oKQ=="))`), 0o644))
	for _, c := range []struct {
		args, want string
		status     int
	}{
		{"scan /a.js", "decoded │ go()", 1},
		{"scan --backend gpu /a.js", "this build of vyred is static", 2},
	} {
		command := exec.Command("/vyred", strings.Fields(c.args)...)
		command.Dir, command.Env, command.SysProcAttr = "/", []string{}, &syscall.SysProcAttr{Chroot: root}
		if os.Geteuid() != 0 {
			command.SysProcAttr.Cloneflags = syscall.CLONE_NEWUSER
			command.SysProcAttr.UidMappings = []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}}
		}
		output, err := command.CombinedOutput()
		if command.ProcessState == nil && (os.IsPermission(err) || os.Geteuid() != 0) {
			testenv.Missing(t, "the right to change root ("+err.Error()+")", "run as root, or allow user namespaces")
		}
		if command.ProcessState.ExitCode() != c.status || !strings.Contains(string(output), c.want) {
			t.Errorf("%s: %v\n%s", c.args, err, output)
		}
	}
}
