package engine

import (
	"bytes"
	"slices"
	"strings"
)

// HeadLen is how much of a text ByHashbang looks at.
const HeadLen = 256

// ByHashbang returns the one of some languages that a text's first line names, or nil.
func ByHashbang(languages []*Language, head []byte) *Language {
	head = bytes.TrimPrefix(head[:min(len(head), HeadLen)], BOM)
	line, ok := bytes.CutPrefix(head, []byte("#!"))
	if !ok {
		return nil
	}
	if end := bytes.IndexAny(line, "\r\n"); end >= 0 {
		line = line[:end]
	}
	// Any word may be the interpreter: env, npx and their options come before it.
	for word := range strings.FieldsSeq(string(line)) {
		program := strings.TrimPrefix(word[strings.LastIndexAny(word, `/\`)+1:], "-S")
		program = strings.TrimRight(strings.TrimSuffix(strings.Trim(program, `"'`), ".exe"), "0123456789.")
		for _, l := range languages {
			if slices.Contains(l.Interpreters, program) {
				return l
			}
		}
	}
	return nil
}

// followHashbang has a file checked in the language that its first line names too, if its name gave another.
func (u *Unit) followHashbang() {
	if named := ByHashbang(u.batch.engine.known, u.Bytes); named != nil && named.payloads() != u.Language.payloads() {
		u.Embed(named, u.Bytes, Span{}, func(span Span) Span { return span })
	}
}
