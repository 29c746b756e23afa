package lex

import (
	"strings"

	"vyred/ops"
)

// Operators holds those of several characters by their first.
type Operators [128][]string

// OperatorsOf takes a list with blanks in it, the longer ones first.
func OperatorsOf(list string) *Operators {
	var all Operators
	for op := range strings.FieldsSeq(list) {
		all[op[0]] = append(all[op[0]], op)
	}
	return &all
}

// joins marks the characters that operators of several characters are made of.
var joins = func() (set [256]bool) {
	for _, c := range "=<>!&|+-*/%^?.:~" {
		set[c] = true
	}
	return set
}()

func (s *Source) operatorLen(pos int) int {
	if rest := s.Text[pos:]; len(rest) > 1 && joins[rest[1]] && joins[rest[0]] && s.syntax.Operators != nil {
		return s.longOperatorLen(pos)
	}
	return 1
}

func (s *Source) longOperatorLen(pos int) int {
	rest := s.Text[pos:]
	for _, op := range s.syntax.Operators[rest[0]] {
		if op[1] == rest[1] && (len(op) == 2 || strings.HasPrefix(rest, op)) && s.Map.At(pos+len(op)-1) == ops.Operator {
			return len(op)
		}
	}
	return 1
}

func (s *Source) joinsAt(i int) bool { return joins[s.Text[i]] && s.Map.At(i) == ops.Operator }

func (s *Source) operatorStart(end int) int {
	start := end - 1
	if !joins[s.Text[start]] {
		return start
	}
	for start > 0 && s.joinsAt(start-1) {
		if start--; end-start > longOperators {
			return s.startInLongRun(end)
		}
	}
	for {
		next := start + s.operatorLen(start)
		if next >= end {
			return start
		}
		start = next
	}
}
