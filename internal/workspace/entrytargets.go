package workspace

import (
	"cmp"
	"hash/maphash"
	"path"
	"slices"
	"strings"

	"vyred/internal/archive"
	"vyred/scan"
)

const (
	// maxListing bounds the memory for the names of an archive's entries and targets, and maxMatching the work of
	// matching them, in names compared. Half a million ordinary entries stay within both.
	maxListing  = 128 << 20
	maxMatching = 20_000_000
	// listingOverhead is what a name takes beside its text, and hashedOverhead all that a hashed one does.
	listingOverhead, hashedOverhead = 96, 24
)

// entryTargets works out which entries of an archive code points at.
type entryTargets struct {
	entries []listedEntry
	// pointers holds the targets that have yet to be followed.
	pointers []entryPointer
	// Until all entries are known, the targets that mean one path are kept in hashed, and their languages in loaders.
	// Nearly all name a module less its ".js", and match nothing.
	hashed  map[uint64]struct{}
	loaders []string
	// byPath and byBase are sorted, once all entries are known. byBase is nil unless a link may lead to a folder.
	byPath, byBase []keyedEntry
	followed       map[entryLoading]bool
	listed, steps  int
}

type listedEntry struct {
	within, name string
	// link is the name that a link leads to.
	link  string
	place archive.Place
	// language is nil if the first pass did not scan it.
	language *scan.Language
}

type entryPointer struct {
	within, folder string
	scan.Target
}

type keyedEntry struct {
	key string
	*listedEntry
}

type entryLoading struct {
	*listedEntry
	language string
}

// pathKey drops the top folder, as npm and pip do, and letter case, as macOS and Windows do.
func pathKey(name string) string { return strings.ToLower(name[strings.IndexByte(name, '/')+1:]) }

// baseKey is all that stays the same through a link to a folder.
func baseKey(name string) string { return strings.ToLower(path.Base(name)) }

func compareKeyed(a, b keyedEntry) int {
	return cmp.Or(strings.Compare(a.within, b.within), strings.Compare(a.key, b.key))
}

func (t *entryTargets) isOverwhelmed() bool { return t.listed > maxListing || t.steps > maxMatching }

func (t *entryTargets) hasRoom(textLen int) bool {
	t.listed += textLen + listingOverhead
	return !t.isOverwhelmed()
}

// add takes the language that the entry's name or hashbang gives.
func (t *entryTargets) add(e *archive.Entry, language *scan.Language) {
	if e.Size > 0 && t.hasRoom(len(e.Name)) {
		t.entries = append(t.entries, listedEntry{e.Within, e.Name, "", e.Place, language})
	}
	if e.Link != "" && t.hasRoom(len(e.Name)+len(e.Link)) {
		t.entries = append(t.entries, listedEntry{within: e.Within, name: e.Name, link: e.Link})
		if language != nil {
			t.point(e.Within, ".", scan.Target{Path: e.Link, Language: language.Name})
		}
	}
}

func (t *entryTargets) point(within, folder string, targets ...scan.Target) {
	for _, target := range targets {
		switch {
		case t.followed == nil && target.From == scan.FromFolder && !strings.Contains(target.Path, "*"):
			t.hash(within, path.Join(folder, target.Path), target.Language)
		case t.hasRoom(len(target.Path)):
			t.pointers = append(t.pointers, entryPointer{within, folder, target})
		}
	}
}

func hashTarget(within, key, language string) uint64 {
	return maphash.Comparable(digestSeed, [...]string{within, key, language})
}

func (t *entryTargets) hash(within, name, language string) {
	if t.hashed == nil {
		t.hashed = map[uint64]struct{}{}
	}
	if !slices.Contains(t.loaders, language) {
		t.loaders = append(t.loaders, language)
	}
	if t.listed += hashedOverhead; !t.isOverwhelmed() {
		t.hashed[hashTarget(within, pathKey(name), language)] = struct{}{}
		t.hashed[hashTarget(within, "/"+baseKey(name), language)] = struct{}{}
	}
}

// unhash makes pointers of the hashed targets that match an entry.
func (t *entryTargets) unhash() {
	for _, e := range t.byPath {
		key := e.key
		if t.byBase != nil {
			key = "/" + baseKey(e.name)
		}
		for _, language := range t.loaders {
			if _, isMeant := t.hashed[hashTarget(e.within, key, language)]; isMeant {
				t.point(e.within, ".", scan.Target{Path: e.name, Language: language})
			}
		}
	}
	t.hashed = nil
}

// follow returns the entries that the new targets lead to, with the languages in which they have yet to be scanned.
func (t *entryTargets) follow() map[archive.Place][]*scan.Language {
	if len(t.pointers)+len(t.hashed) > 0 && t.followed == nil {
		t.sort()
		t.unhash()
	}
	unread := map[archive.Place][]*scan.Language{}
	for len(t.pointers) > 0 && !t.isOverwhelmed() {
		p := t.pointers[len(t.pointers)-1]
		t.pointers = t.pointers[:len(t.pointers)-1]
		for _, e := range t.meantBy(p) {
			if e.link != "" {
				if t.isNew(e, p.Language) {
					t.point(e.within, ".", scan.Target{Path: e.link, Language: p.Language})
				}
			} else if language := scan.LoadedAs(p.Target, e.name, e.language); language != nil && t.isNew(e, language.Name) {
				unread[e.place] = append(unread[e.place], language)
			}
		}
	}
	return unread
}

func (t *entryTargets) isNew(e *listedEntry, language string) bool {
	was := t.followed[entryLoading{e, language}]
	t.followed[entryLoading{e, language}] = true
	return !was
}

func (t *entryTargets) sort() {
	sorted := func(keyOf func(string) string) []keyedEntry {
		all := make([]keyedEntry, len(t.entries))
		for i := range t.entries {
			all[i] = keyedEntry{keyOf(t.entries[i].name), &t.entries[i]}
		}
		slices.SortFunc(all, compareKeyed)
		return all
	}
	t.followed, t.byPath = map[entryLoading]bool{}, sorted(pathKey)
	if slices.ContainsFunc(t.entries, func(e listedEntry) bool {
		return e.link != "" && len(t.appendMatches(nil, t.byPath, e.within, pathKey(e.link), false)) == 0
	}) {
		t.byBase = sorted(baseKey)
	}
}

func (t *entryTargets) meantBy(p entryPointer) (found []*listedEntry) {
	isPattern := strings.Contains(p.Path, "*")
	if t.byBase != nil && !isPattern {
		return t.appendMatches(nil, t.byBase, p.within, baseKey(p.Path), false)
	}
	for sought := range p.Paths(".", p.folder) {
		found = t.appendMatches(found, t.byPath, p.within, pathKey(sought), isPattern)
	}
	return found
}

func (t *entryTargets) appendMatches(found []*listedEntry, sorted []keyedEntry, within, key string, isPattern bool) []*listedEntry {
	prefix := key
	if isPattern {
		prefix, _, _ = strings.Cut(key, "*")
	}
	t.steps += 1 + len(key)/16
	i, _ := slices.BinarySearchFunc(sorted, keyedEntry{prefix, &listedEntry{within: within}}, compareKeyed)
	for _, e := range sorted[i:] {
		inRange := e.key == key || isPattern && strings.HasPrefix(e.key, prefix)
		if t.steps++; t.isOverwhelmed() || e.within != within || !inRange {
			break
		}
		if scan.Fits(key, e.key) {
			found = append(found, e.listedEntry)
		}
	}
	return found
}
