package js

import (
	"strings"

	"vyred/internal/blob"
	"vyred/internal/value"
)

var packerParameters = strings.Fields("( p , a , c , k , e ,")

// unpack undoes the packer that starts function(p,a,c,k,e,d): each word of p is a number, in base a, that
// picks a word of k.
func (ev *evaluator) unpack(c *call) (jsValue, bool) {
	f := c.callee.function
	t := f.params
	for _, want := range packerParameters {
		if t.Text != want {
			return jsValue{}, false
		}
		t = ev.after(t)
	}
	packed, base, words := ev.argument(c, 0), int(ev.argument(c, 1).number), ev.argument(c, 3)
	source, known := ev.string(packed)
	if !known || words.kind != isList || base < 2 || base > 62 {
		return jsValue{trail: packed.origin().Then(value.StepTable)}, true
	}
	const digits = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	var out []byte
	for pos := 0; pos < len(source) && !ev.Exhausted(); {
		if !ev.CanHold(2 * len(out)) {
			return jsValue{trail: packed.origin().Then(value.StepTable).Or(value.Abandoned(limitMemory))}, true
		}
		end, index := pos, 0
		for ; end < len(source) && blob.IsWord(source[end]) && source[end] != '$'; end++ {
			index = min(index*base+strings.IndexByte(digits, source[end]), len(words.list.items))
		}
		word := source[pos:max(end, pos+1)]
		if pos += len(word); end > pos-len(word) && index >= 0 && index < len(words.list.items) {
			if replacement, _ := ev.string(words.list.items[index]); replacement != "" {
				word = replacement
			}
		}
		out = append(out, word...)
		ev.Work += 1 + len(word)>>2
	}
	return text(packed.data.Step(value.StepTable, out)), true
}
