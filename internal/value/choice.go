package value

import "slices"

// maxChoices is how many strings are kept of those that a value may be. Past it the value is Unsure, which never
// lowers a finding.
const maxChoices = 8

// Doubted returns d as one possibility among others that are not known.
func (d *Datum) Doubted() *Datum {
	if d.Unsure {
		return d
	}
	doubted := *d
	doubted.Unsure = true
	return &doubted
}

// Varies reports whether the value may be something other than these bytes.
func (d *Datum) Varies() bool { return d.Unsure || len(d.rare().others) > 0 }

// Choices lists the strings that the value is known to be one of, each on its own.
func (d *Datum) Choices() []*Datum {
	others := d.rare().others
	if len(others) == 0 {
		return []*Datum{d}
	}
	first, more := *d, *d.more
	first.more, more.others = &more, nil
	return append([]*Datum{&first}, others...)
}

// Either returns the value that is one of two. It reads as the first, unless only the second was decoded.
func Either(a, b *Datum) *Datum {
	if b.Trail.Decoded() && !a.Trail.Decoded() {
		a, b = b, a
	}
	return oneOf(slices.Concat(a.Choices(), b.Choices()))
}

func oneOf(choices []*Datum) *Datum {
	out, more := *choices[0], *choices[0].rare()
	out.more, more.others = &more, choices[1:min(len(choices), maxChoices)]
	out.Unsure = len(choices) > maxChoices || slices.ContainsFunc(choices, func(d *Datum) bool { return d.Unsure })
	return &out
}

// Sanitized returns what a sanitizer makes of data with a trail. With no rules named it is safe for all.
func Sanitized(trail *Trail, rules []string) *Datum {
	d := Unknown(trail.Residue())
	if d.more = (&rare{cleared: rules}); len(rules) == 0 {
		d.more.cleared = everyRule
	}
	return d
}

var everyRule = []string{"*"}

// ClearedFor reports whether all that is unknown of the value comes straight from a sanitizer for a rule.
func (d *Datum) ClearedFor(rule string) bool {
	cleared := d.rare().cleared
	return !d.Unsure && (slices.Contains(cleared, rule) || slices.Equal(cleared, everyRule))
}

// clearedForBoth lists the rules for which two strings are safe when they are joined.
func clearedForBoth(a, b *Datum) []string {
	x, y := a.rare().cleared, b.rare().cleared
	switch {
	case !a.Partial || slices.Equal(x, everyRule) && b.Partial:
		return y
	case !b.Partial || slices.Equal(y, everyRule):
		return x
	}
	return slices.DeleteFunc(slices.Clone(x), func(rule string) bool { return !slices.Contains(y, rule) })
}
