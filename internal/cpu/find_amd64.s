//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// LIST takes the first mark of DX, and lists its offset. If there is none, it writes past the list's end.
#define LIST(at) TZCNTQ DX, AX; BLSRQ DX, DX; LEAL (AX)(CX*8), AX; MOVL AX, at(BX)

// func listVector(offsets *int32, marks []byte) int
TEXT ·listVector(SB), NOSPLIT, $0-40
	MOVQ offsets+0(FP), BX
	MOVQ marks_base+8(FP), SI
	MOVQ marks_len+16(FP), R8
	XORL CX, CX

group:
	MOVQ    (SI)(CX*1), DX
	POPCNTQ DX, DI
	LEAQ    (BX)(DI*4), DI

list:
	// An idle round costs less than a mispredicted branch.
	LIST(0)
	LIST(4)
	LIST(8)
	LIST(12)
	ADDQ  $(4*const_listMargin), BX
	TESTQ DX, DX
	JNE   list
	MOVQ  DI, BX
	ADDQ  $8, CX
	CMPQ  CX, R8
	JLT   group

	SUBQ offsets+0(FP), BX
	SHRQ $2, BX
	MOVQ BX, ret+32(FP)
	RET

// func markPairsVector(marks *byte, text []byte, pairs *Pairs)
TEXT ·markPairsVector(SB), NOSPLIT, $0-40
	MOVQ         marks+0(FP), DI
	MOVQ         text_base+8(FP), SI
	MOVQ         text_len+16(FP), CX
	MOVQ         pairs+32(FP), AX
	MOVQ         Pairs_Distance(AX), DX
	VPBROADCASTB (Pairs_First+0)(AX), Y4
	VPBROADCASTB (Pairs_First+1)(AX), Y5
	VPBROADCASTB (Pairs_Second+0)(AX), Y6
	VPBROADCASTB (Pairs_Second+1)(AX), Y7
	JMP          more

mark:
	PREFETCHT0 2048(SI)
	VPCMPEQB   (SI), Y4, Y0
	VPCMPEQB   (SI), Y5, Y1
	VPCMPEQB   (SI)(DX*1), Y6, Y2
	VPCMPEQB   (SI)(DX*1), Y7, Y3
	VPAND      Y2, Y0, Y0
	VPAND      Y3, Y1, Y1
	VPOR       Y1, Y0, Y0
	VPMOVMSKB  Y0, AX
	MOVL       AX, (DI)
	ADDQ       $32, SI
	ADDQ       $4, DI

more:
	SUBQ $32, CX
	JGE  mark
	VZEROUPPER
	RET

// func prefetch(text, packed *byte, matches []ops.Match)
TEXT ·prefetch(SB), NOSPLIT, $0-40
	MOVQ text+0(FP), SI
	MOVQ packed+8(FP), DI
	MOVQ matches_base+16(FP), BX
	MOVQ matches_len+24(FP), CX

match:
	MOVL       (BX), AX
	PREFETCHT0 -16(SI)(AX*1)
	PREFETCHT0 32(SI)(AX*1)
	SHRL       $1, AX
	PREFETCHT0 (DI)(AX*1)
	ADDQ       $8, BX
	DECQ       CX
	JGT        match
	RET
