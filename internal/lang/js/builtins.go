package js

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"vyred/internal/blob"
	"vyred/internal/value"
	"vyred/ops"
)

type builtin struct {
	path string
	fold func(a *analysis, c *call) jsValue
}

// builtins lists the functions that are folded.
func builtins() []builtin {
	decoder := func(op ops.ID) func(*analysis, *call) jsValue {
		return func(a *analysis, c *call) jsValue { return a.decode(a.argument(c, 0), op) }
	}
	rounding := func(round func(float64) float64) func(*analysis, *call) jsValue {
		return func(a *analysis, c *call) jsValue {
			if v := a.argument(c, 0); v.kind == isNumber {
				return number(round(v.number), v.trail)
			}
			return jsValue{}
		}
	}
	same := func(a *analysis, c *call) jsValue { return a.argument(c, 0) }
	member := func(a *analysis, c *call) jsValue {
		return a.member(a.argument(c, 0), a.keyOf(a.argument(c, 1), span(c.link.start, c.link.end)))
	}
	return []builtin{
		{"atob", decoder(ops.DecodeBase64JS)},
		{"unescape", (*analysis).unescape},
		{"decodeURI", decoder(ops.DecodeURL)},
		{"decodeURIComponent", decoder(ops.DecodeURL)},
		{"escape", (*analysis).escape},
		{"String", func(a *analysis, c *call) jsValue { return a.toString(a.argument(c, 0)) }},
		{"String.raw", same},
		{"String.fromCharCode", (*analysis).fromCharCodes},
		{"String.fromCodePoint", (*analysis).fromCharCodes},
		{"*.fromCharCode", (*analysis).fromCharCodes},
		{"Buffer", (*analysis).newBuffer},
		{"Buffer.from", (*analysis).newBuffer},
		{"Buffer.alloc", (*analysis).newBuffer},
		{"Uint8Array", (*analysis).newBuffer},
		{"Uint8Array.from", func(a *analysis, c *call) jsValue { return a.toBuffer(a.arrayFrom(c)) }},
		{"Uint8Array.fromBase64", decoder(ops.DecodeBase64JS)},
		{"Uint8Array.fromHex", decoder(ops.DecodeHex)},
		{"Array.from", (*analysis).arrayFrom},
		{"TextDecoder", func(a *analysis, c *call) jsValue { return c.callee }},
		{"TextDecoder.decode", func(a *analysis, c *call) jsValue { return a.toString(a.toBuffer(a.argument(c, 0))) }},
		{"parseInt", (*analysis).parseInt},
		{"Number", func(a *analysis, c *call) jsValue { return a.unary("+", a.argument(c, 0)) }},
		{"Number.parseInt", (*analysis).parseInt},
		{"Math.floor", rounding(math.Floor)},
		{"Math.trunc", rounding(math.Trunc)},
		{"Object", same},
		{"Object.freeze", same},
		{"Object.getPrototypeOf", func(a *analysis, c *call) jsValue {
			if a.argument(c, 0).kind == isFunction {
				return jsValue{kind: isFunction}
			}
			return jsValue{}
		}},
		{"Object.getOwnPropertyDescriptor", member},
		{"Reflect.get", member},
		{"Reflect.apply", func(a *analysis, c *call) jsValue { return a.applied(c, a.argument(c, 0), a.argument(c, 2)) }},
		{"Reflect.construct", func(a *analysis, c *call) jsValue { return a.applied(c, a.argument(c, 0), a.argument(c, 1)) }},
		{"Promise.resolve", same},
		{"path.join", (*analysis).joinPath},
		{"path.resolve", (*analysis).joinPath},
	}
}

// decoderNamed recognises the decoders of libraries, whose code is not at hand, by their names.
func decoderNamed(name string) (ops.ID, bool) {
	switch strings.ToLower(strings.ReplaceAll(name, "_", "")) {
	case "atob", "base64decode", "b64decode", "decodebase64", "frombase64":
		return ops.DecodeBase64JS, true
	case "hexdecode", "decodehex", "fromhex":
		return ops.DecodeHex, true
	case "inflatesync", "inflate":
		return value.StepZlib, true
	case "inflaterawsync", "inflateraw":
		return value.StepInflate, true
	case "gunzipsync", "ungzip", "unzipsync":
		return value.StepGzip, true
	case "brotlidecompresssync", "createdecipheriv", "createdecipher", "decrypt":
		return value.StepCipher, true
	}
	return "", false
}

func (a *analysis) decode(v jsValue, op ops.ID) jsValue {
	if v.kind == isList {
		v = a.toBuffer(v)
	}
	d := a.toString(v).data
	switch op {
	case value.StepCipher:
		return jsValue{trail: d.Trail.Then(op)}
	case value.StepZlib, value.StepGzip, value.StepInflate:
		// Libraries give these names to one another's formats.
		if d.Short(256) && blob.Compression(a.Value(d)) != "" {
			op = blob.Compression(a.Value(d))
		}
	case ops.DecodeURL:
		if s, known := a.string(v); known && d.Short(256) && !strings.Contains(s, "%") {
			return v
		}
	}
	return jsValue{kind: isString, data: a.Decode(d, op), binary: op != ops.DecodeURL}
}

// unescape also knows %uXXXX.
func (a *analysis) unescape(c *call) jsValue {
	v := a.argument(c, 0)
	if s, known := a.string(v); known && strings.Contains(s, "%u") {
		v.data = a.Decode(value.New([]byte(strings.ReplaceAll(s, "%u", `\u`)), v.data.Trail), ops.DecodeUnicode)
	}
	return a.decode(v, ops.DecodeURL)
}

// escape is only ever undone again, in the idiom that reads bytes as UTF-8.
func (a *analysis) escape(c *call) jsValue {
	if v := a.argument(c, 0); v.decoded() {
		return v
	}
	return jsValue{}
}

func (a *analysis) fromCharCodes(c *call) jsValue {
	var bytes []byte
	var trail *value.Trail
	binary, conceals := true, false
	for _, arg := range a.arguments(c) {
		n, known := a.toNumber(arg)
		if trail = trail.Or(arg.origin()); !known {
			return text(value.Unknown(trail.Then(value.StepCharCodes)))
		}
		if code := toInt32(n); code >= 0 && code < 256 {
			bytes, conceals = append(bytes, byte(code)), conceals || blob.IsLetter(byte(code))
		} else {
			bytes, binary = utf8.AppendRune(bytes, code), false
		}
	}
	a.Work += len(bytes) / 4
	if trail == nil {
		// A quote or a line break is often written this way, and hides nothing.
		if trail = (&value.Trail{At: span(c.link.start, c.link.end)}); !conceals && len(bytes) < 3 {
			return text(value.New(bytes, trail))
		}
	}
	return jsValue{kind: isString, data: value.New(bytes, trail.Then(value.StepCharCodes)), binary: binary}
}

func (a *analysis) newBuffer(c *call) jsValue {
	v := a.argument(c, 0)
	switch encoding, _ := a.string(a.argument(c, 1)); strings.ToLower(encoding) {
	case "base64", "base64url":
		v = a.decode(a.lowBytes(v), ops.DecodeBase64JS)
	case "hex":
		v = a.decode(a.lowBytes(v), ops.DecodeHex)
	}
	if v.kind == isNumber && c.frame != nil && v.number >= 0 && v.number <= float64(a.allowed) {
		items := make([]jsValue, int(v.number))
		for i := range items {
			items[i] = number(0, nil)
		}
		a.Work += len(items)
		return jsValue{kind: isList, list: &list{items: items}, buffer: true}
	}
	return a.toBuffer(v)
}

// lowBytes reads a string as Node's decoders do, to which U+015A is a Z.
func (a *analysis) lowBytes(v jsValue) jsValue {
	if !v.known() || v.binary || !v.data.Short(ops.MaxInput) {
		return v
	}
	const firstWideLead = 0xC4
	if a.Work += len(a.bytes(v)) >> 5; !slices.ContainsFunc(a.bytes(v), func(b byte) bool { return b >= firstWideLead }) {
		return v
	}
	var low []byte
	for _, unit := range utf16.Encode([]rune(string(a.bytes(v)))) {
		low = append(low, byte(unit))
	}
	a.Work += len(low) >> 2
	return jsValue{kind: isString, data: value.New(low, v.data.Trail), binary: true}
}

func (a *analysis) arrayFrom(c *call) jsValue {
	v := a.argument(c, 0)
	items, ok := a.elements(v)
	if !ok {
		return v.derived()
	}
	if mapper := a.argument(c, 1); mapper.kind != isUndefined {
		return a.mapped(c, listOf(items, v.origin()), mapper)
	}
	return listOf(items[:len(items):len(items)], v.origin())
}

func (a *analysis) parseInt(c *call) jsValue {
	v := a.toString(a.argument(c, 0))
	s, known := a.string(v)
	base := int(toInt32(a.argument(c, 1).number))
	if !known || base < 0 || base > 36 || a.argument(c, 1).kind == isUnknown {
		return jsValue{}
	}
	s = strings.TrimSpace(s)
	if rest, ok := strings.CutPrefix(s, "0x"); ok && (base == 0 || base == 16) {
		s, base = rest, 16
	} else if base < 2 {
		base = 10
	}
	n, digits := 0.0, 0
	for ; digits < min(len(s), 64); digits++ {
		digit, err := strconv.ParseUint(s[digits:digits+1], 36, 8)
		if err != nil || int(digit) >= base {
			break
		}
		n = n*float64(base) + float64(digit)
	}
	if digits == 0 {
		n = math.NaN()
	}
	return number(n, v.data.Trail)
}

// applied calls a value with the items of a list.
func (a *analysis) applied(c *call, callee, arguments jsValue) jsValue {
	items, ok := a.elements(arguments)
	if !ok {
		items = []jsValue{arguments.derived()}
	}
	return a.call(&call{callee: callee, link: c.link, frame: c.frame, given: items, evaluated: true}, c.link)
}
