package engine

import (
	"strings"

	"vyred/internal/blob"
	"vyred/internal/cpu"
	"vyred/internal/value"
	"vyred/ops"
)

// data holds the classes in which code can keep a payload and read it back.
const data = ops.ClassSet(1<<ops.String | 1<<ops.Comment | 1<<ops.Regex | 1<<ops.Text)

// common is the state of the checks that every language gets. Each check notes how far it has dealt with
// the text, and ignores the matches before that, which is what keeps it linear.
type common struct {
	*Unit
	dealtWith
	readings []blob.Reading
}

type dealtWith struct{ runEnd, percentEnd, escapeEnd, entityEnd, invisibleEnd, bidiEnd int }

type commonTrigger struct {
	ops.Pattern
	check func(c *common, at int)
}

var commonTriggers []commonTrigger

func init() {
	add := func(classes ops.ClassSet, check func(*common, int), texts ...string) {
		for _, text := range texts {
			commonTriggers = append(commonTriggers, commonTrigger{ops.Pattern{Text: text, Classes: classes}, check})
		}
	}
	literals, comments := ops.Classes(ops.String), ops.Classes(ops.Comment)
	add(data&^ops.Classes(ops.Regex), (*common).percent, "%2", "%3", "%4", "%5", "%6", "%7")
	add(literals|comments, (*common).escape, `\x`, `\u00`, `\u{`, `\U00`, `\1`, `\05`)
	add(literals|comments, (*common).entity, "&#")
	add(comments, (*common).suppression, "d-ignore") // Matchers sift by first bytes, and these are rarer than "vyr".
	add(ops.AnyClass, (*common).unicode, "\xE2\x80", "\xE2\x81", "\xEF\xB8", "\xF3\xA0", "\u3164", "\uFFA0", "\u115F", "\u1160")
}

func (u *Unit) checkCommon(matches []ops.Match, own uint32) {
	c := &u.batch.common
	*c = common{Unit: u, readings: c.readings}
	for m := range cpu.Fetching(matches, u.Bytes, u.Map) {
		check := (*common).encodedRun
		if m.Pattern != ops.EncodedRun {
			if uint32(m.Pattern) < own {
				continue
			}
			check = commonTriggers[uint32(m.Pattern)-own].check
		}
		before := c.dealtWith
		u.Try(Span{Start: int(m.Start), End: int(m.Start) + ops.MaxPatternLen})
		check(c, int(m.Start))
		u.Trail.Decide(c.dealtWith != before)
	}
}

// holder returns the data that an escape belongs to: its literal, or else the word around it.
func (c *common) holder(at, settled int) (*value.Datum, int) {
	if c.Map.At(at) == ops.String {
		_, end := c.Source.Literal(at)
		return c.Literal(at), end
	}
	class, start, end := c.Map.At(at), at, at
	for start > settled && c.Text[start-1] > ' ' && c.Map.At(start-1) == class {
		start--
	}
	for end < len(c.Text) && c.Text[end] > ' ' && c.Map.At(end) == class {
		end++
	}
	start = end - len(strings.TrimLeft(c.Read(start, end), "/*#"))
	return value.New(c.Bytes[start:end:end], &value.Trail{At: Span{Start: start, End: end}}), end
}

func (c *common) percent(at int) {
	if at >= c.percentEnd && blob.PercentConceals(c.Bytes[at:]) {
		var d *value.Datum
		d, c.percentEnd = c.holder(at, c.percentEnd)
		c.Inspect(c.Decode(d, ops.DecodeURL))
	}
}

func (c *common) entity(at int) {
	if at >= c.entityEnd && blob.EntityConceals(c.Bytes[at:]) {
		var d *value.Datum
		d, c.entityEnd = c.holder(at, c.entityEnd)
		c.Inspect(c.Decode(d, ops.DecodeHTMLEntity))
	}
}

func (c *common) escape(at int) {
	if at >= c.escapeEnd && blob.EscapeConceals(c.Bytes[at:]) {
		var d *value.Datum
		// Escapes that are not the literal's own, because it is raw or they are doubled, are still a layer.
		if d, c.escapeEnd = c.holder(at, c.escapeEnd); !d.Trail.Altered() {
			d = c.Decode(d, ops.DecodeJSString)
		}
		c.Inspect(d)
	}
}
