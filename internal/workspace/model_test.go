package workspace

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"vyred/internal/config"
	"vyred/internal/testenv"
	"vyred/ops"
)

var modelSeeds = flag.Int("seeds", 24, "how many histories the model test tries")

// history makes random changes to a sandbox. Few names are in play, so that changes collide. Many fail, as
// when the source of a move is missing, and that is as good a step as any.
type history struct {
	*live
	random *rand.Rand
	log    []string
	// mappings stay open, and silent says that there has been a change that raises no event.
	mappings [][]byte
	silent   bool
}

func (h *history) pick(from ...string) string { return from[h.random.IntN(len(from))] }

func (h *history) folder() string {
	name := h.pick(".", ".", ".", ".", ".", "../second", "../away")
	for range h.random.IntN(3) {
		name += "/" + h.pick("a", "a", "b", "node_modules", "x.js")
	}
	return name
}

func (h *history) file() string {
	return h.folder() + "/" + h.pick("x.js", "x.js", "y.ts", "data.txt", "run", "package.json", h.pick("main.py", "net.py", "setup.sh"))
}

func (h *history) any() string {
	return h.pick(h.folder()+"/"+h.pick("a", "b", "node_modules"), h.file())
}

func (h *history) text() string {
	return h.pick(plain, markup, concealed, clean, ignored, "", hashbang+plain, "db.raw(q)", "\x00\x00\x00\x00",
		"require('./data.txt');"+plain, "require('../run'); require('./a/data.txt');"+markup)
}

func (h *history) put(name, text string) {
	h.log = append(h.log, fmt.Sprintf("write %s %q", name, text))
	_ = os.MkdirAll(filepath.Dir(h.path(name)), 0o755)
	_ = os.WriteFile(h.path(name), []byte(text), 0o644)
}

func (h *history) do(what string, operation func(from, to string) error, from, to string) {
	if operation(h.path(from), h.path(to)) == nil {
		h.log = append(h.log, fmt.Sprint(what, " ", from, " ", to))
	}
}

func (h *history) step() {
	switch h.random.IntN(22) {
	default:
		h.put(h.file(), h.text())
	case 14:
		folder := h.folder()
		h.put(folder+"/main.py", collector)
		h.put(folder+"/net.py", sender)
	case 15:
		folder := h.folder()
		h.put(folder+"/setup.sh", downloader)
		h.put(folder+"/package.json", h.pick(hooked, hooked, unhooked))
	case 0:
		h.put("saving.tmp", h.text())
		h.do("save", os.Rename, "saving.tmp", h.file())
	case 1, 2, 3, 4, 5:
		h.do("move", os.Rename, h.any(), h.any())
	case 6:
		from := h.any()
		h.do("move", os.Rename, from, "aside")
		h.do("move", os.Rename, h.any(), from)
		h.do("move", os.Rename, "aside", h.pick(from, h.any()))
	case 7, 8:
		h.do("remove", func(path, _ string) error { return os.RemoveAll(path) }, h.any(), "")
	case 9:
		h.do("link", os.Symlink, h.any(), h.any())
	case 10:
		name := h.file()
		if before, err := os.Stat(h.path(name)); err == nil && before.Mode().IsRegular() && before.Size() >= int64(len(plain)) {
			h.log = append(h.log, "rewrite "+name)
			h.rewrite(name, h.pick(plain, ""))
		}
	case 11:
		h.put(h.folder()+"/"+ignoreFileName, h.pick("", "a", "*.ts", "!a\nx.js", "/b/"))
	case 12:
		h.put(config.FileName, h.pick("", "exclude = ['b']", "exclude = ['*.txt', 'a/x.js']", "severity.eval = 'error'", "[[sink]]\nname = 'db.raw'"))
	case 13:
		time.Sleep(time.Duration(h.random.IntN(8)) * time.Millisecond) // The next steps race with a round.
	}
}

// silentStep makes a change that no watch of the roots reports.
func (h *history) silentStep() {
	h.silent = true
	store := "../../store/" + h.pick("one", "two")
	switch h.random.IntN(8) {
	case 0:
		h.do("rename the roots' parent", os.Rename, "..", fmt.Sprint("../../old", len(h.log)))
		h.put("x.js", h.text())
		h.put("../second/x.js", h.text())
	case 1:
		h.put(store, h.text())
		h.do("hard link", os.Link, store, h.file())
	case 2:
		h.do("remove", func(path, _ string) error { return os.RemoveAll(path) }, store, "")
		h.do("hard link", os.Link, h.pick("x.js", h.file()), store)
	case 3:
		h.put(store, h.text())
	case 4:
		h.put("pointer.js", "require('./.git/x')")
		h.put(".git/x", h.text())
	case 5:
		// A name of its own keeps the file from shrinking under its mapping.
		name := fmt.Sprint(h.folder(), "/mapped", len(h.log), ".js")
		h.put(name, plain)
		if mapped := testenv.Map(h.t, h.path(name)); mapped != nil {
			h.mappings = append(h.mappings, mapped)
		}
		fallthrough
	default:
		for i, mapped := range h.mappings {
			text := h.pick(plain, harmless)
			h.log = append(h.log, fmt.Sprintf("write %q through mapping %d", text, i))
			copy(mapped, text)
		}
	}
}

// differences allows the sweeps their time only after a silent change.
func (h *history) differences(options Options, roots []string) (found string) {
	eventually(func() bool {
		found = h.live.differences(options, roots...)
		return found == "" || !h.silent
	})
	h.silent = false
	return found
}

func TestRandomChangesEndAsAFreshScanDoes(t *testing.T) {
	for seed := range *modelSeeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			options := DaemonOptions{Options: Options{All: seed%2 == 0, Packages: true}, MaxWatches: []int{0, 0, 3}[seed%3], PollInterval: 5 * time.Millisecond}
			// A history has either silent changes, or no sweep that would make up for a mishandled event.
			silent := seed%5 < 2
			if !silent && options.MaxWatches == 0 {
				options.PollInterval = time.Hour
			}
			if seed%4 < 2 {
				options.Index = openIndex(t, t.TempDir())
			}
			if seed%3 == 1 {
				withSpareCores(t)
				options.Backend = hook(1, func(context.Context, []ops.Source) error { return nil })
			}
			s := newSandbox(t, nil)
			s.root = s.path("parent/project")
			s.write(files{"../second/x.js": plain, "x.js": plain, "../../store/one": plain})
			if silent {
				s.write(repository(".", files{}))
			}
			h := &history{live: s.start(options, ".", "../second"), random: rand.New(rand.NewPCG(uint64(seed), 5))}
			roots := []string{".", "../second"}
			for range 8 {
				for range 1 + h.random.IntN(40) {
					if h.step(); silent && h.random.IntN(4) == 0 {
						h.silentStep()
					}
				}
				if h.random.IntN(6) == 0 {
					if h.log = append(h.log, "toggle the second root"); len(roots) == 2 {
						roots = roots[:1]
						h.RemoveRoot(h.path("../second"))
					} else {
						roots = roots[:2]
						must(t, h.AddRoot(h.path("../second")))
					}
				}
				if differences := h.differences(Options{All: options.All, Packages: true}, roots); differences != "" {
					t.Fatalf("after:\n%s\n%s", strings.Join(h.log, "\n"), differences)
				}
				h.log = append(h.log, "settle")
			}
		})
	}
}
