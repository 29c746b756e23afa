package js

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"vyred/internal/blob"
	"vyred/internal/cpu"
	"vyred/internal/engine"
	"vyred/internal/lex"
	"vyred/internal/rules"
	"vyred/internal/value"
	"vyred/ops"
)

// checker holds the patterns of one set of sinks, and what to do at a match of each.
type checker struct {
	*world
	patterns []ops.Pattern
	handlers []func(a *analysis, at int)
	// words maps each name whose every occurrence in code is matched to its pattern.
	words map[string]int32
}

// analysis is the state of the rules for one unit. Its maps are made when first needed.
type analysis struct {
	*engine.Unit
	*checker
	matches []ops.Match

	// What has been parsed.
	nodes       []node
	nesting     int
	expressions map[int]*node
	ends        map[int]int
	heads       map[int]token
	functions   map[int]*function
	owners      map[int]*function

	// What is known of names.
	names      map[string]*nameInfo
	searched   int
	index      map[string][]int32
	places     []int32 // Storage for search.
	properties map[string]jsValue
	with       lex.Span
	withObject *entity

	// The evaluator.
	effort               effort
	tooDeep              bool
	idled                int
	depth, hops, callers int
	started, allowed     int
	characters           map[*value.Datum]units
	objects              map[*node]map[string]*node
	regexps              map[string]*regexp.Regexp
	rotations            map[int]int

	// The search. seen holds the effort with which a chain was evaluated.
	seen          map[int]effort
	queue         []token
	followedNames map[string]bool
	helpers       map[*function]bool
	// members holds methods such as write and exec, which matter only if the document escaped or a module was loaded.
	members                  []int
	escaped, loaded, decodes bool
	harmlessSpots            []spot
	escapedEnd               int
	// lastClosers holds what lastCloser gave.
	lastClosers map[string]int
}

func compile(language *engine.Language, rows []*rules.Row) engine.Checker {
	c := &checker{world: newWorld(rows), words: map[string]int32{}}
	names, literals := ops.Classes(ops.Identifier), ops.Classes(ops.String)
	add := func(classes ops.ClassSet, handle func(*analysis, int), texts ...string) {
		for _, text := range texts {
			word := blob.IsWord(text[0]) && blob.IsWord(text[len(text)-1])
			if _, known := c.words[text]; known {
				continue
			} else if word && classes.Has(ops.Identifier) {
				c.words[text] = int32(len(c.patterns))
			}
			c.patterns, c.handlers = append(c.patterns, ops.Pattern{Text: text, Word: word, Classes: classes}), append(c.handlers, handle)
		}
	}
	add(names, (*analysis).atGlobal, "window", "self", "globalThis", "global", "document")
	add(names, (*analysis).atGlobalKey, "op[", "nt[", "es[", "is[") // The ends of top, parent, frames and this are rarer than their starts.
	add(names|literals, (*analysis).atModule, "child_process", "vm")
	for _, name := range slices.Sorted(maps.Keys(c.byName)) {
		// The rest of a module's functions are found by following the module.
		if e := c.byName[name]; e.isSink() && (name == "exec" || name == "execSync" || c.childProcess.members[name] != e && c.modules["vm"].members[name] != e) {
			add(names|literals, (*analysis).atSink, name)
		}
	}
	add(names|literals, (*analysis).atConstructor, "constructor")
	add(names, (*analysis).atRequire, "require", "import")
	add(names|literals, (*analysis).atDecoder, "atob", "unescape", "decodeURIComponent", "decodeURI", "fromCharCode", "fromCodePoint", "Buffer", "TextDecoder",
		"inflate", "inflateSync", "inflateRawSync", "gunzipSync")
	add(names|literals, (*analysis).atJoin, "join")
	add(names|literals, (*analysis).atShift, "shift")
	add(names, (*analysis).atEscapedName, `\u`)
	add(names, (*analysis).atAwait, "await", "yield")
	add(names, (*analysis).atLet, "let")
	add(ops.Classes(ops.Comment), (*analysis).atHTMLComment, "<!--", "-->")
	add(literals, (*analysis).atEscapedString, `\x`, `\u00`, `\u{`, `\1`)
	add(literals, (*analysis).atLiteralMethod, `".`, `'.`, "`.")
	add(literals, (*analysis).atLiteralEnd, `"+`, `" +`, `'+`, `' +`, "`+", "` +", `HTML"`, `HTML'`, `${"`, `${'`)
	add(ops.Classes(ops.Operator), (*analysis).atPlus, `+ "`, `+ '`)
	add(ops.Classes(ops.Operator), (*analysis).atOffset, "-0x", "- 0x", "-(0x", "- (0x", "![]+[]")
	if language != TypeScript {
		add(ops.Classes(ops.Operator), (*analysis).atAngle, "<")
	}
	return c
}

func (c *checker) Patterns() []ops.Pattern { return c.patterns }

func (c *checker) Check(u *engine.Unit, matches []ops.Match) {
	if len(matches) == 0 && u.Language == JavaScript {
		return
	}
	a := analyses.Get().(*analysis)
	a.Unit, a.checker, a.matches = u, c, matches
	defer a.release()
	if u.Language != JavaScript {
		a.checkSlashes()
	}
	for m := range cpu.Fetching(matches, u.Bytes, u.Map) {
		if u.Exhausted() {
			return
		}
		if c.handlers[m.Pattern](a, int(m.Start)); len(a.queue) > 0 {
			a.drain()
		}
	}
	if len(a.rotations) > 0 {
		a.visitKeys()
	}
	for _, at := range a.members {
		if name := a.Next(at); (a.escaped && a.document.members[name.Text] != nil || a.loaded && a.childProcess.members[name.Text] != nil) && !u.Exhausted() {
			a.visit(name, a.ifShort(deep))
			a.drain()
		}
	}
	a.rereadHarmlessSpots()
}

var analyses = sync.Pool{New: func() any { return new(analysis) }}

// release keeps the storage that most files need for the next.
func (a *analysis) release() {
	clear(a.nodes)
	*a = analysis{
		nodes: a.nodes[:0], members: a.members[:0], places: a.places[:0], expressions: emptied(a.expressions), functions: emptied(a.functions),
		owners: emptied(a.owners), names: emptied(a.names), seen: emptied(a.seen),
	}
	analyses.Put(a)
}

// emptied returns a map cleared, or nil if it is so large that clearing it again and again would cost more.
func emptied[K comparable, V any](m map[K]V) map[K]V {
	if len(m) > 64 {
		return nil
	}
	clear(m)
	return m
}

// word returns the name at a match, unless the match is in a string or is only part of a name.
func (a *analysis) word(at int) (token, bool) {
	if a.Map.At(at) != ops.Identifier || at > 0 && a.Map.At(at-1) == ops.Identifier {
		return token{}, false
	}
	return a.Next(at), true
}

// wholeString returns the literal that a matched word fills, and the word.
func (a *analysis) wholeString(at int) (literal token, word string, ok bool) {
	end := at
	for end < len(a.Text) && blob.IsWord(a.Text[end]) {
		end++
	}
	start := at - 1
	if strings.HasSuffix(a.Text[:at], "node:") {
		start -= len("node:")
	}
	if a.Map.At(at) != ops.String || start < 0 || end == len(a.Text) || a.Text[start] != a.Text[end] || !strings.ContainsAny(a.Text[end:end+1], "\"'`") {
		return token{}, a.Text[at:end], false
	}
	// A quote inside a long literal is told from a short literal without walking to the start.
	if start > 2 && a.Map.At(start-1) == ops.String && a.Text[start-1] != '{' {
		return token{}, a.Text[at:end], false
	}
	literal = a.At(at)
	return literal, a.Text[at:end], literal.Start == start
}

// memberAt returns the token that names a member at a match: the name after a dot, or a key's bracket.
func (a *analysis) memberAt(at int) (name, next token, ok bool) {
	if name, ok = a.word(at); ok {
		return name, a.after(name), isDot(a.before(name))
	}
	if literal, _, whole := a.wholeString(at); whole && a.before(literal).Text == "[" && a.after(literal).Text == "]" {
		return a.before(literal), a.after(a.after(literal)), true
	}
	return name, next, false
}
