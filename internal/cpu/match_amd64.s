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

#define LOOKUP(low, high, into) VPSHUFB Y0, low, into; VPSHUFB Y1, high, Y3; VPAND Y3, into, into

// STORE_NONZERO writes a bit for each byte of Y3 that is not zero.
#define STORE_NONZERO(to) VPCMPEQB Y15, Y3, Y3; VPMOVMSKB Y3, AX; NOTL AX; MOVL AX, to

// func classifyVector(marks *blockMarks, text []byte, size int, prefixes *nibbleFilter)
TEXT ·classifyVector(SB), NOSPLIT, $0-48
	MOVQ marks+0(FP), DI
	MOVQ text_base+8(FP), SI
	MOVQ size+32(FP), CX
	MOVQ prefixes+40(FP), DX
	SPLAT(0x0F, X4, Y4)
	SPLAT(0x1F, X5, Y5) // The kinds of a word.
	SPLAT(0x2F, X6, Y6) // The kinds of a base64 digit.
	VBROADCASTI128 kindNibbles<>+0(SB), Y7
	VBROADCASTI128 kindNibbles<>+16(SB), Y8
	VBROADCASTI128 0(DX), Y9
	VBROADCASTI128 16(DX), Y10
	VBROADCASTI128 32(DX), Y11
	VBROADCASTI128 48(DX), Y12
	VBROADCASTI128 64(DX), Y13
	VBROADCASTI128 80(DX), Y14
	VPXOR Y15, Y15, Y15

block:
	PREFETCHT0 const_matchBlock(SI)
	NIBBLES((SI))
	LOOKUP(Y7, Y8, Y2)
	VPAND Y5, Y2, Y3
	STORE_NONZERO(blockMarks_word(DI))
	VPAND Y6, Y2, Y3
	STORE_NONZERO(blockMarks_digit(DI))

	LOOKUP(Y9, Y10, Y2)
	NIBBLES(1(SI))
	LOOKUP(Y11, Y12, Y0)
	VPAND Y0, Y2, Y2
	NIBBLES(2(SI))
	LOOKUP(Y13, Y14, Y0)
	VPAND Y0, Y2, Y3
	STORE_NONZERO(blockMarks_prefix(DI))

	ADDQ $32, SI
	ADDQ $4, DI
	SUBQ $32, CX
	JG   block
	VZEROUPPER
	RET

// func probeVector(known, word *markBits, text []byte, size int, filter *wordFilter, carry uint64)
TEXT ·probeVector(SB), NOSPLIT, $0-64
	MOVQ known+0(FP), DI
	MOVQ word+8(FP), R8
	MOVQ text_base+16(FP), SI
	MOVQ size+40(FP), CX
	MOVQ filter+48(FP), R9
	MOVQ carry+56(FP), R10
	MOVQ $const_wordMultiplier, R11

stride:
	// BX: the bytes that start a word. DX: the bytes outside words.
	MOVQ  (R8), DX
	LEAQ  (R10)(DX*2), BX
	ANDNQ DX, BX, BX
	MOVQ  DX, AX
	SHRQ  $1, AX
	ORQ   wordFilter_singles(R9), AX
	ANDQ  AX, BX
	MOVQ  DX, R10
	SHRQ  $(const_probeStride-1), R10
	ANDL  $1, R10
	NOTQ  DX
	XORL  R12, R12
	SHLQ  $(64-const_probeStride), BX
	SHRQ  $(64-const_probeStride), BX
	JZ    store

word:
	TZCNTQ  BX, R13
	SHRXQ   R13, DX, AX
	ORL     $256, AX
	TZCNTL  AX, AX
	SHLL    $3, AX
	MOVQ    (SI)(R13*1), R14
	ORQ     wordFilter_fold(R9), R14
	BZHIQ   AX, R14, AX
	IMULQ   R11, AX
	SHRQ    $(64-const_wordFilterBits), AX
	MOVBLZX wordFilter_slots(R9)(AX*1), AX
	SHLXQ   R13, AX, AX
	ORQ     AX, R12
	BLSRQ   BX, BX
	JNZ     word

store:
	MOVQ R12, (DI)
	ADDQ $(const_probeStride/8), DI
	ADDQ $(const_probeStride/8), R8
	ADDQ $const_probeStride, SI
	SUBQ $const_probeStride, CX
	JG   stride
	RET
