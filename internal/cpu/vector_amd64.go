//go:build !purego

package cpu

import "golang.org/x/sys/cpu"

// canVector reports whether the routines below can run. Tests hold the portable code to the same results.
var canVector = cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasBMI2

// classifyVector is matcher.classify, 32 bytes at a time, with a sharper test for prefixes.
//
//go:noescape
func classifyVector(marks *blockMarks, text []byte, size int, prefixes, wordPrefixes *nibbleFilter)

// probeVector is wordFilter.probe.
//
//go:noescape
func probeVector(marks *blockMarks, text []byte, size int, filter *wordFilter, carry uint64)

// findRunsVector is runShifts.findRuns, four groups at a time.
//
//go:noescape
func findRunsVector(marks *blockMarks, size int, shifts *runShifts)

// base64Vector decodes blocks of 32 digits up to the first that holds a foreign byte, and returns how
// many digits it took. It writes 4 bytes past their output.
//
//go:noescape
func base64Vector(out, src []byte, rows *digitRows) int

// hexVector decodes every whole block of 32 digits, and returns how many digits it took.
//
//go:noescape
func hexVector(out, src []byte, rows *digitRows) int

// lexVector is transducer.Table.Run. It stops early at a byte that it leaves to Go, reads up to 32 bytes
// past its text, and writes as far past its classes, whose high halves it leaves arbitrary.
//
//go:noescape
func lexVector(run *vectorRun)

// packVector packs every whole block of 64 classes, and returns how many classes it took.
//
//go:noescape
func packVector(packed, classes []byte) int
