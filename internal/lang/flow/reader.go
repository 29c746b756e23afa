package flow

import (
	"slices"
	"strings"

	"vyred/internal/engine"
	"vyred/internal/lex"
	"vyred/internal/rules"
	"vyred/internal/value"
	"vyred/ops"
)

// Token is a token as the language reads it. A string's token is its first byte and has no Text, unless
// it is the `}` that ends an interpolation.
type Token struct {
	Text string
	lex.Span
	Class ops.Class
	// NewLine says that a line ends before the token. It is set only where Dialect.Lines is.
	NewLine bool
	// Respelled says that Text is not what is written.
	Respelled bool
	isKeyword bool
}

// None reports whether the token lies past the end of what is being read.
func (t Token) None() bool { return t.Start == t.End }

// IsName reports whether the token is an identifier or a keyword.
func (t Token) IsName() bool { return t.Class == ops.Identifier }

// Closes reports whether the token is a closing bracket, or lies past the end.
func (t Token) Closes() bool { return t.None() || t.Text == ")" || t.Text == "]" || t.Text == "}" }

// Reader evaluates one unit.
type Reader struct {
	*engine.Unit
	cursor
	checker *checker
	spots   spots
	peeked  peeked
	// rooms hold the lists that last no longer than their statements, and lent of them are in use.
	rooms [][]Value
	lent  int
	// writes and disguises are found when they are first needed.
	writes    []uint64
	disguises []lex.Span

	// modules holds the names of each that has been met, by its offset.
	modules map[int]*scope
	// entrance is the module to read first, if that matters, and enterAgain says that this has just been found.
	entrance   lex.Span
	enterAgain bool
	// methods holds those of all classes, for a receiver whose class is not known.
	methods   scope
	nextClass *class
	// waiting holds the functions whose bodies are yet to be read. A body comes after the code around it,
	// since it may use names that are bound further down.
	waiting []*Function
	// commands holds those that are yet to be reported.
	commands []Value
	// decoded holds the last form of each literal that was decoded, by its offset. It is nil once that has run.
	decoded    map[int]*value.Datum
	remembered int
	// wanted and asked hold the offsets of the bodies of functions whose results reach a sink.
	wanted map[int]bool
	asked  []int
	wishes []wish
	// cargo is what the code has been seen to get hold of, and files holds the sources of what it wrote to each.
	cargo rules.Cargo
	files map[string]*value.Trail
	// running holds the offsets of the bodies that are being read, and via the calls that led into them.
	running  []int
	via      []lex.Span
	recalled map[calling]Value

	// depth is that of the recursion, and inlining that of calls whose bodies are being read again.
	depth, inlining int
	// sensed counts the calls of sinks and decoders, deferred the functions that were met, kept the lists that
	// outlive their statements, and escapes the values that outlive their functions.
	sensed, deferred, kept, escapes int
	// pastTop says that the code outside all functions has been read.
	pastTop bool
	// loose is the part of Held that the current statement takes.
	loose int
	// comparisons is a span in which no < starts type arguments.
	comparisons lex.Span
	stopped     value.Limit
}

// cursor is the place of a Reader within one body.
type cursor struct {
	// Tok is the current token, and Last the one before it.
	Tok, Last Token
	limit     int
	// body is that of the innermost function that is no mere expression, and inExpression says that one such
	// lies in between.
	body         lex.Span
	inExpression bool
	// takesArguments says that the function has parameters, or is a method.
	takesArguments bool
	// globals is the outermost scope, that of the module.
	scope, globals *scope
	class          *class
	block          *block
	// brackets counts those that are open in the current statement, and column is its indentation.
	brackets, column int
	// previousStart and statementStart are the offsets of the last statement and the current one.
	previousStart, statementStart int
	returned                      Alternatives
}

func (r *Reader) readFile() {
	for again := true; again; again = r.grantWishes() || r.enterAgain {
		r.release(r.Held)
		r.modules, r.files, r.methods, r.pastTop = map[int]*scope{}, nil, scope{block: &block{}}, true
		if r.enterAgain = false; !r.entrance.Empty() {
			r.readModule(r.entrance)
		}
		for _, text := range r.Modules() {
			r.globals = r.readModule(text)
		}
		r.block, r.scope = r.globals.block, r.globals
		r.readFunctions()
	}
	r.inspectDecoded()
}

// readFunctions reads those that are worth it, which may show that more are.
func (r *Reader) readFunctions() {
	var skipped, read []*Function
	for called := 0; len(r.waiting) > 0; {
		for r.spots.news, r.spots.stale = false, nil; len(r.waiting) > 0; {
			f := r.waiting[0]
			if r.waiting = r.waiting[1:]; r.isWorthReading(f) {
				r.readFunction(f)
				read = append(read, f)
			} else {
				skipped = append(skipped, f)
			}
		}
		for ; r.cargo != 0 && called < len(read); called++ {
			if read[called].summary != nil {
				r.noticeCallers(read[called])
			}
		}
		if !r.spots.news || r.Exhausted() {
			return
		}
		r.waiting, skipped = skipped, nil
		slices.Sort(r.spots.stale)
		for _, f := range read {
			if r.Work++; f.summary != nil && holds(r.spots.stale, f.body) && r.CanFold() {
				f.summary, r.waiting = nil, append(r.waiting, f)
				clear(r.recalled)
			}
		}
	}
}

func (r *Reader) readFunction(f *Function) {
	held, waiting, escapes, sensed := r.Held, len(r.waiting), r.escapes, r.sensed
	// A function that sensed nothing gives no finding, whatever fields have been set since.
	for again := f.summary == nil || !f.summary.complete || f.summary.senses; again; {
		asked := len(r.asked)
		result := r.enter(f, nil)
		f.summary = &summary{result: result, senses: r.sensed > sensed}
		r.reportCommands(0, true)
		// What was put off within the function takes no other reading of the file.
		if again = r.CanFold() && r.grant(r.asked[asked:]); again {
			r.asked, r.waiting = r.asked[:asked], r.waiting[:waiting]
		}
	}
	if len(r.waiting) == waiting && r.escapes == escapes {
		r.release(r.Held - held)
	}
}

// Seek makes the first token from an offset the current one.
func (r *Reader) Seek(pos int) {
	if r.hasPeeked(pos) {
		r.Tok = r.peeked.Token
	} else {
		r.readToken(&r.Tok, pos)
	}
}

// Resume goes on after something that ends at an offset.
func (r *Reader) Resume(end int) {
	r.Last = Token{Class: ops.String, Span: lex.Span{Start: end - 1, End: end}}
	r.Seek(end)
}

// Advance passes the current token, or the whole run of a string's, and returns it.
func (r *Reader) Advance() Token {
	r.step()
	return r.Last
}

func (r *Reader) step() {
	if r.Last = r.Tok; r.Tok.Class == ops.String && !r.Tok.None() {
		r.Last.End = r.Map.RunEnd(r.Tok.Start)
		r.Work += (r.Last.End - r.Last.Start) >> 6
	}
	r.Seek(r.Last.End)
}

// Accept passes the current token if it has a text, and reports whether it did.
func (r *Reader) Accept(text string) bool {
	found := r.Tok.Text == text && r.Tok.Class != ops.String
	if found {
		r.Advance()
	}
	return found
}

// Following returns the token after the current one, which is no string.
func (r *Reader) Following() Token {
	r.look(r.Tok.End)
	return r.peeked.Token
}

// AtName reports whether the current token is a name that is no keyword.
func (r *Reader) AtName() bool { return r.Tok.IsName() && !r.Tok.isKeyword }

// Peek returns the first token from an offset.
func (r *Reader) Peek(pos int) Token {
	r.look(pos)
	return r.peeked.Token
}

// peeked is the last token that was looked at, with what that took. Most are, before they become the current one.
type peeked struct {
	Token
	from, limit, work int
}

func (r *Reader) look(pos int) {
	if !r.hasPeeked(pos) {
		before := r.Work
		r.readToken(&r.peeked.Token, pos)
		r.peeked.from, r.peeked.limit, r.peeked.work = pos, r.limit, r.Work-before
	}
}

// hasPeeked reports whether the token from an offset is at hand, and then counts its work again.
func (r *Reader) hasPeeked(pos int) bool {
	p := &r.peeked
	if p.from != pos || p.limit != r.limit || p.work <= 0 || r.Exhausted() {
		return false
	}
	r.Work += p.work
	return true
}

// readToken sets a token field by field, since to copy one that has just been written stalls the processor.
func (r *Reader) readToken(t *Token, from int) {
	pos, class, end := r.NextRun(from)
	if pos >= r.limit || r.Exhausted() {
		*t = Token{Class: ops.Unknown, Span: lex.Span{Start: r.limit, End: r.limit}, NewLine: true}
		return
	}
	c, text := r.checker, ""
	switch class {
	case ops.String:
		if r.Text[pos] == '}' {
			text = "}"
		}
	case ops.Operator:
		r.Work++
		text = r.Text[pos:end]
	case ops.Identifier, ops.Number:
		text = c.fold(r.Text[pos:end])
	}
	r.Work += 1 + (end-from)>>6
	t.Text, t.Start, t.End, t.Class, t.NewLine, t.Respelled = text, pos, end, class, c.Lines && r.breaksLine(from, pos), false
	if c.Respell != nil && !isPlain(text) {
		r.Work += 2 * len(text)
		t.isKeyword = false
		*t = c.Respell(r, *t)
	}
	t.isKeyword = t.Class == ops.Identifier && c.keywords.has(t.Text)
}

func isPlain(text string) bool {
	for i := range len(text) {
		if c := text[i]; c < ' ' || c > '~' || c == '\\' {
			return false
		}
	}
	return true
}

// breaksLine reports whether the space between two offsets has a line break that no backslash continues.
func (r *Reader) breaksLine(from, to int) bool {
	for i := from; i < to; i++ {
		if c := r.Text[i]; c == '\n' || c == '\r' {
			return i == from || r.Text[i-1] != '\\' || r.Map.At(i-1) != ops.Whitespace
		}
	}
	return from == 0
}

// LineEnded reports whether a line break before the current token ends the expression.
func (r *Reader) LineEnded() bool { return r.Tok.NewLine && (r.brackets == 0 || !r.checker.Indented) }

// PreviousStatement returns the first token of the statement before the current one.
func (r *Reader) PreviousStatement() Token { return r.Peek(r.previousStart) }

// Bracketed reports whether a bracket of the current statement is open.
func (r *Reader) Bracketed() bool { return r.brackets > 0 }

// Root returns the global names.
func (r *Reader) Root() *Name { return r.checker.root }

// Knows reports whether a row has a module.
func (r *Reader) Knows(module string) bool { return r.checker.modules[module] }

// Column returns the indentation of a token that starts a line.
func (r *Reader) Column(pos int) int {
	for pos > 0 && r.Text[pos-1] != '\n' && r.Text[pos-1] != '\r' {
		pos--
	}
	column, _ := r.indentation(pos)
	return column
}

// indentation returns the column and offset of the first character of a line that is no space.
func (r *Reader) indentation(pos int) (column, end int) {
	for ; pos < r.limit; pos++ {
		switch r.Text[pos] {
		case ' ':
			column++
		case '\t':
			column = column&^7 + 8
		case '\f':
			column = 0
		default:
			return column, pos
		}
	}
	return column, pos
}

var shapesSuite = [256]bool{'\n': true, '\r': true, '(': true, '[': true, '{': true, ')': true, ']': true, '}': true}

// plainLen returns how many bytes at the start of a text do not shape a suite.
func plainLen(text string) int {
	for i := range len(text) {
		if shapesSuite[text[i]] {
			return i
		}
	}
	return len(text)
}

// Suite returns the span from the current token to the first line of code that is indented no more than the
// current statement.
func (r *Reader) Suite() lex.Span {
	span := lex.Span{Start: r.Last.End, End: r.limit}
	for pos, depth := span.Start, 0; pos < span.End; pos++ {
		if pos += plainLen(r.Text[pos:span.End]); pos == span.End {
			break
		}
		switch c, class := r.Text[pos], r.Map.At(pos); {
		case class == ops.Operator && (c == '(' || c == '[' || c == '{'):
			depth++
		case class == ops.Operator:
			depth = max(0, depth-1)
		case class != ops.Whitespace:
			pos = r.Map.RunEnd(pos) - 1
		case depth == 0:
			indent, first := r.indentation(pos + 1)
			if first < r.limit && indent <= r.column && !strings.Contains("\r\n#)]}", r.Text[first:first+1]) && r.breaksLine(pos-2, pos+1) {
				span.End = pos
			}
			pos = first - 1
		}
	}
	r.Work += (span.End - span.Start) >> 5
	return span
}
