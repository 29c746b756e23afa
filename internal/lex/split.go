package lex

// The lengths from which a run of literals, and one of operators, is split once and remembered. No operator is that long.
const longLiterals, longOperators = 256, 8

// splitRuns remembers how long runs of one class fall into tokens, which can only be read off from their start.
type splitRuns struct {
	// literals holds, for each long run of class String, the bounds of its literals from its start to its end. runAt has,
	// for each multiple of longLiterals, the number of the run that holds it, counted from 1.
	literals [][]int32
	runAt    []int32
	// operators has a bit for the start of each operator in a long run.
	operators []byte
}

func (s *Source) splitRuns() *splitRuns {
	if s.split == nil {
		s.split = new(splitRuns)
	}
	return s.split
}

// literalsAt returns the bounds in the long run that holds byte i, if that has been split.
func (r *splitRuns) literalsAt(i int) []int32 {
	if r == nil || r.runAt == nil {
		return nil
	}
	for _, number := range r.runAt[i/longLiterals:][:2] {
		if number == 0 {
			continue
		}
		if run := r.literals[number-1]; int(run[0]) <= i && i < int(run[len(run)-1]) {
			return run
		}
	}
	return nil
}

func (s *Source) splitLiterals(start, end int) []int32 {
	r := s.splitRuns()
	if r.runAt == nil {
		r.runAt = make([]int32, len(s.Text)/longLiterals+2)
	}
	for i := (start + longLiterals - 1) / longLiterals; i*longLiterals < end; i++ {
		r.runAt[i] = int32(len(r.literals) + 1)
	}
	run := []int32{int32(start)}
	for start < end {
		start = s.literalEnd(start, end)
		run = append(run, int32(start))
	}
	r.literals = append(r.literals, run)
	return run
}

// startInLongRun returns the start of the operator that holds the byte before end, with longOperators more before that.
func (s *Source) startInLongRun(end int) int {
	r := s.splitRuns()
	if r.operators == nil {
		r.operators = make([]byte, len(s.Text)/8+1)
	}
	for {
		for at := end - 1; at >= end-longOperators; at-- {
			if r.operators[at/8]>>(at%8)&1 != 0 {
				return at
			}
		}
		at := end - 1
		for at > 0 && s.joinsAt(at-1) {
			at--
		}
		for s.Note(at, end); at < end || at < len(s.Text) && s.joinsAt(at); at += s.operatorLen(at) {
			r.operators[at/8] |= 1 << (at % 8)
		}
	}
}
