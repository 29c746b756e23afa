package flow

import (
	"slices"

	"vyred/internal/value"
)

// list holds items, or only their codes for as long as all of them are bytes.
type list struct {
	items []Value
	codes []byte
	// rest stands for the items that there was no room for.
	rest *Alternatives
	// residue is that of all the items.
	residue *value.Trail
	// zipped says that a loop takes an element of each item at once, and shared that code which is not
	// followed may have changed the list.
	zipped, shared bool
	command        *command

	// These are worked out from the items when they are asked for.
	keys    map[string]int
	element *Value
}

func (l *list) len() int { return len(l.items) + len(l.codes) }

func (l *list) at(i int) Value {
	if l.codes != nil {
		return Value{Kind: Number, Num: int(l.codes[i])}
	}
	return l.items[i]
}

func (v Value) isUnsure() bool { return v.unsure || v.list.shared || v.list.rest != nil }

// NewList returns a list of items.
func (r *Reader) NewList(items ...Value) Value {
	v := Value{Kind: List, list: &list{}}
	r.Hold(valueSize)
	for _, item := range items {
		r.add(v.list, item)
	}
	return v
}

func (r *Reader) add(l *list, v Value) {
	r.Work += 2
	l.keys, l.element = nil, nil
	if v.Kind == Number && v.Key == "" && v.Num < 256 && (v.Num >= 0 || v.Num >= -128 && r.checker.SignedBytes) && l.items == nil && l.rest == nil {
		l.codes = append(l.codes, byte(v.Num))
		return
	}
	if l.rest == nil {
		codes := l.codes
		l.codes, r.Work = nil, r.Work+4*len(codes)
		for _, code := range codes {
			r.addItem(l, Value{Kind: Number, Num: int(code)})
		}
	}
	v.Var = ""
	r.addItem(l, v)
}

func (r *Reader) addItem(l *list, v Value) {
	const few = 64
	size := valueSize
	if v.Data != nil {
		size += datumSize
	}
	l.residue = l.residue.Or(v.residue())
	if l.rest == nil && r.hasRoom(size, len(l.items) > few) {
		r.Hold(size)
		l.items = append(l.items, v)
		return
	}
	if l.rest == nil {
		l.rest, l.residue = &Alternatives{}, l.residue.Or(value.Abandoned(limitMemory))
	}
	if !l.rest.found || v.rank() > l.rest.rank() {
		l.rest.Add(r, v.Doubted())
	}
}

// Items returns the items of a List or a Command, and nil for any other value.
func (r *Reader) Items(v Value) []Value {
	if v.Kind != List && v.Kind != Command {
		return nil
	}
	l := v.list
	if !r.canFold(l.len()) || !r.CanHold(len(l.codes)*valueSize) {
		return []Value{abandoned(limitWork, v)}
	}
	r.Work += len(l.items)>>1 + 4*len(l.codes)
	items := slices.Clip(l.items)
	for i := range l.codes {
		items = append(items, l.at(i))
	}
	if l.rest != nil {
		items = append(items, abandoned(limitMemory, l.rest.Value))
	}
	return items
}

// Copied returns a list that may grow without changing v. It takes over the spare storage, so that a list
// which is copied for each new item still takes linear time.
func (r *Reader) Copied(v Value) Value {
	if v.Kind == List {
		l := *v.list
		v.list.items, v.list.codes = slices.Clip(l.items), slices.Clip(l.codes)
		// The next item will move them all.
		if len(l.items) == cap(l.items) {
			if !r.canFold(len(l.items)) || !r.CanHold(2*valueSize*len(l.items)) {
				return r.NewList(abandoned(limitWork, v)).Doubted()
			}
			r.Work += 3 * len(l.items)
		}
		r.Work += (len(l.codes) - min(len(l.codes), 64*(cap(l.codes)-len(l.codes)))) >> 5
		v.list, v.Var = &l, ""
	}
	return v
}

// extended adds the items of one list to another. A value that is no list stands for any number of them.
func (r *Reader) extended(v, more Value) Value {
	if more.Kind != List {
		r.add(v.list, Vague(more))
		return v.Doubted()
	}
	if more.list.codes != nil && v.list.items == nil && v.list.rest == nil && r.affords(v.list.len()+more.list.len()) {
		r.Work += len(more.list.codes) >> 4
		v.list.codes, v.list.element = append(v.list.codes, more.list.codes...), nil
	} else {
		for _, item := range r.Items(more) {
			r.add(v.list, item)
		}
	}
	v.unsure = v.unsure || more.isUnsure()
	return v
}

// eitherList returns the list whose items are those of one or of the other.
func (r *Reader) eitherList(a, b Value) Value {
	if b.list.len() > a.list.len() {
		a, b = b, a
	}
	a.Var = ""
	if x, y := a.list, b.list; x == y || len(x.items) == 0 || len(y.items) == 0 || &x.items[0] == &y.items[0] {
		return a.Doubted()
	}
	v, others := r.NewList(), r.Items(b)
	for i, item := range r.Items(a) {
		if i < len(others) && item.Key == others[i].Key {
			item = r.Either(item, others[i])
		}
		r.add(v.list, item)
	}
	v.Span, v.unsure = a.Span, a.isUnsure() || b.isUnsure() || a.list.len() != b.list.len()
	return v
}

// entry returns the item of a list that has a key.
func (r *Reader) entry(v Value, key string) Value {
	if v.Kind != List {
		return Vague(v)
	}
	l := v.list
	if l.keys == nil {
		if !r.canFold(len(l.items)) {
			return abandoned(limitWork, v)
		}
		r.Work += len(l.items)
		l.keys = map[string]int{}
		for i := range l.items {
			if name := l.items[i].Key; name != "" {
				l.keys[name] = i
			}
		}
	}
	if i, found := l.keys[key]; found {
		return r.item(v, i)
	}
	return r.item(v, l.len())
}

// item returns the item at a place, which may lie outside the list.
func (r *Reader) item(v Value, i int) Value {
	switch {
	case i >= 0 && i < v.list.len():
	case v.list.rest != nil:
		return abandoned(limitMemory, v.list.rest.Value)
	default:
		return Value{}
	}
	item := v.list.at(i)
	if item.Key = ""; v.isUnsure() && item.Kind != Number {
		return item.Doubted()
	}
	return item
}

// ElementOf returns the value of a variable that loops over v.
func (r *Reader) ElementOf(v Value) Value {
	switch {
	case v.Kind == Each:
		return v
	case v.Kind == Text:
		return Value{Kind: Each, Data: v.Data, Binary: v.Binary}
	case v.Kind != List:
		return Vague(v)
	}
	l := v.list
	if l.element == nil {
		if !r.canFold(len(l.items)) {
			return abandoned(limitWork, v)
		}
		l.element = new(r.anyItem(v))
	}
	if v.isUnsure() {
		return l.element.Doubted()
	}
	return *l.element
}

func (r *Reader) anyItem(v Value) Value {
	l := v.list
	if l.codes != nil {
		return Value{Kind: Each, Data: r.bytes(v), numeric: true, Binary: true}
	}
	r.Work += len(l.items)
	if len(l.items) > 0 && l.rest == nil && !slices.ContainsFunc(l.items, func(item Value) bool { return item.Kind != Number }) {
		codes := make([]int, len(l.items))
		for i := range codes {
			codes[i] = l.items[i].Num
		}
		return eachOf(value.New(nil, &value.Trail{At: v.Span}), value.StepCharCodes, codes)
	}
	var all Alternatives
	for _, item := range l.items {
		all.Add(r, item)
	}
	if l.rest != nil {
		all.Add(r, l.rest.Value)
	}
	all.Key = ""
	return all.Value
}

// Grown is the action of a function that gives a copy of a list with its other arguments added.
func Grown(r *Reader, c *Call) Value {
	arguments := slices.Clone(c.Args)
	if v := c.Arg(0); v.Kind == List {
		arguments[0] = r.Copied(v)
	} else if v.Kind == Unknown && len(arguments) > 1 {
		arguments[0] = r.NewList(v).Doubted()
	}
	return Append(r, &Call{Args: arguments})
}

// ListOf is the action of a function that makes a list of its arguments.
func ListOf(r *Reader, c *Call) Value {
	if len(c.Args) == 1 && c.Args[0].Kind == List {
		return c.Args[0]
	}
	return r.NewList(c.Args...)
}

// Zip is the action of a function that pairs the elements of its arguments.
func Zip(_ *Reader, c *Call) Value {
	return Value{Kind: List, list: &list{items: c.Args, zipped: true}}
}

// InPlace returns an action that also assigns its result to the variable in its first argument.
func InPlace(action Action) Action {
	return func(r *Reader, c *Call) Value {
		v := action(r, c)
		if target := c.Arg(0); !target.element && (v.Kind != Unknown || target.Kind != Unknown) {
			r.Assign(target.Var, v)
			v.Var = target.Var
		}
		return v
	}
}

// Append is the action of a function that gives its first argument, a list or a text, with the others added.
func Append(r *Reader, c *Call) Value {
	v := c.Arg(0)
	if v.Kind == Command {
		return AddWords(r, c)
	}
	for _, item := range c.Args[min(1, len(c.Args)):] {
		switch {
		// out.append(b ^ key), in a loop
		case item.Kind == Each && item.Decoded() && (v.Kind != Text || item.numeric):
			v = Value{Kind: Text, Data: r.bytes(item), Binary: item.numeric}
		case v.Kind == List && item.Kind == List:
			v = r.extended(v, item)
		case v.Kind == List:
			r.add(v.list, item)
			v.unsure = v.unsure || r.loop() != nil
		case v.Kind == Text && v.Binary && item.Kind == Number:
			v = r.Concatenate(v, TextOf(value.New(nil, &value.Trail{At: item.Span}).Step(value.StepCharCodes, []byte{byte(item.Num)})))
		case v.Kind == Text:
			v = r.appended(v, item)
		}
	}
	v.Var = ""
	return v
}

// Extend is Append for a function whose second argument holds the new items.
func Extend(r *Reader, c *Call) Value {
	if v, more := c.Arg(0), c.Arg(1); v.Kind == List && more.Kind != Each {
		return r.extended(v, more)
	}
	return Append(r, c)
}
