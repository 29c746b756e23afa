package flow

import (
	"bytes"
	"slices"

	"vyred/internal/value"
)

// Printf is the action of a function that fills the %s and its kin of its first argument with the rest.
func Printf(r *Reader, c *Call) Value {
	return r.fill(c, '%', func(rest []byte) (length int, name string) {
		return len(rest) - len(bytes.TrimLeft(rest, "0123456789.+-# ")) + 1, ""
	})
}

// Format is Printf for fields in braces. A field may name a keyword argument or a variable.
func Format(r *Reader, c *Call) Value {
	return r.fill(c, '{', func(rest []byte) (length int, name string) {
		field, _, _ := bytes.Cut(rest[:min(len(rest), maxWord)], []byte("}"))
		return len(field) + 1, string(field[:bytes.IndexAny(append(slices.Clip(field), ':'), ":!")])
	})
}

// fill fills the fields of a template. A field starts with a mark, and field measures the rest of it.
func (r *Reader) fill(c *Call, mark byte, field func(rest []byte) (length int, name string)) Value {
	template := c.Arg(0)
	if template.Kind != Text || template.Data.Unknown() {
		return Same(r, c)
	}
	piece := func(text []byte) Value {
		d := value.New(text, template.Data.Trail)
		d.Partial = template.Data.Partial
		return TextOf(d)
	}
	whole, next := piece(nil), 1
	rest := r.Value(template.Data)
	r.Work += len(rest) >> 4
	for ; !r.Exhausted(); r.Work++ {
		i := bytes.IndexByte(rest, mark)
		if i < 0 || i+1 == len(rest) {
			break
		}
		if rest[i+1] == mark {
			whole, rest = r.Concatenate(whole, piece(rest[:i+1])), rest[i+2:]
			continue
		}
		length, name := field(rest[i+1:])
		end := min(i+1+length, len(rest))
		var v Value
		switch position := parseNumber(name); {
		case name == "":
			if v, next = c.Arg(next), next+1; rest[end-1] == 'c' && v.Kind == Number {
				v = r.character(v)
			}
		case position.Kind == Number && position.Num >= 0:
			v = c.Arg(1 + position.Num)
		default:
			if v = c.Keyword(name); v.Key == "" {
				v, _ = r.Lookup(name)
			}
		}
		whole, rest = r.Concatenate(r.Concatenate(whole, piece(rest[:i])), v), rest[end:]
	}
	return r.Concatenate(whole, piece(rest))
}
