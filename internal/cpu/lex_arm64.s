//go:build !purego

#include "go_asm.h"
#include "textflag.h"

#define SPLAT(value, v) VMOVI $(value), v.B16

#define SPACE V14
#define TAB V15
#define BLANKS(bytes, into, spare) \
	VCMEQ SPACE.B16, bytes.B16, into.B16; \
	VCMEQ TAB.B16, bytes.B16, spare.B16; \
	VORR  spare.B16, into.B16, into.B16

#define NIBBLE V16
#define TOP_BIT V17
#define WEIGHTS V18

// FILTER keeps in V3 the groups of keywords that have the byte at some distance.
#define FILTER(distance, table) \
	FMOVQ distance(R1), F2; \
	VAND  NIBBLE.B16, V2.B16, V2.B16; \
	VTBL  V2.B16, [table.B16], V2.B16; \
	VAND  V2.B16, V3.B16, V3.B16

// CLASSIFY writes the codes and ends of 16 bytes, and leaves each of kindMarks as bytes of all ones.
#define CLASSIFY(letters, inWords, inside, rare) \
	FMOVQ   (R1), F0; \
	FMOVQ   -1(R1), F1; \
	VAND    NIBBLE.B16, V0.B16, V2.B16; \
	VTBL    V2.B16, [V8.B16], V3.B16; \
	VTBL    V2.B16, [V12.B16], V4.B16; \
	VUSHR   $4, V0.B16, V2.B16; \
	VTBL    V2.B16, [V13.B16], V2.B16; \
	VAND    V2.B16, V4.B16, V4.B16; \
	VCMTST  V4.B16, V4.B16, inWords.B16; \
	VCMTST  V19.B16, V4.B16, letters.B16; \
	FILTER(1, V9); \
	FILTER(2, V10); \
	FILTER(3, V11); \
	VCMTST  V3.B16, V3.B16, rare.B16; \
	VAND    TOP_BIT.B16, inWords.B16, V2.B16; \
	VEOR    TOP_BIT.B16, V2.B16, V2.B16; \
	VST1.P  [V2.B16], 16(R3); \
	VAND    V20.B16, letters.B16, V2.B16; \
	VUMIN   V21.B16, V0.B16, V3.B16; \
	VUMAX   V22.B16, V2.B16, V2.B16; \
	VUMAX   V3.B16, V2.B16, V2.B16; \
	BLANKS(V1, V3, V4); \
	VBIT    TOP_BIT.B16, V3.B16, V2.B16; \
	VST1.P  [V2.B16], 16(R2); \
	BLANKS(V0, V3, V4); \
	VAND    V0.B16, V1.B16, V1.B16; \
	VORR    V3.B16, V1.B16, V1.B16; \
	VCMTST  TOP_BIT.B16, V1.B16, inside.B16; \
	ADD     $16, R1

// WEIGH leaves in low one byte for every two of low and then of high, with their own bits.
#define WEIGH(low, high) \
	VAND  WEIGHTS.B16, low.B16, low.B16; \
	VAND  WEIGHTS.B16, high.B16, high.B16; \
	VADDP high.B16, low.B16, low.B16

// func classifySymbols(block *symbolBlock, size int, filter *[4][16]byte, kinds *kindMarks)
TEXT ·classifySymbols(SB), NOSPLIT, $0-32
	MOVD block+0(FP), R0
	MOVD size+8(FP), R5
	MOVD filter+16(FP), R6
	MOVD kinds+24(FP), R4
	ADD  $symbolBlock_text, R0, R1
	ADD  $symbolBlock_codes, R0, R2
	ADD  $symbolBlock_ends, R0, R3
	VLD1 (R6), [V8.B16, V9.B16, V10.B16, V11.B16]

	// A byte's kind is the AND of one entry for its low nibble and one for its high nibble:
	// 0x01 0-9, 0x02 _, 0x04 A-O and a-o, 0x08 P-Z and p-z.
	VMOVQ $0x0D0D0D0D0D0D0D09, $0x06040404040C0D0D, V12
	VMOVQ $0x08040A0401000000, $0, V13
	VMOVQ $0x8040201008040201, $0x8040201008040201, WEIGHTS
	SPLAT(0x20, SPACE)
	SPLAT(0x09, TAB)
	SPLAT(0x0F, NIBBLE)
	SPLAT(const_blanksFollow, TOP_BIT)
	SPLAT(0x0C, V19)
	SPLAT(const_wordSymbol, V20)
	SPLAT(const_highSymbol, V21)
	SPLAT(const_controlSymbol, V22)

classify:
	CLASSIFY(V24, V25, V26, V27)
	CLASSIFY(V28, V29, V30, V31)
	WEIGH(V24, V28)
	WEIGH(V25, V29)
	WEIGH(V26, V30)
	WEIGH(V27, V31)
	VADDP  V25.B16, V24.B16, V24.B16
	VADDP  V27.B16, V26.B16, V26.B16
	VADDP  V26.B16, V24.B16, V24.B16
	VST1.P [V24.B16], 16(R4)
	SUBS   $32, R5
	BGT    classify
	RET

// GATHER appends the codes that eight marks of R6 pick. R7 has the counts.
#define GATHER(i) \
	UBFX    $(8*i), R6, $8, R8; \
	FMOVD   (R4)(R8<<3), F1; \
	FMOVD.P 8(R2), F0; \
	VTBL    V1.B8, [V0.B16], V0.B8; \
	FMOVD   F0, (R3); \
	UBFX    $(8*i), R7, $8, R8; \
	ADD     R8, R3

// func gatherSymbols(block *symbolBlock, size int) int
TEXT ·gatherSymbols(SB), NOSPLIT, $0-24
	MOVD block+0(FP), R0
	MOVD size+8(FP), R5
	ADD  $symbolBlock_starts, R0, R1
	ADD  $symbolBlock_codes, R0, R2
	ADD  $symbolBlock_symbols, R0
	MOVD R0, R3
	MOVD $·gatherShuffles(SB), R4

gather:
	MOVD.P 8(R1), R6
	FMOVD  R6, F2
	VCNT   V2.B8, V2.B8
	FMOVD  F2, R7
	GATHER(0)
	GATHER(1)
	GATHER(2)
	GATHER(3)
	GATHER(4)
	GATHER(5)
	GATHER(6)
	GATHER(7)
	SUBS   $64, R5
	BGT    gather
	SUB    R0, R3, R5
	MOVD   R5, ret+16(FP)
	SPLAT(const_blanksFollow, TOP_BIT)

	// A code says whether blanks come before it, and a symbol whether they follow.
shift:
	FMOVQ  (R0), F0
	FMOVQ  1(R0), F1
	VBIT   TOP_BIT.B16, V1.B16, V0.B16
	VST1.P [V0.B16], 16(R0)
	SUBS   $16, R5
	BGT    shift
	RET

// func spreadVector(classes *byte, block *symbolBlock, size int, upcoming *byte)
TEXT ·spreadVector(SB), NOSPLIT, $0-32
	MOVD classes+0(FP), R3
	MOVD block+8(FP), R0
	MOVD size+16(FP), R5
	MOVD upcoming+24(FP), R9
	ADD  $symbolBlock_text, R0, R1
	ADD  $symbolBlock_starts, R0, R2
	ADD  $(symbolBlock_classes-16), R0, R4

	// For each of 16 bytes, the marks that come after its own, in the low byte of their marks and in the high one.
	VMOVQ $0x0080C0E0F0F8FCFE, $0, V8
	VMOVQ $0xFFFFFFFFFFFFFFFF, $0x0080C0E0F0F8FCFE, V9
	SPLAT(0x20, SPACE)
	SPLAT(0x09, TAB)
	SPLAT(0x0F, NIBBLE)

	// A round loads the classes of the 16 symbols that end with its last. A byte picks its own by
	// counting the symbols that start after it.
spread:
	PRFM    (R9), PLDL2KEEP
	ADD     $16, R9
	MOVBU   (R2), R6
	VLD2R.P 2(R2), [V0.B16, V1.B16]
	VAND    V8.B16, V0.B16, V0.B16
	VAND    V9.B16, V1.B16, V1.B16
	VCNT    V0.B16, V0.B16
	VCNT    V1.B16, V1.B16
	VADD    V1.B16, V0.B16, V0.B16
	VMOV    V0.B[0], R7
	AND     $1, R6
	ADD     R6, R7
	ADD     R7, R4
	VLD1    (R4), [V2.B16]
	VEOR    NIBBLE.B16, V0.B16, V0.B16
	VTBL    V0.B16, [V2.B16], V2.B16
	VLD1.P  16(R1), [V0.B16]
	BLANKS(V0, V3, V4)
	VUSHR   $4, V2.B16, V1.B16
	VBIT    V3.B16, V1.B16, V2.B16
	VST1.P  [V2.B16], 16(R3)
	SUBS    $16, R5
	BGT     spread
	RET

// func skipVector(classes *byte, text []byte, stops uint32, class byte) int
TEXT ·skipVector(SB), NOSPLIT, $0-48
	MOVD  classes+0(FP), R3
	MOVD  text_base+8(FP), R1
	MOVD  text_len+16(FP), R5
	MOVD  $stops+32(FP), R6
	VLD4R (R6), [V8.B16, V9.B16, V10.B16, V11.B16]
	MOVBU class+36(FP), R6
	VDUP  R6, V12.B16
	MOVD  ZR, R0
	ANDS  $~31, R5
	BEQ   skipped

skip:
	VLD1.P 16(R1), [V0.B16]
	VST1.P [V12.B16], 16(R3)
	VCMEQ  V8.B16, V0.B16, V1.B16
	VCMEQ  V9.B16, V0.B16, V2.B16
	VCMEQ  V10.B16, V0.B16, V3.B16
	VCMEQ  V11.B16, V0.B16, V0.B16
	VORR   V2.B16, V1.B16, V1.B16
	VORR   V3.B16, V0.B16, V0.B16
	VORR   V1.B16, V0.B16, V0.B16

	// This leaves a nibble for each byte.
	VUSHR $4, V0.H8, V0.H8
	VUZP1 V0.B16, V0.B16, V0.B16
	FMOVD F0, R6
	CBNZ  R6, stop
	ADD   $16, R0
	CMP   R5, R0
	BLT   skip
	B     skipped

stop:
	RBIT R6, R6
	CLZ  R6, R6
	ADD  R6>>2, R0

skipped:
	MOVD R0, ret+40(FP)
	RET

// func packVector(packed, classes []byte) int
TEXT ·packVector(SB), NOSPLIT, $0-56
	MOVD packed_base+0(FP), R3
	MOVD classes_base+24(FP), R1
	MOVD classes_len+32(FP), R5
	ANDS $~63, R5
	MOVD R5, ret+48(FP)
	BEQ  packed

packMore:
	VLD2.P 32(R1), [V0.B16, V1.B16]
	VSLI   $4, V1.B16, V0.B16
	VST1.P [V0.B16], 16(R3)
	SUBS   $32, R5
	BNE    packMore

packed:
	RET
