// Package transducer compiles a lexical grammar to the table of a pushdown transducer, which gives
// each byte a token class. One GPU kernel and one CPU loop run every language's table.
//
// A grammar is a set of modes, and a mode is an ordered list of rules: the first that applies wins.
// A rule consumes a fixed number of bytes, perhaps none, and may look ahead, test the frame on top of
// the stack and change the stack. Repetition is a rule that stays in its mode. A byte's class is final
// when it is consumed, so any stretch of text can be lexed alone, given the state and stack before it.
//
// Patterns are in the syntax of package regexp, over bytes: `\xE2` is one byte and `.` is any byte.
package transducer

import "slices"

// Class is a token class, numbered as in package ops.
type Class uint8

// The classes that a rule can give.
const (
	String Class = iota
	Identifier
	Number
	Comment
	Regex
	Operator
	Whitespace
	Unknown
	Text
)

// Frame is a symbol on the stack.
type Frame uint8

// Frames that every grammar has.
const (
	// Bottom lies under all other frames. No rule may pop or swap it.
	Bottom Frame = iota
	// UnseenBracket and UnseenNote stand for frames opened before a chunk, while these are not known.
	// Unless a rule names them, they get the rules of likely frames. They never shape a result.
	UnseenBracket
	UnseenNote
	builtinFrames
)

// Grammar is a language's lexical rules. The first mode declared is where a text starts.
type Grammar struct {
	modes    []*Mode
	frames   []frameInfo
	seeds    []*Mode
	likely   []Frame
	words    []string
	label    byteSet
	nibbles  []Frame
	patterns map[string]*pattern
}

type frameInfo struct {
	Note     bool
	Reenters bool
}

// NewGrammar returns a grammar with no modes.
func NewGrammar() *Grammar {
	return &Grammar{frames: []frameInfo{{}, {}, {Note: true}}, patterns: map[string]*pattern{}}
}

// Bracket declares a frame that a bracket in the text opens and closes.
func (g *Grammar) Bracket() Frame { return g.frame(frameInfo{}) }

// Hole declares a bracket whose closing leads back into a literal, as the `}` of an interpolation does.
func (g *Grammar) Hole() Frame { return g.frame(frameInfo{Reenters: true}) }

// Note declares a frame that records context between brackets, such as a `?` that awaits its `:`.
// The rules must drop a note no later than the bracket around it.
func (g *Grammar) Note() Frame { return g.frame(frameInfo{Note: true}) }

func (g *Grammar) frame(info frameInfo) Frame {
	g.frames = append(g.frames, info)
	return Frame(len(g.frames) - 1)
}

// Frames returns Bottom and the frames declared so far, less the given ones.
func (g *Grammar) Frames(except ...Frame) []Frame {
	skip := frameSetOf(except) | 1<<UnseenBracket | 1<<UnseenNote
	var frames []Frame
	for f := range Frame(len(g.frames)) {
		if !skip.has(f) {
			frames = append(frames, f)
		}
	}
	return frames
}

// Label sets the bytes that make up a delimiter of the author's choosing, such as a heredoc's name.
// It returns the frames that Rule.Remember pushes, which the rules must pop when the literal ends.
func (g *Grammar) Label(oneByte string) []Frame {
	g.label = g.pattern(oneByte).fixed()[0]
	for range 16 {
		g.nibbles = append(g.nibbles, g.Hole())
	}
	return g.nibbles
}

// Seeds names the modes that a chunk from the middle of a text is tried in: one for code, and one for
// each kind of literal that can be long. Like Likely, it bears on speed alone.
func (g *Grammar) Seeds(modes ...*Mode) { g.seeds = modes }

// Likely names the commonest frame of each closing bracket, the commonest of all first. One note may be
// among them.
func (g *Grammar) Likely(frames ...Frame) { g.likely = frames }

// Words names the whole words that some rule tells from other words, so that a runner can take all the
// others as one. It too bears on speed alone.
func (g *Grammar) Words(words ...string) { g.words = append(g.words, words...) }

// Mode is an ordered list of rules. Between them they must cover every byte under every frame.
type Mode struct {
	index   int
	name    string
	literal bool
	rules   []*Rule
}

// Mode declares a mode in code. The name is for error messages.
func (g *Grammar) Mode(name string) *Mode {
	m := &Mode{index: len(g.modes), name: name}
	g.modes = append(g.modes, m)
	return m
}

// Literal declares a mode inside a string, comment or the like. Literal modes that share a name must end
// at the same byte of any text, and differ only in what follows.
func (g *Grammar) Literal(name string) *Mode {
	m := g.Mode(name)
	m.literal = true
	return m
}

// On adds a rule that consumes a pattern of fixed length, gives its bytes a class and stays in the mode.
func (m *Mode) On(text string, class Class) *Rule {
	r := m.Else()
	r.text, r.class = text, class
	return r
}

// At adds a rule that applies where the pattern matches, and consumes nothing.
func (m *Mode) At(ahead string) *Rule { return m.Else().Before(ahead) }

// Else adds a rule that consumes nothing.
func (m *Mode) Else() *Rule {
	r := &Rule{next: m}
	m.rules = append(m.rules, r)
	return r
}

func (m *Mode) looksOutward() bool {
	return slices.ContainsFunc(m.rules, func(r *Rule) bool { return r.action == Outward })
}

// Rule is one alternative of a mode. Its methods narrow it or add to its effect, and return it.
type Rule struct {
	text     string
	ahead    string
	negated  bool
	in       frameSet // Empty means any frame.
	recalled bool

	class  Class
	action Action
	frame  Frame
	next   *Mode
}

// Before requires that a pattern match after the rule's text. Patterns see MaxLookahead bytes at most.
// For linear time they should not look past a place where the same lookahead can start again.
func (r *Rule) Before(ahead string) *Rule { r.ahead = ahead; return r }

// NotBefore requires that a pattern not match after the rule's text.
func (r *Rule) NotBefore(ahead string) *Rule { r.ahead, r.negated = ahead, true; return r }

// In requires that one of the frames be on top of the stack.
func (r *Rule) In(frames ...Frame) *Rule { r.in |= frameSetOf(frames); return r }

// Recalled requires that the whole run of label bytes here equal the label on top of the stack.
func (r *Rule) Recalled() *Rule { r.recalled = true; return r }

// To continues in another mode.
func (r *Rule) To(next *Mode) *Rule { r.next = next; return r }

// Push puts a frame on the stack.
func (r *Rule) Push(f Frame) *Rule { r.action, r.frame = Push, f; return r }

// Pop drops the top frame.
func (r *Rule) Pop() *Rule { r.action = Pop; return r }

// Swap replaces the top frame.
func (r *Rule) Swap(f Frame) *Rule { r.action, r.frame = Swap, f; return r }

// Remember pushes the run of label bytes that starts here. The rule must consume nothing.
func (r *Rule) Remember() *Rule { r.action = Remember; return r }

// Outward tries the mode's rules again against the next frame down, MaxOutward deep at most, after
// which they see Bottom. No rule of such a mode may consume bytes or change the stack.
func (r *Rule) Outward() *Rule { r.action = Outward; return r }

type frameSet uint64

const maxFrames = 64

func frameSetOf(frames []Frame) frameSet {
	var set frameSet
	for _, f := range frames {
		set |= 1 << f
	}
	return set
}

func (s frameSet) has(f Frame) bool { return s>>f&1 != 0 }
