package transducer

import (
	"encoding/binary"
	"errors"
	"slices"
	"strings"
)

// A stored table is a tableHeader, the frames, seeds, families and words, and then the entries, state by
// state, as runs: a count and an entry, both varints. Only the build that holds it reads it, so it has no version.
type tableHeader struct {
	Column                         [EndOfText + 1]uint32
	RowBase, RowLen                uint32
	Label                          byteSet
	FirstNibble                    Frame
	SeedCount, StateCount, Entries uint32
	WordBytes                      uint32
}

// MarshalBinary returns the table in the form that UnmarshalBinary reads.
func (t *Table) MarshalBinary() (data []byte, err error) {
	words := []byte(strings.Join(t.Words, " "))
	header := tableHeader{
		t.Column, t.RowBase, t.RowLen, t.label, t.firstNibble,
		uint32(len(t.Seeds)), uint32(len(t.Family)), uint32(len(t.Entries)), uint32(len(words)),
	}
	for _, part := range []any{header, t.frames, t.Seeds, t.Family, words} {
		if data, err = binary.Append(data, binary.LittleEndian, part); err != nil {
			return nil, err
		}
	}
	states := len(t.Family)
	for rest := transposed(t.Entries, int(t.RowBase)/states, states); len(rest) > 0; {
		run := 1
		for run < len(rest) && rest[run] == rest[0] {
			run++
		}
		data, rest = binary.AppendUvarint(binary.AppendUvarint(data, uint64(run)), uint64(rest[0])), rest[run:]
	}
	return data, nil
}

// UnmarshalBinary fills the table from what MarshalBinary returned.
func (t *Table) UnmarshalBinary(data []byte) error {
	var h tableHeader
	n, err := binary.Decode(data, binary.LittleEndian, &h)
	if err != nil {
		return err
	}
	*t = Table{
		Entries: make([]Entry, h.Entries), Column: h.Column, RowBase: h.RowBase, RowLen: h.RowLen,
		Seeds: make([]State, h.SeedCount), Family: make([]uint16, h.StateCount),
		frames: make([]frameInfo, h.RowLen), label: h.Label, firstNibble: h.FirstNibble,
	}
	words := make([]byte, h.WordBytes)
	for _, part := range []any{t.frames, t.Seeds, t.Family, words} {
		data = data[n:]
		if n, err = binary.Decode(data, binary.LittleEndian, part); err != nil {
			return err
		}
	}
	data, t.Words = data[n:], slices.Collect(strings.FieldsSeq(string(words)))
	for rest := t.Entries; len(rest) > 0; {
		run, first := binary.Uvarint(data)
		e, second := binary.Uvarint(data[max(first, 0):])
		if first <= 0 || second <= 0 || run > uint64(len(rest)) {
			return errors.New("transducer: the entries are cut short")
		}
		for i := range rest[:run] {
			rest[i] = Entry(e)
		}
		data, rest = data[first+second:], rest[run:]
	}
	t.Entries = transposed(t.Entries, len(t.Family), int(t.RowBase)/len(t.Family))
	return nil
}

// transposed returns the entries with the matrix that they start with turned over.
func transposed(entries []Entry, lines, width int) []Entry {
	turned := make([]Entry, len(entries))
	for line := range lines {
		for i, e := range entries[line*width:][:width] {
			turned[i*lines+line] = e
		}
	}
	copy(turned[lines*width:], entries[lines*width:])
	return turned
}
