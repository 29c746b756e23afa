package js

import (
	"math"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"vyred/internal/blob"
	"vyred/internal/lex"
	"vyred/internal/value"
)

type valueKind uint8

const (
	isUnknown valueKind = iota
	isUndefined
	isBool
	isNumber
	isString // Perhaps with unknown parts.
	isList
	isObject
	isRegex
	isFunction // Perhaps an unknown one.
	isEntity
)

// value is what is known about the outcome of an expression.
type jsValue struct {
	kind valueKind
	// binary says that each byte of a string is one character. buffer says that a string or list is a
	// Buffer or typed array.
	binary, buffer bool
	// unsure says that the value is one of several that are possible.
	unsure bool
	number float64
	// data is a string's value, or the concealed name by which an entity was reached.
	data *value.Datum
	// trail says where anything but a string came from.
	trail    *value.Trail
	list     *list
	node     *node // An object or regex literal.
	function *function
	frame    *frame // What a function or object closes over.
	entity   *entity
	// at is where an entity was last named.
	at lex.Span
}

type list struct {
	items []jsValue
	// shared says that the list belongs to a variable outside the function being folded.
	shared bool
}

func text(d *value.Datum) jsValue { return jsValue{kind: isString, data: d} }

func literalText(s string) jsValue { return text(value.New([]byte(s), nil)) }

func number(n float64, trail *value.Trail) jsValue {
	return jsValue{kind: isNumber, number: n, trail: trail}
}

func boolean(b bool) jsValue {
	if b {
		return jsValue{kind: isBool, number: 1}
	}
	return jsValue{kind: isBool}
}

func listOf(items []jsValue, trail *value.Trail) jsValue {
	return jsValue{kind: isList, list: &list{items: items}, trail: trail}
}

func (v jsValue) origin() *value.Trail {
	if v.kind == isString {
		return v.data.Trail
	}
	return v.trail
}

// decoded reports whether the value is, or was made from, decoded data.
func (v jsValue) decoded() bool {
	return v.kind != isNumber && v.kind != isEntity && v.origin().Decoded()
}

// notable reports whether the value can lead to a finding.
func (v jsValue) notable() bool { return v.kind == isEntity || v.decoded() }

// known reports whether the value is a string with no unknown part.
func (v jsValue) known() bool { return v.kind == isString && !v.data.Partial }

// derived returns an unknown value that was made from v.
func (v jsValue) derived() jsValue {
	if v.decoded() {
		return jsValue{trail: v.origin()}
	}
	return jsValue{}
}

// element returns the most notable of the things that iterating over v gives.
func (v jsValue) element() jsValue {
	if v.kind == isList {
		for _, item := range v.list.items[:min(len(v.list.items), maxAlternatives)] {
			if item.notable() {
				return item
			}
		}
	}
	return v.derived()
}

// either returns the more notable of two possible values.
func either(x, y jsValue) jsValue {
	if y.kind == isEntity && x.kind != isEntity || y.notable() && !x.notable() {
		x, y = y, x
	}
	if !x.notable() && (x.kind != isString || y.kind != isString) {
		return jsValue{}
	}
	x.unsure = true
	return x
}

func (a *analysis) truthy(v jsValue) (truth, known bool) {
	switch v.kind {
	case isUnknown:
		return false, false
	case isUndefined, isBool, isNumber:
		return v.number != 0 && !math.IsNaN(v.number), true
	case isString:
		return v.buffer || !v.data.Short(0), v.known()
	}
	// A global may be missing where the code runs.
	return true, v.kind != isEntity
}

func (a *analysis) bytes(v jsValue) []byte { return a.Value(v.data) }

// string returns the value if it is a known string. It shares memory with the value.
func (a *analysis) string(v jsValue) (string, bool) {
	if !v.known() {
		return "", false
	}
	return lex.View(a.bytes(v)), true
}

func (a *analysis) toNumber(v jsValue) (float64, bool) {
	switch v.kind {
	case isBool, isNumber:
		return v.number, true
	case isUndefined:
		return math.NaN(), true
	case isString, isList:
		s, known := a.string(a.toString(v))
		if s = strings.TrimSpace(s); s == "" {
			return 0, known
		}
		return parseNumber(s), known
	}
	return 0, false
}

func parseNumber(s string) float64 {
	const maxDigits = 64
	if len(s) > maxDigits {
		return math.NaN()
	}
	if n, err := strconv.ParseInt(strings.TrimSuffix(s, "n"), 0, 64); err == nil {
		return float64(n)
	}
	if n, err := strconv.ParseFloat(s, 64); err == nil {
		return n
	}
	return math.NaN()
}

func toInt32(n float64) int32 {
	if n > -1<<62 && n < 1<<62 {
		return int32(int64(n))
	}
	return 0
}

func (a *analysis) toString(v jsValue) jsValue {
	switch {
	case v.kind == isString:
		v.buffer = false
		return v
	case v.kind == isUndefined:
		return literalText("undefined")
	case v.kind == isBool:
		return literalText(strconv.FormatBool(v.number != 0))
	case v.kind == isNumber:
		return literalText(strconv.FormatFloat(v.number, 'f', -1, 64))
	case v.kind == isList && v.buffer:
		return a.toString(a.toBuffer(v))
	case v.kind == isList:
		return a.join(v, literalText(","))
	case v.kind == isFunction && v.data != nil:
		return literalText("function " + string(a.Value(v.data)) + "() { [native code] }")
	}
	return text(value.Unknown(v.derived().trail))
}

// toBuffer returns the bytes that a list of numbers, or a string of one-byte characters, stands for.
func (a *analysis) toBuffer(v jsValue) jsValue {
	out := jsValue{kind: isString, binary: true, buffer: true}
	switch v.kind {
	case isString:
		out.data = v.data
	case isList:
		bytes, trail := make([]byte, len(v.list.items)), v.trail
		a.Work += len(bytes) / 4
		for i, item := range v.list.items {
			if item.kind != isNumber {
				return jsValue{trail: trail.Or(item.origin())}.derived()
			}
			bytes[i], trail = byte(toInt32(item.number)), trail.Or(item.trail)
		}
		if !trail.Has(value.StepCharCodes) {
			trail = trail.Then(value.StepCharCodes)
		}
		out.data = value.New(bytes, trail)
	default:
		return v.derived()
	}
	return out
}

// units gives access to the characters of a known string.
type units struct {
	narrow []byte
	wide   []uint16
}

func (u units) len() int { return len(u.narrow) + len(u.wide) }

func (u units) at(i int) int {
	if u.wide != nil {
		return int(u.wide[i])
	}
	return int(u.narrow[i])
}

func (a *analysis) units(v jsValue) units {
	bytes := a.bytes(v)
	a.allow(len(bytes))
	if v.binary || len(bytes) == 1 {
		return units{narrow: bytes}
	}
	u, known := a.characters[v.data]
	if !known {
		a.Work += len(bytes) >> 4
		if u.narrow = blob.Narrow(bytes); len(u.narrow) == len(bytes) && utf8.RuneCount(bytes) < len(bytes) && utf8.Valid(bytes) {
			u = units{wide: utf16.Encode([]rune(string(bytes)))}
		}
		if len(bytes) > 16 {
			remember(&a.characters, v.data, u)
		}
	}
	return u
}

// substring returns the characters [from, to) of v, which keep its trail.
func (a *analysis) substring(v jsValue, u units, from, to int, trail *value.Trail) jsValue {
	if u.wide != nil {
		a.Work += (to - from) >> 2
		return text(value.New([]byte(string(utf16.Decode(u.wide[from:to]))), trail))
	}
	return jsValue{kind: isString, data: value.New(u.narrow[from:to:to], trail), binary: true, buffer: v.buffer}
}

// elements returns the items of a list, the bytes of a buffer, or the characters of a string.
func (a *analysis) elements(v jsValue) ([]jsValue, bool) {
	const maxElements = 4 << 20
	if v.kind == isList {
		a.allow(len(v.list.items))
		return v.list.items, true
	}
	if !v.known() {
		return nil, false
	}
	u := a.units(v)
	if a.Work += min(u.len(), maxElements); u.len() > maxElements || a.Exhausted() {
		return nil, false
	}
	items := make([]jsValue, u.len())
	for i := range items {
		if v.buffer {
			items[i] = number(float64(u.at(i)), v.data.Trail)
		} else {
			items[i] = a.substring(v, u, i, i+1, v.data.Trail)
		}
	}
	return items, true
}

func (a *analysis) concat(x, y jsValue) jsValue {
	x, y = a.toString(x), a.toString(y)
	switch {
	case x.data.Unknown() && y.data.Unknown():
		return text(value.Unknown(x.origin().Or(y.origin())))
	case x.data.Short(0):
		return y
	case y.data.Short(0):
		return x
	}
	return jsValue{kind: isString, data: a.Concat(x.data, y.data), binary: x.binary && y.binary, unsure: x.unsure || y.unsure}
}

func (a *analysis) join(v, separator jsValue) jsValue {
	out := literalText("")
	if !a.descend() {
		return jsValue{}
	}
	defer a.ascend()
	for i, item := range v.list.items {
		if a.Exhausted() {
			return out.derived()
		}
		if a.Work++; i > 0 {
			out = a.concat(out, separator)
		}
		if item.kind != isUndefined {
			out = a.concat(out, item)
		}
	}
	return out
}
