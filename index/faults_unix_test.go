//go:build unix

package index

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
)

const nobody = 65534

func init() {
	// With a limit on the size of its files, a process finds the disk full.
	children["write-to-full-disk"] = func(s *Store, args []int) {
		if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 300 << 10, Max: 300 << 10}); err != nil {
			panic(err)
		}
		children["write"](s, args)
	}
	children["read-only-for-a-while"] = func(*Store, []int) {
		becomeAUser()
		readOnlyForAWhile(os.Getenv("INDEX_TEST_DIR"))
	}
	children["open-as-user"] = func(*Store, []int) {
		becomeAUser()
		_, err := Open(Options{Dir: os.Getenv("INDEX_TEST_DIR")})
		fmt.Println(err)
	}
}

// becomeAUser is needed because permissions do not bind root.
func becomeAUser() {
	if os.Geteuid() == 0 {
		if err := syscall.Setuid(nobody); err != nil {
			panic(err)
		}
	}
}

// readOnlyForAWhile prints whether each of its writes works.
func readOnlyForAWhile(dir string) {
	restAfterFailure = 0
	var s *Store
	try := func(err error) {
		if err != nil {
			panic(err)
		}
	}
	reopen := func() {
		if s != nil {
			try(s.Close())
		}
		var err error
		s, err = Open(Options{Dir: dir, Notify: func(message string) { fmt.Println("told:", message) }})
		try(err)
	}
	write := func(n int) {
		sampleOf(n, 10).put(s)
		fmt.Println("written:", s.Flush() == nil)
	}
	reopen()
	write(0)
	for n, restart := range []bool{true, false} {
		try(s.Close())
		try(os.Chmod(s.Path(), 0o400))
		s = nil
		reopen()
		write(1 + 2*n)
		if try(os.Chmod(s.Path(), 0o600)); restart {
			reopen()
		}
		write(2 + 2*n)
	}
}

func TestAnIndexThatWasReadOnlyIsWrittenAgain(t *testing.T) {
	dir := t.TempDir()
	must(t, os.Chmod(filepath.Dir(dir), 0o755))
	must(t, os.Chmod(dir, 0o777))
	command := child(t, t.TempDir(), "read-only-for-a-while")
	command.Env = append(command.Env, "INDEX_TEST_DIR="+dir)
	out, _ := command.Output()
	if want := regexp.MustCompile(`^written: true\n(told: .*Make it writable.*\nwritten: false\nwritten: true\n){2}`); !want.Match(out) {
		t.Errorf("got:\n%s", out)
	}
}

func TestAFullDiskIsToldOnceAndHarmsNothing(t *testing.T) {
	options := Options{Dir: t.TempDir()}
	out, err := child(t, options.Dir, "write-to-full-disk 0 60").Output()
	if err != nil || strings.Count(string(out), "told: Cannot write the index") != 1 || !strings.Contains(string(out), "Free some space") {
		t.Fatalf("%v: %s", err, out)
	}
	if misses := heals(t, options, 60, childSize); misses == 0 || misses == 60 {
		t.Errorf("%d of 60 entries were missing, want only those that came too late", misses)
	}
}

func TestAReadOnlyFolderIsAnErrorWithARemedy(t *testing.T) {
	dir := t.TempDir()
	must(t, os.Chmod(filepath.Dir(dir), 0o755))
	must(t, os.Chmod(dir, 0o555))
	command := child(t, t.TempDir(), "open-as-user")
	command.Env = append(command.Env, "INDEX_TEST_DIR="+dir)
	out, _ := command.Output()
	if !strings.Contains(string(out), "permission denied") || !strings.Contains(string(out), "VYRED_CACHE_DIR") {
		t.Errorf("Open said: %s", out)
	}
}

func TestOnlyTheUserCanReadTheIndex(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0))
	dir := filepath.Join(t.TempDir(), "vyred")
	for range 2 {
		s := open(t, Options{Dir: dir})
		sampleOf(1, 10).put(s)
		must(t, s.Flush())
		for _, name := range append(s.db.files(), dir) {
			if info, err := os.Stat(name); err != nil || info.Mode().Perm()&0o077 != 0 {
				t.Errorf("%s: %v, %v", name, info, err)
			}
		}
		must(t, s.Close())
		must(t, os.Chmod(s.Path(), 0o666))
	}
}

func TestAnIndexThatIsNotTheUsersOwnFileIsRefused(t *testing.T) {
	options := Options{Dir: t.TempDir()}
	path, victim := filepath.Join(options.Dir, fmt.Sprintf("index-v%d.db", version)), filepath.Join(t.TempDir(), "notes")
	must(t, os.WriteFile(victim, []byte("notes"), 0o600))
	must(t, os.Symlink(victim, path))
	if _, err := Open(options); err == nil || !strings.Contains(err.Error(), "not a regular file") {
		t.Errorf("through a link: %v", err)
	}
	must(t, os.Rename(victim, path))
	if os.Chown(path, nobody, nobody) != nil {
		return // Only root can give a file away.
	}
	if _, err := Open(options); err == nil || !strings.Contains(err.Error(), "another user") {
		t.Errorf("another user's file: %v", err)
	}
}

func TestAnIndexThatIsRemovedOrOverwrittenInUseComesBack(t *testing.T) {
	for what, harm := range map[string]func(s *Store) error{
		"removed":     func(s *Store) error { return os.RemoveAll(filepath.Dir(s.Path())) },
		"overwritten": func(s *Store) error { return os.WriteFile(s.Path(), []byte(strings.Repeat("x", 200_000)), 0o600) },
	} {
		t.Run(what, func(t *testing.T) {
			options := Options{Dir: filepath.Join(t.TempDir(), "vyred")}
			fill(t, options, 0, 8, 9000)
			s := open(t, options)
			must(t, harm(s))
			for n := range 8 {
				sampleOf(n, 9000).isIn(t, s)
			}
			must(t, s.Flush())
			sampleOf(9, 9000).put(s)
			must(t, s.Close())
			if !sampleOf(9, 9000).isIn(t, open(t, options)) {
				t.Error("what was stored afterwards is lost")
			}
		})
	}
}
