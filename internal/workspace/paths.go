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

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

const gitFolder = ".git"

// isRepositoryData reports whether a folder named .git is a repository's own, by the test that git applies.
// A package can bring any files that it likes, so among dependencies none is believed.
func (t *territory) isRepositoryData(folder string) bool {
	for name, isDir := range map[string]bool{"HEAD": false, "objects": true, "refs": true} {
		if found, err := os.Stat(filepath.Join(folder, name)); err != nil || found.IsDir() != isDir {
			return false
		}
	}
	return !t.inDependencies(folder)
}

// throughGit reports whether a path has a folder named .git in it.
func throughGit(path string) bool {
	return strings.Contains(path, gitFolder) && strings.Contains("/"+filepath.ToSlash(path)+"/", "/"+gitFolder+"/")
}
