package testenv

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// ending records how a test was ended.
type ending struct {
	testing.TB
	verdict string
}

func (e *ending) Fatal(args ...any) { e.end("fail: ", args) }
func (e *ending) Skip(args ...any)  { e.end("skip: ", args) }

func (e *ending) end(how string, args []any) {
	e.verdict = how + fmt.Sprint(args...)
	runtime.Goexit()
}

func askForAbsentTool(t *testing.T) string {
	e := &ending{TB: t}
	done := make(chan struct{})
	go func() {
		defer close(done)
		Tool(e, "absent-tool")
	}()
	<-done
	return e.verdict
}

func TestMissingToolSkipsAndIsLogged(t *testing.T) {
	log := filepath.Join(t.TempDir(), "skips")
	t.Setenv("CI", "")
	t.Setenv(skipLogVariable, log)
	if got, want := askForAbsentTool(t), "skip: needs absent-tool: "+makeTools; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	logged, err := os.ReadFile(log)
	if err != nil || !strings.HasPrefix(string(logged), t.Name()+" needs absent-tool") {
		t.Errorf("log holds %q, %v", logged, err)
	}
}

func TestMissingToolFailsInCI(t *testing.T) {
	t.Setenv("CI", "true")
	if got := askForAbsentTool(t); !strings.HasPrefix(got, "fail: needs absent-tool") {
		t.Errorf("got %q", got)
	}
}
