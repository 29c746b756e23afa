//go:build !cpuonly

package gpu

import (
	"sync"

	"vyred/internal/device"
	"vyred/ir"
)

// A copy has the queue to itself. Where kernels can reach staging memory, a large one is a dispatch instead, so that the bus carries
// text one way and classes the other while further kernels run.

const (
	quad, copyGroup = 16, 256
	// A smaller copy is over before a dispatch would have begun.
	leastCopiedByKernel = 256 << 10
	// So many groups fill the bus. More would only hold up the other kernels, above all with writes.
	uploadGroups, downloadGroups = 32, 8
)

var copyKernel = sync.OnceValue(func() *ir.Module {
	return ir.MustValidate(ir.NewProgram("copy", copyGroup, func(k *ir.Builder) {
		src, dst := k.Input("src"), k.Output("dst")
		from, to, quads := k.Param("from"), k.Param("to"), k.Param("quads")
		k.ForStep(k.GlobalID(), quads, k.Groups().Mul(copyGroup), func(i ir.Value) {
			words := src.Load4(from.Add(i))
			dst.Store4(to.Add(i), words[0], words[1], words[2], words[3])
		})
	}))
})

// asDispatch returns a command that does the same, with copyKernel if that can do it.
func asDispatch(c *device.Command) *device.Command {
	if c.Src.Size < leastCopiedByKernel || c.Src.Size > device.DefaultLimits.MaxBinding-device.Alignment || (c.Src.Offset|c.Dst.Offset|c.Src.Size)%quad != 0 {
		return c
	}
	d := &device.Command{Kernel: copyKernel(), Groups: uploadGroups, MaxGroups: uploadGroups}
	if c.Dst.Memory.(*memory).staging {
		d.Groups = downloadGroups
	}
	for _, b := range []device.Buffer{c.Src, c.Dst} {
		skipped := b.Offset % device.Alignment
		d.Buffers = append(d.Buffers, device.Buffer{Memory: b.Memory, Offset: b.Offset - skipped, Size: b.Size + skipped})
		d.Params = append(d.Params, uint32(skipped/quad))
	}
	d.Params = append(d.Params, uint32(c.Src.Size/quad))
	return d
}
