//go:build !purego

package cpu

import (
	"unsafe"

	"golang.org/x/sys/cpu"

	"vyred/internal/kernel"
	"vyred/ops"
)

// canVector reports whether the routines below can run. Tests hold the portable code to the same results.
var canVector = cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasBMI2

// canSymbols says the same of the lexer's routines.
var canSymbols = canVector

// classifyVector is matcher.classify, 32 bytes at a time, with a sharper test for prefixes.
//
//go:noescape
func classifyVector(marks *blockMarks, text, packed []byte, size int, filters *nibbleFilters)

// probeVector is wordFilter.probe.
//
//go:noescape
func probeVector(marks *blockMarks, text []byte, size int, filter *wordFilter, carry uint64)

// findRunsVector is runShifts.findRuns, four groups at a time.
//
//go:noescape
func findRunsVector(marks *blockMarks, size int, shifts *runShifts)

// Assembly sees only its own package's constants and types.
//
//nolint:unused // sift_amd64.s uses them.
const (
	sieveFold, sieveMultiplier = kernel.SieveFold, kernel.SieveMultiplier
	sieveMask                  = unsafe.Offsetof(kernel.Sieve{}.Mask)
	sieveShift                 = unsafe.Offsetof(kernel.Sieve{}.Shift)
	sieveWords                 = unsafe.Offsetof(kernel.Sieve{}.Words)
)

// siftVector is siftScratch.siftPortably.
//
//go:noescape
func siftVector(scratch *siftScratch, text []byte, size int, sieve *kernel.Sieve)

// strideVector is siftScratch.stridePortably.
//
//go:noescape
func strideVector(scratch *siftScratch, text []byte, size int, sieve *strider)

// listVector is the loop of listMarks, for whole groups of 64 marks.
//
//go:noescape
func listVector(offsets *int32, marks []byte) int

// findRunStartsVector lists the offsets at which a run may start that fits the probe, in whole groups of text until
// found is nearly full. It returns how much text it took, and reads the probe's distances past that.
//
//go:noescape
func findRunStartsVector(found *runStarts, text []byte, packed *byte, probe *runProbe) (taken, count int)

// markClassVector marks the bytes of a class, in whole groups.
//
//go:noescape
func markClassVector(marks *byte, packed []byte, class ops.Class)

// markBracketsVector is the loop of markBrackets, for whole groups.
//
//go:noescape
func markBracketsVector(groups []BracketGroup, text, packed *byte, opener, closer byte, class ops.Class)

// sieveRunsVector is the inner loop of RunSieve.fill.
//
//go:noescape
func sieveRunsVector(sieve *RunSieve, text, inside *byte, starts []int32, bit uint64)

//go:noescape
func prefetch(text, packed *byte, matches []ops.Match)

// base64Vector decodes blocks of 32 digits up to the first that holds a foreign byte, and returns how
// many digits it took. It writes 4 bytes past their output.
//
//go:noescape
func base64Vector(out, src []byte, rows *digitRows) int

// hexVector decodes every whole block of 32 digits, and returns how many digits it took.
//
//go:noescape
func hexVector(out, src []byte, rows *digitRows) int

// splitVector cuts the first size bytes of block.text into symbols. It fills starts and symbols, and
// returns how many there are. Past size the text must be blank up to a multiple of 64.
//
//go:noescape
func splitVector(block *symbolBlock, size int, alphabet *alphabet) int

// stepVector runs the symbols from run.at on, up to one that is unknown or left to the byte table.
//
//go:noescape
func stepVector(run *symbolRun)

// streamVector fills whole cache lines, of which there is at least one.
//
//go:noescape
func streamVector(dst []byte, src *byte)
