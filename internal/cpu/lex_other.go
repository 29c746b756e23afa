//go:build (!amd64 && !arm64) || purego

package cpu

// canSymbols is false, so nothing calls the routines below.
const canSymbols = false

func splitVector(*symbolBlock, int, *alphabet) int { panic(noVector) }

func stepVector(*symbolRun) { panic(noVector) }

func spreadVector(*byte, *symbolBlock, int, *byte) { panic(noVector) }

func skipVector(*byte, []byte, uint32, byte) int { panic(noVector) }

func packVector(_, _ []byte) int { panic(noVector) }
