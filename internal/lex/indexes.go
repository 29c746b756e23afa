package lex

import "sync"

// indexes is what a source builds to answer many questions. Its storage passes from one source to the next.
type indexes struct {
	brackets [len(openers)]bracketIndex
	sieve    sieve
}

var spareIndexes = sync.Pool{New: func() any { return new(indexes) }}

func (s *Source) indexes() *indexes {
	if s.built == nil {
		s.built = spareIndexes.Get().(*indexes)
		s.built.sieve.made = s.built.sieve.made[:0]
	}
	return s.built
}

// Release gives up the storage of a source that will not be used again.
func (s *Source) Release() {
	if s.built != nil {
		spareIndexes.Put(s.built)
	}
	s.built, s.brackets = nil, [len(openers)]brackets{}
}
