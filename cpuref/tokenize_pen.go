package cpuref

import (
	"strings"

	"vyred/ops"
)

const (
	penDigits  = "0123456789"
	penHex     = penDigits + "abcdefABCDEF"
	penLetters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"
	// penSight is how far a tokenizer looks ahead to decide a class.
	penSight = 1024
)

// pen walks a text and paints each byte that it passes.
type pen struct {
	rest    string
	classes []ops.Class
}

// newPen starts after a byte order mark, which is whitespace.
func newPen(text []byte) *pen {
	p := &pen{rest: string(text), classes: make([]ops.Class, 0, len(text))}
	p.take(ops.Whitespace, "\uFEFF")
	return p
}

func (p *pen) more() bool { return p.rest != "" }

// paint passes n bytes, or as many as are left.
func (p *pen) paint(class ops.Class, n int) {
	n = min(n, len(p.rest))
	for range n {
		p.classes = append(p.classes, class)
	}
	p.rest = p.rest[n:]
}

// sees reports whether one of the texts comes next.
func (p *pen) sees(texts ...string) bool {
	for _, text := range texts {
		if strings.HasPrefix(p.rest, text) {
			return true
		}
	}
	return false
}

// seesFolded reports whether an ASCII text comes next, in either letter case.
func (p *pen) seesFolded(text string) bool {
	return len(p.rest) >= len(text) && strings.EqualFold(p.rest[:len(text)], text)
}

// take passes the first of the texts that comes next, and reports whether one did.
func (p *pen) take(class ops.Class, texts ...string) bool {
	for _, text := range texts {
		if p.sees(text) {
			p.paint(class, len(text))
			return true
		}
	}
	return false
}

// has reports whether the byte i places ahead is in the set.
func (p *pen) has(i int, set string) bool {
	return i < len(p.rest) && strings.IndexByte(set, p.rest[i]) >= 0
}

// takeOne passes a byte of the set, and reports whether one came next.
func (p *pen) takeOne(class ops.Class, set string) bool {
	found := p.has(0, set)
	if found {
		p.paint(class, 1)
	}
	return found
}

func (p *pen) takeAll(class ops.Class, set string) {
	for p.has(0, set) {
		p.paint(class, 1)
	}
}

// nameStarts reports whether a name can start i bytes ahead.
func (p *pen) nameStarts(i int) bool {
	return p.has(i, penLetters) || i < len(p.rest) && p.rest[i] >= 0x80
}

// word returns the run of name bytes that comes next.
func (p *pen) word() string {
	n := 0
	for p.nameStarts(n) || p.has(n, penDigits) {
		n++
	}
	return p.rest[:n]
}

func (p *pen) name() { p.paint(ops.Identifier, len(p.word())) }

// until passes everything before the first of the texts.
func (p *pen) until(class ops.Class, texts ...string) {
	for p.more() && !p.sees(texts...) {
		p.paint(class, 1)
	}
}

// through passes everything up to the end of a text.
func (p *pen) through(class ops.Class, text string) {
	p.until(class, text)
	p.take(class, text)
}

// escaped passes the rest of a string in which a backslash protects the next byte. An unclosed one ends
// before any of the cuts, backslash or not.
func (p *pen) escaped(closer string, cuts ...string) {
	for p.more() && !p.sees(cuts...) && !p.take(ops.String, closer) {
		if p.take(ops.String, `\`) && p.sees(cuts...) {
			return
		}
		p.paint(ops.String, 1)
	}
}

// numberStarts reports whether a digit comes next, or a point and a digit.
func (p *pen) numberStarts() bool {
	return p.has(0, penDigits) || p.sees(".") && p.has(1, penDigits)
}

// numeral passes a number without its suffix. isPoint says whether a `.` that comes next is part of it.
func (p *pen) numeral(isPoint func() bool) {
	for _, radix := range [][2]string{{"xX", penHex + "_"}, {"oO", "01234567_"}, {"bB", "01_"}} {
		if p.sees("0") && p.has(1, radix[0]) && p.has(2, radix[1]) {
			p.paint(ops.Number, 2)
			p.takeAll(ops.Number, radix[1])
			return
		}
	}
	p.takeAll(ops.Number, penDigits+"_")
	if p.sees(".") && isPoint() {
		p.paint(ops.Number, 1)
		p.takeAll(ops.Number, penDigits+"_")
	}
	if p.has(0, "eE") && (p.has(1, penDigits) || p.has(1, "+-") && p.has(2, penDigits)) {
		p.paint(ops.Number, 2)
		p.takeAll(ops.Number, penDigits+"_")
	}
}

// greedyNumeral passes a number with all the letters and points that touch it.
func (p *pen) greedyNumeral() {
	exponent := "eE"
	if p.sees("0x", "0X") {
		exponent = "pP"
	}
	for p.has(0, penLetters+penDigits+".") {
		if p.has(0, exponent) && p.has(1, "+-") {
			p.paint(ops.Number, 1)
		}
		p.paint(ops.Number, 1)
	}
}

// punctuation passes a byte, which is an operator if it is in the set.
func (p *pen) punctuation(set string) {
	if !p.takeOne(ops.Operator, set) {
		p.paint(ops.Unknown, 1)
	}
}
