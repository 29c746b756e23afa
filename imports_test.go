package vyred_test

import (
	"go/parser"
	"go/token"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// layers lists the packages from the bottom up. A package, with those in its folder, imports only
// packages listed before it.
var layers = []string{
	"internal/testenv",
	"ir",
	"internal/parallel",
	"internal/entity",
	"internal/transducer",
	"internal/grammar",
	"internal/kernel",
	"ops",
	"cpuref",
	"internal/cpu",
	"internal/device",
	"internal/pipeline",
	"gpu",
	"conform",
	"internal/backend",
	"internal/position",
	"internal/lex",
	"internal/evidence",
	"internal/blob",
	"internal/value",
	"internal/lang/shell",
	"internal/rules",
	"internal/engine",
	"internal/search",
	"internal/lang",
	"internal/inventory",
	"internal/link",
	"scan",
	"index",
	"internal/baseline",
	"internal/config",
	"internal/archive",
	"internal/gitfiles",
	"internal/compare",
	"internal/workspace",
	"internal/report",
	"lsp",
	"cmd/vyred",
	"editors",
	"bench",
	"scripts",
}

// confined maps a dependency to the one folder that may know it.
var confined = map[string]string{
	"github.com/ebitengine/purego": "gpu/internal/wgpu",
	"go.lsp.dev":                   "lsp",
	"mvdan.cc/sh":                  "internal/lang/shell",
	"modernc.org/sqlite":           "index",
	"github.com/ulikunitz/xz":      "internal/archive",
	"github.com/spf13":             "cmd/vyred",
}

// fronts scan through package scan alone, as any other program would, and import nothing of ruleLayer.
var (
	fronts    = []string{"cmd/vyred", "lsp", "internal/workspace", "internal/report", "internal/compare", "internal/config", "internal/baseline"}
	ruleLayer = []string{"internal/engine", "internal/search", "internal/rules", "internal/lang", "internal/inventory", "internal/link", "internal/value", "internal/lex", "internal/blob"}
)

func withinAny(pkg string, folders []string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return within(pkg, folder) })
}

func within(pkg, folder string) bool { return pkg == folder || strings.HasPrefix(pkg, folder+"/") }

func layerOf(pkg string) int {
	return slices.IndexFunc(layers, func(layer string) bool { return within(pkg, layer) })
}

// objection says why pkg may not import imported, or is empty.
func objection(pkg, imported string) string {
	for dependency, home := range confined {
		if within(imported, dependency) && !within(pkg, home) {
			return "only " + home + " may"
		}
	}
	local, ok := strings.CutPrefix(imported, "vyred/")
	switch {
	case !ok:
		return ""
	case layerOf(local) > layerOf(pkg):
		return "it is in a higher layer"
	case withinAny(pkg, fronts) && withinAny(local, ruleLayer):
		return "a front scans through package scan"
	case within(pkg, "cpuref") && !within(local, "cpuref") && local != "ops":
		return "the reference shares no code with what it checks"
	}
	return ""
}

// TestImports reads every file whatever its build tags. Tests may import what they like.
func TestImports(t *testing.T) {
	files := 0
	err := filepath.WalkDir(".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		if base := entry.Name(); entry.IsDir() && (base[0] == '.' || base == "testdata" || base == "node_modules" || name == "examples") {
			return filepath.SkipDir
		}
		if !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") {
			return nil
		}
		files++
		pkg := path.Dir(filepath.ToSlash(name))
		if layerOf(pkg) < 0 {
			t.Errorf("%s: give its package a place in layers", name)
			return nil
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		for _, spec := range file.Imports {
			imported, _ := strconv.Unquote(spec.Path.Value)
			if why := objection(pkg, imported); why != "" {
				t.Errorf("%s imports %s: %s", name, imported, why)
			}
		}
		return nil
	})
	if err != nil || files == 0 {
		t.Fatalf("read %d files: %v", files, err)
	}
}

func TestObjections(t *testing.T) {
	for _, c := range []struct {
		pkg, imported string
		allowed       bool
	}{
		{"lsp", "vyred/ops", true},
		{"ir/wgsl", "vyred/ir", true},
		{"ops", "vyred/lsp", false},
		{"lsp", "vyred/scan", true},
		{"lsp", "vyred/internal/engine", false},
		{"cmd/vyred", "vyred/internal/lang/js", false},
		{"scan", "vyred/internal/engine", true},
		{"cpuref", "vyred/internal/kernel", false},
		{"gpu", "github.com/ebitengine/purego", false},
		{"scan", "go.lsp.dev/protocol", false},
	} {
		if why := objection(c.pkg, c.imported); (why == "") != c.allowed {
			t.Errorf("%s importing %s: objection %q, want allowed = %v", c.pkg, c.imported, why, c.allowed)
		}
	}
}
