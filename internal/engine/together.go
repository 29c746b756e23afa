package engine

import (
	"bytes"
	"context"
	"errors"
	"sort"

	"vyred/internal/rules"
	"vyred/ops"
)

// Module is one of several files that are scanned together, so that values are followed from one into another.
type Module struct {
	// Name stands for the file in the Related of the others' findings.
	Name     string
	Language *Language
	Data     []byte
	// Imports holds, for those of the file's imports that are among the modules, their indexes.
	Imports map[rules.Target]int
}

// part is where a module lies in a joined text.
type part struct {
	Span
	imports map[rules.Target]int
}

// ErrCannotJoin means that some modules have no language in common, or are too large together.
var ErrCannotJoin = errors.New("the files cannot be read together")

// ScanTogether scans modules as one text, and returns a report for each. Those have no Suppressions and no Targets, and only the
// first has Omitted.
func (e *Engine) ScanTogether(ctx context.Context, backend ops.Backend, modules []Module) ([]Report, error) {
	language, size := modules[0].Language, 0
	for _, m := range modules {
		if language == nil || language.Joined == nil {
			return nil, ErrCannotJoin
		}
		language, size = language.Joined(m.Language), size+len(m.Data)+len(language.ModuleOpen)+len(language.ModuleClose)
	}
	if language == nil || size > ops.MaxInput {
		return nil, ErrCannotJoin
	}
	text, parts := join(language, modules, size)
	f := newFile(text, &Report{})
	f.parts = parts
	u := new(f.unit(language))
	b := e.newBatch(ctx, backend)
	for _, tokens := range b.tokenize([]ops.Source{e.source(u)}, func(int) *Language { return language }) {
		b.checkFile(u, tokens.Map, tokens.Matches)
	}
	if err := b.drain([]*file{&f}); err != nil {
		return nil, err
	}
	return f.finishModules(modules), nil
}

func join(language *Language, modules []Module, size int) (text []byte, parts []part) {
	text = make([]byte, 0, size)
	for _, m := range modules {
		text = append(text, language.ModuleOpen...)
		start := len(text)
		text = append(text, Text(m.Data)...)
		// A hashbang is a comment only where a text starts.
		if first := bytes.TrimPrefix(text[start:], BOM); bytes.HasPrefix(first, []byte("#!")) && len(language.CommentOpen) == len("#!") {
			copy(first, language.CommentOpen)
		}
		// So is a BOM a blank only there. A form feed indents nothing.
		if bytes.HasPrefix(text[start:], BOM) {
			copy(text[start:], "\f\f\f")
		}
		parts = append(parts, part{Span{Start: start, End: len(text)}, m.Imports})
		text = append(text, language.ModuleClose...)
	}
	return text, parts
}

func (f *file) finishModules(modules []Module) []Report {
	reports, places := make([]Report, len(modules)), make([][]*Place, len(modules))
	f.settleFindings()
	for i := range f.findings.kept {
		// A limit may be met between two modules.
		found := &f.findings.kept[i]
		if in := f.moduleAt(found.Start); found.Start < in.Start || found.Start >= in.End {
			found.Span = Span{Start: in.Start, End: in.Start + 1}
		}
	}
	traced := make([]module, len(modules))
	for i, m := range modules {
		traced[i].language = m.Language
	}
	f.attest(traced...)
	for i, p := range f.parts {
		reports[i] = Report{Findings: f.findings.within(p.Span), Facts: f.observed.within(p.Span, f.traced)}
		places[i] = append(places[i], reports[i].Facts.places()...)
		for _, related := range reports[i].related() {
			in := f.moduleIndex(related.Start)
			related.Span, places[in] = clip(related.Span, f.parts[in].Span), append(places[in], related)
			if in != i {
				related.Path = modules[in].Name
			}
		}
	}
	reports[0].Omitted = f.findings.counts()
	for i, m := range modules {
		locate(&reports[i], places[i], Text(m.Data), m.Data, nil)
	}
	return reports
}

func (f *file) moduleIndex(offset int) int {
	return max(0, sort.Search(len(f.parts), func(i int) bool { return f.parts[i].Start > offset })-1)
}

// moduleAt returns the module that holds an offset of the file's text, which is all of it unless that is joined.
func (f *file) moduleAt(offset int) Span {
	if f.parts == nil {
		return Span{End: len(f.text)}
	}
	return f.parts[f.moduleIndex(offset)].Span
}

// IsJoined reports whether the unit's text is that of several modules.
func (u *Unit) IsJoined() bool { return u.file.parts != nil && u.layer == nil && u.place == nil }

// Modules lists the modules of the unit's text.
func (u *Unit) Modules() []Span {
	if !u.IsJoined() {
		return []Span{{End: len(u.Text)}}
	}
	all := make([]Span, len(u.file.parts))
	for i, p := range u.file.parts {
		all[i] = p.Span
	}
	return all
}

// ModuleAt returns the module of the unit's text that holds an offset.
func (u *Unit) ModuleAt(offset int) Span {
	if !u.IsJoined() {
		return Span{End: len(u.Text)}
	}
	return u.file.moduleAt(offset)
}

// Imported returns the module that an import at an offset names, if that is at hand.
func (u *Unit) Imported(t rules.Target, offset int) (Span, bool) {
	if !u.IsJoined() {
		return Span{}, false
	}
	i, ok := u.file.parts[u.file.moduleIndex(offset)].imports[t]
	return u.file.parts[i].Span, ok
}
