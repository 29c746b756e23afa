//go:build !purego

#include "textflag.h"

// func streamVector(dst []byte, src *byte)
TEXT ·streamVector(SB), NOSPLIT, $0-32
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), CX
	MOVQ src+24(FP), SI

line:
	PREFETCHT1 4096(SI)
	VMOVDQU    (SI), Y0
	VMOVDQU    32(SI), Y1
	VMOVNTDQ   Y0, (DI)
	VMOVNTDQ   Y1, 32(DI)
	ADDQ       $64, SI
	ADDQ       $64, DI
	SUBQ       $64, CX
	JGT        line
	SFENCE
	VZEROUPPER
	RET
