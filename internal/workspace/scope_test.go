package workspace

import (
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"vyred/internal/testenv"
	"vyred/scan"
)

func (s *sandbox) git(arguments ...string) {
	s.t.Helper()
	git := exec.Command(testenv.Tool(s.t, "git"), arguments...)
	git.Dir, git.Env = s.root, []string{"GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1"}
	if out, err := git.CombinedOutput(); err != nil {
		s.t.Fatalf("%v: %s", err, out)
	}
}

func TestWhatGitTracksIsNeverIgnored(t *testing.T) {
	for _, version := range []string{"2", "4"} {
		s := newSandbox(t, files{
			".gitignore": "*.gen.js\ndist/\n", "a.gen.js": plain, "b.gen.js": plain,
			"dist/c.js": plain, "dist/d.js": plain, "dist/sub/e.js": plain, "dist/other/f.js": plain,
		})
		s.git("init", "--quiet")
		s.git("add", "--force", "a.gen.js", "dist/c.js", "dist/sub/e.js")
		s.git("update-index", "--index-version", version)
		s.expect(s.scan(Options{}), "a.gen.js eval warning", "dist/c.js eval warning", "dist/sub/e.js eval warning")
		s.expect(s.scan(Options{}, "dist/c.js", "dist/d.js"), "dist/c.js eval warning")
	}
}

func TestTheDaemonFollowsWhatGitTracks(t *testing.T) {
	s := newSandbox(t, files{".gitignore": "a.js\n", "a.js": plain})
	s.git("init", "--quiet")
	l := s.start(DaemonOptions{}, ".")
	l.shows()
	s.git("add", "--force", "a.js")
	l.shows("a.js eval warning")
}

func TestAVendorFolderAboveTheTopMeansNothing(t *testing.T) {
	s := newSandbox(t, repository("vendor/app", files{
		"vendor/app/a.js": plain, "vendor/app/.git/hooks/b.js": concealed, "vendor/loose/c.js": plain, "node_modules/p/d.js": plain,
	}))
	s.write(repository("vendor/app/vendor/lib", files{"vendor/app/vendor/lib/e.js": plain}))
	s.expect(s.scan(Options{}, "vendor/app", "vendor/loose", "node_modules/p"), "vendor/app/a.js eval warning", "vendor/loose/c.js eval warning")
	s.expect(s.scan(Options{}, "vendor/app/vendor/lib"))
}

func TestAConfigurationGovernsItsFolderFromAnyRoot(t *testing.T) {
	s := newSandbox(t, repository(".", files{
		".vyred.toml": "[severity]\ndocument-write = \"off\"\n", "a.js": plain + markup,
		"sub/.vyred.toml": "exclude = [\"old\"]\n[severity]\neval = \"error\"\n", "sub/package.json": "{}", "sub/b.js": plain + markup, "sub/old/c.js": concealed,
		"node_modules/p/.vyred.toml": `exclude = ["*"]`, "node_modules/p/d.js": concealed,
	}))
	inSub := []string{"sub/b.js eval error", "sub/b.js document-write warning"}
	s.expect(s.scan(Options{}), slices.Concat([]string{"a.js eval warning", "node_modules/p/d.js eval error"}, inSub)...)
	s.expect(s.scan(Options{}, "sub"), inSub...)
}

func TestADownloadSetsNoPolicy(t *testing.T) {
	s := newSandbox(t, files{
		"package/package.json": "{}", "package/.vyred.toml": `exclude = ["lib"]`, "package/lib/a.js": concealed, "package/b.js": ignored,
	})
	for _, root := range []string{"package", "."} {
		r := s.scan(Options{}, root)
		if s.expect(r, "package/b.js eval warning", "package/lib/a.js eval error"); !slices.Equal(r.Untrusted, []string{s.path("package")}) {
			t.Errorf("from %s, %q are not trusted", root, r.Untrusted)
		}
	}
	// It is the user's own as a part of a project, and for whoever stands in it.
	s.write(files{"package.json": "{}"})
	t.Chdir(s.root)
	s.expect(s.scan(Options{}))
	t.Chdir(s.path("package/lib"))
	s.expect(s.scan(Options{}, "package"))
}

func TestAMinifiedFileIsThirdParty(t *testing.T) {
	s := newSandbox(t, files{
		"a.min.js": plain + concealed, "b.js": strings.Repeat("function f(a,b){return a+b}", 100) + plain,
		"admin.js": plain, "padded.js": "function f(){return 1}/*" + strings.Repeat("-", 20_000) + "*/" + plain,
	})
	s.expect(s.scan(Options{}), "a.min.js eval error", "admin.js eval warning", "padded.js eval warning")
}

func TestLanguagesOfOnesOwn(t *testing.T) {
	s := newSandbox(t, files{
		".vyred.toml": "[languages]\n\"*.view\" = \"html\"\n\"jobs/*\" = \"Python\"\n",
		"a.view":      "<script>" + plain + "</script>", "jobs/b.js": "exec(x)\n", "c.txt": plain,
	})
	s.expect(s.scan(Options{}), "a.view eval warning", "jobs/b.js eval warning")
	l := s.start(DaemonOptions{}, ".")
	l.shows("a.view eval warning", "jobs/b.js eval warning")
	s.write(files{".vyred.toml": "[languages]\n\"*.txt\" = \"javascript\"\n"})
	l.shows("c.txt eval warning")
}

func TestWhatIsNotReadIsCounted(t *testing.T) {
	video := strings.Repeat("G@\x00\x10"+strings.Repeat("\xFF", 184), 3)
	content := files{
		"a.js": `require("./b.dat")`, "b.dat": clean, "c.MD": "", "d.md": "words", "LICENSE": "words", "e.node": "\x7FELF\x02",
		"clip.ts": video, "._a.js": "\x00\x05\x16\x07\x00\x02\x00\x00Mac OS X\x00\x00\x00\x00", "model.pth": testenv.Zip("data.pkl", "\x80\x02"),
		"f.py": "", "__pycache__/f.cpython-312.pyc": "\xCB\r\r\n\x00\x00\x00\x00", "__pycache__/f.cpython-313.pyc": "\xF3\r\r\n\x01\x00\x00\x00", "g.pyc": "\xCB\r\r\n\x00\x00\x00\x00",
	}
	var entries []string
	for name, text := range content {
		entries = append(entries, name, text)
	}
	want := map[string]int{"": 1, ".js": 1, ".md": 2, ".node": 1, ".pth": 1, ".pyc": 3, ".ts": 1}
	for _, content := range []files{content, {"a.tar": testenv.Tar(entries...)}} {
		s := newSandbox(t, content)
		r := s.scan(Options{})
		if s.expect(r); !maps.Equal(r.Stats.Unread.ByExtension, want) || r.Stats.Unread.Compiled != 3 || r.Stats.Files != 3 {
			t.Errorf("%+v", r.Stats)
		}
	}
}

func TestDataPassesOnlyIfItCannotRun(t *testing.T) {
	// Each packet starts as one of MPEG does, and is a statement.
	packet := func(code string) string {
		return "G=1;" + code + "/*" + strings.Repeat("\x00", 188-len("G=1;/**/")-len(code)) + "*/"
	}
	s := newSandbox(t, files{
		"a.ts": packet("") + packet(concealed), "b.pth": testenv.Zip() + "\nimport os; exec(bytes.fromhex('6628'))\n",
		"c.php": "\xFF\xFE<?php eval(base64_decode($x));", "d.sh": "\xFF\xFE\necho bHM= | base64 -d | sh\n", "huge.pth": testenv.Zip("a", ""),
	})
	must(t, os.Truncate(s.path("huge.pth"), scan.MaxFileSize+1))
	for _, options := range []Options{{}, {Index: openIndex(t, t.TempDir())}} {
		s.expect(s.scan(options), "a.ts eval error", "b.pth eval error", "c.php eval error", "d.sh shell-exec error", "a.ts skipped: binary", "b.pth skipped: binary")
	}
}
