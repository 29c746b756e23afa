package js

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"

	"vyred/internal/value"
	"vyred/ops"
)

// toBuffer returns the bytes that a list of numbers, or a Buffer, holds.
func (ev *evaluator) toBuffer(v jsValue) jsValue {
	out := jsValue{kind: isString, form: asBuffer, binary: true, unsure: v.unsure, data: v.data}
	switch {
	case v.kind == isString && v.form == asArray:
		out.data = v.data.Step(value.StepCharCodes, ev.bytes(v))
	case v.kind == isString:
	case v.kind == isList && !v.list.vague:
		codes, trail, written := make([]byte, len(v.list.items)), v.trail, false
		ev.Work += len(codes) / 4
		for i, item := range v.list.items {
			n, known := ev.toNumber(item)
			if trail = trail.Or(item.origin()); !known {
				return jsValue{trail: trail.Residue()}
			}
			codes[i], written = byte(toInt32(n)), written || item.origin() != nil
		}
		if written && !trail.Has(value.StepCharCodes) {
			trail = trail.Then(value.StepCharCodes)
		}
		out.data = value.New(codes, trail)
	default:
		out = ev.derived(v)
		if v.kind == isList {
			out.trail = out.trail.Or(ev.element(v).origin().Residue())
		}
	}
	return out
}

// fromUTF8 returns the string that bytes spell.
func (ev *evaluator) fromUTF8(v jsValue) jsValue {
	if v.kind != isString {
		return ev.toString(v)
	}
	stored := ev.bytes(v)
	if ev.Work += len(stored) >> 5; !utf8.Valid(stored) {
		// The decoder replaces what is malformed, so it cannot fail.
		valid, _ := unicode.UTF8.NewDecoder().Bytes(stored)
		v.data = v.data.With(valid)
	}
	v.form, v.binary = asWritten, isASCII(stored)
	return v
}

func (ev *evaluator) textDecode(c *call) jsValue {
	v := ev.fromUTF8(ev.toBuffer(ev.argument(c, 0)))
	if bytes.HasPrefix(ev.bytes(v), []byte("\uFEFF")) {
		v.data = v.data.With(bytes.TrimPrefix(ev.bytes(v), []byte("\uFEFF")))
	}
	return v
}

// bytesMethod folds a method of a Buffer or an array of bytes that needs no list of them.
func (ev *evaluator) bytesMethod(c *call, method string) jsValue {
	v := c.callee
	if method != "toString" {
		u := ev.units(v)
		from, to, ok := ev.bounds(c, method, u.len())
		if !ok {
			return ev.derived(v)
		}
		out := u.cut(from, to, v.data.Trail)
		out.form = v.form
		return out
	}
	encoded := func(text string) jsValue {
		ev.Work += len(text) >> 4
		return jsValue{kind: isString, data: value.New([]byte(text), value.From(value.Encoded)), binary: true}
	}
	switch encoding := ev.word(c, 0); {
	case v.form != asBuffer || ev.argument(c, 0).kind == isUndefined:
	case len(ev.arguments(c)) > 1 || !ev.CanHold(4*len(ev.bytes(v))):
		return ev.toString(ev.derived(v))
	case encoding == "latin1" || encoding == "binary":
		v.form = asWritten
	case encoding == "ascii":
		low := slices.Clone(ev.bytes(v))
		for i := range low {
			low[i] &= utf8.RuneSelf - 1
		}
		v.form, v.data = asWritten, v.data.With(low)
	case isUTF16(encoding):
		wide := make([]uint16, len(ev.bytes(v))/2)
		_, _ = binary.Decode(ev.bytes(v), binary.LittleEndian, wide) // The bytes suffice.
		return ev.stepped(v, value.StepUTF16, wide)
	case encoding == "base64":
		return encoded(base64.StdEncoding.EncodeToString(ev.bytes(v)))
	case encoding == "base64url":
		return encoded(base64.RawURLEncoding.EncodeToString(ev.bytes(v)))
	case encoding == "hex":
		return encoded(hex.EncodeToString(ev.bytes(v)))
	case !isUTF8(encoding):
		return ev.toString(ev.derived(v))
	}
	return ev.toString(v)
}

func isUTF8(encoding string) bool { return encoding == "utf8" || encoding == "utf-8" }

func isUTF16(encoding string) bool {
	encoding = strings.Replace(encoding, "-", "", 1)
	return encoding == "utf16le" || encoding == "ucs2"
}

// stepped returns the characters that a step made of a string. A step that only constants hide behind leaves no mark
// on what the code itself encoded.
func (ev *evaluator) stepped(from jsValue, step ops.ID, wide []uint16) jsValue {
	out, trail := fromUnits(wide, from.data.Trail), from.data.Trail
	if ev.Work += len(wide) >> 2; trail != nil && (trail.Decoded() || !trail.Origins().Has(value.Encoded)) {
		out.data = from.data.Step(step, ev.bytes(out))
	}
	return out
}

// newBuffer folds Buffer.from and its kin.
func (ev *evaluator) newBuffer(c *call) jsValue {
	v, encoding := ev.argument(c, 0), ev.word(c, 1)
	switch {
	case encoding == "base64" || encoding == "base64url":
		v = ev.decode(ev.lowBytes(ev.toString(v)), ops.DecodeBase64JS)
	case encoding == "hex":
		v = ev.decode(ev.hexPairs(ev.lowBytes(ev.toString(v))), ops.DecodeHex)
	case v.kind == isNumber:
		return ev.zeros(v, asBuffer)
	case v.kind != isString || v.holdsBytes():
	case encoding == "latin1" || encoding == "binary" || encoding == "ascii":
		v = ev.lowBytes(v)
	case isUTF16(encoding) && v.known():
		wide, _ := binary.Append(nil, binary.LittleEndian, ev.units(v).all()) // A slice of integers always fits.
		v.data = v.data.With(wide)
	case isUTF8(encoding) || ev.argument(c, 1).kind == isUndefined:
		v = ev.inUTF8(v)
	default:
		return ev.derived(v)
	}
	return ev.toBuffer(v)
}

func (ev *evaluator) newTypedArray(v jsValue) jsValue {
	switch {
	case v.kind == isNumber:
		return ev.zeros(v, asTypedArray)
	case v.kind == isString && !v.holdsBytes():
		return ev.derived(v)
	}
	if v = ev.toBuffer(v); v.kind == isString {
		v.form = asTypedArray
	}
	return v
}

// zeros returns a new buffer, if it is about as long as data that the candidate has read.
func (ev *evaluator) zeros(length jsValue, f form) jsValue {
	if length.unsure || !(length.number >= 0 && length.number <= float64(4*ev.longest+maxName)) {
		return jsValue{}
	}
	ev.Work += int(length.number) >> 4
	return jsValue{kind: isString, form: f, binary: true, data: value.New(make([]byte, int(length.number)), nil)}
}

// lowBytes reads a string as Node's decoders do, to which U+015A is a Z.
func (ev *evaluator) lowBytes(v jsValue) jsValue {
	if v.binary || !v.known() {
		return v
	}
	if u := ev.units(v); u.wide != nil {
		low := make([]byte, u.len())
		for i, unit := range u.wide {
			low[i] = byte(unit)
		}
		v.data = v.data.With(low)
	}
	v.binary = true
	return v
}

// hexPairs cuts a string at the first pair that is no hexadecimal number, where Node stops.
func (ev *evaluator) hexPairs(v jsValue) jsValue {
	if !v.known() {
		return v
	}
	digits := ev.bytes(v)
	ev.Work += len(digits) >> 4
	if valid := (len(digits) - len(bytes.TrimLeft(digits, hexDigits))) &^ 1; valid < len(digits) {
		v.data = v.data.With(digits[:valid])
	}
	return v
}

const hexDigits = "0123456789abcdefABCDEF"
