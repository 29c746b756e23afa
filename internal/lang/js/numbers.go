package js

import (
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"

	"vyred/internal/value"
)

// isSpace reports whether trim takes a character off.
func isSpace(r rune) bool {
	return strings.ContainsRune("\t\n\v\f\r \u00A0\u1680\u2028\u2029\u202F\u205F\u3000\uFEFF", r) || r >= 0x2000 && r <= 0x200A
}

func (ev *evaluator) toNumber(v jsValue) (float64, bool) {
	switch {
	case v.kind == isBool, v.kind == isNumber, v.kind == isNull:
		return v.number, true
	case v.kind == isUndefined, v.kind == isList && v.exact() && len(v.list.items) > 1 && v.form != asBuffer:
		return math.NaN(), true
	case v.kind == isString, v.kind == isList:
		s, known := ev.string(ev.inUTF8(ev.toString(v)))
		ev.Work += len(s) >> 3
		return numberInString(strings.TrimFunc(s, isSpace)), known
	}
	return 0, false
}

var decimal = regexp.MustCompile(`^[+-]?(Infinity|(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?)$`)

func numberInString(s string) float64 {
	switch {
	case s == "":
		return 0
	case len(s) > 2 && s[0] == '0' && strings.IndexByte("xXoObB", s[1]) >= 0 && !strings.ContainsAny(s, "_+-"):
		return wholeNumber(s)
	case strings.Trim(s, "0123456789") == "" || decimal.MatchString(s):
		n, _ := strconv.ParseFloat(s, 64) // What is out of range comes back as an infinity.
		return n
	}
	return math.NaN()
}

// wholeNumber reads digits with the prefix of their base.
func wholeNumber(s string) float64 {
	// A float64 has no more binary digits than this.
	const maxDigits = 1100
	if n, err := strconv.ParseInt(s, 0, 64); err == nil {
		return float64(n)
	}
	if n, ok := new(big.Int).SetString(s[:min(len(s), maxDigits)], 0); ok {
		f, _ := n.Float64()
		return f
	}
	return math.NaN()
}

// numberLiteral is unknown for a BigInt, whose arithmetic is another.
func numberLiteral(s string) jsValue {
	if n, err := strconv.ParseInt(s, 0, 64); err == nil {
		return number(float64(n), nil)
	}
	if strings.HasSuffix(s, "n") {
		return unknownNumber(nil)
	}
	return number(numberInString(strings.ReplaceAll(s, "_", "")), nil)
}

func formatNumber(n float64) string {
	const smallest, largest = 1e-6, 1e21
	switch size := math.Abs(n); {
	case size == 0:
		return "0"
	case math.IsInf(n, 0):
		return strings.Replace(strings.TrimPrefix(strconv.FormatFloat(n, 'f', -1, 64), "+"), "Inf", "Infinity", 1)
	case size < smallest || size >= largest:
		return strings.Replace(strconv.FormatFloat(n, 'e', -1, 64), "e-0", "e-", 1)
	}
	return strconv.FormatFloat(n, 'f', -1, 64)
}

func toInt32(n float64) int32 {
	if math.IsNaN(n) || math.IsInf(n, 0) {
		return 0
	}
	return int32(int64(math.Mod(n, 1<<32)))
}

// toIndex returns an argument as a whole number, or a default if it is missing.
func (ev *evaluator) toIndex(v jsValue, missing int) (int, bool) {
	n, known := ev.toNumber(v)
	switch {
	case v.kind == isUndefined:
		return missing, true
	case math.IsNaN(n):
		return 0, known
	}
	return int(min(max(n, math.MinInt32), math.MaxInt32)), known
}

func (ev *evaluator) parseInt(c *call) jsValue {
	const maxBase = 36
	v := ev.toString(ev.argument(c, 0))
	s, known := ev.string(ev.inUTF8(v))
	radix, radixKnown := ev.toNumber(ev.argument(c, 1))
	if !known || !radixKnown {
		return unknownNumber(v.origin())
	}
	base := int(toInt32(radix))
	ev.Work += len(s) >> 3
	s, negative := strings.CutPrefix(strings.TrimLeftFunc(s, isSpace), "-")
	if !negative {
		s = strings.TrimPrefix(s, "+")
	}
	if (base == 0 || base == 16) && (strings.HasPrefix(s, "0x") || strings.HasPrefix(s, "0X")) {
		s, base = s[2:], 16
	} else if base == 0 {
		base = 10
	}
	n, digits := 0.0, 0
	for ; digits < len(s) && base >= 2 && base <= maxBase; digits++ {
		digit, err := strconv.ParseUint(s[digits:digits+1], maxBase, 8)
		if err != nil || int(digit) >= base {
			break
		}
		n = n*float64(base) + float64(digit)
	}
	switch ev.Work += digits >> 2; {
	case digits == 0:
		n = math.NaN()
	case n > maxWhole: // Engines round as they like.
		return unknownNumber(v.origin())
	case negative:
		n = -n
	}
	return number(n, v.data.Trail)
}

// maxWhole is the largest number up to which every whole one is exact.
const maxWhole = 1 << 53

// inBase folds number.toString(base). Past hexadecimal that is a way to spell words.
func (ev *evaluator) inBase(v jsValue, c *call) jsValue {
	base, known := ev.toIndex(ev.argument(c, 0), 10)
	switch {
	case known && base == 10 || v.unsure:
		return ev.toString(v)
	case !known || base < 2 || base > 36 || v.number != math.Trunc(v.number) || math.Abs(v.number) > maxWhole:
		return ev.toString(unknownNumber(nil))
	}
	out := ascii(strconv.FormatInt(int64(v.number), base))
	if base > 16 && !v.counter {
		out.data = value.New(nil, v.trail.Or(&value.Trail{At: c.whole})).Step(value.StepArithmetic, ev.bytes(out))
	}
	return out
}
