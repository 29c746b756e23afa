package js

import (
	"regexp"
	"slices"
	"strings"

	"vyred/internal/cpu"
	"vyred/internal/lex"
	"vyred/internal/rules"
	"vyred/ops"
)

// spellingFix writes out the name of a sink that one name or literal spells with escapes.
func (ev *evaluator) spellingFix(sink jsValue) *rules.Fix {
	d := sink.data
	if d == nil || !d.Short(maxName) || !slices.Equal(d.Trail.Chain(), []ops.ID{ops.DecodeJSString}) {
		return nil
	}
	name, at := string(ev.Value(d)), d.Trail.At
	if ev.byName[name] == nil || at.End-at.Start > maxEscapedName {
		return nil
	}
	// The name may be only a part of what is written there.
	if written, _ := cpu.Transform(ops.DecodeJSString, nil, lex.Bytes(ev.Read(at.Start, at.End))); string(written) != name {
		return nil
	}
	return &rules.Fix{Title: "Spell the name as " + name, Span: at, NewText: name}
}

// textFix turns `node.innerHTML = source` into an assignment of text, unless anything says that the source may be markup.
func (ev *evaluator) textFix(sink jsValue, pos int, op token, source *node) *rules.Fix {
	if op.Text != "=" || ev.Next(pos) != op || ev.Hidden() || ev.Text[sink.at.Start:sink.at.End] != "innerHTML" ||
		slices.ContainsFunc(sink.entity.sinks, func(row *rules.Row) bool { return row.Use != rules.ParsesMarkup }) {
		return nil
	}
	const maxNodes = 32
	if w := (textWalk{&ev.resolver, maxNodes}); !w.isText(source) {
		return nil
	}
	return &rules.Fix{Title: "Assign to textContent instead", Span: sink.at, NewText: "textContent"}
}

// markupName matches the names that people give to markup, and to text that is escaped already.
var markupName = regexp.MustCompile(`(?i)html|markup|svg|xml|templ|tmpl|tpl|icon|render|escaped|saniti[sz]ed|safe|fragment|response`)

// textWalk looks at a bounded part of the code that a value is made of.
type textWalk struct {
	*resolver
	left int
}

func (w *textWalk) allText(nodes ...*node) bool {
	return !slices.ContainsFunc(nodes, func(n *node) bool { return !w.isText(n) })
}

// isText takes literals with no markup, and names that the file gives nothing else. What a call returns may be
// rendered or escaped, so none counts.
func (w *textWalk) isText(n *node) bool {
	if w.left--; w.left < 0 || n == nil {
		return false
	}
	switch n = w.bare(n); n.kind {
	case nodeNumber:
		return true
	case nodeString, nodeStrings:
		text, _ := cpu.Transform(ops.DecodeJSString, nil, w.Bytes[n.start:n.end])
		return !strings.ContainsAny(lex.View(text), "<&")
	case nodeTemplate:
		return w.allText(w.pieces(n)...)
	case nodeBinary:
		return w.allText(n.list...)
	case nodeOperand:
		return w.isText(n.a)
	case nodeConditional:
		return w.allText(n.b, n.c)
	// user.name, names[0]
	case nodeChain:
		return w.isText(n.a) && !slices.ContainsFunc(n.list, func(link *node) bool {
			return link.kind != nodeMember && link.kind != nodeKey || markupName.MatchString(w.Read(link.start, min(link.end, link.start+maxName)))
		}) && (n.list[len(n.list)-1].kind != nodeMember || !w.isAssignedProperty(n.list[len(n.list)-1].text))
	case nodeName:
		return !markupName.MatchString(n.text) && w.holdsText(w.resolve(n.text, n.start))
	default:
		return false
	}
}

// holdsText reports whether a name is given only text. One that the file does not define is taken to be meant as text.
func (w *textWalk) holdsText(b *binding) bool {
	writes := w.writesOf(b)
	switch {
	case b.kind == parameter && !w.isGivenText(b.function):
		return false
	// for (const row of rows), import rows from "./rows"
	case len(writes) == 0:
		return b.kind == parameter || b.kind == undeclared
	}
	return !slices.ContainsFunc(writes, func(write write) bool { return write.kind == updates || !w.isText(w.source(write)) })
}

// isGivenText reports whether the file does nothing with a function but call it by its name, with text.
func (w *textWalk) isGivenText(f *function) bool {
	b := w.bindingOf(f)
	ok := b != nil
	if ok {
		w.uses(b, func(name, _ token) bool { return name.Start != b.at && name != f.name }, func(name token) bool {
			open := w.after(name)
			ok = open.Text == "(" && w.left > 0 && w.allText(w.items(w.newNode(nodeCall, open.Start, w.closeEnd(open.Start), ""))...)
			w.left--
			return ok
		})
	}
	return ok
}

// isAssignedProperty reports whether the file may give a property of that name a value, which is not followed.
func (w *textWalk) isAssignedProperty(name string) bool {
	for _, at := range w.occurrences(name, 0, len(w.Text)) {
		if next := w.Next(int(at) + len(name)); w.left <= 0 || assigns(next.Text) || next.Text == ":" {
			return true
		}
		w.left--
	}
	return false
}
