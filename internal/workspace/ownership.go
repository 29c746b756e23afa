package workspace

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// These tell whose code a folder or a file holds.

// isInstalledInto reports whether a folder is where a package manager puts other people's code.
func isInstalledInto(folder string) bool {
	switch strings.ToLower(filepath.Base(folder)) {
	case "node_modules", "bower_components", "jspm_packages", ".pnpm-store", ".yarn", "site-packages", "dist-packages", "__pypackages__":
		return true
	case "mod":
		return filepath.Base(filepath.Dir(folder)) == "pkg" && exists(filepath.Join(folder, "cache", "download"))
	case "registry", "git":
		return filepath.Base(filepath.Dir(folder)) == ".cargo"
	}
	return false
}

// isVendored reports whether a folder is where a project keeps other people's code by custom. Above a project's top
// such a name means nothing.
func isVendored(folder string) bool {
	name := strings.ToLower(filepath.Base(folder))
	return name == "vendor" || name == "third_party" || name == "third-party"
}

func holdsDependencies(folder string) bool { return isInstalledInto(folder) || isVendored(folder) }

// IsInstalled reports whether a package manager has put a file where it is, below the top of a project.
func IsInstalled(top, path string) bool {
	return anyAbove(filepath.Dir(path), func(folder string) bool { return len(folder) > len(top) && isInstalledInto(folder) })
}

// anyAbove reports whether a test holds for a folder or any above it.
func anyAbove(folder string, test func(folder string) bool) bool {
	for ; !test(folder); folder = filepath.Dir(folder) {
		if filepath.Dir(folder) == folder {
			return false
		}
	}
	return true
}

// inDependencies reports whether a folder lies among dependencies, as seen from the territory's top.
func (t *territory) inDependencies(folder string) bool {
	return anyAbove(folder, func(at string) bool {
		return isInstalledInto(at) || isVendored(at) && !within(at, t.top) && !within(at, t.realTop)
	})
}

func isWorkTree(folder string) bool { return exists(filepath.Join(folder, gitFolder)) }

// repositoryOf returns the top of the work tree that a folder lies in, or "". A dependency's own is not believed.
func repositoryOf(folder string) (top string) {
	vendored := false
	anyAbove(folder, func(at string) bool {
		if (top == "" || vendored) && isWorkTree(at) && !anyAbove(at, isInstalledInto) {
			top, vendored = at, false
		}
		vendored = vendored || isVendored(at)
		return false
	})
	return top
}

// topOf returns the top of a folder's repository. Outside one it is the current directory if that holds the
// folder, or else the folder itself: what lies higher may be anyone's.
func topOf(folder string) string {
	if top := repositoryOf(folder); top != "" {
		return top
	}
	if current, err := os.Getwd(); err == nil && within(current, folder) && filepath.Dir(current) != current {
		return current
	}
	return folder
}

var manifests = strings.Fields("package.json composer.json pyproject.toml setup.py PKG-INFO Cargo.toml go.mod pom.xml build.gradle build.gradle.kts")

func hasManifest(has func(name string) bool) bool { return slices.ContainsFunc(manifests, has) }

func holdsCurrentDirectory(folder string) bool {
	current, err := os.Getwd()
	return err == nil && within(realPath(folder), realPath(current))
}

var minifiedName = regexp.MustCompile(`(?i)[.-]min\.[cm]?js$`)

// isMinified reports whether a text is what a minifier leaves: long lines of functions, thick with punctuation and with few blanks.
func isMinified(text []byte) bool {
	const leastSize, leastLine, onePartIn = 2 << 10, 500, 12
	count := func(set string) (n int) {
		for i := range len(set) {
			n += bytes.Count(text, []byte(set[i:i+1]))
		}
		return n
	}
	// Most texts have enough lines in their first part.
	for lines, rest := 0, text; len(rest) > 0; rest = rest[min(len(rest), leastSize):] {
		if lines += bytes.Count(rest[:min(len(rest), leastSize)], []byte("\n")); lines >= len(text)/leastLine {
			return false
		}
	}
	return len(text) >= leastSize && count(" ") < len(text)/onePartIn && count("(){},;=") > len(text)/onePartIn &&
		(bytes.Contains(text, []byte("){")) || bytes.Contains(text, []byte("=>"))) && bytes.Contains(text, []byte("return"))
}
