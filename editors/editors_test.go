package editors

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"vyred/internal/backend"
	"vyred/internal/testenv"
	"vyred/scan"
)

// runNeovim runs a script of nvim/test in real Neovim, in an empty project and with vyred on PATH. It returns what that printed.
func runNeovim(t testing.TB, script string, args ...string) string {
	t.Helper()
	nvim, binary := testenv.Tool(t, "nvim"), testenv.Binary(t)
	plugin := filepath.Join(testenv.Root(t), "editors", "nvim")
	home := t.TempDir()
	project := filepath.Join(home, "project")
	if err := os.Mkdir(project, 0o755); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	defer cancel()
	args = append([]string{"--clean", "--headless", "-n", "-l", filepath.Join(plugin, "test", script), plugin}, args...)
	command := exec.CommandContext(ctx, nvim, args...)
	command.Dir = project
	command.Env = append(os.Environ(),
		"PATH="+filepath.Dir(binary)+string(os.PathListSeparator)+os.Getenv("PATH"),
		"HOME="+home, "XDG_STATE_HOME="+home, "XDG_CACHE_HOME="+home, "VYRED_CACHE_DIR="+filepath.Join(home, "index"))
	output, err := command.CombinedOutput()
	if err != nil || !strings.Contains(string(output), "all steps passed") {
		log, _ := os.ReadFile(filepath.Join(home, "nvim", "lsp.log"))
		t.Fatalf("%v\n%s\n%s", err, output, log)
	}
	return string(output)
}

func TestNeovimPlugin(t *testing.T) { runNeovim(t, "plugin.lua") }

func TestNeovimInAnAwkwardProject(t *testing.T) { runNeovim(t, "awkward.lua") }

func TestNeovimOnTheGPU(t *testing.T) {
	testenv.WGPU(t)
	if _, err := backend.Probe(t.Context(), backend.Options{Executable: testenv.Binary(t)}); err != nil {
		testenv.NoAdapter(t, err)
	}
	runNeovim(t, "gpu.lua")
}

func TestNoWorkspaceSettingCountsInRestrictedMode(t *testing.T) {
	source, err := os.ReadFile("vscode/package.json")
	if err != nil {
		t.Fatal(err)
	}
	var manifest struct {
		Capabilities struct {
			UntrustedWorkspaces struct{ RestrictedConfigurations []string }
		}
		Contributes struct {
			Configuration struct {
				Properties map[string]struct{ Scope string }
			}
		}
	}
	if err := json.Unmarshal(source, &manifest); err != nil || len(manifest.Contributes.Configuration.Properties) == 0 {
		t.Fatalf("no settings: %v", err)
	}
	for name, setting := range manifest.Contributes.Configuration.Properties {
		if setting.Scope != "machine" && !slices.Contains(manifest.Capabilities.UntrustedWorkspaces.RestrictedConfigurations, name) {
			t.Errorf("an untrusted workspace can set %s", name)
		}
	}
}

func TestPluginsCoverEveryLanguage(t *testing.T) {
	for _, list := range []string{"nvim/lsp/vyred.lua", "vscode/src/languages.ts"} {
		source, err := os.ReadFile(list)
		if err != nil {
			t.Fatal(err)
		}
		var listed []string
		for _, match := range regexp.MustCompile(`(?m)^ +"(\w+)",\r?$`).FindAllStringSubmatch(string(source), -1) {
			listed = append(listed, match[1])
		}
		for _, language := range scan.Languages {
			if len(language.EditorIDs) > 0 && !slices.ContainsFunc(language.EditorIDs, func(id string) bool { return slices.Contains(listed, id) }) {
				t.Errorf("%s lacks %s", list, language.EditorIDs[0])
			}
		}
	}
}
