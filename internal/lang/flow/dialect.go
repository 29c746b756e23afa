// Package flow finds sinks in Python, Go, Rust, Java and PHP. Each of them is a Dialect: a table of the names
// that matter, and the few forms of syntax that are its own.
//
// A Reader walks the tokens once, forwards, and gives each expression a Value: a name from the table, a
// string, or nothing known. It builds no tree and takes any sequence of tokens, so half-typed code works. It
// runs no loop: an element of a string stands for all of them. A file with no trigger is not read, and
// neither is a function whose body has none.
package flow

import (
	"encoding/binary"
	"slices"
	"strings"

	"vyred/internal/blob"
	"vyred/internal/engine"
	"vyred/internal/lex"
	"vyred/internal/rules"
	"vyred/ops"
)

// Dialect describes a language. Its hooks may be nil, but for String.
type Dialect struct {
	// Root holds the global names.
	Root *Name
	// Methods are tried on any receiver that has no such member. The receiver is their first argument.
	Methods map[string]Action
	// Triggers are words, of which every route to a sink spells one out, unless it goes through a local name.
	Triggers string
	// Signs are triggers that are no words.
	Signs []ops.Pattern
	// Spots appends the offsets of triggers that no pattern can describe.
	Spots func(u *engine.Unit, spots []int) []int
	// Quoted maps a sink, as a string may spell it, to its rule.
	Quoted map[string]string

	// Members are the operators that select a member, and Concat is the one that joins strings.
	Members []string
	Concat  string
	// Selves are the names of the object or class that a method belongs to.
	Selves []string
	// FoldCase makes names, other than those that start with $, the same in any letter case.
	FoldCase bool
	// Lines says that a line break ends an expression. Indented says that it does not within brackets,
	// and that indentation makes blocks.
	Lines, Indented bool
	// BlockScopes says that a declaration ends with its braces.
	BlockScopes bool
	// Tuples says that `a, b = c` assigns to both.
	Tuples bool
	// TypeFirst says that a parameter's type comes before its name.
	TypeFirst bool
	// TailValue says that a function returns its last expression.
	TailValue bool
	// StringOperators says that ^ and ~ work on strings, and that a string can be called.
	StringOperators bool

	// Begin is called before a text is read.
	Begin func(r *Reader)
	// Respell returns the token that the language makes of one which is not plain ASCII.
	Respell func(r *Reader, t Token) Token
	// Disguised reports whether escapes elsewhere keep a reader of the file from seeing a name as code.
	Disguised func(r *Reader, name lex.Span) bool
	// String reads the literal that starts at the current token. It reports false if none does.
	String func(r *Reader) (Value, bool)
	// Operand reads a form of the language's own that starts at the current token, or reports false.
	// Declarations count as operands.
	Operand func(r *Reader) (Value, bool)
	// Suffix is Operand for what follows a value.
	Suffix func(r *Reader, v Value) (Value, bool)
	// Unknown is shown each call of a name that is not in the table.
	Unknown func(r *Reader, name string, c *Call)
}

// checker is a dialect with the user's sinks. Its patterns are the triggers, and then the quoted sinks.
type checker struct {
	*Dialect
	patterns []ops.Pattern
	triggers map[string]bool
	spots    int
	user     map[string][]*rules.Row
}

// Compile returns the rules of the dialect and of the user's sinks.
func (d *Dialect) Compile(sinks []*rules.Row) engine.Checker {
	c := &checker{Dialect: d, triggers: map[string]bool{}, user: map[string][]*rules.Row{}}
	words := strings.Fields(d.Triggers)
	for _, sink := range sinks {
		if !sink.Own || !sink.IsSink() {
			continue
		}
		last := d.fold(sink.LastName())
		words, c.user[last] = append(words, last), append(c.user[last], sink)
	}
	for _, word := range words {
		if !c.triggers[word] {
			c.triggers[word] = true
			c.patterns = append(c.patterns, ops.Pattern{Text: word, Word: true, Fold: d.FoldCase, Classes: ops.Classes(ops.Identifier)})
		}
	}
	c.patterns = append(c.patterns, d.Signs...)
	c.spots = len(c.patterns)
	for spelling := range d.Quoted {
		c.patterns = append(c.patterns, ops.Pattern{Text: spelling, Fold: d.FoldCase, Classes: ops.Classes(ops.String)})
	}
	slices.SortFunc(c.patterns[c.spots:], func(a, b ops.Pattern) int { return strings.Compare(a.Text, b.Text) })
	return c
}

func (d *Dialect) fold(name string) string {
	if d.FoldCase && !strings.HasPrefix(name, "$") {
		return strings.ToLower(name)
	}
	return name
}

func (c *checker) Patterns() []ops.Pattern { return c.patterns }

func (c *checker) Check(u *engine.Unit, matches []ops.Match) {
	var spots []int
	for _, m := range matches {
		if int(m.Pattern) < c.spots {
			spots = append(spots, int(m.Start))
		} else {
			c.quoted(u, int(m.Start), c.patterns[m.Pattern].Text)
		}
	}
	if c.Spots != nil {
		spots = c.Spots(u, spots)
		slices.Sort(spots)
	}
	if len(spots) > 0 {
		(&Reader{Unit: u, checker: c, spots: spots}).readFile()
	}
}

// quoted notes a sink that a string spells out. If the string is run, that finding takes this one's place.
func (c *checker) quoted(u *engine.Unit, at int, spelling string) {
	if before := u.Text[max(at-1, 0):at]; before != "" && (blob.IsWord(before[0]) || strings.Contains(".>:", before)) {
		return
	}
	name := strings.TrimSuffix(spelling, "(")
	u.Report(rules.Fact{Row: &rules.Row{Use: rules.IsCalled, Rule: c.Quoted[spelling], Path: name}, Span: lex.Span{Start: at, End: at + len(name)}, Quoted: true})
}

// WideNames is a Dialect.Spots that finds the names with a character outside ASCII.
func WideNames(u *engine.Unit, spots []int) []int {
	for i := 0; i < len(u.Bytes); {
		switch {
		case i+8 <= len(u.Bytes) && binary.LittleEndian.Uint64(u.Bytes[i:])&0x8080808080808080 == 0:
			i += 8
		case u.Bytes[i] < 0x80:
			i++
		default:
			if u.Map.At(i) == ops.Identifier {
				spots = append(spots, i)
			}
			i = u.Map.RunEnd(i)
		}
	}
	return spots
}
