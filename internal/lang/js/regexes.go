package js

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"vyred/internal/blob"
	"vyred/internal/value"
)

// A regex is folded if Go's, which match in linear time, are sure to give the same matches. Any other is unknown.

const spaces = `\t-\r \x{A0}\x{1680}\x{2000}-\x{200A}\x{2028}\x{2029}\x{202F}\x{205F}\x{3000}\x{FEFF}`

var (
	regexToken = regexp.MustCompile(`(?s)\\u[0-9a-fA-F]{4}|\\.|\[\^?\]|\[:|.`)
	// sharedEscapes mean the same to both, as does a backslash before punctuation.
	sharedEscapes = "dDwWbBnrtfvx"
)

// translated returns a regex of JavaScript in Go's syntax.
func translated(source, flags string) (string, bool) {
	var out strings.Builder
	if strings.Contains(flags, "i") {
		out.WriteString("(?i)")
	}
	inClass := false
	for _, t := range regexToken.FindAllString(source, -1) {
		switch {
		case t == `\s` && inClass:
			t = spaces
		case t == `\s`:
			t = "[" + spaces + "]"
		case t == `\S` && !inClass:
			t = "[^" + spaces + "]"
		case len(t) == len(`\u0000`):
			t = `\x{` + t[2:] + "}"
		case t[0] == '\\' && len(t) == 2 && t[1] != '$' && blob.IsWord(t[1]) && !strings.Contains(sharedEscapes, t[1:]), t == "[]", t == "[:", t == "[^]" && inClass:
			return "", false
		case t == "[^]" || t == "." && !inClass && strings.Contains(flags, "s"):
			t = `(?s:.)`
		case t == "." && !inClass:
			t = `[^\n\r\x{2028}\x{2029}]`
		case t == "[" || t == "]":
			inClass = t == "["
		case (t == "^" || t == "$") && !inClass && strings.Contains(flags, "m"):
			return "", false
		}
		out.WriteString(t)
	}
	return out.String(), !strings.ContainsAny(flags, "yv")
}

// regexp compiles a literal, or returns nil.
func (ev *evaluator) regexp(v jsValue) (re *regexp.Regexp, global bool) {
	const stepsPerByte = 64
	if v.kind != isRegex || !regexIsClosed(v.node.text) {
		return nil, false
	}
	literal := v.node.text
	slash := strings.LastIndexByte(literal, '/')
	re, known := ev.regexps[literal]
	if !known {
		if ev.Work += stepsPerByte * len(literal); !ev.CanFold() {
			return nil, false
		}
		if source, ok := translated(literal[1:slash], literal[slash:]); ok {
			re, _ = regexp.Compile(source) // What does not compile is not folded.
		}
		ev.Held += stepsPerByte * len(literal)
		remember(&ev.regexps, literal, re)
	}
	return re, strings.Contains(literal[slash:], "g")
}

// find returns the matches of a string or regex in a string in UTF-8, as regexp.FindAllSubmatchIndex does. If it
// cannot, it returns what is known of anything made from the string.
func (ev *evaluator) find(v, pattern jsValue, all bool) (matches [][]int, failure *jsValue) {
	haystack, unknown := ev.bytes(v), ev.derived(v, pattern)
	ev.allow(len(haystack))
	most := 1
	re, global := ev.regexp(pattern)
	if all || global {
		for most = 1 << 10; most < len(haystack) && ev.CanHold(8*valueSize*most); {
			most *= 2
		}
	}
	switch {
	case re != nil:
		// Go's time is the product of the two lengths, and its characters are not halves of pairs.
		if ev.Work += len(haystack) * (1 + len(pattern.node.text)/16); !ev.CanFold() {
			unknown = unfinished(unknown)
			return nil, &unknown
		}
		matches = re.FindAllSubmatchIndex(haystack, most)
		empty := slices.ContainsFunc(matches, func(match []int) bool { return match[0] == match[1] }) || re.MatchString("")
		folds := strings.HasPrefix(re.String(), "(?i)") && !isASCII(haystack)
		if empty && most > 1 || folds || bytes.ContainsFunc(haystack, func(r rune) bool { return utf8.RuneLen(r) == utf8.UTFMax }) {
			return nil, &unknown
		}
	case pattern.kind == isRegex || !pattern.exact() || ev.toString(pattern).data.Short(0):
		return nil, &unknown
	default:
		ev.Work += len(haystack) >> 4
		for needle, pos := ev.bytes(ev.inUTF8(ev.toString(pattern))), 0; len(matches) < most; pos += len(needle) {
			i := bytes.Index(haystack[pos:], needle)
			if i < 0 {
				break
			}
			pos += i
			matches = append(matches, []int{pos, pos + len(needle)})
		}
	}
	if ev.Work += 2 * len(matches); most > 1 && len(matches) == most && most < len(haystack) {
		unknown.trail = unknown.trail.Or(value.Abandoned(limitMemory))
		return nil, &unknown
	}
	return matches, nil
}

func (ev *evaluator) captures(v jsValue, match []int) []jsValue {
	groups := make([]jsValue, len(match)/2)
	for i := range groups {
		if from, to := match[2*i], match[2*i+1]; from >= 0 {
			groups[i] = text(value.New(ev.bytes(v)[from:to:to], sliced(v.data.Trail)))
		} else {
			groups[i].kind = isUndefined
		}
	}
	return groups
}

func (ev *evaluator) match(c *call) jsValue {
	v, pattern := ev.inUTF8(c.callee), ev.argument(c, 0)
	if pattern.kind != isRegex {
		return ev.derived(v)
	}
	matches, failure := ev.find(v, pattern, false)
	switch _, global := ev.regexp(pattern); {
	case failure != nil:
		return *failure
	case len(matches) == 0:
		return jsValue{kind: isNull}
	case !global:
		return ev.listOf(ev.captures(v, matches[0]), v.data.Trail)
	}
	var items []jsValue
	for _, match := range matches {
		items = append(items, ev.captures(v, match[:2])...)
	}
	return ev.listOf(items, v.data.Trail)
}

func (ev *evaluator) replace(c *call, all bool) jsValue {
	v, replacement := ev.inUTF8(c.callee), ev.argument(c, 1)
	matches, failure := ev.find(v, ev.argument(c, 0), all)
	if failure != nil {
		if replacement.function != nil && ev.effort >= deep {
			replacement = ev.anyTurn(c, replacement, ev.toString(*failure), jsValue{})
		}
		return ev.toString(ev.derived(*failure, replacement))
	}
	if len(matches) == 0 {
		return c.callee
	}
	calls := replacement.kind == isFunction || replacement.kind == isEntity
	haystack, out, trail, pos := ev.bytes(v), []byte{}, v.data.Trail, 0
	// A callback is told the offset in characters.
	offset, counted := 0, 0
	defer ev.repeat()()
	for i, match := range matches {
		with := replacement
		if calls {
			offset += ev.units(text(value.New(haystack[counted:match[0]], nil))).len()
			counted = match[0]
			with = ev.applied(c, replacement, append(ev.captures(v, match), counter(offset), v)...)
		}
		with = ev.inUTF8(ev.toString(with))
		if trail = trail.Or(with.origin().Residue()); !with.known() {
			return ev.toString(jsValue{trail: trail.Residue()})
		}
		if !ev.CanHold(2*len(out)) || i > 0 && !ev.affordable() {
			return ev.toString(unfinished(jsValue{trail: trail}))
		}
		before := len(out)
		if out = append(out, haystack[pos:match[0]]...); calls {
			out = append(out, ev.bytes(with)...)
		} else if out = substituted(out, ev.bytes(with), haystack, match); out == nil {
			return ev.toString(jsValue{trail: trail.Residue()})
		}
		ev.Work, pos = ev.Work+(len(out)-before)>>2, match[1]
	}
	if out = append(out, haystack[pos:]...); trail != v.data.Trail && trail.Decoded() {
		return text(value.New(out, trail))
	}
	return ev.edited(v, func([]byte) []byte { return out })
}

// substituted appends a replacement with its $& and $1 filled in. It returns nil for the forms that are not folded.
func substituted(out, replacement, haystack []byte, match []int) []byte {
	for {
		before, after, found := bytes.Cut(replacement, []byte("$"))
		if out = append(out, before...); !found {
			return out
		}
		group := -1
		if len(after) > 0 {
			group = strings.IndexByte("&123456789", after[0])
		}
		switch {
		case bytes.HasPrefix(after, []byte("$")):
			out, after = append(out, '$'), after[1:]
		case len(after) > 0 && strings.IndexByte("`'<0", after[0]) >= 0, group > 0 && len(match) > 2*len("123456789")+2:
			return nil
		case group >= 0 && 2*group < len(match):
			out, after = append(out, haystack[max(0, match[2*group]):max(0, match[2*group+1])]...), after[1:]
		default:
			out = append(out, '$')
		}
		replacement = after
	}
}
