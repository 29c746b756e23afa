package js

import (
	"strings"

	"vyred/internal/blob"
	"vyred/internal/value"
)

// unpack undoes the packer that starts function(p,a,c,k,e,d): each word of p is a number, in base a, that
// picks a word of k.
func (a *analysis) unpack(c *call) (jsValue, bool) {
	f := c.callee.function
	if f.params.Text != "(" || !strings.HasPrefix(strings.ReplaceAll(a.Text[f.params.Start:min(f.body, f.params.Start+32)], " ", ""), "(p,a,c,k,e,") {
		return jsValue{}, false
	}
	packed, base, words := a.argument(c, 0), int(a.argument(c, 1).number), a.argument(c, 3)
	source, known := a.string(packed)
	if !known || words.kind != isList || base < 2 || base > 62 {
		return jsValue{trail: packed.origin().Then(value.StepTable)}, true
	}
	const digits = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	var out []byte
	for pos := 0; pos < len(source) && !a.Exhausted(); {
		end, index := pos, 0
		for ; end < len(source) && blob.IsWord(source[end]) && source[end] != '$'; end++ {
			index = min(index*base+strings.IndexByte(digits, source[end]), 1<<24)
		}
		word := source[pos:max(end, pos+1)]
		if pos += len(word); end > pos-len(word) && index >= 0 && index < len(words.list.items) {
			if replacement, _ := a.string(words.list.items[index]); replacement != "" {
				word = replacement
			}
		}
		out = append(out, word...)
		a.Work += 1 + len(word)>>2
	}
	return text(packed.data.Step(value.StepTable, out)), true
}
