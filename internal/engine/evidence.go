package engine

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"

	"vyred/internal/cpu"
	"vyred/internal/evidence"
	"vyred/internal/lex"
	"vyred/internal/rules"
	"vyred/ops"
)

// Evidence is a SHA-256 digest of all that a finding rests on.
type Evidence [sha256.Size]byte

// String returns the digest in hex.
func (e Evidence) String() string { return hex.EncodeToString(e[:]) }

// attester gives findings their evidence, once all of a file's are known.
type attester struct {
	*file
	// modules has one for each part of the text, or else one for all of it.
	modules []module
	// importOffsets are the keys of the file's importAt, in order.
	importOffsets []int
}

// module is a text in which evidence is traced.
type module struct {
	Span
	language *Language
	tokens   ops.TokenMap
	// text is nil until it is needed.
	text *evidence.Text
	// steps is how many its findings may still take.
	steps int
}

// What may be spent on tracing, in steps of about a token. Past that, the evidence is the whole file.
const (
	// A module gets the base, a step for each of its first bytes, and a step for several of all.
	baseSteps, firstBytes, bytesPerTracingStep = 1 << 15, 1 << 18, 8
	// Errors are rare, and are what a review is about.
	errorSteps, lesserSteps = 1 << 14, 1 << 10
	// bundleSize is that of a file of code from which lesser findings are not traced, and rest on all its bytes but the comments.
	// Bundles abound in such findings, few of which are ever shown, and nine in ten of which cannot be bounded.
	bundleSize = 512 << 10
)

// attest takes the file's modules without their spans. The tokens of one may be left out.
func (f *file) attest(modules ...module) {
	all := f.allFindings()
	if len(all) == 0 {
		return
	}
	for i := range modules {
		if modules[i].Span = (Span{End: len(f.text)}); f.parts != nil {
			modules[i].Span = f.parts[i].Span
		}
		size := modules[i].End - modules[i].Start
		modules[i].steps = baseSteps + min(size, firstBytes) + size/bytesPerTracingStep
	}
	slices.SortStableFunc(all, func(a, b *finding) int { return cmp.Compare(b.Severity, a.Severity) })
	a := attester{file: f, modules: modules}
	for _, found := range all {
		a.attest(found)
	}
	for _, m := range modules {
		if m.text != nil {
			m.text.Release()
		}
	}
}

func (a *attester) textOf(m *module) *evidence.Text {
	if m.text != nil {
		return m.text
	}
	text := a.text[m.Start:m.End]
	if m.tokens.Len() != len(text) {
		lexer, _ := cpu.LexerFor(m.language.Op) // It has been tokenized as a part of the joined text.
		m.tokens = lexer.Tokenize(nil, text)
	}
	// The resolver of a language gets a budget of its own.
	u := new(new(newFile(text, nil)).unit(m.language))
	u.Source = lex.New(text, m.tokens, &m.language.Syntax)
	if m.text = u.evidenceText(); m.language.Scopes != nil {
		m.text.Scopes = m.language.Scopes(u)
	}
	return m.text
}

func (u *Unit) evidenceText() *evidence.Text {
	return &evidence.Text{Source: &u.Source, Dialect: &u.Language.Evidence, Content: u.Language.Content, IsKeyword: u.Language.IsKeyword}
}

func (a *attester) attest(f *finding) {
	home := a.moduleIndex(f.Start)
	m, b := &a.modules[home], f.basis
	others := map[int]bool{}
	slice := a.slice(m, a.within(m, b, others), f)
	sum := sha256.New()
	fmt.Fprintf(sum, "%q %s %x", f.Rule, f.Severity, slice.Digest)
	if f.hidden {
		sum.Write(f.Seed[:])
	}
	// What an error is given by a file that it imports is evidence too, whether or not a traversal saw it cross.
	isGrave := f.Severity == rules.Error && m.language.Joined != nil && !b.isWhole
	asks := isGrave && (f.When == rules.Always || slice.Pieces != nil)
	a.addImported(m, slice.Pieces, asks, others)
	for i := range a.modules {
		others[i] = others[i] || isGrave && slice.TakesInput
	}
	digests, covered := b.digests, a.closure(home, others, asks)
	for _, i := range covered {
		digests = append(digests, a.whole(&a.modules[i], f))
	}
	slices.SortFunc(digests, func(a, b evidence.Digest) int { return bytes.Compare(a[:], b[:]) })
	fmt.Fprintf(sum, "%x", digests)
	f.Evidence = Evidence(sum.Sum(nil))

	isAlone := len(covered) == 0 && slice.Pieces != nil && !slices.ContainsFunc(slice.Pieces, func(at Span) bool { return !b.seeded.Holds(shifted(at, m.Start)) })
	f.SeedIsWhole = isAlone || b.isConstant && !slice.IsNamed
}

func shifted(at Span, by int) Span { return Span{Start: at.Start + by, End: at.End + by} }

// within returns the part of a basis that lies in a module, by its offsets, and notes the other modules that it lies in.
func (a *attester) within(m *module, b *basis, others map[int]bool) (own evidence.Basis) {
	isOwn := func(at Span) bool {
		others[a.moduleIndex(at.Start)] = true
		return m.Holds(at)
	}
	for _, c := range b.Calls {
		if isOwn(c.Span) {
			own.Names = union(own.Names, a.runNames[c.Span])
			c.Span, c.Data = shifted(c.Span, -m.Start), c.Data-m.Start
			own.Calls = append(own.Calls, c)
		}
	}
	for _, at := range b.Others {
		if isOwn(at) {
			own.Others = append(own.Others, shifted(at, -m.Start))
		}
	}
	return own
}

// slice gives no Pieces if the evidence is all of the module.
func (a *attester) slice(m *module, b evidence.Basis, f *finding) evidence.Slice {
	switch {
	case f.basis.isLiteral && m.language.Evidence.Reach == evidence.Everything:
		return evidence.Slice{Pieces: []Span{}}
	// A notebook's outputs change with each run, and its code is among the digests.
	case m.language.Inert && f.basis.isInProgram:
		return evidence.Slice{}
	}
	steps := lesserSteps
	if f.Severity == rules.Error {
		steps = errorSteps
	}
	hasTooManyNames := m.language.Evidence.Reach == evidence.Definitions && max(len(b.Names), len(a.runNames)) > maxBasis
	if !f.basis.isWhole && len(b.Calls) > 0 && !hasTooManyNames && !isInBundle(m, f) {
		if slice, ok := a.trace(m, b, min(steps, m.steps)); ok {
			return slice
		}
	}
	return evidence.Slice{Digest: a.whole(m, f), TakesInput: true, IsNamed: len(b.Names) > 0}
}

func isInBundle(m *module, f *finding) bool {
	return f.Severity < rules.Error && m.End-m.Start >= bundleSize && m.language.Evidence.Reach == evidence.Definitions
}

// whole returns the digest of all of a module, as evidence of a finding.
func (a *attester) whole(m *module, f *finding) evidence.Digest {
	if isInBundle(m, f) {
		return a.textOf(m).Uncommented()
	}
	return a.textOf(m).Whole()
}

func (a *attester) trace(m *module, b evidence.Basis, steps int) (_ evidence.Slice, ok bool) {
	m.steps -= steps
	// Scanned text is hostile. If it ever trips the tracing, no less than all of it is the evidence.
	defer func() {
		if recover() == nil {
			m.steps += steps
		}
	}()
	return a.textOf(m).Slice(b, &steps)
}

// addImported notes the modules that some pieces of one import, or all of it if they are nil. It may ask for those that are not at hand.
func (a *attester) addImported(m *module, pieces []Span, asks bool, others map[int]bool) {
	if a.observed == nil || !asks && a.parts == nil {
		return
	}
	if a.importOffsets == nil {
		a.importOffsets = slices.Sorted(maps.Keys(a.observed.importAt))
	}
	if pieces == nil {
		pieces = []Span{{End: m.End - m.Start}}
	}
	for _, at := range pieces {
		from, _ := slices.BinarySearch(a.importOffsets, m.Start+at.Start)
		to, _ := slices.BinarySearch(a.importOffsets, m.Start+at.End)
		for _, offset := range a.importOffsets[from:to] {
			if a.observed.amend(offset, asks, 0); a.parts == nil {
				continue
			}
			if i, isMember := a.parts[a.moduleIndex(offset)].imports[a.observed.importAt[offset].target]; isMember {
				others[i] = true
			}
		}
	}
}

// closure returns the modules that are noted, and all that they import, but for one.
func (a *attester) closure(home int, noted map[int]bool, asks bool) (all []int) {
	done := map[int]bool{home: true}
	for grew := true; grew; {
		grew = false
		for _, i := range slices.Sorted(maps.Keys(noted)) {
			if noted[i] && !done[i] {
				done[i], all, grew = true, append(all, i), true
				a.addImported(&a.modules[i], nil, asks, noted)
			}
		}
	}
	return all
}
