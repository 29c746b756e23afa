package workspace

import (
	"hash/maphash"
	"path"
	"slices"
	"strings"

	"vyred/internal/archive"
	"vyred/scan"
)

// entryTargets works out which entries of an archive code points at. It keeps hashes, since names can be long.
type entryTargets struct {
	files []listedEntry
	links []listedLink
	// wanted holds the languages that load a name, under each of its keys.
	wanted map[demand]bool
	// languages holds those that occur in wanted.
	languages []*scan.Language
	// read holds the languages in which an entry has been scanned as a target.
	read map[archive.Place][]*scan.Language
}

// nameKeys has the hashes of a name: of its path less the top folder, which npm and pip drop, and of its last part.
// Neither heeds letter case, as macOS and Windows do not.
type nameKeys [2]uint64

const byPath, byBase = 0, 1

func keysOf(within, name string) nameKeys {
	name = strings.ToLower(name)
	rest := name[strings.IndexByte(name, '/')+1:]
	return nameKeys{
		byPath: maphash.Comparable(digestSeed, [2]string{within, rest}),
		byBase: maphash.Comparable(digestSeed, [3]string{within, path.Base(name)}),
	}
}

type demand struct {
	key      uint64
	language *scan.Language
}

type listedEntry struct {
	keys  nameKeys
	place archive.Place
	// language is nil if the first pass did not scan it.
	language *scan.Language
}

type listedLink struct{ from, to nameKeys }

func newEntryTargets() entryTargets {
	return entryTargets{wanted: map[demand]bool{}, read: map[archive.Place][]*scan.Language{}}
}

func (t *entryTargets) addFile(e *archive.Entry, language *scan.Language) {
	if e.Size > 0 {
		t.files = append(t.files, listedEntry{keysOf(e.Within, e.Name), e.Place, language})
	}
}

// addLink takes the language that the link's name gives.
func (t *entryTargets) addLink(e *archive.Entry, language *scan.Language) {
	link := listedLink{keysOf(e.Within, e.Name), keysOf(e.Within, e.Link)}
	if t.links = append(t.links, link); language != nil {
		t.want(link.from, language)
	}
}

func (t *entryTargets) addTargets(within, name string, targets []string) {
	for _, target := range targets {
		meant := path.Join(path.Dir(name), target)
		// Node loads JSON and its native modules as what their names say.
		if !strings.HasSuffix(meant, ".json") && !strings.HasSuffix(meant, ".node") {
			t.want(keysOf(within, meant), scan.JavaScript)
		}
	}
}

func (t *entryTargets) want(keys nameKeys, language *scan.Language) {
	if !slices.Contains(t.languages, language) {
		t.languages = append(t.languages, language)
	}
	for _, key := range keys {
		t.wanted[demand{key, language}] = true
	}
}

func (t *entryTargets) markRead(place archive.Place, languages []*scan.Language) {
	t.read[place] = append(t.read[place], languages...)
}

// unread returns the entries that code points at, with the languages in which they have yet to be scanned.
func (t *entryTargets) unread() map[archive.Place][]*scan.Language {
	by := byPath
	if t.mayLinkFolder() {
		by = byBase
	}
	t.followLinks(by)
	unread := map[archive.Place][]*scan.Language{}
	for _, f := range t.files {
		for _, language := range t.languages {
			isRead := f.language == language || isJavaScript(f.language) && isJavaScript(language)
			if !isRead && t.wanted[demand{f.keys[by], language}] && !slices.Contains(t.read[f.place], language) {
				unread[f.place] = append(unread[f.place], language)
			}
		}
	}
	return unread
}

// mayLinkFolder reports whether a link leads to no file. Through a folder's link an entry has other paths, but
// the same last part.
func (t *entryTargets) mayLinkFolder() bool {
	loose := map[uint64]bool{}
	for _, link := range t.links {
		loose[link.to[byPath]] = true
	}
	for _, f := range t.files {
		delete(loose, f.keys[byPath])
	}
	return len(loose) > 0
}

func (t *entryTargets) followLinks(by int) {
	leadsTo := map[uint64][]nameKeys{}
	for _, link := range t.links {
		leadsTo[link.from[by]] = append(leadsTo[link.from[by]], link.to)
	}
	var next []demand
	for key := range leadsTo {
		for _, language := range t.languages {
			if t.wanted[demand{key, language}] {
				next = append(next, demand{key, language})
			}
		}
	}
	for len(next) > 0 {
		from := next[len(next)-1]
		next = next[:len(next)-1]
		for _, to := range leadsTo[from.key] {
			if further := (demand{to[by], from.language}); !t.wanted[further] {
				t.wanted[further], next = true, append(next, further)
			}
		}
	}
}
