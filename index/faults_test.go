package index

import (
	"bufio"
	"bytes"
	"database/sql"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"
)

// children are the parts that tests run in a process of their own, on the index in VYRED_CACHE_DIR.
var children = map[string]func(s *Store, args []int){
	// write stores the samples between two numbers, and prints the last of each pack once it is written.
	"write": func(s *Store, args []int) {
		for n := args[0]; n < args[1]; n++ {
			if sampleOf(n, childSize).put(s); n%4 == 3 && s.Flush() == nil {
				fmt.Println(n)
			}
		}
	},
}

const childSize = 30_000

func TestMain(m *testing.M) {
	words := strings.Fields(os.Getenv("INDEX_TEST_CHILD"))
	if len(words) == 0 {
		os.Exit(m.Run())
	}
	var args []int
	for _, word := range words[1:] {
		n, _ := strconv.Atoi(word)
		args = append(args, n)
	}
	s, err := Open(Options{Notify: func(message string) { fmt.Println("told:", message) }})
	if err == nil {
		children[words[0]](s, args)
		err = s.Close()
	}
	if err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
}

func child(t *testing.T, dir, format string, args ...any) *exec.Cmd {
	program, err := os.Executable()
	must(t, err)
	command := exec.CommandContext(t.Context(), program)
	command.Env = append(os.Environ(), "VYRED_CACHE_DIR="+dir, "GORACE=atexit_sleep_ms=0", "INDEX_TEST_CHILD="+fmt.Sprintf(format, args...))
	return command
}

func TestThreeProcessesShareOneIndex(t *testing.T) {
	dir := t.TempDir()
	var outputs [3]bytes.Buffer
	var commands []*exec.Cmd
	for i := range outputs {
		commands = append(commands, child(t, dir, "write %d %d", 20*i, 20*i+20))
		commands[i].Stdout = &outputs[i]
		must(t, commands[i].Start())
	}
	s := open(t, Options{Dir: dir})
	sampleOf(0, childSize).isIn(t, s)
	for i, command := range commands {
		if err := command.Wait(); err != nil || strings.Contains(outputs[i].String(), "told") {
			t.Fatalf("%v: %s", err, &outputs[i])
		}
	}
	time.Sleep(refreshEvery)
	for n := range 60 {
		if !sampleOf(n, childSize).isIn(t, s) {
			t.Errorf("entry %d of another process is a miss", n)
		}
	}
}

func TestAKilledWriterLosesOnlyWhatWasPending(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var told messages
	options := Options{Dir: t.TempDir(), Notify: told.add}
	for round := range 6 {
		first := 1000 * round
		command := child(t, options.Dir, "write %d %d", first, first+1000)
		out, err := command.StdoutPipe()
		must(t, err)
		must(t, command.Start())
		lines := bufio.NewScanner(out)
		written := first - 1
		for range round { // In the first round it dies while starting up.
			lines.Scan()
			written, err = strconv.Atoi(lines.Text())
			must(t, err)
		}
		time.Sleep(time.Duration(random.IntN(4000)) * time.Microsecond)
		must(t, command.Process.Kill())
		_ = command.Wait()

		s := open(t, options)
		for n := first; n < written+12; n++ {
			if !sampleOf(n, childSize).isIn(t, s) && n <= written {
				t.Fatalf("entry %d was written, and is lost", n)
			}
		}
		must(t, s.Close())
	}
	if len(told.told) > 0 {
		t.Errorf("a kill was taken for damage: %q", told.told)
	}
}

// heals checks that a damaged index gives no wrong answer, and holds everything again once it has been refilled.
func heals(t *testing.T, options Options, count, size int) (misses int) {
	t.Helper()
	for round := 0; ; round++ {
		s, missed := open(t, options), 0
		for n := range count {
			if e := sampleOf(n, size); !e.isIn(t, s) {
				e.put(s)
				missed++
			}
		}
		must(t, s.Close())
		if misses += missed; missed == 0 {
			return misses
		}
		if round == 3 {
			t.Fatalf("%d entries are still missing after three refills", missed)
		}
	}
}

func TestDamageIsAMissAndHeals(t *testing.T) {
	const count, size = 8, 9000
	source := Options{Dir: t.TempDir()}
	fill(t, source, 0, count, size)
	name := fmt.Sprintf("index-v%d.db", version)
	sound, err := os.ReadFile(filepath.Join(source.Dir, name))
	must(t, err)

	random := rand.New(rand.NewPCG(3, 4))
	flip := func(at int) func([]byte) []byte {
		return func(data []byte) []byte { data[at] ^= 0x10; return data }
	}
	key := sampleOf(5, size).key
	certain := map[string]func([]byte) []byte{
		"text":            func([]byte) []byte { return []byte(strings.Repeat("not a database\n", 99)) },
		"cut in half":     func(data []byte) []byte { return data[:len(data)/2] },
		"another version": flip(63),
		"schema":          flip(bytes.Index(sound, []byte("tags BLOB"))),
		"findings":        flip(bytes.Index(sound, key[:]) + len(key) + 3),
		"maps":            flip(len(sound) - 5000),
		"zeroed tables":   func(data []byte) []byte { clear(data[16384:]); return data },
	}
	try := func(t *testing.T, damage func([]byte) []byte) (int, []string) {
		var told messages
		options := Options{Dir: t.TempDir(), Notify: told.add}
		must(t, os.WriteFile(filepath.Join(options.Dir, name), damage(bytes.Clone(sound)), 0o600))
		return heals(t, options, count, size), told.told
	}
	for what, damage := range certain {
		t.Run(what, func(t *testing.T) {
			if misses, told := try(t, damage); misses == 0 || len(told) != 1 || !strings.Contains(told[0], "damaged") {
				t.Errorf("%d misses, and the user was told %q", misses, told)
			}
		})
	}
	t.Run("random", func(t *testing.T) {
		for range 25 {
			try(t, func(data []byte) []byte {
				// The bookkeeping of a page is at its two ends.
				for range 3 {
					at := random.IntN(len(data)/16384)*16384 + random.IntN(240) - 120
					data[(at+len(data))%len(data)] = byte(random.Uint32())
				}
				return data
			})
		}
	})
}

func TestALockThatIsNeverReleasedCostsOneWait(t *testing.T) {
	defer func(was time.Duration) { lockTimeout = was }(lockTimeout)
	lockTimeout = 20 * time.Millisecond
	var told messages
	options := Options{Dir: t.TempDir(), Notify: told.add}
	fill(t, options, 0, 1, 10)
	s := open(t, options)
	other, err := sql.Open("sqlite", s.Path()+"?_txlock=immediate")
	must(t, err)
	defer func() { must(t, other.Close()) }()
	tx, err := other.Begin()
	must(t, err)
	defer func() { must(t, tx.Rollback()) }()

	for n := 1; n < 4; n++ {
		if sampleOf(n, 10).put(s); s.Flush() == nil {
			t.Error("Flush claims to have written to a locked index")
		}
	}
	if !sampleOf(0, 10).isIn(t, s) || len(told.told) != 1 || !strings.Contains(told.told[0], "holds its lock") {
		t.Errorf("want reads to go on, and one message about the lock: %q", told.told)
	}
}
