package device

import (
	"math/bits"
	"slices"
	"time"
)

const (
	minBlock = 64 << 10
	// maxIdle is how long a block outlives its last use, so that one huge batch does not hold its memory for good. It is
	// a time, since hundreds of small batches may come between two large ones, and a large block takes long to make.
	maxIdle = time.Minute
)

// pool reuses a lane's memory, since allocating and mapping cost far more than a small batch.
type pool struct {
	device Device
	blocks []block
}

type block struct {
	Buffer
	kind Kind
	busy bool
	used time.Time
	// constant is the table that the block holds for Lane.Constant.
	constant []uint32
}

// take returns the whole of a block of at least size bytes.
func (p *pool) take(kind Kind, size int) (Buffer, error) {
	size = blockSize(size)
	var best *block
	for i := range p.blocks {
		b := &p.blocks[i]
		if b.kind == kind && !b.busy && b.constant == nil && size <= b.Size && b.Size <= 16*size && (best == nil || b.Size < best.Size) {
			best = b
		}
	}
	if best == nil {
		memory, err := p.device.Allocate(kind, size)
		if err != nil {
			return Buffer{}, err
		}
		p.blocks = append(p.blocks, block{Buffer: Buffer{Memory: memory, Size: size}, kind: kind})
		best = &p.blocks[len(p.blocks)-1]
	}
	best.busy, best.used = true, time.Now()
	return best.Buffer, nil
}

// blockSize rounds up to one of two sizes for each doubling, so that similar batches share blocks.
func blockSize(size int) int {
	size = max(size, minBlock)
	return AlignUp(size, 1<<(bits.Len(uint(size))-2))
}

func (p *pool) put(m Memory) {
	for i := range p.blocks {
		if p.blocks[i].Memory == m {
			p.blocks[i].busy = false
		}
	}
}

func (p *pool) find(constant []uint32) (Buffer, bool) {
	for i := range p.blocks {
		if b := &p.blocks[i]; len(b.constant) == len(constant) && &b.constant[0] == &constant[0] {
			b.used = time.Now()
			return b.Slice(0, 4*len(constant)), true
		}
	}
	return Buffer{}, false
}

func (p *pool) keep(m Memory, constant []uint32) {
	for i := range p.blocks {
		if p.blocks[i].Memory == m {
			p.blocks[i].constant = constant
		}
	}
}

func (p *pool) forgetConstants() {
	for i := range p.blocks {
		p.blocks[i].constant = nil
	}
}

func (p *pool) endBatch() {
	for i := range p.blocks {
		p.blocks[i].busy = false
	}
	p.release(maxIdle)
}

// release frees the blocks that have been idle for at least some time.
func (p *pool) release(idle time.Duration) {
	before := time.Now().Add(-idle)
	p.blocks = slices.DeleteFunc(p.blocks, func(b block) bool {
		isOld := !b.used.After(before)
		if isOld {
			b.Memory.Release()
		}
		return isOld
	})
}
