package archive

import (
	"path"
	"strings"
)

// Separator stands between the path of an archive and the name of an entry.
const Separator = "!/"

// Kind is a family of formats. Content decides how an archive is read, but one file can be a sound tar and a sound zip.
type Kind uint8

// The kinds. A Tar may be compressed.
const (
	None Kind = iota
	Tar
	Zip
)

var kinds = map[string]Kind{
	".tar": Tar, ".tgz": Tar, ".tbz": Tar, ".tbz2": Tar, ".txz": Tar, ".tzst": Tar, ".crate": Tar, ".gem": Tar,
	".zip": Zip, ".whl": Zip, ".egg": Zip, ".pyz": Zip, ".conda": Zip, ".jar": Zip, ".war": Zip, ".ear": Zip, ".aar": Zip,
	".vsix": Zip, ".xpi": Zip, ".nupkg": Zip,
}

// KindOf returns the kind of archive that a file's name promises, in any letter case.
func KindOf(name string) Kind {
	extension := path.Ext(name)
	switch lower := strings.ToLower(extension); lower {
	case ".gz", ".bz2", ".xz", ".zst", ".zstd":
		if strings.EqualFold(path.Ext(strings.TrimSuffix(name, extension)), ".tar") {
			return Tar
		}
		return None
	default:
		return kinds[lower]
	}
}

// cleanName returns the name under which a stored one is unpacked.
func cleanName(stored string) string {
	stored, _, _ = strings.Cut(stored, "\x00")
	name := path.Clean(strings.TrimLeft(strings.ReplaceAll(stored, `\`, "/"), "/"))
	if len(name) > maxName {
		return "…" + name[len(name)-maxName:]
	}
	return strings.Clone(name) // What was stored may be far longer.
}

// linkName returns the Name that a symbolic link leads to.
func linkName(link, text string) string {
	if path.IsAbs(text) {
		return cleanName(text)
	}
	return cleanName(path.Join(path.Dir(link), text))
}
