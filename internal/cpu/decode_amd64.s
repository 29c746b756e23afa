//go:build !purego

#include "textflag.h"

// The three bytes of each 32-bit group, most significant first, at the start of a lane.
DATA groupBytes<>+0(SB)/8, $0x090A040506000102
DATA groupBytes<>+8(SB)/8, $0xFFFFFFFF0C0D0E08
GLOBL groupBytes<>(SB), RODATA|NOPTR, $16

#define SPLAT(value, x, y) MOVL $value, AX; VMOVD AX, x; VPBROADCASTD x, y

#define LOAD_ROWS(rows) \
	VBROADCASTI128 0(rows), Y4; VBROADCASTI128 16(rows), Y5; VBROADCASTI128 32(rows), Y6; \
	VBROADCASTI128 48(rows), Y7; VBROADCASTI128 64(rows), Y8; VBROADCASTI128 80(rows), Y9; \
	SPLAT(0x10101010, X10, Y10); SPLAT(0x3F3F3F3F, X11, Y11)

// A shuffle gives zero for a negative index, so a byte collects the rows up to its own.
#define ROW(row) VPSUBSB Y10, Y0, Y0; VPSHUFB Y0, row, Y2; VPXOR Y2, Y1, Y1

// DIGITS leaves in Y1 the value of each of 32 bytes with the top bit set, or zero for a foreign byte.
#define DIGITS(from) \
	VMOVDQU from, Y0; VPSUBSB Y10, Y0, Y0; VPXOR Y1, Y1, Y1; \
	ROW(Y4); ROW(Y5); ROW(Y6); ROW(Y7); ROW(Y8); ROW(Y9)

// func base64Vector(out, src []byte, rows *digitRows) int
TEXT ·base64Vector(SB), NOSPLIT, $0-64
	MOVQ out_base+0(FP), DI
	MOVQ src_base+24(FP), SI
	MOVQ src_len+32(FP), CX
	MOVQ rows+48(FP), DX
	ANDQ $-32, CX
	LOAD_ROWS(DX)
	SPLAT(0x01400140, X12, Y12) // Weights 64 and 1 join two digits.
	SPLAT(0x00011000, X13, Y13) // Weights 4096 and 1 join two pairs.
	VBROADCASTI128 groupBytes<>(SB), Y14
	XORL BX, BX
	JMP  test

block:
	DIGITS((SI)(BX*1))
	VPMOVMSKB    Y1, AX
	INCL         AX
	JNZ          done
	VPAND        Y11, Y1, Y1
	VPMADDUBSW   Y12, Y1, Y1
	VPMADDWD     Y13, Y1, Y1
	VPSHUFB      Y14, Y1, Y1
	VMOVDQU      X1, (DI)
	VEXTRACTI128 $1, Y1, 12(DI)
	ADDQ         $24, DI
	ADDQ         $32, BX

test:
	CMPQ BX, CX
	JB   block

done:
	MOVQ BX, ret+56(FP)
	VZEROUPPER
	RET

// func hexVector(out, src []byte, rows *digitRows) int
TEXT ·hexVector(SB), NOSPLIT, $0-64
	MOVQ out_base+0(FP), DI
	MOVQ src_base+24(FP), SI
	MOVQ src_len+32(FP), CX
	MOVQ rows+48(FP), DX
	ANDQ $-32, CX
	LOAD_ROWS(DX)
	SPLAT(0x01100110, X12, Y12) // Weights 16 and 1 join two digits.
	XORL BX, BX
	JMP  test

block:
	DIGITS((SI)(BX*1))
	VPAND        Y11, Y1, Y1
	VPMADDUBSW   Y12, Y1, Y1
	VEXTRACTI128 $1, Y1, X2
	VPACKUSWB    X2, X1, X1
	VMOVDQU      X1, (DI)
	ADDQ         $16, DI
	ADDQ         $32, BX

test:
	CMPQ BX, CX
	JB   block
	MOVQ BX, ret+56(FP)
	VZEROUPPER
	RET
