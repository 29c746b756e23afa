package engine

import (
	"slices"

	"vyred/internal/blob"
	"vyred/internal/cpu"
	"vyred/internal/value"
	"vyred/ops"
)

// These make, decode and join the strings of a unit, and charge the work to its file.

// Literal returns the value of the string literal that holds byte i. Its escapes count as a step only
// if they conceal something.
func (u *Unit) Literal(i int) *value.Datum {
	content, op := u.Content(i)
	return u.Unescape(u.Bytes[content.Start:content.End:content.End], content, op)
}

// Unescape returns the value of a literal's content, given the op for its escapes.
func (u *Unit) Unescape(raw []byte, content Span, op ops.ID) *value.Datum {
	d := value.New(raw, &value.Trail{At: content})
	u.Work += len(raw) / (2 * bytesPerStep)
	switch {
	case op == "" || !slices.Contains(raw, '\\'):
		return d
	case blob.HasConcealingEscape(raw):
		return u.Decode(d, op)
	}
	plain, _ := cpu.Transform(op, nil, raw)
	return d.With(plain)
}

// Content returns what lies between the quotes of the literal that holds byte i, and the op for its escapes.
func (u *Unit) Content(i int) (Span, ops.ID) {
	start, end := u.Source.Literal(i)
	if u.Language.Content == nil {
		return Span{Start: start, End: end}, ""
	}
	from, to, op := u.Language.Content(u.Text[start:end])
	return Span{Start: start + from, End: start + to}, op
}

// tiny is the length up to which decoding on the spot costs less than queueing it.
const tiny = 256

// Decode returns what a decoding op, a decompression step or value.StepUTF16 makes of d.
func (u *Unit) Decode(d *value.Datum, op ops.ID) *value.Datum {
	stored, pending := d.Stored()
	switch {
	case d.Unknown() || d.Partial && !value.IsEscaping(op):
		return value.Unknown(d.Trail.ThenUnknown(op))
	case !d.Constant() && value.IsEscaping(op) && !d.Trail.Decoded() && !blob.HasNeedlessEscape(op, stored):
		// unescape("%3Cb%3E" + name) hides nothing.
		u.Work += len(stored) / bytesPerStep
		plain, _ := apply(op, stored, 0)
		return d.With(plain)
	case d.Short(tiny) && !value.IsCompression(op):
		out, _ := apply(op, stored, 0)
		return d.Step(op, out)
	case len(pending) > MaxLayers:
		u.Stop(d.Trail.Span(), LimitLayers)
		return value.Unknown(d.Trail.Then(op))
	}
	return d.Defer(op)
}

// Damaged reports whether a function that decompresses all of some data at once fails on it. The step itself gives
// what comes before the damage, as a stream does.
func (u *Unit) Damaged(step ops.ID, data []byte) bool {
	if u.Work += 2 * inflationWork; !u.CanFold() {
		return false
	}
	damaged, size := blob.Damaged(step, data, int64(DecodableFrom(len(data))))
	u.Work += int(size) / (2 * bytesPerStep)
	return damaged
}

// Value returns the bytes of d, decoding them now if need be.
func (u *Unit) Value(d *value.Datum) []byte {
	bytes, pending := d.Stored()
	if len(pending) > 0 {
		bytes, _ = u.resolved(d).Stored()
	}
	return bytes
}

func (u *Unit) resolved(d *value.Datum) *value.Datum {
	return d.Resolve(func(op ops.ID, in []byte) []byte {
		if !value.IsCompression(op) {
			out, _ := apply(op, in, 0)
			u.Work += len(out) / bytesPerStep
			return out
		}
		// The datum keeps what it inflates to, and half of the room is left for the traversal.
		out, limit := u.file.inflate(u.layer, op, in, min(u.file.budget.bytes, u.file.roomFor(u.layer)-u.footprint-u.Held)/2)
		if u.Held += len(out); limit != "" {
			u.Stop(d.Trail.Span(), limit)
		}
		return out
	})
}

// Concat joins two strings. Appending piece by piece takes linear time.
func (u *Unit) Concat(a, b *value.Datum) *value.Datum {
	if size := len(u.Value(a)) + len(u.Value(b)); !u.CanHold(2*size) || u.Exhausted() {
		return value.Unknown(a.Trail.Or(b.Trail).Or(value.Abandoned(LimitMemory)).Residue())
	}
	out, copied := value.Concat(u.resolved(a), u.resolved(b))
	u.Work += 2 + copied/bytesPerStep
	return out
}

// apply takes one step on the CPU. Only decompression heeds the limit.
func apply(op ops.ID, data []byte, limit int) (out []byte, cut bool) {
	switch {
	case value.IsCompression(op):
		return blob.Inflate(op, blob.Narrow(data), limit)
	case op == value.StepUTF16:
		return blob.FromUTF16(data), false
	}
	out, _ = cpu.Transform(op, nil, data)
	return out, false
}
