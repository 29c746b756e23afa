package js

import (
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

// checker holds the patterns of one set of rows, and what to do at a match of each.
type checker struct {
	*world
	patterns []ops.Pattern
	handlers [][]handler
	// disguises counts the first patterns, whose matches are gone through before the others'.
	disguises int32
	// words maps each name whose every occurrence in code is matched to its pattern.
	words map[string]int32
}

type handler func(s *search, at int)

// search goes through the matches in one unit, dismisses nearly all by their neighbours, and has the rest evaluated.
type search struct {
	evaluator
	// queue holds the offsets of the tokens that values were followed to.
	queue   []int32
	helpers map[*function]bool
	// methods holds the calls of methods with everyday names, such as write and append. They matter only if the
	// document escaped, child_process was loaded or jQuery is used.
	methods         []method
	escaped, jQuery bool
	// passed is the end of the last escaped name, literal or sum that was dealt with whole.
	passed int
	// passedPath is the end of the last literal that was tried as the path of a credential file.
	passedPath int
	// fileCalls holds the calls that may read or write a file.
	fileCalls     []site
	harmlessSpots []spot
	// lastClosers holds what lastCloser gave.
	lastClosers map[string]int
}

type method struct {
	at    int32
	owner *entity
}

// gaps are the bytes that a blank or a comment can start with.
var gaps = strings.Split(" ,\t,\n,\r,\v,\f,/,\xC2,\xE1,\xE2,\xE3,\xEF", ",")

// followedBy returns patterns for a text before one of some others, whatever blanks or comments lie between them.
// After a gap that is not one space, it is left to the handler to look.
func followedBy(text string, nexts ...string) (patterns []string) {
	for _, next := range slices.Concat(nexts, gaps) {
		if patterns = append(patterns, text+" "+next); next != " " {
			patterns = append(patterns, text+next)
		}
	}
	return patterns
}

func (c *checker) add(classes ops.ClassSet, handle handler, texts ...string) {
	for _, text := range texts {
		pattern := ops.Pattern{Text: text, Word: blob.IsWord(text[0]) && blob.IsWord(text[len(text)-1]), Classes: classes}
		i := slices.IndexFunc(c.patterns, func(p ops.Pattern) bool { return p.Text == text })
		if i < 0 {
			i, c.patterns, c.handlers = len(c.patterns), append(c.patterns, pattern), append(c.handlers, nil)
		}
		if c.patterns[i].Classes |= classes; pattern.Word && classes.Has(ops.Identifier) {
			c.words[text] = int32(i)
		}
		c.handlers[i] = append(c.handlers[i], handle)
	}
}

var (
	names     = ops.Classes(ops.Identifier)
	literals  = ops.Classes(ops.String)
	operators = ops.Classes(ops.Operator)
)

func compile(language *engine.Language, rows []*rules.Row) engine.Checker {
	c := &checker{world: newWorld(rows), words: map[string]int32{}}
	c.add(names|literals, (*search).atDecoder, "atob", "unescape", "decodeURIComponent", "decodeURI", "fromCharCode", "fromCodePoint", "Buffer", "TextDecoder",
		"inflate", "inflateSync", "inflateRaw", "inflateRawSync", "gunzipSync", "unzipSync", "ungzip", "brotliDecompressSync", "createDecipheriv", "createDecipher",
		"decrypt", "base64Decode", "base64_decode", "b64decode", "decodeBase64", "fromBase64", "hexDecode", "decodeHex", "fromHex")
	c.add(names|literals, (*search).atEncoding, "base64", "Base64", "base64url", "hex", "base58", "bs58")
	c.add(names|literals, (*search).atJoin, "join")
	c.add(names|literals, (*search).atShift, "shift")
	c.add(names, (*search).atEscapedName, `\u`)
	c.add(names, (*search).atAwait, "await", "yield")
	c.add(names, (*search).atLet, "let")
	c.add(ops.Classes(ops.Comment), (*search).atHTMLComment, "<!--", "-->")
	c.add(literals, (*search).atEscapedString, `\x`, `\u00`, `\u{`, `\1`)
	c.add(names, (*search).atEdit, "replace", "replaceAll", "concat", "slice", "substring", "substr", "toLowerCase", "normalize")
	c.add(literals, (*search).atPieceOfName, `HTML"`, `HTML'`, "HTML`")
	c.add(literals, (*search).atSubstitution, followedBy("${", `"`, `'`, "(")...)
	c.add(operators, (*search).atPlus, followedBy("+", `"`, `'`, "`", "(")...)
	c.add(operators, (*search).atOffset, followedBy("-", "0x", "(")...)
	c.add(operators, (*search).atCoercion, followedBy("!", "[")...)
	if language != TypeScript {
		c.add(operators, (*search).atAngle, "<")
	}
	c.disguises = int32(len(c.patterns))

	c.addRows(rows)
	c.add(names, (*search).atFrom, "from", "import")
	c.add(names, (*search).atRequire, "__require")
	c.add(literals, (*search).atPadding, `=")`, `=')`)
	c.add(literals, (*search).atShellFlag, `-c"`, `-c'`, `/c"`, `/c'`)
	c.add(names, (*search).atProcessKey, "process[")
	c.add(literals, (*search).atCredentialPath, value.CredentialWords...)
	c.add(literals, (*search).atDownloader, "curl ", "wget ", "powershell ", "base64 -")
	c.add(names, (*search).atGlobal, "window", "self", "globalThis", "global", "document", "ownerDocument", "contentDocument")
	// These are everyday words, so only their keys are looked at.
	c.add(names, (*search).atGlobalKey, "top", "parent", "frames", "opener", "this")
	c.add(names|literals, (*search).atConstructor, "constructor")
	return c
}

// addRows gives the trigger of each row the handler for its shape.
func (c *checker) addRows(rows []*rules.Row) {
	type trigger struct {
		word   string
		entity *entity
	}
	done := map[trigger]bool{}
	once := func(classes ops.ClassSet, word string, e *entity, handle handler) {
		if t := (trigger{word, e}); !done[t] {
			done[t] = true
			c.add(classes, handle, word)
		}
	}
	for _, row := range rows {
		e := c.entityOf(row)
		switch {
		case row.Use == rules.IsModule && row.BySpelling:
			once(names, row.Path, e, func(s *search, at int) { s.atSink(e, at) })
		case row.Use == rules.Imports:
			once(names, row.Trigger, nil, (*search).atRequire)
		case row.Origin.Has(value.WholeEnvironment):
			once(names|literals, row.Trigger, nil, (*search).atEnvironment)
		case row.Origin.Has(value.Identity):
			once(names|literals, row.LastName(), e, func(s *search, at int) { s.atIdentity(row, at) })
		case row.OfReceiver:
		case row.Use == rules.ReadsFile, row.Use == rules.WritesFile:
			once(names|literals, row.LastName(), nil, func(s *search, at int) { s.atFileFunction(row, at) })
		// Such a module has an everyday name, and is followed from where it is imported.
		case row.Use == rules.Requests && row.Module != "":
		case row.Use == rules.Requests && strings.Contains(row.Path, result):
			first := c.global.members[row.Trigger]
			once(names, row.Trigger, first, func(s *search, at int) { s.atConstructed(at) })
		case !row.IsSink():
			if row.Use == rules.IsModule && c.modules[row.Module] != nil && c.modules[row.Module].guarded {
				once(names|literals, row.Trigger, nil, (*search).atModule)
			}
		case row.Module != "":
			once(literals, row.Trigger, nil, (*search).atModule)
			// The rest of a module's functions are found by following the module.
			if row.Use == rules.RunsCommand && c.modules[row.Module] == c.childProcess {
				once(names|literals, row.LastName(), e, func(s *search, at int) { s.atSink(e, at) })
			}
		case c.argumentWords[row.Trigger]:
			once(literals, row.Trigger, nil, (*search).atArgumentWord)
		case strings.Contains(row.Path, "()"):
			once(names, row.Trigger, e, (*search).atWrapperMethod)
		default:
			once(names|literals, row.Trigger, e, func(s *search, at int) { s.atSink(e, at) })
		}
	}
}

func (c *checker) Patterns() []ops.Pattern { return c.patterns }

func (c *checker) Check(u *engine.Unit, matches []ops.Match) {
	if len(matches) == 0 && u.Language == JavaScript {
		return
	}
	s := c.newSearch(u, matches)
	defer s.release()
	s.checkCandidates(c, matches, span(0, len(u.Text)))
	s.conclude()
}

func (c *checker) newSearch(u *engine.Unit, matches []ops.Match) *search {
	s := searches.Get().(*search)
	s.Unit, s.world, s.globals, s.words, s.matches = u, c.world, c.guardedGlobals, c.words, matches
	return s
}

// checkCandidates takes the matches in a part of the text.
func (s *search) checkCandidates(c *checker, matches []ops.Match, within lex.Span) {
	if s.Language != JavaScript {
		s.checkSlashes(within)
	}
	// What is decoded anywhere must be known before any sink is judged.
	c.handle(s, matches, true)
	imported := s.usesOfImports()
	s.visitAll(imported)
	s.evaluated.clear()
	c.handle(s, matches, false)
	s.visitAll(imported)
}

// conclude does what has waited for all candidates to be seen.
func (s *search) conclude() {
	if len(s.rotations) > 0 {
		s.visitKeys()
	}
	for _, m := range s.methods {
		if (m.owner == s.document && s.escaped || m.owner == s.childProcess && s.loaded || m.owner == s.jQueryObject && s.jQuery) && !s.Exhausted() {
			level := thorough
			if m.owner == s.jQueryObject {
				level = shallow
			}
			s.visit(s.Next(int(m.at)), level)
			s.drain()
		}
	}
	s.checkBehaviours()
	s.rereadHarmlessSpots()
}

func (c *checker) handle(s *search, matches []ops.Match, disguises bool) {
	for m := range cpu.Fetching(matches, s.Bytes, s.Map) {
		if (m.Pattern < c.disguises) != disguises {
			continue
		}
		if s.Exhausted() {
			return
		}
		s.consider(int(m.Start), len(c.patterns[m.Pattern].Text), c.handlers[m.Pattern]...)
		if len(s.queue) > 0 || s.Held > lightLoad {
			s.drain()
		}
	}
}

func (s *search) enqueue(t token) { s.queue = append(s.queue, int32(t.Start)) }

// lightLoad is how much memory a search may hold before it looks at what it can drop.
const lightLoad = 4 << 20

// drain visits what has been queued, and then drops what has piled up. A queue, and not recursion, keeps a long
// series of aliases cheap.
func (s *search) drain() {
	for len(s.queue) > 0 && !s.Exhausted() {
		t := s.Next(int(s.queue[0]))
		s.queue = s.queue[1:]
		s.visit(t, shallow)
		s.forget()
	}
	// The marks of a trace cannot be made again.
	if s.forget(); !s.CanHold(s.Held) && s.decodedData.seen == nil && s.decodedConstants.seen == nil {
		// To work all that out again takes more than its steps show.
		s.Work += s.Held / entrySize * 8
		s.names, s.scoped, s.loopEnds, s.captured, s.functions, s.properties, s.regexps, s.helpers = nil, nil, nil, nil, nil, nil, nil, nil
		s.Held = s.spare
		s.located.abandon()
		s.bindings.abandon()
		s.nameInfos.abandon()
	}
}

// forget drops what only saves time, once the parser has.
func (s *search) forget() {
	if s.tidy(); s.spare == 0 {
		s.objects, s.properties = nil, nil
	}
}

var searches = sync.Pool{New: func() any { return new(search) }}

// release keeps the storage that most files need for the next.
func (s *search) release() {
	s.recycle()
	s.evaluated.clear()
	var next search
	next.slabs, next.methods = s.slabs, s.methods[:0]
	next.expressions, next.functions, next.owners = emptied(s.expressions), emptied(s.functions), emptied(s.owners)
	next.names, next.evaluated = emptied(s.names), s.evaluated
	*s = next
	searches.Put(s)
}

// emptied returns a map cleared, or nil if it is so large that clearing it again and again would cost more.
func emptied[K comparable, V any](m map[K]V) map[K]V {
	const small = 64
	if len(m) > small {
		return nil
	}
	clear(m)
	return m
}

// nameAt returns the name at a match, unless the match is in a string or is only part of a name.
func (s *search) nameAt(at int) (token, bool) {
	if s.Map.At(at) != ops.Identifier || at > 0 && s.Map.At(at-1) == ops.Identifier {
		return token{}, false
	}
	return s.Next(at), true
}

// wordAt returns the word at a match.
func (s *search) wordAt(at int) string {
	end := at
	for end < len(s.Text) && blob.IsWord(s.Text[end]) {
		end++
	}
	return s.Read(at, end)
}

// wholeString returns the literal that a matched word fills.
func (s *search) wholeString(at int) (literal token, ok bool) {
	start, end := at-1, at+len(s.wordAt(at))
	if s.Map.At(at) != ops.String || start < 0 || end == len(s.Text) || s.Text[start] != s.Text[end] || !strings.ContainsAny(s.Text[end:end+1], "\"'`") {
		return token{}, false
	}
	// A quote inside a long literal is told from a short literal without walking to the start.
	if start > 2 && s.Map.At(start-1) == ops.String && s.Text[start-1] != '{' {
		return token{}, false
	}
	literal = s.At(at)
	return literal, literal.Start == start
}

// memberAt returns the token that names a member at a match, which is the name or a key's bracket, the dot or
// bracket before it, and the token after the member. For a name that is no member, link is none.
func (s *search) memberAt(at int) (name, link, next token) {
	if name, ok := s.nameAt(at); ok {
		if link = s.before(name); !isDot(link) {
			link = token{}
		}
		return name, link, s.after(name)
	}
	if literal, whole := s.wholeString(at); whole {
		if open, closer := s.beside(literal); open.Text == "[" && closer.Text == "]" {
			return open, open, s.after(closer)
		}
	}
	return name, link, next
}
