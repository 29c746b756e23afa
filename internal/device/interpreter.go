package device

import (
	"time"
)

// Interpreter is a Device that runs kernels in the IR interpreter, on the goroutine that submits them.
type Interpreter struct{}

type hostMemory struct{ words []uint32 }

func (m *hostMemory) Bytes() []byte {
	return BytesOf(m.words)
}

func (m *hostMemory) Release() { m.words = nil }

// Adapter implements Device.
func (Interpreter) Adapter() string { return "IR interpreter" }

// Allocate implements Device.
func (Interpreter) Allocate(_ Kind, size int) (Memory, error) {
	return &hostMemory{make([]uint32, size/4)}, nil
}

// Run implements Device.
func (Interpreter) Run(commands []Command, timed bool) error {
	for i, c := range commands {
		switch {
		case c.Kernel != nil:
			buffers := make([][]uint32, len(c.Buffers))
			for j, b := range c.Buffers {
				b.Size = AlignUp(b.Size, 4)
				buffers[j] = Words(b.bytes())
			}
			start := time.Now()
			if err := c.Kernel.Run(c.Groups, buffers, c.Params...); err != nil {
				return err
			}
			if timed {
				commands[i].Elapsed = time.Since(start)
			}
		case c.Src.Memory != nil:
			copy(c.Dst.bytes(), c.Src.bytes())
		default:
			clear(c.Dst.bytes())
		}
	}
	return nil
}

// Close implements Device.
func (Interpreter) Close() error { return nil }
