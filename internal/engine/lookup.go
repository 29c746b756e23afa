package engine

import "slices"

// LanguageCalled returns the language that has a word, in lower case, as its name, an editor's name for it, an
// interpreter or an extension. It returns nil if none does.
func (u *Unit) LanguageCalled(word string) *Language {
	for _, l := range u.batch.engine.known {
		if l.Name == word || slices.Contains(l.EditorIDs, word) || slices.Contains(l.Interpreters, word) || slices.Contains(l.Extensions, word) {
			return l
		}
	}
	return nil
}
