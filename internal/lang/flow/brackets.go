package flow

import (
	"slices"
	"strconv"

	"vyred/internal/lex"
	"vyred/internal/value"
	"vyred/ops"
)

// Group reads the items in the brackets that open here.
func (r *Reader) Group() []Value {
	defer r.giveBack(r.lent)
	return slices.Clone(r.borrowedGroup())
}

// borrowedGroup is Group for a caller that keeps no part of the slice once it has called giveBack.
func (r *Reader) borrowedGroup() []Value {
	l := list{items: r.borrow()}
	r.items(func(v Value) { r.addItem(&l, v) })
	return r.arguments(&l)
}

// borrow returns room for a few values. Room that stays empty is not counted as held, so past a few dozen there is none.
func (r *Reader) borrow() []Value {
	const few, mostRooms = 8, 64
	if r.lent == mostRooms {
		return nil
	}
	if r.lent == len(r.rooms) {
		r.rooms = append(r.rooms, make([]Value, 0, few))
	}
	r.lent++
	return r.rooms[r.lent-1]
}

// giveBack takes back all the room that was borrowed since lent had a value.
func (r *Reader) giveBack(lent int) { r.lent = lent }

// arguments returns the items of a list that has no codes.
func (r *Reader) arguments(l *list) []Value {
	if l.rest != nil {
		return append(l.items, abandoned(limitMemory, l.rest.Value))
	}
	return l.items
}

// ListLiteral is Group for a list.
func (r *Reader) ListLiteral() Value {
	v, start := r.NewList(), r.Tok.Start
	if made, ok := r.items(func(item Value) { r.add(v.list, item) }); ok {
		return made
	}
	v.Span = lex.Span{Start: start, End: r.Last.End}
	return v
}

// parenthesized reads an expression in parentheses, or a tuple.
func (r *Reader) parenthesized() Value {
	redundant := r.passRedundant()
	defer r.giveBack(r.lent)
	items := r.borrowedGroup()
	single := len(items) == 1 && r.Text[r.Prev(r.Last.Start).Start] != ','
	for range redundant {
		r.Accept(")")
	}
	if single {
		return items[0]
	}
	return r.NewList(items...)
}

// passRedundant passes the brackets that hold nothing but another pair of their kind, and counts them. They
// are no nesting. Fewer than three in a row are not worth the search.
func (r *Reader) passRedundant() (count int) {
	open := r.Tok.Text[0]
	if second := r.Following(); second.Text != r.Tok.Text || r.Peek(second.End).Text != r.Tok.Text {
		return 0
	}
	for r.Text[r.Tok.Start] == open {
		inner := r.Following()
		if inner.Text != r.Tok.Text || inner.Respelled {
			break
		}
		if end := r.Close(inner.Start); end >= r.limit || r.Peek(end+1).Start != r.Close(r.Tok.Start) {
			break
		}
		r.Advance()
		count++
	}
	return count
}

// items hands each item in brackets to add. If they hold a comprehension, it also returns what that makes.
func (r *Reader) items(add func(Value)) (made Value, comprehends bool) {
	open := r.Advance().Text
	r.brackets++
	for !r.Tok.Closes() {
		var item Alternatives
		key := r.keyword(open)
		for start := r.Tok.Start; !r.Tok.Closes() && r.Tok.Text != ","; {
			at := r.Tok.Start
			switch v := r.Expression(); {
			case r.Tok.Start != at:
				item.Add(r, v)
			case r.Tok.Text == ":" || r.Tok.Text == "=>":
				if key = r.Word(item.Value); item.Kind == Number {
					key = strconv.Itoa(item.Num)
				}
				item = Alternatives{}
				r.Advance()
				start = r.Tok.Start
			case r.Tok.Text == "for" && r.checker.Indented:
				made, comprehends = r.comprehension(lex.Span{Start: start, End: r.Last.End}, item.Value, comprehends), true
				item.Value = made
			default:
				r.Advance()
			}
		}
		item.Key = key
		add(item.Value)
		r.Accept(",")
	}
	r.brackets--
	if r.Tok.Class != ops.String {
		r.Advance()
	}
	return made, comprehends
}

// keyword passes the name that an item is given by, and returns it.
func (r *Reader) keyword(open string) (key string) {
	if !r.Tok.IsName() || r.checker.TypeFirst && !r.checker.StringOperators || r.Tok.Text[0] == '$' {
		return ""
	}
	// f(shell=True) in Python, f(options: $a) in PHP, Cmd{Path: p} in Go
	if next := r.Following().Text; open == "(" && next == "=" && r.checker.Indented || next == ":" && !r.checker.Indented {
		key = r.Advance().Text
		r.Advance()
	}
	return key
}

// LoopNames reads `for a, (b, c) in`, and returns the names.
func (r *Reader) LoopNames() (names []string) {
	for r.Advance(); ; r.Advance() {
		switch {
		case r.AtName() && r.Following().Text != "(":
			r.Hold(nameSize)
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
	defer r.giveBack(r.lent)
	var bounds [3]*Value
	room := slices.Grow(r.borrow(), len(bounds))[:len(bounds)]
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
			if bounds[colons] != nil {
				bound = Vague(bound, *bounds[colons])
			}
			room[colons], bounds[colons] = bound, &room[colons]
		}
	}
	r.brackets--
	r.Accept("]")
	switch {
	case colons > 0:
		return r.noted(r.slice(v, bounds))
	case bounds[0] == nil:
		return Value{Var: v.Var, element: true, Num: atEnd}
	}
	return r.index(v, *bounds[0])
}

func (r *Reader) index(v, key Value) (item Value) {
	place := atAnyPlace
	switch word := r.Word(key); {
	case v.Kind == Ref:
		return r.Member(v, key)
	case word != "":
		if item = r.entry(v, word); v.Kind != List {
			item = r.with(Part(item), r.entryOf(v, key))
		}
		// An entry with a constant key is a variable of its own.
		if v.Var != "" {
			r.Work += len(v.Var) >> 4
			name := v.Var + "[" + word + "]"
			if stored := r.variable(name); stored.rank() > 0 {
				item = stored
			}
			item.Var, item.element = name, false
		}
		if key.Data.Varies() {
			return item.Doubted()
		}
		return item
	// table[code] for code in codes
	case key.Kind == Each && key.numeric && !key.Data.Partial:
		item = r.lookUp(v, key)
	case key.Kind != Number && (v.Kind == Text || v.Kind == Each) && r.loop() == nil:
		item = Vague(v, key)
	case key.Kind != Number:
		if item = r.ElementOf(v); item.Kind == Each && r.loop() == nil || key.residue().Limit() != "" {
			item = Vague(item, traced(key.residue().Undecoded()))
		}
		// env[name], but not data[i]
		if v.Kind == Unknown && v.origins().Has(value.Environment) {
			item = r.with(Part(item), r.entryOf(v, key))
		}
	case v.Kind == List && len(v.list.items) > 0 && v.list.items[0].Key != "":
		item = r.entry(v, strconv.Itoa(key.Num))
	case v.Kind == List:
		if place = key.Num; place < 0 && r.checker.Indented {
			place += v.list.len()
		}
		item = r.item(v, place)
		item.picked = len(r.Word(item)) == 1
	default:
		item = r.characterAt(v, key.Num)
	}
	if item.Kind != Number {
		item.Num = place
	}
	item.Var, item.element, item.Key = v.Var, true, ""
	return item
}

func (r *Reader) characterAt(v Value, i int) Value {
	bounds := [3]*Value{{Kind: Number, Num: i}, {Kind: Number, Num: i + 1}}
	if i == -1 {
		bounds[1] = nil
	}
	item := r.slice(v, bounds)
	switch text, known := r.Constant(item); {
	case known && len(text) == 0:
		return Vague(v)
	case known && v.Binary && r.checker.Indented:
		return Value{Kind: Number, Num: int(text[0])}
	}
	return item
}

// Index is the action of a function that gives the element of its first argument at its second.
func Index(r *Reader, c *Call) Value {
	v := r.index(c.Arg(0), c.Arg(1))
	v.Var, v.element = "", false
	return v
}
