package workspace

import (
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"
)

func TestTheBuildIsNamedAsTheGoCommandNamesIt(t *testing.T) {
	path, err := os.Executable()
	must(t, err)
	want, err := exec.Command("go", "tool", "buildid", path).Output()
	must(t, err)
	if got := buildID(); got != strings.TrimSpace(string(want)) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestProgramsWithoutAStampAreToldApartByContent(t *testing.T) {
	head := strings.Repeat("\x00", 2*linkerIDReach)
	s := newSandbox(t, files{"one": head + "1", "copy": head + "1", "other": head + "2"})
	id := func(name string) string {
		_ = os.Chtimes(s.path(name), time.Unix(1, 0), time.Unix(1, 0))
		return identifyProgram(s.path(name))
	}
	if id("one") != id("copy") || id("one") == id("other") {
		t.Errorf("one is %s, its copy %s, and another %s", id("one"), id("copy"), id("other"))
	}
	if first, second := id("missing"), id("missing"); first == second {
		t.Errorf("programs that cannot be read share the name %q", first)
	}
}
