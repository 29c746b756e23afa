// Package backend routes batches of op work to the CPU or to a GPU.
//
// The GPU is driven by a worker, a child process of the same executable, because the native library and
// the driver can print, hang or abort. Texts and results cross in shared memory; pipes carry only where
// they lie.
package backend

import "fmt"

// Mode says where op work runs.
type Mode int

const (
	// Auto uses a hardware GPU for large amounts of work, and the CPU for the rest and after any fault.
	Auto Mode = iota
	// GPU sends every batch to WebGPU, a software adapter included, and fails without one.
	GPU
	// CPU never loads the native library.
	CPU
)

var modeNames = [...]string{Auto: "auto", GPU: "gpu", CPU: "cpu"}

func (m Mode) String() string { return modeNames[m] }

// ParseMode is the inverse of String.
func ParseMode(name string) (Mode, error) {
	for m, known := range modeNames {
		if name == known {
			return Mode(m), nil
		}
	}
	return Auto, fmt.Errorf("unknown backend %q; use auto, gpu or cpu", name)
}
