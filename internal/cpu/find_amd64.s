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

// IN_CLASS sets each byte of y whose class, of the 32 that are packed at from, is that of Y7. Y6 has 15 in each byte.
#define IN_CLASS(from, y, spare) \
	VPMOVZXBW from, y; \
	VPSLLW    $4, y, spare; \
	VPOR      spare, y, y; \
	VPAND     Y6, y, y; \
	VPCMPEQB  Y7, y, y

// MARKS joins the top bits of the bytes of two vectors.
#define MARKS(low, high, to, spare) VPMOVMSKB low, to; VPMOVMSKB high, spare; SHLQ $32, spare; ORQ spare, to

#define FIFTEENS MOVL $15, AX; VMOVD AX, X6; VPBROADCASTB X6, Y6

// BRACKETS leaves in into 1 for each opener among 32 bytes and -1 for each closer, and marks both.
#define BRACKETS(bytes, classes, into, openers, closers) \
	IN_CLASS(classes, Y2, Y0); \
	VPCMPEQB  bytes, Y4, Y0; \
	VPCMPEQB  bytes, Y5, Y1; \
	VPAND     Y2, Y0, Y0; \
	VPAND     Y2, Y1, Y1; \
	VPMOVMSKB Y0, openers; \
	VPMOVMSKB Y1, closers; \
	VPSUBB    Y0, Y1, into

// SUMS turns each byte of y into the sum of those up to it.
#define SUMS(y) \
	VPSLLDQ    $1, y, Y0; VPADDB Y0, y, y; \
	VPSLLDQ    $2, y, Y0; VPADDB Y0, y, y; \
	VPSLLDQ    $4, y, Y0; VPADDB Y0, y, y; \
	VPSLLDQ    $8, y, Y0; VPADDB Y0, y, y; \
	VPSHUFB    Y6, y, Y0; \
	VPERM2I128 $8, Y0, Y0, Y0; \
	VPADDB     Y0, y, y

// func markBracketsVector(groups []BracketGroup, text, packed *byte, opener, closer byte, class ops.Class)
TEXT ·markBracketsVector(SB), NOSPLIT, $0-43
	MOVQ         groups_base+0(FP), DI
	MOVQ         groups_len+8(FP), CX
	MOVQ         text+24(FP), SI
	MOVQ         packed+32(FP), BX
	VPBROADCASTB opener+40(FP), Y4
	VPBROADCASTB closer+41(FP), Y5
	VPBROADCASTB class+42(FP), Y7
	XORL         R13, R13          // The depth.
	FIFTEENS
	VPXOR        X10, X10, X10

group:
	PREFETCHT0 2048(SI)
	BRACKETS((SI), (BX), Y8, R8, R9)
	BRACKETS(32(SI), 16(BX), Y9, R10, R11)
	MOVL       R8, BracketGroup_Openers(DI)
	MOVL       R10, (BracketGroup_Openers+4)(DI)
	MOVL       R9, BracketGroup_Closers(DI)
	MOVL       R11, (BracketGroup_Closers+4)(DI)
	MOVL       R13, BracketGroup_Depth(DI)
	SUMS(Y8)
	SUMS(Y9)
	VPSHUFB    Y6, Y8, Y0
	VPERMQ     $0xFF, Y0, Y0
	VPADDB     Y0, Y9, Y9
	VPMINSB    Y8, Y9, Y8

	// With zero as the most and one taken off, the sums have the same order with no sign.
	VEXTRACTI128 $1, Y8, X0
	VPMINSB      X0, X8, X8
	VPMINSB      X10, X8, X8
	VPCMPEQB     X0, X0, X0
	VPADDB       X0, X8, X8
	VPSRLW       $8, X8, X0
	VPMINUB      X0, X8, X8
	VPHMINPOSUW X8, X8
	VMOVD        X8, AX
	MOVBLSX      AX, AX
	LEAL         1(R13)(AX*1), AX
	MOVL         AX, BracketGroup_Lowest(DI)
	VEXTRACTI128 $1, Y9, X9
	VPEXTRB      $15, X9, AX
	MOVBLSX      AX, AX
	ADDL         AX, R13

	ADDQ $64, SI
	ADDQ $32, BX
	ADDQ $BracketGroup__size, DI
	DECQ CX
	JGT  group
	VZEROUPPER
	RET

// func markClassVector(marks *byte, packed []byte, class ops.Class)
TEXT ·markClassVector(SB), NOSPLIT, $0-33
	MOVQ         marks+0(FP), DI
	MOVQ         packed_base+8(FP), BX
	MOVQ         packed_len+16(FP), CX
	VPBROADCASTB class+32(FP), Y7
	FIFTEENS

group:
	IN_CLASS((BX), Y0, Y2)
	IN_CLASS(16(BX), Y1, Y2)
	MARKS(Y0, Y1, AX, DX)
	MOVQ AX, (DI)
	ADDQ $32, BX
	ADDQ $8, DI
	SUBQ $32, CX
	JGT  group
	VZEROUPPER
	RET

// func sieveRunsVector(sieve *RunSieve, text, inside *byte, starts []int32, bit uint64)
TEXT ·sieveRunsVector(SB), NOSPLIT, $0-56
	MOVQ sieve+0(FP), DI
	MOVQ text+8(FP), SI
	MOVQ inside+16(FP), R8
	MOVQ starts_base+24(FP), BX
	MOVQ starts_len+32(FP), R9
	MOVQ bit+48(FP), R10
	MOVQ $const_wordMultiplier, R11
	MOVQ $(1<<const_hashedRun), R12
	MOVL $8, R13
	LEAQ (BX)(R9*4), R9
	CMPQ BX, R9
	JEQ  done

run:
	MOVL    (BX), AX
	MOVL    AX, DX
	MOVL    AX, CX
	SHRL    $3, DX
	ANDL    $7, CX
	MOVQ    (R8)(DX*1), DX
	NOTQ    DX
	SHRXQ   CX, DX, DX
	ORQ     R12, DX
	TZCNTQ  DX, DX                // The length.
	MOVL    DX, CX
	MOVL    DX, R14
	CMPL    DX, R13
	CMOVLLT R13, CX
	CMOVLGE R13, R14
	SHLL    $3, R14
	ADDQ    AX, CX
	BZHIQ   R14, (SI)(AX*1), AX
	BZHIQ   R14, -8(SI)(CX*1), CX
	RORXQ   $(64-29), CX, CX
	XORQ    CX, AX
	ADDQ    DX, AX
	IMULQ   R11, AX
	RORXQ   $(64-2*const_runSlotBits), AX, DX
	SHRQ    $(64-const_runSlotBits), AX
	ANDL    $((1<<const_runSlotBits)-1), DX
	ORQ     R10, (DI)(AX*8)
	ORQ     R10, (DI)(DX*8)
	ADDQ    $4, BX
	CMPQ    BX, R9
	JNE     run

done:
	RET

// PROBE sets each of 32 bytes of y at which the probe's three bytes fit.
#define PROBE(at, y) \
	VPCMPEQB at(SI)(CX*1), Y3, y; \
	VPCMPEQB at(R8)(CX*1), Y4, Y2; \
	VPAND    Y2, y, y; \
	VPCMPEQB at(R9)(CX*1), Y5, Y2; \
	VPAND    Y2, y, y

// func findRunStartsVector(found *runStarts, text []byte, packed *byte, probe *runProbe) (taken, count int)
TEXT ·findRunStartsVector(SB), NOSPLIT, $0-64
	MOVQ         found+0(FP), DI
	MOVQ         text_base+8(FP), SI
	MOVQ         text_len+16(FP), R10
	MOVQ         packed+32(FP), BX
	MOVQ         probe+40(FP), DX
	VPBROADCASTB (runProbe_bytes+0)(DX), Y3
	VPBROADCASTB (runProbe_bytes+1)(DX), Y4
	VPBROADCASTB (runProbe_bytes+2)(DX), Y5
	VPBROADCASTB runProbe_class(DX), Y7
	FIFTEENS
	MOVQ         runProbe_middle(DX), R8
	MOVQ         runProbe_last(DX), R9
	LEAQ         1(R9), R11
	MOVQ         runProbe_endMask(DX), R12
	ADDQ         SI, R8
	ADDQ         SI, R9
	ANDQ         $-64, R10
	XORL         CX, CX
	XORL         R13, R13

group:
	PREFETCHT0 2048(SI)(CX*1)
	PROBE(0, Y0)
	PROBE(32, Y1)
	VPOR       Y0, Y1, Y2
	VPTEST     Y2, Y2
	JNE        some

next:
	ADDQ $64, CX
	CMPQ CX, R10
	JLT  group

done:
	MOVQ CX, taken+48(FP)
	MOVQ R13, count+56(FP)
	VZEROUPPER
	RET

some:
	// Keep those at which a run starts, and that it does not outlast, as far as this group shows.
	MARKS(Y0, Y1, R14, DX)
	MOVQ  CX, AX
	SHRQ  $1, AX
	IN_CLASS((BX)(AX*1), Y0, Y2)
	IN_CLASS(16(BX)(AX*1), Y1, Y2)
	MARKS(Y0, Y1, AX, DX)
	ANDQ  AX, R14
	SHRXQ R11, AX, DX
	ANDQ  R12, DX
	LEAQ  (AX)(AX*1), AX
	ORQ   AX, DX
	ANDNQ R14, DX, R14
	JEQ   next

list:
	TZCNTQ R14, AX
	ADDL   CX, AX
	MOVL   AX, (DI)(R13*4)
	INCQ   R13
	BLSRQ  R14, R14
	JNE    list
	CMPQ   R13, $(2*const_GroupLen)
	JLE    next
	ADDQ   $64, CX
	JMP    done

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
