package flow

import (
	"bytes"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"vyred/internal/value"
)

// printed returns what a value adds to a string. Python writes bytes with their quotes.
func (r *Reader) printed(v Value) Value {
	if v.Binary && r.checker.Indented {
		return Vague(v)
	}
	return v
}

// conversion is what follows a percent sign: a key or a place, flags with a width and a precision, and a verb.
var conversion = regexp.MustCompile(`^(?:\((\w*)\)|(\d+)\$)?([-+# 0-9.*]*)([a-zA-Z]?)`)

// plainFlags are those that mean the same in all of these languages.
var plainFlags = regexp.MustCompile(`^(-|0)?([1-9]\d?)?$`)

// Printf is the action of a function that fills the %s and its kin of its first argument with the rest.
func Printf(r *Reader, c *Call) Value {
	next := 0
	return r.fill(c.Arg(0), "%", func(rest []byte) (Value, int) {
		if rest[0] == 's' {
			next++
			return r.converted(c.Arg(0), c.Arg(next), "", "s"), 1
		}
		r.Work += 8
		field := conversion.FindSubmatch(rest[:min(len(rest), maxWord)])
		key, place, flags, verb := string(field[1]), parseNumber(string(field[2])), string(field[3]), string(field[4])
		var v Value
		switch {
		case key != "":
			r.Work += len(c.Args) >> 3
			if v, _ = c.Option(-1, key); v.Key == "" {
				v = Vague(c.Arg(1))
			}
		case place.Kind == Number:
			v = c.Arg(place.Num)
		case verb == "n":
			return Plain("\n"), len(field[0])
		default:
			next += 1 + strings.Count(flags, "*")
			v = c.Arg(next)
		}
		return r.converted(c.Arg(0), v, flags, verb), len(field[0])
	})
}

// converted returns what a verb makes of a value.
func (r *Reader) converted(template, v Value, flags, verb string) Value {
	if !template.Binary {
		v = r.printed(v)
	}
	switch plain := flags == "" || plainFlags.MatchString(flags); {
	case flags == "" && (verb == "s" || verb == "v"):
		return v
	case flags == "" && verb == "c" && v.Kind == Number:
		return r.character(v)
	case flags == "" && verb == "c":
		return v
	case plain && verb == "s" && !strings.HasPrefix(flags, "0") && r.Word(v) != "" && isASCII(r.Value(v.Data)):
		return r.Edit(v, "", func(data []byte) ([]byte, bool) { return fmt.Appendf(nil, "%"+flags+"s", data), true })
	case plain && v.Kind == Number && (verb == "d" || v.Num >= 0 && verb != "" && strings.Contains("xXo", verb)):
		return Plain(fmt.Sprintf("%"+flags+verb, v.Num))
	// A number is safe anywhere. Go prints a value of the wrong type as it is.
	case verb != "" && strings.Contains("diufexXo", verb) && (v.Kind != Text || r.checker.StringOperators || r.checker.Unicode):
		return TextOf(value.Sanitized(nil, nil))
	}
	return Vague(v)
}

// Format is Printf for fields in braces. A field may name a keyword argument or a variable.
func Format(r *Reader, c *Call) Value {
	next := 0
	return r.fill(c.Arg(0), "{}", func(rest []byte) (v Value, length int) {
		field, _, _ := bytes.Cut(rest, []byte("}"))
		name := string(field)
		if end := strings.IndexAny(name, ":!.["); end >= 0 {
			name = name[:end]
		}
		if place, err := strconv.ParseUint(name, 10, 16); err == nil {
			v = c.Arg(1 + int(place))
		} else if name == "" {
			next++
			v = c.Arg(next)
		} else if v, _ = c.Option(-1, name); v.Key == "" && !r.checker.Indented {
			v, _ = r.Lookup(name)
		}
		if r.Work += len(c.Args) >> 3; len(name) < len(field) {
			v = Vague(v)
		}
		return r.printed(v), len(field) + 1
	})
}

// fill fills the fields of a template. A field starts with a mark, unless that is doubled, and field reads the rest of it.
func (r *Reader) fill(template Value, marks string, field func(rest []byte) (v Value, length int)) Value {
	if template.Kind != Text || template.Data.Unknown() {
		return Value{}
	}
	rest := r.Value(template.Data)
	if !r.canFold(len(rest)) {
		return abandoned(limitWork, template)
	}
	piece := func(text []byte) Value {
		d := template.Data.With(text[:len(text):len(text)])
		d.Partial = d.Partial && bytes.Contains(text, []byte(value.Hole))
		return Value{Kind: Text, Data: d, Binary: template.Binary}
	}
	whole := piece(nil)
	for r.Work += len(rest) >> 4; !r.Exhausted(); r.Work += 2 {
		i := bytes.IndexAny(rest, marks)
		if i < 0 || i+1 == len(rest) {
			break
		}
		if rest[i+1] == rest[i] {
			whole, rest = r.Concatenate(whole, piece(rest[:i+1])), rest[i+2:]
			continue
		}
		v, length := field(rest[i+1:])
		whole, rest = r.Concatenate(r.Concatenate(whole, piece(rest[:i])), v), rest[min(i+1+length, len(rest)):]
	}
	return r.Concatenate(whole, piece(rest))
}
