package ir

import (
	"fmt"
	"sync"

	"vyred/ir/internal/interp"
	"vyred/ir/internal/tree"
)

// Module is a validated kernel. It never changes, and is safe for concurrent use.
type Module struct {
	fn   *tree.Func
	code func() *interp.Code
}

func newModule(fn *tree.Func) *Module {
	return &Module{fn, sync.OnceValue(func() *interp.Code { return interp.Compile(fn, MaxIterations) })}
}

// Name returns the kernel's name.
func (m *Module) Name() string { return m.fn.Name }

// GroupSize returns the number of invocations in a group.
func (m *Module) GroupSize() int { return m.fn.GroupSize }

// NumBuffers returns the number of buffers that a dispatch binds.
func (m *Module) NumBuffers() int { return len(m.fn.Buffers) }

// NumParams returns the number of parameters that a dispatch sets.
func (m *Module) NumParams() int { return len(m.fn.Params) }

// Writes reports whether the kernel declared its i'th buffer as an output.
func (m *Module) Writes(i int) bool { return m.fn.Buffers[i].Array.Space == tree.Output }

// Tree returns the kernel's nodes to the back ends under this package. It is not for other callers.
func (m *Module) Tree() *tree.Func { return m.fn }

// Run interprets a dispatch of the given number of groups on the calling goroutine.
func (m *Module) Run(groups int, buffers [][]uint32, params ...uint32) error {
	if len(buffers) != m.NumBuffers() || len(params) != m.NumParams() {
		return fmt.Errorf("ir: kernel %s takes %d buffers and %d parameters, not %d and %d",
			m.Name(), m.NumBuffers(), m.NumParams(), len(buffers), len(params))
	}
	if err := m.code().Run(groups, buffers, params); err != nil {
		return fmt.Errorf("ir: kernel %s: %w", m.Name(), err)
	}
	return nil
}
