package cpuref

import (
	"bytes"
	"strings"

	"vyred/ops"
)

const (
	base64Alphabet    = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
	base64URLAlphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_"
	base32Alphabet    = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567"
	hexAlphabet       = "0123456789ABCDEF"
)

// digitIn returns the place of c in the first alphabet that has it, or -1.
func digitIn(c byte, alphabets ...string) int {
	for _, alphabet := range alphabets {
		if value := strings.IndexByte(alphabet, c); value >= 0 {
			return value
		}
	}
	return -1
}

// joinDigits strings together the bits of each digit, a foreign one counting as zero, and returns the
// whole bytes. rest is the value of the bits left over.
func joinDigits(digits []byte, width int, alphabets ...string) (out []byte, rest byte) {
	held := 0
	for _, c := range digits {
		value := max(digitIn(c, alphabets...), 0)
		for bit := width - 1; bit >= 0; bit-- {
			rest = rest<<1 | byte(value>>bit&1)
			if held++; held == 8 {
				out, rest, held = append(out, rest), 0, 0
			}
		}
	}
	return out, rest
}

func decodeBase64(in []byte) []byte {
	out, _ := joinDigits(bytes.TrimRight(in, "="), 6, base64Alphabet, base64URLAlphabet)
	return out
}

func decodeBase64URL(in []byte) []byte {
	out, _ := joinDigits(bytes.TrimRight(in, "="), 6, base64URLAlphabet)
	return out
}

func decodeBase32(in []byte) []byte {
	out, _ := joinDigits(bytes.TrimRight(in, "="), 5, base32Alphabet, strings.ToLower(base32Alphabet))
	return out
}

func decodeHex(in []byte) []byte {
	out, rest := joinDigits(in, 4, hexAlphabet, strings.ToLower(hexAlphabet))
	if len(in)%2 == 1 {
		out = append(out, rest<<4)
	}
	return out
}

func decodeBase64JS(in []byte) []byte {
	beforePadding, _, _ := bytes.Cut(in, []byte("="))
	return decodeBase64(base64Digits(beforePadding))
}

// base64Digits returns the bytes of in that are in either alphabet.
func base64Digits(in []byte) []byte {
	var digits []byte
	for _, c := range in {
		if digitIn(c, base64Alphabet, base64URLAlphabet) >= 0 {
			digits = append(digits, c)
		}
	}
	return digits
}

func decodeBase64Strict(in []byte) ops.Output {
	digits := bytes.TrimRight(in, "=")
	out, rest := joinDigits(digits, 6, base64Alphabet)
	foreign := len(bytes.Trim(digits, base64Alphabet)) > 0
	if foreign || len(in)%4 != 0 || len(in)-len(digits) > 2 || rest != 0 {
		return ops.Output{Invalid: true}
	}
	return ops.Output{Bytes: out}
}

func decodeJWT(in []byte) []byte {
	parts := bytes.SplitN(in, []byte("."), 3)
	parts = parts[:min(len(parts), 2)]
	for i, part := range parts {
		parts[i] = decodeBase64(base64Digits(part))
	}
	return bytes.Join(parts, []byte("\n"))
}
