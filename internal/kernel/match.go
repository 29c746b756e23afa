package kernel

import (
	"sync"

	"vyred/ir"
)

// MatchChunk is how many bytes one invocation of Match looks for the ends of matches in.
const MatchChunk = 256

// The words of a span, a text in which Match searches. All but the first are offsets in the text buffer.
const (
	// SpanPosition is the position of the span's first chunk. Chunks start at SpanFrom, rounded down to a
	// multiple of MatchReach, and reach MatchReach past SpanTo or to SpanEnd. Positions number the bytes of
	// all spans' chunks in order.
	SpanPosition = iota
	SpanStart
	SpanEnd
	// SpanFrom and SpanTo bound where a match may start.
	SpanFrom
	SpanTo
	SpanWords
)

// The words at the head of Match's output, which must be zero at first. A pair of words follows for each
// match, in no order: 0 for an encoded run or else 1 plus the literal's index, and the position of its start.
const (
	MatchCount = iota
	// MatchOverflow is set if a match did not fit. MatchCount is then only an estimate.
	MatchOverflow
	MatchHeaderWords
)

// tokenFilter reports whether the class of a byte is in a set.
var tokenFilter = ir.NewFunc("token_filter", func(f *ir.Builder) {
	classes, at, set := f.ArrayArg("classes"), f.Arg("at", ir.U32), f.Arg("set", ir.U32)
	f.Return(set.Shr(classes.Nibble(at)).Has(1))
})

var appendMatch = ir.NewFunc("append_match", func(f *ir.Builder) {
	out, pattern, position := f.ArrayArg("out"), f.Arg("pattern", ir.U32), f.Arg("position", ir.U32)
	slot := out.AtomicAdd(MatchCount, 1)
	f.If(slot.Lt(out.Len().Sub(MatchHeaderWords).Shr(1)), func() {
		at := slot.Shl(1).Add(MatchHeaderWords)
		out.Store(at, pattern)
		out.Store(at.Add(1), position)
	}).Else(func() { out.Store(MatchOverflow, 1) })
})

// spanAt returns the offset of the last span that starts at or before a position.
var spanAt = ir.NewFunc("span_at", func(f *ir.Builder) {
	spans, position := f.ArrayArg("spans"), f.Arg("position", ir.U32)
	low, count := f.Var("low", 0), f.Var("count", spans.Len().Div(SpanWords))
	f.While(func() ir.Value { return count.Gt(1) }, func() {
		half := count.Shr(1)
		middle := low.Add(half.Mul(SpanWords))
		low.SetIf(spans.Load(middle.Add(SpanPosition)).Le(position), middle)
		count.Set(count.Sub(half))
	})
	f.Return(low)
})

// Match is the DFA scan fused with the token filter, so only matches that survive leave the device.
//
// Buffers: the text, its classes, a MatchTable, the spans, and the output. Parameters: the first position
// and the position after the last at which a match may end, the length of an encoded run or 0, and its
// classes. Invocation i takes the i'th chunk from the one that holds the first position.
//
// No match is longer than MatchReach, so an invocation that starts that far before its chunk is in the
// true state when it gets there.
var Match = sync.OnceValue(func() *ir.Module {
	return ir.MustValidate(ir.NewProgram("match", 256, func(k *ir.Builder) {
		s := matchScan{
			k: k, text: k.Input("text"), classes: k.Input("classes"), table: k.Input("table"), bytes: k.Shared("bytes", 256),
		}
		spans := k.Input("spans")
		s.out = k.AtomicOutput("out")
		first, limit := k.Param("first"), k.Param("limit")
		encodedLen := k.Param("encoded_len")
		s.encodedLen, s.encodedClasses = encodedLen.Eq(0).Select(^uint32(0), encodedLen), k.Param("encoded_classes")

		s.bytes.Store(k.LocalID(), s.table.Load(k.LocalID()))
		k.Barrier()
		position := first.Div(MatchChunk).Add(k.GlobalID()).Mul(MatchChunk)
		k.ReturnIf(position.Ge(limit))

		span := k.Call(spanAt, spans, position)[0]
		field := func(word int) ir.Value { return spans.Load(span.Add(word)) }
		s.start, s.end, s.from, s.to = field(SpanStart), field(SpanEnd), field(SpanFrom), field(SpanTo)
		s.toPosition = field(SpanPosition).Sub(s.from.And(^uint32(MatchReach - 1)))
		chunk := position.Sub(s.toPosition)
		s.low = position.Max(first).Sub(s.toPosition)
		s.high = position.Add(MatchChunk).Min(limit).Sub(s.toPosition).Min(s.end)
		s.scan(chunk.Max(s.start.Add(MatchReach)).Sub(MatchReach))
	}))
})

// matchScan is one invocation's view of the search.
type matchScan struct {
	k                                *ir.Builder
	text, classes, table, bytes, out ir.Array
	encodedLen, encodedClasses       ir.Value
	// start, end, from and to are the span's. The invocation owns the matches whose last byte is at or
	// after low and before high.
	start, end, from, to, low, high ir.Value
	// toPosition is what turns an offset in the text buffer into a position.
	toPosition ir.Value
}

// scan reads whole quads. What it finds in the lead-in and in padding is dropped on the rare path, which
// keeps bounds checks out of the common one.
func (s matchScan) scan(leadIn ir.Value) {
	k := s.k
	state, run, upper := k.Var("state", rootState), k.Var("run", 0), k.Var("upper", 0)
	k.ForStep(leadIn, s.high, 16, func(quadAt ir.Value) {
		var words [4]ir.Var
		for i, word := range s.text.Load4(quadAt.Shr(4)) {
			words[i] = k.Var("word", word)
		}
		k.ForStep(0, 16, 4, func(wordAt ir.Value) {
			for i := range 4 {
				info := s.bytes.Load(words[0].Bits(8*i, 8))
				state.Set(s.table.Load(state.Add(info.And(byteColumn))))
				run.Set(info.Has(byteEncoded).Select(run.Add(1), 0))
				upper.Set(upper.Shl(1).Or(info.Shr(31)))
				k.If(state.Has(1).Or(run.Eq(s.encodedLen)), func() {
					s.found(quadAt.Add(wordAt).Add(i), state.Get(), run.Get(), upper.Get())
				})
			}
			for i := range 3 {
				words[i].Set(words[i+1])
			}
		})
	})
}

// found reports what ends with the byte at last.
func (s matchScan) found(last, state, run, upper ir.Value) {
	k := s.k
	k.If(last.Ge(s.low).And(last.Lt(s.high)), func() {
		after := last.Add(1)
		k.If(run.Eq(s.encodedLen), func() {
			s.report(k.Const(0), after.Sub(run), k.Call(tokenFilter, s.classes, last, s.encodedClasses)[0])
		})
		k.If(state.Has(1), func() {
			next := k.Var("ending", s.table.Load(state))
			k.Loop(func() {
				ending := next.Get()
				next.Inc(endingWords)
				field := func(word int) ir.Value { return s.table.Load(ending.Add(word)) }
				shape := field(endingShape)
				k.BreakIf(shape.Eq(0))
				k.ContinueIf(upper.And(field(endingCased)).Ne(field(endingUpper)))
				first := after.Sub(shape.And(0xff))
				k.If(shape.Has(endingIsWord), func() {
					k.If(first.Gt(s.start), func() { k.ContinueIf(s.isWordByte(first.Sub(1))) })
					k.If(after.Lt(s.end), func() { k.ContinueIf(s.isWordByte(after)) })
				})
				s.report(field(endingLiteral).Add(1), first, k.Call(tokenFilter, s.classes, first, shape.Shr(16))[0])
			})
		})
	})
}

func (s matchScan) isWordByte(at ir.Value) ir.Value {
	return s.bytes.Load(s.text.Byte(at)).Has(byteWord)
}

func (s matchScan) report(pattern, first, passesFilter ir.Value) {
	s.k.If(passesFilter.And(first.Ge(s.from)).And(first.Lt(s.to)), func() {
		s.k.Call(appendMatch, s.out, pattern, first.Add(s.toPosition))
	})
}
