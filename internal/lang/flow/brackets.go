package flow

import (
	"slices"

	"vyred/internal/lex"
	"vyred/internal/value"
	"vyred/ops"
)

// Group reads the items in the brackets that open here.
func (r *Reader) Group() (items []Value) {
	r.items(func(v Value) {
		if len(items) < maxItems {
			items = append(items, v)
		}
	})
	return items
}

// ListLiteral is Group for a list of any length.
func (r *Reader) ListLiteral() Value {
	v, start := NewList(), r.Tok.Start
	r.items(v.list.add)
	if items := v.list.items; len(items) == 1 && items[0].Kind == Each {
		return items[0]
	}
	v.Span = lex.Span{Start: start, End: r.Last.End}
	return v
}

func (r *Reader) items(add func(Value)) {
	keywords := r.Advance().Text == "(" && r.checker.Indented
	r.brackets++
	for !r.Tok.Closes() {
		var item Value
		key := ""
		if keywords && r.Tok.IsName() && r.Following().Text == "=" {
			key = r.Advance().Text
			r.Advance()
		}
		for first, start := true, r.Tok.Start; !r.Tok.Closes() && r.Tok.Text != ","; first = false {
			at := r.Tok.Start
			switch v := r.Expression(); {
			case r.Tok.Start != at && first:
				item = v
			case r.Tok.Start != at:
				item = Either(item, v)
			case r.Tok.Text == ":" || r.Tok.Text == "=>":
				key, item = r.Word(item), Value{}
				r.Advance()
			case r.Tok.Text == "for" && r.checker.Indented:
				element := lex.Span{Start: start, End: r.Last.End}
				names := r.LoopNames()
				item = r.Comprehension(element, names, r.Expression())
			default:
				r.Advance()
			}
		}
		item.Key = key
		add(item)
		r.Accept(",")
	}
	r.brackets--
	if r.Tok.Class != ops.String {
		r.Advance()
	}
}

// LoopNames reads `for a, (b, c) in`, and returns the names.
func (r *Reader) LoopNames() (names []string) {
	for r.Advance(); ; r.Advance() {
		switch {
		case r.AtName() && r.Following().Text != "(":
			names = append(names, r.Tok.Text)
		case !slices.Contains([]string{",", "(", ")", "&", "*", "mut"}, r.Tok.Text):
			r.Accept("in")
			return names
		}
	}
}

// subscript reads an index or a slice.
func (r *Reader) subscript(v Value) Value {
	r.Advance()
	r.brackets++
	var bounds [3]*Value
	colons := 0
	for !r.Tok.Closes() {
		if r.Accept(":") || r.Accept("..") {
			colons++
			continue
		}
		at := r.Tok.Start
		if bound := r.Expression(); r.Tok.Start == at {
			r.Advance()
		} else if colons < len(bounds) {
			bounds[colons] = &bound
		}
	}
	r.brackets--
	r.Accept("]")
	switch {
	case colons > 0:
		return r.noted(r.slice(v, bounds))
	case bounds[0] == nil:
		v.element = true
		return v
	}
	return r.index(v, *bounds[0])
}

func (r *Reader) index(v, key Value) Value {
	item := Value{Var: v.Var, element: true}
	switch word := r.Word(key); {
	case v.Kind == Ref:
		return r.Member(v, key)
	case word != "":
		if i := slices.IndexFunc(r.Items(v), func(item Value) bool { return item.Key == word }); i >= 0 {
			item = v.list.items[i]
		}
		// An entry with a constant key is a variable of its own.
		if v.Var != "" && len(v.Var) < maxWord {
			name := v.Var + "[" + word
			if stored, bound := r.Lookup(name); bound {
				item = stored
			}
			item.Var, item.element = name, false
		}
		item.Key = ""
		return item
	case key.Kind != Number:
		item = r.ElementOf(v)
	case v.Kind == List && key.Num >= 0 && key.Num < len(v.list.codes):
		item = Value{Kind: Number, Num: int(v.list.codes[key.Num])}
	case v.Kind == List && key.Num >= 0 && key.Num < len(v.list.items):
		if item = v.list.items[key.Num]; len(r.Word(item)) == 1 {
			item.Data = item.Data.Step(value.StepTable, r.Value(item.Data))
		}
	case v.Kind == Text:
		item = r.slice(v, [3]*Value{&key, {Kind: Number, Num: key.Num + 1}})
	}
	item.Var, item.element, item.Key = v.Var, true, ""
	return item
}
