package cpu

import (
	"bytes"
	"encoding/binary"
	"slices"
)

// digitTable holds the value of each byte as a digit.
type digitTable struct {
	// of has foreignDigit for a byte that is no digit.
	of   [256]byte
	rows digitRows
}

// foreignDigit is 0 under any digit's mask, which is how the robust decoders count it.
const foreignDigit = 0x80

// digitRows is a digitTable for byte shuffles: the rows of sixteen from 0x20 to 0x7F with foreignDigit
// flipped, each XORed with the row before it.
type digitRows [6 * 16]byte

func newDigitTable(alphabets ...string) *digitTable {
	table := new(digitTable)
	for c := range table.of {
		table.of[c] = foreignDigit
	}
	for _, alphabet := range alphabets {
		for value := range len(alphabet) {
			table.of[alphabet[value]] = byte(value)
		}
	}
	for i := range table.rows {
		table.rows[i] = table.of[0x20+i] ^ table.of[0x10+i]
	}
	return table
}

const base64Alphanumerics = letters + "0123456789"

var (
	stdBase64    = newDigitTable(base64Alphanumerics + "+/")
	urlBase64    = newDigitTable(base64Alphanumerics + "-_")
	anyBase64    = newDigitTable(base64Alphanumerics+"+/", base64Alphanumerics+"-_")
	base32Values = newDigitTable("ABCDEFGHIJKLMNOPQRSTUVWXYZ234567", "abcdefghijklmnopqrstuvwxyz")
	hexValues    = newDigitTable("0123456789abcdef", "0123456789ABCDEF")
)

// radixSlack is the room that the block loops need after the output, since they store whole words.
const radixSlack = 8

// withRoom returns dst grown by n bytes of output and radixSlack, and that new part.
func withRoom(dst []byte, n int) (grown, room []byte) {
	grown = slices.Grow(dst, n+radixSlack)
	return grown, grown[len(dst) : len(dst)+n+radixSlack]
}

func trimPadding(src []byte) []byte {
	for len(src) > 0 && src[len(src)-1] == '=' {
		src = src[:len(src)-1]
	}
	return src
}

// base64Groups decodes groups of four digits up to the first that holds a foreign byte, and returns how
// many there were.
func base64Groups(out, src []byte, table *digitTable) int {
	n := 0
	if canVector && len(src) >= 32 {
		n = base64Vector(out, src, &table.rows) / 4
	}
	for src = src[4*n:]; len(src) >= 4; src, n = src[4:], n+1 {
		a, b, c, d := uint32(table.of[src[0]]), uint32(table.of[src[1]]), uint32(table.of[src[2]]), uint32(table.of[src[3]])
		if (a|b|c|d)&foreignDigit != 0 {
			break
		}
		binary.BigEndian.PutUint32(out[3*n:], a<<26|b<<20|c<<14|d<<8)
	}
	return n
}

// appendBase64 counts a foreign byte as zero.
func appendBase64(dst, src []byte, table *digitTable) []byte {
	size := len(src)/4*3 + len(src)%4*3/4
	dst, out := withRoom(dst, size)
	for len(src) > 0 {
		n := base64Groups(out, src, table)
		out, src = out[3*n:], src[4*n:]
		group := src[:min(4, len(src))]
		var word uint32
		for i, c := range group {
			word |= uint32(table.of[c]&63) << (26 - 6*i)
		}
		binary.BigEndian.PutUint32(out, word)
		out, src = out[3:], src[len(group):]
	}
	return dst[:len(dst)+size]
}

// appendBase64Digits skips foreign bytes.
func appendBase64Digits(dst, src []byte) []byte {
	dst, out := withRoom(dst, len(src)/4*3+2)
	size := 0
	for len(src) > 0 {
		n := base64Groups(out[size:], src, anyBase64)
		size, src = size+3*n, src[4*n:]
		var word uint32
		digits := 0
		for ; digits < 4 && len(src) > 0; src = src[1:] {
			if value := anyBase64.of[src[0]]; value != foreignDigit {
				word |= uint32(value) << (26 - 6*digits)
				digits++
			}
		}
		binary.BigEndian.PutUint32(out[size:], word)
		size += digits * 3 / 4
	}
	return dst[:len(dst)+size]
}

func appendBase64JS(dst, src []byte) []byte {
	if end := bytes.IndexByte(src, '='); end >= 0 {
		src = src[:end]
	}
	return appendBase64Digits(dst, src)
}

func appendBase64Strict(dst, src []byte) (out []byte, valid bool) {
	digits := trimPadding(src)
	if len(src)%4 != 0 || len(src)-len(digits) > 2 {
		return dst, false
	}
	dst, room := withRoom(dst, len(src)/4*3)
	n := base64Groups(room, digits, stdBase64)
	tail := digits[4*n:]
	if len(tail) >= 4 {
		return dst, false
	}
	last := [4]byte{'A', 'A', 'A', 'A'}
	copy(last[:], tail)
	size := 3*n + len(tail)*3/4
	// The bits that the padding leaves over land in the byte after the output, and must be zero.
	if base64Groups(room[3*n:], last[:], stdBase64) == 0 || room[size] != 0 {
		return dst, false
	}
	return dst[:len(dst)+size], true
}

func appendJWT(dst, src []byte) []byte {
	header, rest, found := bytes.Cut(src, []byte{'.'})
	dst = appendBase64Digits(dst, header)
	if !found {
		return dst
	}
	claims, _, _ := bytes.Cut(rest, []byte{'.'})
	return appendBase64Digits(append(dst, '\n'), claims)
}

func appendBase32(dst, src []byte) []byte {
	size := len(src)/8*5 + len(src)%8*5/8
	dst, out := withRoom(dst, size)
	for len(src) > 0 {
		group := src[:min(8, len(src))]
		var word uint64
		for _, c := range group {
			word = word<<5 | uint64(base32Values.of[c]&31)
		}
		binary.BigEndian.PutUint64(out, word<<(64-5*len(group)))
		out, src = out[5:], src[len(group):]
	}
	return dst[:len(dst)+size]
}

func appendHex(dst, src []byte) []byte {
	size := (len(src) + 1) / 2
	dst, out := withRoom(dst, size)
	i := 0
	if canVector && len(src) >= 32 {
		i = hexVector(out, src, &hexValues.rows) / 2
	}
	for ; i < len(src)/2; i++ {
		out[i] = hexValues.of[src[2*i]]<<4 | hexValues.of[src[2*i+1]]&15
	}
	if len(src)%2 == 1 {
		out[size-1] = hexValues.of[src[len(src)-1]] << 4
	}
	return dst[:len(dst)+size]
}
