//go:build !cpuonly

package gpu

import (
	"encoding/binary"
	"errors"
	"slices"
	"sync"

	"vyred/internal/device"
	"vyred/ir"
)

// wgpu reports a Metal command buffer that failed as done, which would leave an earlier batch's output in
// place of a result. So each submission has a serial that the device must write into a receipt. One
// word at the end would not do: wgpu makes a command buffer of each pass and of each run of copies, and
// those after a failed one can still run. Each of them ends by signing a word of its own.

const receiptBytes = (4*(2*maxPasses+1) + device.Alignment - 1) / device.Alignment * device.Alignment

var signKernel = sync.OnceValue(func() *ir.Module {
	return ir.MustValidate(ir.NewProgram("sign", 1, func(k *ir.Builder) {
		k.Output("receipt").Store(k.Param("word"), k.Param("serial"))
	}))
})

// openReceipt stages the serial in the first uniform slot.
func (r *recording) openReceipt() {
	r.serial, r.slots = r.device.submissions.Add(1), 1
	binary.LittleEndian.PutUint32(r.frame.staged.mapped, r.serial)
}

// signCopies ends a run of copies, if there is one.
func (r *recording) signCopies() {
	if r.copying {
		r.copy(device.Buffer{Memory: r.frame.receipt, Offset: 4 * int(r.signed), Size: 4}, device.Buffer{Memory: r.frame.staged, Size: 4})
		r.signed, r.copying = r.signed+1, false
	}
}

// signing returns the dispatch that ends a pass.
func (r *recording) signing() step {
	r.signed++
	return step{Command: &device.Command{
		Kernel: signKernel(), Groups: 1, MaxGroups: 1, Params: []uint32{r.signed - 1, r.serial},
		Buffers: []device.Buffer{{Memory: r.frame.receipt, Size: receiptBytes}},
	}}
}

// returnReceipt is the last command, and so vouches for the copies just before it.
func (r *recording) returnReceipt() {
	if r.signed == 0 {
		r.signCopies()
	}
	size := 4 * int(r.signed)
	r.copy(device.Buffer{Memory: r.frame.returned, Size: size}, device.Buffer{Memory: r.frame.receipt, Size: size})
}

func (r *recording) checkReceipt() error {
	if slices.ContainsFunc(device.Words(r.frame.returned.mapped)[:r.signed], func(word uint32) bool { return word != r.serial }) {
		r.device.fail(errors.New("the driver reported work as done that it did not run"))
	}
	return r.device.err()
}
