//go:build !amd64 || purego

package cpu

import (
	"vyred/internal/kernel"
	"vyred/ops"
)

// canVector is false, so nothing calls the routines below.
const canVector = false

const noVector = "cpu: no vector routines on this platform"

func classifyVector(*blockMarks, []byte, []byte, int, *nibbleFilters) { panic(noVector) }

func probeVector(*blockMarks, []byte, int, *wordFilter, uint64) { panic(noVector) }

func findRunsVector(*blockMarks, int, *runShifts) { panic(noVector) }

func siftVector(*siftScratch, []byte, int, *kernel.Sieve) { panic(noVector) }

func strideVector(*siftScratch, []byte, int, *strider) { panic(noVector) }

func listVector(*int32, []byte) int { panic(noVector) }

func findRunStartsVector(*runStarts, []byte, *byte, *runProbe) (int, int) { panic(noVector) }

func markClassVector(*byte, []byte, ops.Class) { panic(noVector) }

func markBracketsVector(_ []BracketGroup, _, _ *byte, _, _ byte, _ ops.Class) { panic(noVector) }

func sieveRunsVector(_ *RunSieve, _, _ *byte, _ []int32, _ uint64) { panic(noVector) }

func prefetch(_, _ *byte, _ []ops.Match) { panic(noVector) }

func base64Vector(_, _ []byte, _ *digitRows) int { panic(noVector) }

func hexVector(_, _ []byte, _ *digitRows) int { panic(noVector) }

func streamVector([]byte, *byte) { panic(noVector) }
