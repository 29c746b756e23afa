package lsp

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"strconv"
)

// tokenFields is how many numbers encode one token.
const tokenFields = 5

// tokenList holds the numbers of semantic tokens as unsigned varints. Nearly each takes one byte, and a minified file
// has millions.
type tokenList []byte

// varintMore is set in each byte of a varint but the last.
const varintMore = 0x80

func (l tokenList) add(numbers [tokenFields]uint32) tokenList {
	for _, n := range numbers {
		l = binary.AppendUvarint(l, uint64(n))
	}
	return l
}

func (l tokenList) numbers() (count int) {
	for _, b := range l {
		if b < varintMore {
			count++
		}
	}
	return count
}

// cut returns the first token and the rest.
func (l tokenList) cut() (first, rest tokenList) {
	end := 0
	for numbers := 0; numbers < tokenFields; end++ {
		if l[end] < varintMore {
			numbers++
		}
	}
	return l[:end], l[end:]
}

// cutLast returns all but the last token, and that.
func (l tokenList) cutLast() (rest, last tokenList) {
	start := len(l)
	for range tokenFields {
		for start--; start > 0 && l[start-1] >= varintMore; {
			start--
		}
	}
	return l[:start], l[start:]
}

// json returns the numbers as an array between two pieces of JSON, in one allocation.
func (l tokenList) json(before, after string) encodedJSON {
	size := len(before) + len("[]") + len(after)
	for _, b := range l {
		// A byte takes at most a comma and three digits.
		size += len("0,")
		if b >= 10 {
			size += len("00")
		}
	}
	out := append(append(make([]byte, 0, size), before...), '[')
	for len(l) > 0 {
		n, width := binary.Uvarint(l)
		out, l = append(strconv.AppendUint(out, n, 10), ','), l[width:]
	}
	return append(append(bytes.TrimSuffix(out, []byte(",")), ']'), after...)
}

// delta returns the result with at most one edit, of whole tokens, that turns before into after.
func delta(id string, before, after tokenList) encodedJSON {
	start := 0
	for ; len(before) > 0; start += tokenFields {
		token, rest := before.cut()
		if !bytes.HasPrefix(after, token) {
			break
		}
		before, after = rest, after[len(token):]
	}
	for len(before) > 0 && len(after) > 0 {
		restBefore, old := before.cutLast()
		restAfter, token := after.cutLast()
		if !bytes.Equal(old, token) {
			break
		}
		before, after = restBefore, restAfter
	}
	if len(before)+len(after) == 0 {
		return fmt.Appendf(nil, `{"resultId":%q,"edits":[]}`, id)
	}
	return after.json(fmt.Sprintf(`{"resultId":%q,"edits":[{"start":%d,"deleteCount":%d,"data":`, id, start, before.numbers()), "}]}")
}
