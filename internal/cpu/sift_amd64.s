//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// gramBytes spreads eleven bytes into the eight grams that start in them.
DATA gramBytes<>+0(SB)/8, $0x0403020103020100
DATA gramBytes<>+8(SB)/8, $0x0605040305040302
DATA gramBytes<>+16(SB)/8, $0x0807060507060504
DATA gramBytes<>+24(SB)/8, $0x0A09080709080706
GLOBL gramBytes<>(SB), RODATA|NOPTR, $32

#define SPLAT(value, x, y) MOVL value, AX; VMOVD AX, x; VPBROADCASTD x, y

// A gather instruction is no faster than these loads, and on many processors several times slower.
// Entries are gathered in R8 and stored eight at a time, which is faster than a store for each.
#define LOOK_UP(i) MOVL (siftScratch_slots+4*i)(DI)(BX*4), AX; MOVBLZX (DX)(AX*1), AX; SHLQ $(8*i), AX; ORQ AX, R8

// BIT moves one bit of each of 32 entries, from an offset on, to the top of its byte.
#define BIT(offset, bit, y) VMOVDQU (siftScratch_entries+offset)(DI)(BX*1), y; VPSLLW $(7-bit), y, y

// func siftVector(scratch *siftScratch, text []byte, size int, sieve *kernel.Sieve)
TEXT ·siftVector(SB), NOSPLIT, $0-48
	MOVQ    scratch+0(FP), DI
	MOVQ    text_base+8(FP), SI
	MOVQ    size+32(FP), CX
	MOVQ    sieve+40(FP), DX
	VMOVDQU gramBytes<>(SB), Y4
	SPLAT($const_sieveFold, X5, Y5)
	SPLAT($const_sieveMultiplier, X6, Y6)
	SPLAT(const_sieveMask(DX), X7, Y7)
	SPLAT(const_sieveShift(DX), X8, Y8)
	MOVQ    const_sieveWords(DX), DX
	XORL    BX, BX

hash:
	VBROADCASTI128 (SI)(BX*1), Y0
	VPSHUFB        Y4, Y0, Y0
	VPOR           Y5, Y0, Y0
	VPAND          Y7, Y0, Y0
	VPMULLD        Y6, Y0, Y0
	VPSRLVD        Y8, Y0, Y0
	VMOVDQU        Y0, siftScratch_slots(DI)(BX*4)
	ADDQ           $8, BX
	CMPQ           BX, CX
	JLE            hash
	XORL           BX, BX

entries:
	PREFETCHT0 const_siftBlock(SI)(BX*1)
	XORL R8, R8
	LOOK_UP(0)
	LOOK_UP(1)
	LOOK_UP(2)
	LOOK_UP(3)
	LOOK_UP(4)
	LOOK_UP(5)
	LOOK_UP(6)
	LOOK_UP(7)
	MOVQ R8, siftScratch_entries(DI)(BX*1)
	ADDQ $8, BX
	CMPQ BX, CX
	JLE  entries
	XORL BX, BX
	LEAQ siftScratch_marks(DI), DX

shapes:
	BIT(0, 0, Y0)
	BIT(0, 1, Y1)
	BIT(1, 2, Y2)
	VPAND     Y2, Y1, Y1
	VPOR      Y1, Y0, Y0
	BIT(0, 3, Y1)
	BIT(4, 4, Y2)
	VPAND     Y2, Y1, Y1
	VPOR      Y1, Y0, Y0
	BIT(0, 5, Y1)
	BIT(4, 6, Y2)
	VPAND     Y2, Y1, Y1
	VPAND     (siftScratch_entries+8)(DI)(BX*1), Y1, Y1
	VPOR      Y1, Y0, Y0
	VPMOVMSKB Y0, AX
	ORL       AX, (DX)
	ADDQ      $4, DX
	ADDQ      $32, BX
	CMPQ      BX, CX
	JL        shapes
	VZEROUPPER
	RET

DATA nibblePlaces<>+0(SB)/8, $0x1C1814100C080400
GLOBL nibblePlaces<>(SB), RODATA|NOPTR, $8

// REPLACE puts two entries in the place of their slots.
#define REPLACE(i) \
	MOVL (siftScratch_slots+8*i)(DI)(BX*1), AX; MOVL (siftScratch_slots+8*i+4)(DI)(BX*1), R8; \
	MOVL (DX)(AX*4), AX; MOVL (DX)(R8*4), R8; SHLQ $32, R8; ORQ R8, AX; MOVQ AX, (siftScratch_slots+8*i)(DI)(BX*1)

// func strideVector(scratch *siftScratch, text []byte, size int, sieve *strider)
TEXT ·strideVector(SB), NOSPLIT, $0-48
	MOVQ scratch+0(FP), DI
	MOVQ text_base+8(FP), SI
	MOVQ size+32(FP), CX
	MOVQ sieve+40(FP), DX
	SPLAT($const_sieveFold, X5, Y5)
	SPLAT($const_sieveMultiplier, X6, Y6)
	SPLAT(strider_shift(DX), X8, Y8)
	MOVQ strider_entries(DX), DX
	XORL BX, BX

hash:
	PREFETCHT0 const_siftBlock(SI)(BX*1)
	VPOR       (const_stride-1)(SI)(BX*1), Y5, Y0
	VPMULLD    Y6, Y0, Y0
	VPSRLVD    Y8, Y0, Y0
	VMOVDQU    Y0, siftScratch_slots(DI)(BX*1)
	ADDQ       $32, BX
	CMPQ       BX, CX
	JLE        hash
	XORL       BX, BX

entries:
	REPLACE(0)
	REPLACE(1)
	REPLACE(2)
	REPLACE(3)
	ADDQ $32, BX
	CMPQ BX, CX
	JLE  entries

	SPLAT($0xF, X5, Y5)
	SPLAT($0xFF, X6, Y6)
	VPMOVZXBD nibblePlaces<>(SB), Y7
	LEAQ      siftScratch_marks(DI), DX
	XORL      BX, BX

starts:
	VMOVDQU      (siftScratch_slots+4)(DI)(BX*1), Y1
	VMOVDQU      (siftScratch_slots+8)(DI)(BX*1), Y2
	VPSRLD       $const_secondShift, Y1, Y1
	VPSRLD       $const_thirdShift, Y2, Y2
	VPOR         Y5, Y1, Y1
	VPOR         Y6, Y2, Y2
	VPAND        siftScratch_slots(DI)(BX*1), Y1, Y0
	VPTEST       Y2, Y0
	JZ           next
	VPAND        Y2, Y0, Y0
	VPSRLD       $4, Y0, Y1
	VPSRLD       $8, Y0, Y2
	VPOR         Y1, Y0, Y0
	VPOR         Y2, Y0, Y0
	VPAND        Y5, Y0, Y0
	VPSLLVD      Y7, Y0, Y0
	VEXTRACTI128 $1, Y0, X1
	VPOR         X1, X0, X0
	VPSHUFD      $0x4E, X0, X1
	VPOR         X1, X0, X0
	VPSHUFD      $0xB1, X0, X1
	VPOR         X1, X0, X0
	VMOVD        X0, (DX)

next:
	ADDQ $4, DX
	ADDQ $32, BX
	CMPQ BX, CX
	JL   starts
	VZEROUPPER
	RET
