//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// A byte's kind is the AND of one entry for its low nibble and one for its high nibble:
// 0x01 0-9, 0x02 A-O and a-o, 0x04 P-Z and p-z, 0x08 _, 0x10 $, 0x20 + - /.
DATA kindNibbles<>+0(SB)/8, $0x0707071707070705
DATA kindNibbles<>+8(SB)/8, $0x2A02220222060707
DATA kindNibbles<>+16(SB)/8, $0x04020C0201300000
DATA kindNibbles<>+24(SB)/8, $0
GLOBL kindNibbles<>(SB), RODATA|NOPTR, $32

#define SPLAT(value, x, y) MOVL $value, AX; VMOVD AX, x; VPBROADCASTB x, y

// NIBBLES leaves the low nibbles of 32 bytes in Y0 and the high ones in Y1.
#define NIBBLES(from) VMOVDQU from, Y0; VPSRLW $4, Y0, Y1; VPAND Y4, Y0, Y0; VPAND Y4, Y1, Y1

// LOOKUP looks the nibbles up in a pair of tables, and ANDs the results.
#define LOOKUP(low, high, into) \
	VBROADCASTI128 low, Y2; VBROADCASTI128 high, Y3; VPSHUFB Y0, Y2, Y2; VPSHUFB Y1, Y3, Y3; VPAND Y3, Y2, into

#define NARROW(low, high, into) LOOKUP(low, high, Y2); VPAND Y2, into, into

// STORE_NONZERO writes a bit for each byte of y that is not zero.
#define STORE_NONZERO(y, to) VPCMPEQB Y15, y, y; VPMOVMSKB y, AX; NOTL AX; MOVL AX, to

#define BY_CLASS(table, into) VBROADCASTI128 table, into; VPSHUFB Y11, into, into

// func classifyVector(marks *blockMarks, text, packed []byte, size int, filters *nibbleFilters)
TEXT ·classifyVector(SB), NOSPLIT, $0-72
	MOVQ  marks+0(FP), DI
	MOVQ  text_base+8(FP), SI
	MOVQ  packed_base+32(FP), R8
	MOVQ  size+56(FP), CX
	MOVQ  filters+64(FP), R9
	LEAQ  nibbleFilters_prefixes(R9), DX
	LEAQ  nibbleFilters_words(R9), BX
	SPLAT(0x0F, X4, Y4)
	SPLAT(0x1F, X5, Y5) // The kinds of a word.
	SPLAT(0x2F, X6, Y6) // The kinds of a base64 digit.
	VPXOR Y15, Y15, Y15

block:
	VPMOVZXBW (R8), Y11
	VPSLLW    $4, Y11, Y0
	VPOR      Y0, Y11, Y11
	VPAND     Y4, Y11, Y11
	BY_CLASS(nibbleFilters_encodable(R9), Y8)
	VPMOVMSKB Y8, AX
	MOVL      AX, blockMarks_encodable(DI)
	BY_CLASS(nibbleFilter_classes(DX), Y9)
	BY_CLASS(nibbleFilter_classes(BX), Y10)

	PREFETCHT0 const_matchBlock(SI)
	NIBBLES((SI))
	LOOKUP(kindNibbles<>+0(SB), kindNibbles<>+16(SB), Y7)
	VPAND      Y5, Y7, Y8
	STORE_NONZERO(Y8, blockMarks_word(DI))
	VPAND      Y6, Y7, Y8
	STORE_NONZERO(Y8, blockMarks_digit(DI))

	NARROW(0(DX), 16(DX), Y9)
	NARROW(0(BX), 16(BX), Y10)
	NIBBLES(1(SI))
	NARROW(32(DX), 48(DX), Y9)
	NARROW(32(BX), 48(BX), Y10)
	NIBBLES(2(SI))
	NARROW(64(DX), 80(DX), Y9)
	NARROW(64(BX), 80(BX), Y10)
	STORE_NONZERO(Y9, blockMarks_prefix(DI))
	STORE_NONZERO(Y10, blockMarks_wordPrefix(DI))

	ADDQ $32, SI
	ADDQ $16, R8
	ADDQ $4, DI
	SUBQ $32, CX
	JG   block
	VZEROUPPER
	RET

// PROBE takes the first word of BX, and marks it in R12 if the filter has it. If BX is empty, it hashes
// the bytes at offset 64, and at worst sets a mark too many.
#define PROBE \
	TZCNTQ  BX, R13; \
	SHRXQ   R13, DX, AX; \
	ORL     $256, AX; \
	TZCNTL  AX, AX; \
	SHLL    $3, AX; \
	MOVQ    (SI)(R13*1), R14; \
	ORQ     R8, R14; \
	BZHIQ   AX, R14, AX; \
	IMULQ   R11, AX; \
	SHRQ    $(64-const_wordFilterBits), AX; \
	MOVBLZX wordFilter_slots(R9)(AX*1), AX; \
	SHLXQ   R13, AX, AX; \
	ORQ     AX, R12; \
	BLSRQ   BX, BX

// func probeVector(marks *blockMarks, text []byte, size int, filter *wordFilter, carry uint64)
TEXT ·probeVector(SB), NOSPLIT, $0-56
	MOVQ marks+0(FP), DI
	MOVQ text_base+8(FP), SI
	MOVQ size+32(FP), CX
	MOVQ filter+40(FP), R9
	MOVQ carry+48(FP), R10
	MOVQ wordFilter_fold(R9), R8
	MOVQ $const_wordMultiplier, R11

stride:
	// BX: the bytes that start a word to probe. DX: the bytes outside words.
	MOVQ  blockMarks_word(DI), DX
	LEAQ  (R10)(DX*2), BX
	ANDNQ DX, BX, BX
	ANDQ  blockMarks_wordPrefix(DI), BX
	SHLQ  $(64-const_probeStride), BX
	SHRQ  $(64-const_probeStride), BX
	MOVQ  DX, R10
	SHRQ  $(const_probeStride-1), R10
	ANDL  $1, R10
	NOTQ  DX
	XORL  R12, R12

words:
	// Few strides have more than two, and an idle probe costs less than a mispredicted branch.
	PROBE
	PROBE
	JNZ words

	MOVQ R12, blockMarks_knownWord(DI)
	ADDQ $(const_probeStride/8), DI
	ADDQ $const_probeStride, SI
	SUBQ $const_probeStride, CX
	JG   stride
	RET

#define LOAD_SHIFT(at, right, left) VPBROADCASTQ at(DX), right; VPSUBQ right, Y0, left

// DOUBLE is one round of runShifts on the marks in Y1, which those in Y2 follow.
#define DOUBLE(right, left) \
	VPSRLVQ right, Y1, Y3; VPSLLVQ left, Y2, Y4; VPOR Y4, Y3, Y3; VPAND Y3, Y1, Y1; \
	VPSRLVQ right, Y2, Y3; VPAND Y3, Y2, Y2

// func findRunsVector(marks *blockMarks, size int, shifts *runShifts)
TEXT ·findRunsVector(SB), NOSPLIT, $0-24
	MOVQ         marks+0(FP), DI
	MOVQ         size+8(FP), BX
	MOVQ         shifts+16(FP), DX
	MOVL         $64, AX
	VMOVQ        AX, X0
	VPBROADCASTQ X0, Y0
	LOAD_SHIFT(0, Y5, Y6)
	LOAD_SHIFT(8, Y7, Y8)
	LOAD_SHIFT(16, Y9, Y10)
	LOAD_SHIFT(24, Y11, Y12)
	LOAD_SHIFT(32, Y13, Y14)
	MOVQ         runShifts_last(DX), R8
	SUBQ         R8, AX
	VMOVQ        AX, X15
	XORL         CX, CX

groups:
	VMOVDQU blockMarks_beforeDigit(DI)(CX*8), Y0
	VMOVDQU blockMarks_digit(DI)(CX*8), Y1
	VMOVDQU (blockMarks_digit+8)(DI)(CX*8), Y2
	VPSRLQ  $63, Y0, Y0
	VPSLLQ  $1, Y1, Y3
	VPOR    Y3, Y0, Y0 // The bytes that follow a digit.
	DOUBLE(Y5, Y6)
	DOUBLE(Y7, Y8)
	DOUBLE(Y9, Y10)
	DOUBLE(Y11, Y12)
	DOUBLE(Y13, Y14)
	VPANDN  Y1, Y0, Y1
	VMOVDQU blockMarks_encodable(DI)(CX*8), Y2
	VMOVDQU (blockMarks_encodable+8)(DI)(CX*8), Y3
	VMOVQ   R8, X4
	VPSRLQ  X4, Y2, Y2
	VPSLLQ  X15, Y3, Y3
	VPOR    Y3, Y2, Y2
	VPAND   Y2, Y1, Y1
	VMOVDQU Y1, blockMarks_run(DI)(CX*8)
	VPOR    blockMarks_prefix(DI)(CX*8), Y1, Y1
	VPOR    blockMarks_knownWord(DI)(CX*8), Y1, Y1
	VMOVDQU Y1, blockMarks_any(DI)(CX*8)
	ADDL    $4, CX
	SUBQ    $256, BX
	JG      groups
	VZEROUPPER
	RET
