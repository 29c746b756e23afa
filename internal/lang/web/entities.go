package web

import (
	"strconv"
	"strings"

	"vyred/internal/blob"
	"vyred/internal/engine"
	"vyred/internal/lang/splice"
	"vyred/internal/lex"
	"vyred/internal/value"
)

// maxEntityDepth is how deep entities are followed that refer to others.
const maxEntityDepth = 64

var predefinedEntities = engine.WordSet("&lt &gt &amp &apos &quot")

// xmlEntity is one that a doctype declares. An external one is never loaded, and stands for nothing.
type xmlEntity struct {
	text string
	// hides says that the value has needless escapes, and open that it is being expanded.
	hides, open bool
}

// place is where a reference stands.
type place uint8

const (
	inContent place = iota
	inValue
	inDoctype
)

// expander replaces the references to entities in a document.
type expander struct {
	*engine.Unit
	// entities has a key such as &name or %name.
	entities map[string]*xmlEntity
	out      splice.Text
	// outermost is the reference in the document that is being expanded, and depth counts those that are.
	outermost lex.Span
	depth     int
	// hiding counts the open entities that hide something, and atSeam says that one has just started or ended.
	hiding          int
	atSeam, changed bool
	limit           value.Limit
}

// embedExpanded has a document checked with its entities replaced, and reports whether it uses any.
func (p *page) embedExpanded() bool {
	if !strings.Contains(p.Text, "<!ENTITY") {
		return false
	}
	e := expander{Unit: p.Unit, entities: map[string]*xmlEntity{}}
	e.expand(p.Text, inContent)
	if e.changed {
		p.Embed(expandedXML, e.out.Bytes, lex.Span{}, e.out.Place)
	}
	return e.changed
}

func (e *expander) put(text string, at lex.Span) {
	if e.depth > 0 {
		at = e.outermost
	}
	if text != "" {
		e.out.PutString(text, at)
		e.atSeam = false
	}
}

// expand adds the document or the text of an entity.
func (e *expander) expand(text string, where place) {
	if where == inValue || where == inContent && !strings.Contains(text, "<") {
		e.characters(text, lex.Span{End: len(text)}, where)
		return
	}
	// Setting up a reader takes about so many steps.
	const readerWork = 16
	e.Work += readerWork + len(text)/2
	copied := 0
	copyTo := func(end int) {
		e.put(text[copied:end], lex.Span{Start: copied, End: end})
	}
	r := newReader(text, xml, func(p part) {
		switch p.kind {
		case declaration:
			e.declare(text[p.name.Start:p.name.End], text[p.start:p.end])
		case parameter:
			copyTo(p.start)
			e.refer(text[p.start:p.end], p.span(), inDoctype)
			copied = p.end
		case characters, attributeValue:
			copyTo(p.start)
			if p.kind == characters {
				e.characters(text, p.span(), inContent)
			} else {
				e.characters(text, p.span(), inValue)
			}
			copied = p.end
		}
	})
	if where == inDoctype {
		r.document = &document{}
		r.declarations()
	} else {
		r.read()
	}
	copyTo(len(text))
}

// declare notes an entity, unless it is known. Numeric references in its value count at once, and so can spell markup.
func (e *expander) declare(name, written string) {
	key := "&" + name
	if rest, ok := strings.CutPrefix(name, "%"); ok {
		key = "%" + strings.TrimLeft(rest, space)
	}
	if e.entities[key] == nil && !predefinedEntities[key] {
		c := codeOf(lex.Bytes(written), lex.Span{End: len(written)}).then(numericReferences)
		e.entities[key] = &xmlEntity{text: lex.View(c.Bytes), hides: c.hides}
		e.Held += len(written) + 128
	}
}

// characters adds text or a value.
func (e *expander) characters(text string, at lex.Span, where place) {
	for pos := at.Start; pos < at.End; {
		rest := text[pos:at.End]
		length := len(rest)
		switch next := strings.IndexByte(rest, '&'); {
		case next == 0:
			length = max(1, referenceLen(rest), numericLen(rest))
			e.refer(rest[:length], lex.Span{Start: pos, End: pos + length}, where)
		case next > 0:
			length = next
			fallthrough
		default:
			e.plain(rest[:length], pos, where)
		}
		pos += length
	}
}

// plain adds text that has no references. What an entity hides, or a name that entities piece together, is given a
// needless escape, so that it still counts as concealed.
func (e *expander) plain(text string, start int, where place) {
	copied := 0
	for i := range len(text) {
		c := text[i]
		joins := i == 0 && e.atSeam && len(e.out.Bytes) > 0 && blob.IsWord(e.out.Bytes[len(e.out.Bytes)-1])
		hidden := e.hiding > 0 && (i == 0 || !blob.IsWord(text[i-1]))
		if blob.IsWord(c) && (joins || hidden) || e.depth > 0 && where == inValue && (c == '"' || c == '\'') {
			e.put(text[copied:i], lex.Span{Start: start + copied, End: start + i})
			e.put("&#"+strconv.Itoa(int(c))+";", lex.Span{Start: start + i, End: start + i + 1})
			copied = i + 1
			e.Work += 2
		} else if e.depth == 0 {
			break
		}
	}
	e.put(text[copied:], lex.Span{Start: start + copied, End: start + len(text)})
}

// refer adds what a reference stands for.
func (e *expander) refer(reference string, at lex.Span, where place) {
	const referenceWork = 8
	entity := e.entities[strings.TrimSuffix(reference, ";")]
	if e.Work += referenceWork; entity == nil {
		e.put(reference, at)
		return
	}
	if e.changed = true; e.depth == 0 {
		e.outermost = at
	}
	e.Work += len(entity.text) / 8
	// One that refers to itself is an error, at which a browser stops.
	if entity.open || !e.affords(entity) {
		return
	}
	hiding := e.hiding
	if entity.hides {
		e.hiding++
	}
	entity.open, e.atSeam, e.depth = true, true, e.depth+1
	e.expand(entity.text, where)
	entity.open, e.atSeam, e.depth, e.hiding = false, true, e.depth-1, hiding
}

// affords reports whether an entity may be expanded. From the first that may not, none is.
func (e *expander) affords(entity *xmlEntity) bool {
	// The text is copied as it grows.
	const copies = 2
	most := len(entity.text)
	if entity.hides || e.hiding > 0 {
		most *= len("&#100;")
	}
	switch {
	case e.limit != "":
		return false
	case e.depth >= maxEntityDepth:
		e.limit = engine.LimitNesting
	case len(e.out.Bytes)+len(entity.text) > engine.DecodableFrom(len(e.Text)):
		e.limit = engine.LimitBytes
	case !e.CanHold(copies*e.out.Footprint() + most):
		e.limit = engine.LimitMemory
	case !e.CanFold():
		e.limit = engine.LimitWork
	default:
		return true
	}
	e.Stop(e.outermost, e.limit)
	return false
}
