package js

import (
	"slices"
	"sort"
	"unsafe"

	"vyred/internal/lex"
	"vyred/ops"
)

// resolver finds what a name refers to, and where that is written and used. It knows nothing of values.
type resolver struct {
	parser
	// globals holds the names of the global object's members that lead to sinks.
	globals map[string]bool
	// words maps each name whose every occurrence is among the matches to its pattern.
	words   map[string]int32
	matches []ops.Match

	names map[string]*nameInfo
	// scoped holds the bindings that are not the first of their name.
	scoped map[scopedName]*binding
	// searched counts the bytes that were searched for names.
	searched int
	// sought lists all searches in a unit with a trail.
	sought   []soughtName
	index    nameIndex
	loopEnds map[int]int
	captured map[int]bool
}

type scopedName struct {
	info  *nameInfo
	scope lex.Span
}

const (
	bindingSize = int(unsafe.Sizeof(binding{}))
	nameSize    = int(unsafe.Sizeof(nameInfo{})) + entrySize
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
	at    int
	scope lex.Span
	// function is what a hoisted name stands for, or has the parameter or the var.
	function *function
	writes   []write
	// handedOn, once known, holds the first two places for isHandedOn, or zeros.
	handedOn *[2]int32
	kind     bindingKind
	// scanned says that writes is known.
	scanned bool

	// followed is the search's, and the rest the evaluator's.
	followed, reached bool
	// history is that of the plain evaluation, and the others those of keen ones.
	history, lookedUp, inContext *history
}

// nameInfo is what has been learnt about all uses of one name.
type nameInfo struct {
	// searched counts the bytes that were searched for declarations. Once that nears the size of the text,
	// all of them are found, and areas says which one holds from each offset on.
	searched int
	areas    []area
	// walked counts the occurrences that were looked at as uses.
	walked int32
	// all holds every occurrence, if known.
	allKnown bool
	all      []int32
	first    *binding
}

type area struct {
	start   int
	binding *binding
}

func (r *resolver) info(name string) *nameInfo {
	info := r.names[name]
	if info == nil {
		info = r.nameInfos.new()
		remember(&r.names, name, info)
		r.Held += nameSize
	}
	return info
}

// firstWindow is how far above its use a declaration is first sought.
const firstWindow = 256

// resolve returns the binding that a name has at pos. A name with no declaration has one of kind undeclared.
func (r *resolver) resolve(name string, pos int) *binding {
	const growth = 4
	info := r.info(name)
	_, matched := r.words[name]
	ahead, open := pos+1, pos
	// Most names are declared just above their use.
	for to, size := min(pos+len(name), len(r.Text)), firstWindow; info.areas == nil && !matched && to > 0 && info.searched < len(r.Text)/growth+firstWindow*growth; size *= growth {
		from := max(0, to-size)
		all := r.declarers(name, from, to)
		if info.allKnown && len(info.all) <= stride {
			break
		}
		for _, at := range slices.Backward(all) {
			if b := r.declaration(info, r.Next(int(at))); b != nil && b.scope.Start <= pos && pos < b.scope.End {
				return r.hiding(info, b, pos)
			}
		}
		info.searched, to = info.searched+to-from, from
		// A function may be declared further down in a block that has been searched from its start.
		end := ahead
		for size > firstWindow && open >= from && !r.Exhausted() {
			outer := r.Enclosing('{', open)
			if outer < from {
				break
			}
			open, end = outer, r.closeEnd(outer)
		}
		if end-ahead > len(r.Text)/growth {
			open = -1
		} else if b := r.narrowest(info, nil, pos, r.declarers(name, ahead, end)); b != nil {
			return b
		} else {
			info.searched, ahead = info.searched+end-ahead, end
		}
	}
	if info.areas == nil {
		r.mapAreas(name, info)
	}
	return info.areas[sort.Search(len(info.areas), func(i int) bool { return info.areas[i].start > pos })-1].binding
}

// hiding returns the binding that hides another at pos although it is declared further down, or else that other.
func (r *resolver) hiding(info *nameInfo, b *binding, pos int) *binding {
	inner := b.scope.Start
	if b.kind == parameter || b.kind == variable && inner < len(r.Text) && r.Text[inner] == '(' {
		if f := r.functionAt(r.Next(inner)); f != nil {
			inner = f.body
		}
	}
	outermost := -1
	for open := r.Enclosing('{', pos); open > inner && open > b.at && !r.Exhausted(); open = r.Enclosing('{', open) {
		outermost = open
	}
	if outermost < 0 {
		return b
	}
	end := r.closeEnd(outermost)
	info.searched += end - pos
	return r.narrowest(info, b, pos, r.declarers(b.name, pos+1, end))
}

// narrowest returns, of a binding and those that some later occurrences declare, the innermost that holds pos. It may be nil.
func (r *resolver) narrowest(info *nameInfo, b *binding, pos int, later []int32) *binding {
	for _, at := range later {
		if other := r.declaration(info, r.Next(int(at))); other != nil && other.scope.Start <= pos && (b == nil || b.scope.Holds(other.scope)) {
			b = other
		}
	}
	return b
}

func (r *resolver) mapAreas(name string, info *nameInfo) {
	var declared []*binding
	for _, at := range r.declarers(name, 0, len(r.Text)) {
		if r.Exhausted() {
			break
		}
		if b := r.declaration(info, r.Next(int(at))); b != nil {
			declared = append(declared, b)
		}
	}
	slices.SortStableFunc(declared, func(x, y *binding) int {
		if x.scope.Start != y.scope.Start {
			return x.scope.Start - y.scope.Start
		}
		return y.scope.End - x.scope.End
	})
	// A name that is declared once for all of the text needs no more.
	if len(declared) > 0 && declared[0].scope == span(0, len(r.Text)) && !slices.ContainsFunc(declared, func(b *binding) bool { return b != declared[0] }) {
		info.areas = []area{{0, declared[0]}}
		return
	}
	open := []*binding{{name: name, kind: undeclared, at: -1, scope: span(0, len(r.Text)+1)}}
	info.areas = []area{{0, open[0]}}
	r.Held += bindingSize
	leave := func(pos int) {
		for top := len(open) - 1; top > 0 && open[top].scope.End <= pos; top-- {
			info.areas, open = append(info.areas, area{max(open[top].scope.End, info.areas[len(info.areas)-1].start), open[top-1]}), open[:top]
		}
	}
	for _, b := range declared {
		leave(b.scope.Start)
		info.areas, open = append(info.areas, area{b.scope.Start, b}), append(open, b)
	}
	leave(len(r.Text) + 1)
}

// uses calls visit for each occurrence of a binding's name that refers to it and that wanted accepts.
func (r *resolver) uses(b *binding, wanted func(name, next token) bool, visit func(name token) bool) {
	const bytesPerUse = 8
	info, all := r.info(b.name), r.occurrences(b.name, b.scope.Start, min(b.scope.End, len(r.Text)))
	if info.walked += int32(len(all)); int(info.walked) > len(r.Text)/bytesPerUse && info.areas == nil {
		r.mapAreas(b.name, info)
	}
	for i := 0; i < len(all) && !r.Exhausted(); i++ {
		name := r.Next(int(all[i]))
		// A scope that hides the name is passed over whole, or nested ones would each be walked again and again.
		if info.areas != nil {
			if inner := r.resolve(b.name, name.Start); inner != b && inner.scope.End <= b.scope.End {
				next, _ := slices.BinarySearch(all, int32(inner.scope.End))
				i = max(i, next-1)
				continue
			}
		}
		if _, next := r.beside(name); wanted(name, next) && !isDot(r.before(name)) && r.resolve(b.name, name.Start) == b && !visit(name) {
			return
		}
	}
}

// bindingOf returns the variable or declaration that names a function, or nil.
func (r *resolver) bindingOf(f *function) *binding {
	if equals, _ := r.around(f.start, f.end); equals.Text == "=" {
		if name := r.assignee(equals); name.IsName() && !isDot(r.before(name)) {
			return r.resolve(name.Text, name.Start)
		}
	} else if keyword := r.before(f.name); f.name.IsName() && (keyword.Text == "function" || keyword.Text == "*") {
		return r.resolve(f.name.Text, f.name.Start)
	}
	return nil
}
