//go:build !purego

package cpu

import (
	"encoding/binary"
	"math/bits"
	"sync/atomic"
	"unsafe"
)

// canSymbols is true, since every such processor has NEON.
const canSymbols = true

// kindMarks has a bit for each of 32 bytes.
type kindMarks struct {
	letters, inWords uint32
	// inside marks blanks, and the bytes that go on with a high run. rare marks those that may start a keyword.
	inside, rare uint32
}

// classifySymbols writes the codes, ends and kinds of size bytes, which is a multiple of 64.
//
//go:noescape
func classifySymbols(block *symbolBlock, size int, filter *[4][16]byte, kinds *kindMarks)

// gatherSymbols makes symbols of the codes that starts picks, and returns how many there are.
//
//go:noescape
func gatherSymbols(block *symbolBlock, size int) int

// splitVector cuts the first size bytes of block.text into symbols. It fills starts and symbols, and
// returns how many there are. Past size the text must be blank up to a multiple of 64.
func splitVector(block *symbolBlock, size int, a *alphabet) int {
	var kinds [blockSize / 64][2]kindMarks
	size = (size + 63) &^ 63
	classifySymbols(block, size, &a.filter, &kinds[0][0])
	clear(block.ends[size:][:keyLen])
	join := func(low, high uint32) uint64 { return uint64(low) | uint64(high)<<32 }
	for group, sum, carry := 0, uint64(0), uint64(0); group < size/64; group++ {
		low, high := &kinds[group][0], &kinds[group][1]
		letters, inWords := join(low.letters, high.letters), join(low.inWords, high.inWords)
		// Adding the letters to the word bytes carries from a word's first letter to its end.
		sum, carry = bits.Add64(inWords, letters, carry)
		starts := ^(join(low.inside, high.inside) | inWords&^(sum^letters))
		block.starts[group] = starts
		for suspects := starts & letters & join(low.rare, high.rare); suspects != 0; suspects &= suspects - 1 {
			at := 64*group + bits.TrailingZeros64(suspects)
			ends := binary.LittleEndian.Uint64(block.ends[at+1:])
			key := (binary.LittleEndian.Uint64(block.text[at:]) | ends) & (ends ^ (ends - 1))
			if slot := a.slot(key); a.keys[slot] == key {
				block.codes[at] ^= a.changes[slot]
			}
		}
	}
	return gatherSymbols(block, size)
}

// stepVector runs the symbols from run.at on, up to one that is unknown or left to the byte table.
// Other goroutines fill the table meanwhile, and here only an atomic load sees their stores in order.
func stepVector(run *symbolRun) {
	block, states, rows := run.block, unsafe.Pointer(run.states), unsafe.Pointer(run.rows)
	at, top, state := run.at, run.top, run.state
	load := func(offset uint32) uint32 { return (*atomic.Uint32)(unsafe.Add(states, offset)).Load() }
	for {
		symbol := uint32(block.symbols[at])
		slot := state + 4*symbol
		next := load(slot)
		if int32(next) > 0 && load(4*symbol) == 0 {
			block.classes[at] = byte(load(state+4*classSlots+symbol&^3) >> (symbol % 4 * 8))
			at, state = at+1, next
			continue
		}
		for looked := false; ; looked = true {
			cell := (*symbolCell)(unsafe.Add(rows, block.stack[top]+next&^flagged(0, 0)))
			if top += int(cell.depth >> 2); cell.depth >= 0 {
				block.stack[top] = uint32(cell.top)
			}
			if block.classes[at], next = cell.classes, cell.next; looked || int32(next) > 0 || next&cellLook == 0 {
				break
			}
			slot = next - flagged(0, cellLook) + 4*uint32(block.symbols[at+1])
			next = load(slot)
		}
		if int32(next) > 0 {
			at, state = at+1, next
			continue
		}
		if next&cellAgain != 0 {
			// Only here can the stack outgrow one frame a symbol.
			if state, next = next-flagged(0, cellAgain), cellSlow; top < stackLimit {
				continue
			}
		}
		run.at, run.top, run.state, run.slot, run.flags = at, top, state, slot, next
		return
	}
}
