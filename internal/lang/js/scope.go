package js

import (
	"slices"
	"sort"
	"strings"

	"vyred/internal/cpu"
	"vyred/internal/lex"
	"vyred/ops"
)

type bindingKind uint8

const (
	variable bindingKind = iota
	constant
	parameter
	hoisted // A function declaration.
	imported
	opaque
	undeclared
)

// binding is a name in one scope.
type binding struct {
	name  string
	kind  bindingKind
	at    int
	scope lex.Span
	// function is what a hoisted name stands for, or has the parameter.
	function *function
	history
	followed bool
}

// nameInfo is what has been learnt about all uses of one name.
type nameInfo struct {
	// searched counts the bytes that were searched for declarations. Once that nears the size of the text,
	// all of them are found, and areas says which one holds from each offset on.
	searched int
	areas    []area
	// walked counts the occurrences that were looked at as uses.
	walked int
	// all holds every occurrence, if known.
	all      []int32
	allKnown bool
	scopes   map[lex.Span]*binding
}

type area struct {
	start   int
	binding *binding
}

func (a *analysis) info(name string) *nameInfo {
	info := a.names[name]
	if info == nil {
		info = &nameInfo{}
		remember(&a.names, name, info)
	}
	return info
}

// resolve returns the binding that a name has at pos. A name with no declaration has one of kind undeclared.
func (a *analysis) resolve(name string, pos int) *binding { return a.resolveWith(plain, name, pos) }

// nearby is how much an idle search may always look at.
const nearby = 4 << 10

// mayIdle reports whether an idle search can afford some more bytes.
func (a *analysis) mayIdle(bytes int) bool {
	if bytes <= nearby {
		return true
	}
	if a.idled+bytes > 256<<10+len(a.Text)/16 {
		return false
	}
	a.idled += bytes
	return true
}

// resolveWith returns nil if an idle search gives up.
func (a *analysis) resolveWith(e effort, name string, pos int) *binding {
	info := a.info(name)
	_, matched := a.words[name]
	// Most names are declared just above their use. That can miss a declaration further down, so the names
	// of sinks, whose occurrences are at hand, never rely on it.
	for to, size := min(pos+len(name), len(a.Text)), 256; info.areas == nil && !matched && to > 0 && info.searched < len(a.Text)/4+1024; size *= 4 {
		from := max(0, to-size)
		if e == idle && !a.mayIdle(to-from) {
			return nil
		}
		for _, at := range slices.Backward(a.occurrences(name, from, to)) {
			if b := a.declaration(info, a.Next(int(at))); b != nil && b.scope.Start <= pos && pos < b.scope.End {
				return b
			}
		}
		info.searched, to = info.searched+to-from, from
	}
	if info.areas == nil {
		if e == idle && !matched && !a.mayIdle(len(a.Text)) {
			return nil
		}
		a.mapAreas(name, info)
	}
	return info.areas[sort.Search(len(info.areas), func(i int) bool { return info.areas[i].start > pos })-1].binding
}

func (a *analysis) mapAreas(name string, info *nameInfo) {
	var declared []*binding
	for _, at := range a.occurrences(name, 0, len(a.Text)) {
		if a.Exhausted() {
			break
		}
		if b := a.declaration(info, a.Next(int(at))); b != nil {
			declared = append(declared, b)
		}
	}
	slices.SortStableFunc(declared, func(x, y *binding) int {
		if x.scope.Start != y.scope.Start {
			return x.scope.Start - y.scope.Start
		}
		return y.scope.End - x.scope.End
	})
	open := []*binding{{name: name, kind: undeclared, at: -1, scope: span(0, len(a.Text)+1)}}
	info.areas = []area{{0, open[0]}}
	leave := func(pos int) {
		for top := len(open) - 1; top > 0 && open[top].scope.End <= pos; top-- {
			info.areas, open = append(info.areas, area{max(open[top].scope.End, info.areas[len(info.areas)-1].start), open[top-1]}), open[:top]
		}
	}
	for _, b := range declared {
		leave(b.scope.Start)
		info.areas, open = append(info.areas, area{b.scope.Start, b}), append(open, b)
	}
	leave(len(a.Text) + 1)
}

// byRarity lists the characters of names from the commonest to the rarest. All others are rarer still.
const byRarity = "etrnisaoclupdmfhgv0b1y_x2wk"

// occurrences returns where a name is a whole token that starts in [from, to).
func (a *analysis) occurrences(name string, from, to int) []int32 {
	info := a.info(name)
	if pattern, matched := a.words[name]; matched && !info.allKnown {
		for _, m := range a.matches {
			if at := int(m.Start); m.Pattern == pattern && a.isWhole(at, len(name)) {
				info.all = append(info.all, m.Start)
			}
		}
		info.allKnown = true
	}
	// Many names in a long text are found faster by listing every name once.
	if !info.allKnown && a.searched > 96*len(a.Text)+1<<16 {
		if a.index == nil {
			a.index = map[string][]int32{}
			for start, end := range lex.RunsOf(a.Map, ops.Identifier, 0, len(a.Text)) {
				a.index[a.Text[start:end]] = append(a.index[a.Text[start:end]], int32(start))
			}
		}
		info.all, info.allKnown = a.index[name], true
	}
	whole := from == 0 && to >= len(a.Text)
	if !info.allKnown && (whole || a.Remembers() && to-from > nearby) {
		info.all, info.allKnown = a.List(name, func(dst []int32, from, to int) []int32 { return a.search(dst, name, from, to) }), true
	}
	if !info.allKnown {
		return a.search(nil, name, from, to)
	}
	low, _ := slices.BinarySearch(info.all, int32(from))
	high, _ := slices.BinarySearch(info.all, int32(to))
	return info.all[low:max(low, high)]
}

// search looks at the places where a name's rarest character and its farther end both fit.
func (a *analysis) search(dst []int32, name string, from, to int) []int32 {
	first := 0
	for i := range len(name) {
		if uint(strings.IndexByte(byRarity, name[i])) > uint(strings.IndexByte(byRarity, name[first])) {
			first = i
		}
	}
	second := len(name) - 1
	if first > second-first {
		first, second = 0, first
	}
	pairs := cpu.Pairs{First: [2]byte{name[first], name[first]}, Second: [2]byte{name[second], name[second]}, Distance: second - first}
	a.places = pairs.Find(a.places[:0], a.Bytes, a.Map, ops.Identifier, from+first, min(to, len(a.Text)-len(name)+1)+first)
	a.searched += to - from + 32*len(a.places)
	for _, place := range a.places {
		if at := int(place) - first; a.isWhole(at, len(name)) && a.Text[at:at+len(name)] == name {
			dst = append(dst, int32(at))
		}
	}
	return dst
}

func (a *analysis) isWhole(at, length int) bool {
	return a.Map.At(at) == ops.Identifier && (at == 0 || a.Map.At(at-1) != ops.Identifier) &&
		(at+length == len(a.Text) || a.Map.At(at+length) != ops.Identifier)
}

// uses calls visit for each occurrence of a binding's name that refers to it and that wanted accepts.
func (a *analysis) uses(b *binding, wanted func(name, next token) bool, visit func(name token) bool) {
	info, all := a.info(b.name), a.occurrences(b.name, b.scope.Start, min(b.scope.End, len(a.Text)))
	if info.walked += len(all); info.walked > len(a.Text)/8 && info.areas == nil {
		a.mapAreas(b.name, info)
	}
	for i := 0; i < len(all) && !a.Exhausted(); i++ {
		name := a.Next(int(all[i]))
		// A scope that hides the name is passed over whole, or nested ones would each be walked again and again.
		if info.areas != nil {
			if inner := a.resolve(b.name, name.Start); inner != b && inner.scope.End <= b.scope.End {
				next, _ := slices.BinarySearch(all, int32(inner.scope.End))
				i = max(i, next-1)
				continue
			}
		}
		if wanted(name, a.after(name)) && !isDot(a.before(name)) && a.resolve(b.name, name.Start) == b && !visit(name) {
			return
		}
	}
}

// declaration returns the binding that a name declares, or nil if it only uses one.
func (a *analysis) declaration(info *nameInfo, name token) *binding {
	if name.End < len(a.Text) && a.Text[name.End] == '.' {
		return nil
	}
	b := binding{name: name.Text, at: name.Start}
	if !a.declare(&b, name) {
		return nil
	}
	// A name that is declared twice in a scope is one variable.
	known := info.scopes[b.scope]
	if known == nil {
		known = new(b)
		remember(&info.scopes, b.scope, known)
	}
	return known
}

func (a *analysis) declare(b *binding, name token) bool {
	prev, next := a.before(name), a.after(name)
	if prev.Text == "*" && a.before(prev).Text == "function" {
		prev = a.before(prev)
	}
	switch {
	case prev.Text == "function" || prev.Text == "class" || prev.Text == "enum" || prev.Text == "namespace" && next.Text == "{":
		return a.declareNamed(b, prev)
	case next.Text == "=>":
		if f := a.functionOfArrow(next); f != nil && f.params == name {
			b.kind, b.function, b.scope = parameter, f, span(name.Start, f.end)
			return true
		}
		return false
	}
	switch next.Text {
	case ",", ")", "=", "}", "]", ":", ";", "?", "!", "of", "in", "from":
	default:
		if !next.None() && !a.separated(name, next) {
			return false
		}
	}
	p, ok := a.patternOf(name)
	switch head := p.head; {
	case !ok:
		return false
	case head.Text == "import":
		b.kind, b.scope = imported, span(0, len(a.Text))
	case head.Text == "(":
		if b.function = a.functionAt(head); b.function == nil {
			return false
		}
		b.kind, b.scope = parameter, span(head.Start, b.function.end)
	case !declares(head.Text) || a.before(head).Text == "declare":
		return false
	case head.Text == "var":
		if b.scope = span(0, len(a.Text)); a.enclosingFunction(head.Start) != nil {
			f := a.enclosingFunction(head.Start)
			b.scope = span(f.params.Start, f.end)
		} else if (next.Text != "=" || a.after(next).Text == name.Text) && p.root == name && a.global.members[name.Text] != nil {
			return false // In a script that leaves the global as it is.
		}
	default:
		if b.scope = a.blockScope(head); head.Text == "const" {
			b.kind = constant
		}
	}
	return true
}

// declareNamed handles a function or class. The name of one that is an expression is visible only inside it.
func (a *analysis) declareNamed(b *binding, keyword token) bool {
	first := keyword
	for prev := a.before(first); prev.Text == "async" || prev.Text == "export" || prev.Text == "default" || prev.Text == "abstract" || prev.Text == "const"; prev = a.before(first) {
		first = prev
	}
	if prev := a.before(first); prev.Text == "declare" || isDot(prev) {
		return false
	}
	b.kind = opaque
	if keyword.Text == "function" {
		if b.function = a.functionStartingAt(keyword); b.function == nil {
			return false
		}
		b.kind, b.scope = hoisted, span(b.at, b.function.end)
	}
	if a.startsStatement(first) {
		b.scope = a.blockScope(first)
	}
	return b.scope.End > 0
}

func (a *analysis) blockScope(keyword token) lex.Span {
	if open := a.before(keyword); open.Text == "(" { // The head of a loop.
		body := a.past(open.Start)
		if body.Text == "{" {
			return span(open.Start, a.closeEnd(body.Start))
		}
		return span(open.Start, a.skipExpression(body.Start))
	}
	if open := a.Enclosing('{', keyword.Start); open >= 0 {
		return span(open, a.closeEnd(open))
	}
	return span(0, len(a.Text))
}

// pattern places a name in the destructuring pattern, if any, that it is part of.
type pattern struct {
	// root is the first token of the whole pattern, and head what starts the list that holds that.
	root, head token
	// path leads from the root to the name. Each step is a key, or the first token of an array's element.
	path []patternStep
}

type patternStep struct {
	key, list token
}

// patternOf climbs out of the brackets around a name for as long as they could be a pattern.
func (a *analysis) patternOf(name token) (p pattern, ok bool) {
	p.root = name
	for range 8 {
		key, prev := p.root, a.before(p.root)
		for prev.Text == "..." || isModifier(prev.Text) || prev.Text == "type" {
			prev = a.before(prev)
		}
		keyed := prev.Text == ":" || prev.Text == "as"
		if keyed {
			key = a.groupStart(a.before(prev))
			prev = a.before(key)
		}
		if p.head = prev; prev.Text == "," {
			p.head = a.listHead(prev)
		}
		if p.head.Text != "{" && p.head.Text != "[" {
			return p, !keyed || key.Text == "*"
		}
		if p.root == name && a.after(name).Text == ":" {
			return p, false
		}
		switch a.past(p.head.Start).Text {
		case "=", ",", ")", "}", "]", ":", "of", "in", "from":
		default:
			return p, !keyed
		}
		// A block or a key can look like a pattern from inside.
		if outside := a.before(p.head); outside.Text == ")" || outside.Text == "=>" || p.head.Text == "[" && a.endsOperand(outside) && outside.Text != "import" {
			return p, false
		}
		p.root, p.path = p.head, slices.Insert(p.path, 0, patternStep{key, p.head})
	}
	return p, false
}
