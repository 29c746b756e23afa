package workspace

import (
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"vyred/internal/config"
)

// alone runs the calling test again in a process of its own, and reports whether this is that process.
func alone(t *testing.T) bool {
	const variable = "WORKSPACE_TEST_ALONE"
	if os.Getenv(variable) != "" {
		return true
	}
	program, err := os.Executable()
	must(t, err)
	command := exec.CommandContext(t.Context(), program, "-test.run=^"+t.Name()+"$", "-test.v")
	command.Env = append(os.Environ(), variable+"=1", "GORACE=atexit_sleep_ms=0")
	if out, err := command.CombinedOutput(); err != nil || !strings.Contains(string(out), "--- PASS") {
		t.Fatalf("%v:\n%s", err, out)
	}
	return false
}

func TestFIFOsHangNothing(t *testing.T) {
	s := newSandbox(t, files{"a.js": "require('./piped.txt');" + plain, "link.js": "-> pipe"})
	for _, name := range []string{"pipe.js", "pipe", "piped.txt", ignoreFileName} {
		must(t, syscall.Mkfifo(s.path(name), 0o600))
	}
	var told []string
	s.expect(s.scan(Options{OnNotice: func(message string) { told = append(told, message) }}),
		"a.js eval", "link.js skipped: a FIFO", "pipe.js skipped: a FIFO", "piped.txt skipped: a FIFO")
	if len(told) != 1 || !strings.Contains(told[0], ignoreFileName) {
		t.Errorf("the user was told %q", told)
	}

	s.expect(s.scan(Options{Backend: betweenWalkAndRead{onCPU(), func() { s.move("pipe", "a.js") }}}, "a.js"), "a.js skipped: cannot be read: a FIFO")
	s.move("pipe.js", config.FileName)
	if _, err := Scan(t.Context(), Options{Backend: onCPU()}, []string{s.root}); err == nil || !strings.Contains(err.Error(), "FIFO") {
		t.Errorf("a FIFO for a configuration gives %v", err)
	}
}

func TestWhatCannotBeReadIsReportedUntilItCan(t *testing.T) {
	if !alone(t) {
		return
	}
	if os.Geteuid() == 0 { // Permissions do not bind root.
		t.Setenv("TMPDIR", "/tmp")
		must(t, syscall.Setuid(65534))
	}
	s := newSandbox(t, files{"a.js": plain, "closed/b.js": plain, "key.pem": "x", "listed/c.js": plain, "run": hashbang + plain})
	chmod := func(closed, listed os.FileMode) {
		for _, name := range []string{"a.js", "closed", "key.pem", "run"} {
			must(t, os.Chmod(s.path(name), closed))
		}
		must(t, os.Chmod(s.path("listed"), listed))
	}
	l := s.start(DaemonOptions{}, ".")
	for range 2 {
		chmod(0, 0o400)
		s.expect(s.scan(Options{}), "a.js skipped: cannot be read: permission denied", "closed skipped", "listed/c.js skipped", "run skipped")
		if differences := l.differences(Options{}); differences != "" {
			t.Error(differences)
		}
		chmod(0o700, 0o700)
		l.comesToShow("a.js eval", "closed/b.js eval", "listed/c.js eval", "run eval")
	}
}

// exhaustDescriptors leaves the process none to open, until the function that it returns is called.
func exhaustDescriptors(t *testing.T) (restore func()) {
	var limit syscall.Rlimit
	must(t, syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit))
	must(t, syscall.Setrlimit(syscall.RLIMIT_NOFILE, &syscall.Rlimit{Cur: 0, Max: limit.Max}))
	return func() { must(t, syscall.Setrlimit(syscall.RLIMIT_NOFILE, &limit)) }
}

func TestRunningOutOfDescriptorsIsToldOnceAndOutlived(t *testing.T) {
	if !alone(t) {
		return
	}
	s := newSandbox(t, files{"a.js": plain, "../b.js": plain, "../sub/c.js": plain})
	options := DaemonOptions{PollInterval: 5 * time.Millisecond}
	watching := s.start(options, ".")
	watching.shows("a.js eval")

	restore := exhaustDescriptors(t)
	polling := s.start(options, ".") // It cannot even have a watcher.
	s.move("../b.js", "b.js")
	s.move("../sub", "sub")
	for _, l := range []*live{watching, polling} {
		if result := l.settled(); len(result.Skipped) == 0 || !strings.Contains(result.Skipped[0].Reason, "too many open files") {
			t.Errorf("without descriptors: %q", l.lines(result))
		}
	}
	restore()
	for l, want := range map[*live]int{watching: 1, polling: 2} {
		if l.comesToShow("a.js eval", "b.js eval", "sub/c.js eval"); len(l.heard()) != want {
			t.Errorf("the user was told %q, want %d messages", l.heard(), want)
		}
	}
}

func TestAnOverflowOfEventsLosesNothing(t *testing.T) {
	text, err := os.ReadFile("/proc/sys/fs/inotify/max_queued_events")
	must(t, err)
	queue, err := strconv.Atoi(strings.TrimSpace(string(text)))
	if err != nil || queue > 1<<17 {
		t.Skipf("this system queues %s events: lower fs.inotify.max_queued_events to run this test", text)
	}
	l := newSandbox(t, files{"0": "", "1": "", "gone.js": plain, "moved/sub/a.js": plain}).start(DaemonOptions{}, ".")
	l.shows("gone.js eval", "moved/sub/a.js eval")

	// While the daemon is locked it takes no event, so the kernel's queue fills, and the changes after that are dropped.
	l.Daemon.mu.Lock()
	for i := range queue + 8192 {
		must(t, os.Chmod(l.path(fmt.Sprint(i%2)), 0o600))
	}
	l.remove("gone.js")
	l.move("moved", "here")
	l.write(files{"new/a.js": plain})
	l.Daemon.mu.Unlock()

	l.comesToShow("here/sub/a.js eval", "new/a.js eval")
	l.write(files{"here/sub/a.js": markup})
	l.comesToShow("here/sub/a.js document-write", "new/a.js eval")
}

func TestAFolderWithTwoPathsIsFollowedUnderBoth(t *testing.T) {
	l := newSandbox(t, files{"real/a.js": clean, "alias": "-> real"}).start(DaemonOptions{PollInterval: 5 * time.Millisecond}, "real", "alias")
	l.shows()
	l.write(files{"real/a.js": plain})
	l.comesToShow("alias/a.js eval", "real/a.js eval")
}
