package js

import (
	"bytes"
	"math"
	"slices"
	"strings"
	"unicode/utf16"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"
	"golang.org/x/text/unicode/norm"

	"vyred/internal/value"
)

var normalForms = map[string]norm.Form{"": norm.NFC, "NFC": norm.NFC, "NFD": norm.NFD, "NFKC": norm.NFKC, "NFKD": norm.NFKD}

func (ev *evaluator) stringMethod(c *call, method string) jsValue {
	v := c.callee
	switch method {
	case "toString", "valueOf":
		return v
	case "concat":
		for _, arg := range ev.arguments(c) {
			v = ev.concat(v, arg)
		}
		return v
	case "trim", "trimStart", "trimEnd":
		trim := map[string]func([]byte, func(rune) bool) []byte{"trim": bytes.TrimFunc, "trimStart": bytes.TrimLeftFunc, "trimEnd": bytes.TrimRightFunc}[method]
		return ev.edited(v, func(text []byte) []byte { return trim(text, isSpace) })
	case "toLowerCase":
		return ev.edited(v, cases.Lower(language.Und).Bytes)
	case "toUpperCase":
		return ev.edited(v, cases.Upper(language.Und).Bytes)
	case "normalize":
		if form, ok := normalForms[strings.ToUpper(ev.word(c, 0))]; ok && ev.argument(c, 0).exact() {
			return ev.edited(v, form.Bytes)
		}
	case "replace", "replaceAll":
		return ev.replace(c, method == "replaceAll")
	case "split":
		return ev.splitAt(c)
	case "match":
		return ev.match(c)
	case "charAt", "at", "charCodeAt", "codePointAt":
		return ev.character(c, method)
	case "slice", "substring", "substr":
		u := ev.units(v)
		if from, to, ok := ev.bounds(c, method, u.len()); ok {
			ev.Work += min(len(u.wide), to-from) >> 2
			return u.cut(from, to, sliced(v.data.Trail))
		}
		return ev.toString(ev.derived(v))
	case "indexOf":
		return ev.indexOf(c)
	case "includes", "startsWith", "endsWith":
		return unknownNumber(nil)
	}
	return ev.unknownCall(c)
}

// edited returns a string with new contents, marked as changed if they differ.
func (ev *evaluator) edited(v jsValue, edit func(utf8 []byte) []byte) jsValue {
	before := ev.bytes(ev.inUTF8(v))
	after := edit(before)
	if ev.Work += max(len(before), len(after)) >> 3; !bytes.Equal(before, after) {
		v.data, v.binary = v.data.Step(value.StepReplace, after), isASCII(after)
	}
	return v
}

func (ev *evaluator) character(c *call, method string) jsValue {
	v := c.callee
	u, isCode := ev.units(v), method == "charCodeAt" || method == "codePointAt"
	i, known := ev.toIndex(ev.argument(c, 0), 0)
	if method == "at" && i < 0 {
		i += u.len()
	}
	switch outside := i < 0 || i >= u.len(); {
	case !known && isCode:
		return unknownNumber(v.origin())
	case !known:
		return ev.toString(ev.derived(v))
	case outside && method == "charAt":
		return ascii("")
	case outside && method == "charCodeAt":
		return number(math.NaN(), nil)
	case outside:
		return jsValue{kind: isUndefined}
	case method == "codePointAt" && u.pairAt(i):
		return number(float64(utf16.DecodeRune(rune(u.at(i)), rune(u.at(i+1)))), v.data.Trail)
	case isCode:
		return number(float64(u.at(i)), v.data.Trail)
	}
	return u.cut(i, i+1, sliced(v.data.Trail))
}

func (ev *evaluator) indexOf(c *call) jsValue {
	sought := ev.toString(ev.argument(c, 0))
	from, known := ev.toIndex(ev.argument(c, 1), 0)
	if !sought.known() || !known {
		return unknownNumber(sought.origin())
	}
	haystack, needle := ev.units(c.callee), ev.units(sought).all()
	for i := min(max(from, 0), haystack.len()); i+len(needle) <= haystack.len() && !ev.Exhausted(); i++ {
		same := 0
		for same < len(needle) && haystack.at(i+same) == int(needle[same]) {
			same++
		}
		if ev.Work += (same + i%8 + 1) / 8; same == len(needle) {
			return number(float64(i), sought.data.Trail)
		}
	}
	return number(-1, sought.data.Trail)
}

// splitAt returns the parts of a string between the matches of a pattern.
func (ev *evaluator) splitAt(c *call) jsValue {
	v, pattern := c.callee, ev.argument(c, 0)
	limit, known := ev.toIndex(ev.argument(c, 1), math.MaxInt32)
	var items []jsValue
	switch {
	case pattern.kind == isUndefined:
		items = []jsValue{v}
	case pattern.known() && pattern.data.Short(0):
		var exact bool
		if items, exact = ev.split(v, false); !exact {
			return items[0]
		}
	default:
		v = ev.inUTF8(v)
		matches, failure := ev.find(v, pattern, true)
		if failure != nil {
			return *failure
		}
		pos := 0
		for _, match := range matches {
			items, pos = append(items, ev.captures(v, append([]int{pos, match[0]}, match[2:]...))...), match[1]
		}
		items = append(items, ev.captures(v, []int{pos, len(ev.bytes(v))})...)
	}
	if !known {
		return ev.derived(v)
	}
	if limit >= 0 {
		items = slices.Clip(items[:min(limit, len(items))])
	}
	return ev.listOf(items, v.data.Trail)
}
