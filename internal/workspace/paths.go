package workspace

import (
	"os"
	"path/filepath"
	"strings"
)

const separator = string(filepath.Separator)

// below returns a clean absolute path relative to a folder, if it is that folder or lies in it.
func below(folder, path string) (string, bool) {
	rest, ok := strings.CutPrefix(path, folder)
	if !ok || rest == "" || strings.HasSuffix(folder, separator) {
		return rest, ok
	}
	return strings.CutPrefix(rest, separator)
}

func within(folder, path string) bool {
	_, ok := below(folder, path)
	return ok
}

// join is filepath.Join for a clean folder and a name from its listing.
func join(folder, name string) string {
	if strings.HasSuffix(folder, separator) {
		return folder + name
	}
	return folder + separator + name
}

// realPath resolves links as far as it can.
func realPath(path string) string {
	if real, err := filepath.EvalSymlinks(path); err == nil {
		return real
	}
	return path
}

// holdsDependencies reports whether a folder is where a package manager or a custom puts other people's code.
func holdsDependencies(folder string) bool {
	name := strings.ToLower(filepath.Base(folder))
	switch name {
	case "node_modules", "bower_components", "jspm_packages", ".pnpm-store", ".yarn", "vendor", "third_party", "third-party",
		"site-packages", "dist-packages", "__pypackages__":
		return true
	case "mod":
		return filepath.Base(filepath.Dir(folder)) == "pkg" && exists(filepath.Join(folder, "cache", "download"))
	case "registry", "git":
		return filepath.Base(filepath.Dir(folder)) == ".cargo"
	}
	return false
}

// inDependencies reports whether a folder or any above it holds dependencies.
func inDependencies(folder string) bool {
	for ; !holdsDependencies(folder); folder = filepath.Dir(folder) {
		if filepath.Dir(folder) == folder {
			return false
		}
	}
	return true
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

const gitFolder = ".git"

// isRepositoryData reports whether a folder named .git is a repository's own, by the test that git applies.
// A package can bring any files that it likes, so among dependencies none is believed.
func isRepositoryData(folder string) bool {
	for name, isDir := range map[string]bool{"HEAD": false, "objects": true, "refs": true} {
		if found, err := os.Stat(filepath.Join(folder, name)); err != nil || found.IsDir() != isDir {
			return false
		}
	}
	return !inDependencies(folder)
}

// throughGit reports whether a path has a folder named .git in it.
func throughGit(path string) bool {
	return strings.Contains(path, gitFolder) && strings.Contains("/"+filepath.ToSlash(path)+"/", "/"+gitFolder+"/")
}
