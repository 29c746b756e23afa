package engine

import (
	"crypto/sha256"
	"slices"

	"vyred/internal/blob"
	"vyred/internal/cpu"
	"vyred/ops"
)

// Steps of a chain that the scanner takes itself, without a backend.
const (
	StepInflate           = blob.Deflate
	StepZlib              = blob.Zlib
	StepGzip              = blob.Gzip
	StepUTF16      ops.ID = "decode.utf16"
	StepInvisible  ops.ID = "decode.invisible"
	StepCipher     ops.ID = "decode.cipher"
	StepTable      ops.ID = "fold.string_array"
	StepCharCodes  ops.ID = "fold.char_codes"
	StepConcat     ops.ID = "fold.concat"
	StepReverse    ops.ID = "fold.reverse"
	StepReplace    ops.ID = "fold.replace"
	StepSlice      ops.ID = "fold.slice"
	StepXOR        ops.ID = "fold.xor"
	StepArithmetic ops.ID = "fold.arithmetic"
)

// isEdit reports whether a step is everyday string handling, which is no layer of encoding.
func isEdit(step ops.ID) bool { return step == StepConcat || step == StepReplace || step == StepSlice }

// isEscaping reports whether a step leaves in plain sight whatever was not escaped.
func isEscaping(step ops.ID) bool {
	switch step {
	case ops.DecodeJSString, ops.DecodeUnicode, ops.DecodeURL, ops.DecodeURLForm, ops.DecodeHTMLEntity:
		return true
	}
	return false
}

// Trail says where data came from: a literal, and the steps taken since. A nil Trail has neither.
type Trail struct {
	// At is the literal, in its unit. It is empty when the origin is unknown.
	At Span

	op            ops.ID
	out           []byte // What the step gave, if that is known.
	prev, next    *Trail
	steps, layers int
}

// Then returns the trail that goes on with a step. A repeated edit or fold counts once.
func (t *Trail) Then(step ops.ID) *Trail {
	if t == nil {
		t = &Trail{}
	}
	if t.op == step && step[0] == 'f' && step != StepReverse || t.steps > 4*MaxLayers || isEdit(step) && isEdit(t.op) && t.Has(step) {
		return t
	}
	// A loop takes the same step from the same trail for each character.
	if t.next == nil || t.next.op != step || t.next.out != nil {
		t.next = &Trail{At: t.At, op: step, prev: t, steps: t.steps + 1, layers: t.layers}
		if !isEdit(step) {
			t.next.layers++
		}
	}
	return t.next
}

// Has reports whether a step was taken.
func (t *Trail) Has(step ops.ID) bool {
	return t != nil && (t.op == step || t.prev.Has(step))
}

// Altered reports whether any step was taken.
func (t *Trail) Altered() bool { return t != nil && t.steps > 0 }

// Decoded reports whether a step was taken that is more than cutting and joining strings.
func (t *Trail) Decoded() bool { return t != nil && t.layers > 0 }

// Or returns the trail that has more to tell.
func (t *Trail) Or(other *Trail) *Trail {
	switch {
	case t == nil:
		return other
	case other == nil:
		return t
	case other.layers != t.layers:
		if other.layers > t.layers {
			return other
		}
	case other.steps > t.steps || t.At.End == 0:
		return other
	}
	return t
}

// Chain lists the steps, the first one first.
func (t *Trail) Chain() []ops.ID {
	var chain []ops.ID
	for ; t.Altered(); t = t.prev {
		chain = append(chain, t.op)
	}
	slices.Reverse(chain)
	return chain
}

// Datum is a string, or bytes, whose value the rules have worked out. Its value never changes.
type Datum struct {
	Trail *Trail
	// Partial says that unknown parts are stood in for by Hole.
	Partial bool

	bytes []byte
	// pending lists the last steps of the trail that have yet to be applied to bytes. Long data is left
	// for the backend to decode, unless a rule needs to see it.
	pending []ops.ID
	// seams marks where strings were joined, the last first.
	seams *seam
	// used is shared by data that share storage. The longest of them may append in place.
	used   *int
	digest *[sha256.Size]byte
}

type seam struct {
	at   int
	prev *seam
}

// Hole reads as a name in every language.
const Hole = "_"

// NewDatum returns known bytes, which must not change.
func NewDatum(value []byte, trail *Trail) *Datum { return &Datum{bytes: value, Trail: trail} }

// UnknownDatum returns a string of which only the trail is known.
func UnknownDatum(trail *Trail) *Datum { return &Datum{bytes: hole, Trail: trail, Partial: true} }

var hole = []byte(Hole)

// Unknown reports whether nothing is known of the value.
func (d *Datum) Unknown() bool { return d.Partial && string(d.bytes) == Hole }

// Short reports whether the value is at hand and no longer than n bytes.
func (d *Datum) Short(n int) bool { return len(d.pending) == 0 && len(d.bytes) <= n }

// Step returns the datum that a step which the rules took themselves made of d.
func (d *Datum) Step(step ops.ID, value []byte) *Datum {
	out := &Datum{bytes: value, Trail: d.Trail.Then(step), Partial: d.Partial}
	if out.Trail.prev == d.Trail && !isEdit(step) {
		out.Trail.out = value
	}
	return out
}

func (d *Datum) hash() []byte {
	if d.digest == nil {
		d.digest = new(sha256.Sum256(d.bytes))
	}
	return d.digest[:]
}

// Literal returns the value of the string literal that holds byte i. Its escapes count as a step only
// if they conceal something.
func (u *Unit) Literal(i int) *Datum {
	content, op := u.Content(i)
	raw := u.Bytes[content.Start:content.End:content.End]
	d := NewDatum(raw, &Trail{At: content})
	u.Work += len(raw) >> 5
	switch {
	case op == "" || !slices.Contains(raw, '\\'):
	case blob.HasConcealingEscape(raw):
		return u.Decode(d, op)
	default:
		d.bytes, _ = cpu.Transform(op, nil, raw)
	}
	return d
}

// Content returns what lies between the quotes of the literal that holds byte i, and the op for its escapes.
func (u *Unit) Content(i int) (Span, ops.ID) {
	start, end := u.Source.Literal(i)
	if u.Language.Content == nil {
		return Span{start, end}, ""
	}
	from, to, op := u.Language.Content(u.Text[start:end])
	return Span{start + from, start + to}, op
}

// tiny is the length up to which decoding on the spot costs less than queueing it.
const tiny = 256

// Decode returns what a decoding op, a decompression step or StepUTF16 makes of d.
func (u *Unit) Decode(d *Datum, op ops.ID) *Datum {
	switch {
	case d.Unknown() || d.Partial && !isEscaping(op):
		return UnknownDatum(d.Trail.Then(op))
	case d.Short(tiny) && !isCompression(op):
		out, _ := apply(op, d.bytes, 0)
		return d.Step(op, out)
	case len(d.pending) > MaxLayers:
		return d
	}
	return &Datum{bytes: d.bytes, pending: append(slices.Clip(d.pending), op), Trail: d.Trail.Then(op), Partial: d.Partial}
}

// Value returns the bytes of d, decoding them now if need be. Decompression stops at a modest size here;
// Inspect and Run do the whole of it.
func (u *Unit) Value(d *Datum) []byte {
	if len(d.pending) == 0 {
		return d.bytes
	}
	if d.Trail.out == nil {
		value := d.bytes
		for _, op := range d.pending {
			value, _ = apply(op, value, min(64*len(value)+4096, max(0, u.workLeft())*16))
			u.Work += len(value) >> 4
		}
		d.Trail.out = append(value, 0)[:len(value):len(value)]
	}
	return d.Trail.out
}

// Concat joins two strings. Appending piece by piece takes linear time.
func (u *Unit) Concat(a, b *Datum) *Datum {
	left, right := u.Value(a), u.Value(b)
	out := &Datum{Trail: a.Trail.Or(b.Trail), Partial: a.Partial || b.Partial, seams: a.seams, used: a.used}
	if len(left)+len(right) > u.file.budget || u.Exhausted() {
		u.Limit(out.Trail.span(), limitBytes)
		return UnknownDatum(out.Trail)
	}
	if a.used == nil || *a.used != len(left) {
		left, out.used = slices.Clip(left), new(int)
		u.Work += len(left) >> 4
	}
	out.bytes = append(left, right...)
	*out.used = len(out.bytes)
	u.Work += 1 + len(right)>>4
	if !out.Trail.Decoded() {
		out.Trail = out.Trail.Then(StepConcat)
		out.seams = &seam{len(left), out.seams}
		for s := b.seams; s != nil; s = s.prev {
			out.seams = &seam{len(left) + s.at, out.seams}
			u.Work++
		}
	}
	return out
}

// Relocate returns d as coming from another span: that of a whole expression, say.
func (d *Datum) Relocate(at Span) *Datum {
	moved := *d
	moved.Trail = d.Trail.at(at)
	return &moved
}

func (t *Trail) at(span Span) *Trail {
	if t == nil {
		return &Trail{At: span}
	}
	moved := &Trail{At: span, op: t.op, out: t.out, steps: t.steps, layers: t.layers}
	if t.Altered() {
		moved.prev = t.prev.at(span)
	}
	return moved
}

func (t *Trail) span() Span {
	if t == nil {
		return Span{}
	}
	return t.At
}

func isCompression(op ops.ID) bool { return op == StepInflate || op == StepZlib || op == StepGzip }

// apply takes one step on the CPU. Only decompression heeds the limit.
func apply(op ops.ID, data []byte, limit int) (out []byte, cut bool) {
	switch {
	case isCompression(op):
		return blob.Inflate(op, blob.Narrow(data), limit)
	case op == StepUTF16:
		return blob.FromUTF16(data), false
	}
	out, _ = cpu.Transform(op, nil, data)
	return out, false
}
