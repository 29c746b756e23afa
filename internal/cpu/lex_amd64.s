//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// A byte's kind is the AND of one entry for its low nibble and one for its high nibble:
// 0x01 0-9, 0x02 _, 0x04 A-O and a-o, 0x08 P-Z and p-z.
DATA wordNibbles<>+0(SB)/8, $0x0D0D0D0D0D0D0D09
DATA wordNibbles<>+8(SB)/8, $0x06040404040C0D0D
DATA wordNibbles<>+16(SB)/8, $0x08040A0401000000
DATA wordNibbles<>+24(SB)/8, $0
GLOBL wordNibbles<>(SB), RODATA|NOPTR, $32

// A blank equals the entry for its low nibble.
DATA blankNibbles<>+0(SB)/8, $0x2020202020202020
DATA blankNibbles<>+8(SB)/8, $0x2020202020200920
GLOBL blankNibbles<>(SB), RODATA|NOPTR, $16

#define SPLAT(value, x, y) MOVL $(value), AX; VMOVD AX, x; VPBROADCASTB x, y
#define BLANKS(bytes, table, into) VPSHUFB bytes, table, into; VPCMPEQB bytes, into, into

// CLASSIFY writes the codes and ends of 32 bytes. It leaves a bit for each letter, for each byte outside
// words, for each that is blank or goes on with a high run, and for each that starts no keyword.
#define CLASSIFY(at, letters, outside, inside, common) \
	VMOVDQU   (symbolBlock_text+at)(DI)(CX*1), Y0; \
	VMOVDQU   (symbolBlock_text+at-1)(DI)(CX*1), Y1; \
	VPSRLW    $4, Y0, Y2; \
	VPAND     Y8, Y2, Y2; \
	VPSHUFB   Y2, Y10, Y2; \
	VPSHUFB   Y0, Y9, Y3; \
	VPAND     Y3, Y2, Y2; \
	VPCMPEQB  Y15, Y2, Y3; \
	VPMOVMSKB Y3, outside; \
	VPANDN    Y3, Y12, Y3; \
	VMOVDQU   Y3, (symbolBlock_ends+at)(DI)(CX*1); \
	VPCMPGTB  Y13, Y2, Y2; \
	VPMOVMSKB Y2, letters; \
	VPAND     Y14, Y2, Y2; \
	VPMINUB   Y12, Y0, Y3; \
	VPMAXUB   Y7, Y2, Y2; \
	VPMAXUB   Y3, Y2, Y2; \
	BLANKS(Y1, Y11, Y3); \
	VPANDN    Y3, Y12, Y3; \
	VPOR      Y3, Y2, Y2; \
	VMOVDQU   Y2, (symbolBlock_codes+at)(DI)(CX*1); \
	BLANKS(Y0, Y11, Y3); \
	VPAND     Y0, Y1, Y1; \
	VPOR      Y3, Y1, Y1; \
	VPMOVMSKB Y1, inside; \
	VPSHUFB   Y0, Y4, Y0; \
	VPAND     (symbolBlock_text+at+1)(DI)(CX*1), Y8, Y1; \
	VPAND     (symbolBlock_text+at+2)(DI)(CX*1), Y8, Y2; \
	VPSHUFB   Y1, Y5, Y1; \
	VPSHUFB   Y2, Y6, Y2; \
	VPAND     Y1, Y0, Y0; \
	VPAND     Y2, Y0, Y0; \
	VPAND     (symbolBlock_text+at+3)(DI)(CX*1), Y8, Y1; \
	VMOVDQU   symbolBlock_fourth(DI), Y2; \
	VPSHUFB   Y1, Y2, Y1; \
	VPAND     Y1, Y0, Y0; \
	VPCMPEQB  Y15, Y0, Y0; \
	VPMOVMSKB Y0, common

#define JOIN(high, low) SHLQ $32, high; ORQ high, low

// LIST takes the first mark of R11, and lists its offset. If there is none, it writes past the list's end.
#define LIST(at) TZCNTQ R11, AX; BLSRQ R11, R11; ADDL CX, AX; MOVW AX, at(BX)

// GATHER appends the codes that eight marks of starts pick.
#define GATHER(i) \
	MOVBLZX (symbolBlock_starts+i)(DI)(CX*1), AX; \
	VMOVQ   (symbolBlock_codes+8*i)(DI)(CX*8), X0; \
	VPSHUFB (DX)(AX*8), X0, X0; \
	VMOVQ   X0, (BX); \
	POPCNTL AX, AX; \
	ADDQ    AX, BX

// func splitVector(block *symbolBlock, size int, alphabet *alphabet) int
TEXT ·splitVector(SB), NOSPLIT, $0-32
	MOVQ           block+0(FP), DI
	MOVQ           alphabet+16(FP), SI
	VBROADCASTI128 (alphabet_filter+0)(SI), Y4
	VBROADCASTI128 (alphabet_filter+16)(SI), Y5
	VBROADCASTI128 (alphabet_filter+32)(SI), Y6
	VBROADCASTI128 (alphabet_filter+48)(SI), Y7
	VMOVDQU        Y7, symbolBlock_fourth(DI)
	SPLAT(const_controlSymbol, X7, Y7)
	SPLAT(0x0F, X8, Y8)
	VBROADCASTI128 wordNibbles<>+0(SB), Y9
	VBROADCASTI128 wordNibbles<>+16(SB), Y10
	VBROADCASTI128 blankNibbles<>(SB), Y11
	SPLAT(const_highSymbol, X12, Y12)
	SPLAT(3, X13, Y13)
	SPLAT(const_wordSymbol, X14, Y14)
	VPXOR          Y15, Y15, Y15
	LEAQ           symbolBlock_suspects(DI), BX
	XORL           CX, CX
	XORL           SI, SI                       // Whether a word runs on from the last round.

classify:
	CLASSIFY(0, R8, R9, R10, R11)
	CLASSIFY(32, R12, R13, R14, DX)
	JOIN(R12, R8)
	JOIN(R13, R9)
	JOIN(R14, R10)
	JOIN(DX, R11)

	// Adding the letters to the word bytes carries from a word's first letter to its end.
	NOTQ  R9
	MOVQ  R9, AX
	ADDL  $-1, SI
	ADCQ  R8, AX
	SBBL  SI, SI
	XORQ  R8, AX
	ANDNQ R9, AX, AX
	ORQ   AX, R10
	ORQ   R10, R11
	NOTQ  R10
	MOVQ  CX, AX
	SHRL  $3, AX
	MOVQ  R10, symbolBlock_starts(DI)(AX*1)
	ANDNQ R8, R11, R11
	POPCNTQ R11, DX
	LEAQ  (BX)(DX*2), DX

list:
	// An idle round costs less than a mispredicted branch.
	LIST(0)
	LIST(2)
	LIST(4)
	LIST(6)
	ADDQ  $8, BX
	TESTQ R11, R11
	JNE   list
	MOVQ  DX, BX
	ADDQ  $64, CX
	CMPQ  CX, size+8(FP)
	JLT   classify

	VMOVDQU Y15, symbolBlock_ends(DI)(CX*1)
	MOVQ alphabet+16(FP), SI
	MOVQ alphabet_multiplier(SI), R8
	LEAQ symbolBlock_suspects(DI), R9
	XORL R10, R10
	CMPQ R9, BX
	JEQ  probed

probe:
	MOVWLZX (R9), CX
	MOVQ    (symbolBlock_ends+1)(DI)(CX*1), AX
	BLSMSKQ AX, DX
	ORQ     symbolBlock_text(DI)(CX*1), AX
	ANDQ    AX, DX
	MOVQ    DX, AX
	IMULQ   R8, AX
	SHRQ    $56, AX
	MOVBLZX alphabet_changes(SI)(AX*1), R11
	CMPQ    DX, alphabet_keys(SI)(AX*8)
	CMOVLNE R10, R11
	XORB    R11, symbolBlock_codes(DI)(CX*1)
	ADDQ    $2, R9
	CMPQ    R9, BX
	JNE     probe

probed:
	LEAQ ·gatherShuffles(SB), DX
	LEAQ symbolBlock_symbols(DI), BX
	MOVQ size+8(FP), R8
	ADDQ $7, R8
	SHRQ $3, R8
	XORL CX, CX

gather:
	GATHER(0)
	GATHER(1)
	GATHER(2)
	GATHER(3)
	GATHER(4)
	GATHER(5)
	GATHER(6)
	GATHER(7)
	ADDQ $8, CX
	CMPQ CX, R8
	JLT  gather

	LEAQ symbolBlock_symbols(DI), AX
	MOVQ BX, DX
	SUBQ AX, DX
	MOVQ DX, ret+24(FP)

	// A code says whether blanks come before it, and a symbol whether they follow.
shift:
	VPAND   (AX), Y12, Y0
	VPANDN  1(AX), Y12, Y1
	VPOR    Y1, Y0, Y0
	VMOVDQU Y0, (AX)
	ADDQ    $32, AX
	CMPQ    AX, BX
	JCS     shift
	VZEROUPPER
	RET

#define AT CX // The address of the symbol at hand.
#define STATES R8
#define ROWS R9
#define STACK R10 // The address of the top frame.
#define TOP R11 // ROWS, moved to the cells of the top frame.
#define BELOW R12 // The frame under the top one.
#define SYMBOL SI
#define CLASSES (symbolBlock_classes-symbolBlock_symbols)

// ROW follows the row in DX, and leaves the next state in DI. Only a pop carries when it moves STACK.
#define ROW \
	MOVQ    (TOP)(DX*1), R13; \
	MOVL    R13, DI; \
	RORXQ   $(8*symbolCell_top), R13, AX; \
	SARQ    $(8*symbolCell_depth), R13; \
	MOVWLZX AX, TOP; \
	ADDQ    R13, STACK; \
	CMOVLCS BELOW, TOP; \
	MOVL    TOP, (STACK); \
	MOVL    -4(STACK), BELOW; \
	ADDQ    ROWS, TOP; \
	SHRL    $16, AX; \
	MOVB    AX, CLASSES(AT)

// func stepVector(run *symbolRun)
TEXT ·stepVector(SB), NOSPLIT, $0-8
	MOVQ run+0(FP), R14
	MOVQ symbolRun_block(R14), AT
	MOVQ symbolRun_top(R14), STACK
	LEAQ symbolBlock_stack(AT)(STACK*4), STACK
	ADDQ symbolRun_at(R14), AT
	ADDQ $symbolBlock_symbols, AT
	MOVQ symbolRun_states(R14), STATES
	MOVQ symbolRun_rows(R14), ROWS
	MOVL symbolRun_state(R14), BX
	MOVL -4(STACK), BELOW
	MOVL (STACK), TOP
	ADDQ ROWS, TOP

	// BX is the state before the symbol at hand. The first branch depends on the symbol alone, which is read
	// a step early, so that a wrong guess is found out while earlier symbols still wait for their loads.
step:
	MOVBLZX (AT), SYMBOL
	MOVL    (STATES)(SYMBOL*4), R14
	JMP     read

	PCALIGN $64
next:
	MOVL DI, BX
	INCQ AT

read:
	LEAQ    (STATES)(SYMBOL*4), R15
	LEAQ    (STATES)(SYMBOL*1), AX
	MOVL    (R15)(BX*1), DI
	TESTL   R14, R14
	MOVBLZX 1(AT), SYMBOL
	MOVL    (STATES)(SYMBOL*4), R14
	JNE     hasRow
	MOVBLZX (4*const_classSlots)(AX)(BX*1), AX
	MOVB    AX, CLASSES(AT)
	TESTL   DI, DI
	JGT     next
	BTRL    $31, DI

hasRow:
	MOVL  DI, DX
	ROW
	TESTL DI, DI
	JGT   next
	ADDQ  BX, R15

	TESTL   $const_cellLook, DI
	JEQ     looked
	SUBL    $(const_cellFlagged+const_cellLook), DI
	LEAQ    (STATES)(SYMBOL*4), R15
	ADDQ    DI, R15
	MOVL    (R15), DX
	ROW
	TESTL   DI, DI
	JGT     next

looked:
	TESTL $const_cellAgain, DI
	JEQ   stopped
	LEAL  (-const_cellFlagged-const_cellAgain)(DI), BX

	// Only here can the stack outgrow one frame a symbol.
	MOVQ run+0(FP), R14
	MOVQ symbolRun_block(R14), AX
	ADDQ $(symbolBlock_stack+4*const_stackLimit), AX
	CMPQ STACK, AX
	JCS  step
	MOVL $const_cellSlow, DI

stopped:
	MOVQ run+0(FP), R14
	MOVL BX, symbolRun_state(R14)
	MOVL DI, symbolRun_flags(R14)
	SUBQ STATES, R15
	MOVL R15, symbolRun_slot(R14)
	MOVQ symbolRun_block(R14), AX
	SUBQ AX, AT
	SUBQ $symbolBlock_symbols, AT
	MOVQ AT, symbolRun_at(R14)
	SUBQ AX, STACK
	SUBQ $symbolBlock_stack, STACK
	SHRQ $2, STACK
	MOVQ STACK, symbolRun_top(R14)
	RET

// For each of 32 bytes, which byte of their marks has the mark of the next in its half, and which bit.
DATA nextMarks<>+0(SB)/8, $0x0100000000000000
DATA nextMarks<>+8(SB)/8, $0x0101010101010101
DATA nextMarks<>+16(SB)/8, $0x0302020202020202
DATA nextMarks<>+24(SB)/8, $0x0303030303030303
DATA nextMarks<>+32(SB)/8, $0x0180402010080402
DATA nextMarks<>+40(SB)/8, $0x0080402010080402
GLOBL nextMarks<>(SB), RODATA|NOPTR, $48

#define SUM(distance) VPSRLDQ $distance, Y0, Y1; VPADDB Y1, Y0, Y0

// func spreadVector(classes *byte, block *symbolBlock, size int, upcoming *byte)
TEXT ·spreadVector(SB), NOSPLIT, $0-32
	MOVQ           classes+0(FP), DI
	MOVQ           block+8(FP), SI
	MOVQ           size+16(FP), R8
	MOVQ           upcoming+24(FP), R9
	VMOVDQU        nextMarks<>+0(SB), Y8
	VBROADCASTI128 nextMarks<>+32(SB), Y9
	VBROADCASTI128 blankNibbles<>(SB), Y10
	SPLAT(1, X11, Y11)
	SPLAT(15, X12, Y12)
	LEAQ           symbolBlock_starts(SI), DX
	LEAQ           (symbolBlock_classes-16)(SI), BX
	XORL           CX, CX

spread:
	// Each half loads the classes of the 16 symbols that end with its last. A byte picks its own by
	// counting the symbols that start after it.
	PREFETCHT1   (R9)(CX*1)
	MOVWLZX      (DX), AX
	POPCNTL      AX, AX
	VMOVDQU      (BX)(AX*1), X2
	POPCNTL      (DX), AX
	ADDQ         AX, BX
	VINSERTI128  $1, (BX), Y2, Y2
	VPBROADCASTD (DX), Y0
	VPSHUFB      Y8, Y0, Y0
	VPAND        Y9, Y0, Y0
	VPMINUB      Y11, Y0, Y0
	SUM(1)
	SUM(2)
	SUM(4)
	SUM(8)
	VPXOR        Y12, Y0, Y0
	VPSHUFB      Y0, Y2, Y2
	VMOVDQU      symbolBlock_text(SI)(CX*1), Y0
	BLANKS(Y0, Y10, Y1)
	VPSRLW       $4, Y2, Y0
	VPBLENDVB    Y1, Y0, Y2, Y2
	VMOVDQU      Y2, (DI)(CX*1)
	ADDQ         $4, DX
	ADDQ         $32, CX
	CMPQ         CX, R8
	JLT          spread
	VZEROUPPER
	RET

// func skipVector(classes *byte, text []byte, stops uint32, class byte) int
TEXT ·skipVector(SB), NOSPLIT, $0-48
	MOVQ         classes+0(FP), DI
	MOVQ         text_base+8(FP), SI
	MOVQ         text_len+16(FP), DX
	LEAQ         stops+32(FP), AX
	VPBROADCASTB 0(AX), Y1
	VPBROADCASTB 1(AX), Y2
	VPBROADCASTB 2(AX), Y3
	VPBROADCASTB 3(AX), Y4
	VPBROADCASTB class+36(FP), Y5
	XORL         CX, CX
	ANDQ         $~31, DX
	JEQ          skipped

skip:
	VMOVDQU   (SI)(CX*1), Y0
	VMOVDQU   Y5, (DI)(CX*1)
	VPCMPEQB  Y0, Y1, Y6
	VPCMPEQB  Y0, Y2, Y7
	VPCMPEQB  Y0, Y3, Y8
	VPCMPEQB  Y0, Y4, Y0
	VPOR      Y6, Y7, Y6
	VPOR      Y0, Y8, Y0
	VPOR      Y0, Y6, Y0
	VPMOVMSKB Y0, AX
	TZCNTL    AX, AX
	JCC       stop
	ADDQ      $32, CX
	CMPQ      CX, DX
	JLT       skip
	XORL      AX, AX

stop:
	ADDQ AX, CX

skipped:
	MOVQ CX, ret+40(FP)
	VZEROUPPER
	RET

// func packVector(packed, classes []byte) int
TEXT ·packVector(SB), NOSPLIT, $0-56
	MOVQ         packed_base+0(FP), DI
	MOVQ         classes_base+24(FP), SI
	MOVQ         classes_len+32(FP), CX
	ANDQ         $~63, CX
	MOVQ         CX, ret+48(FP)
	JEQ          packed
	MOVL         $0x0F0F1001, AX
	VMOVD        AX, X0
	VPBROADCASTW X0, Y6              // The weights of a pair of classes.
	VPSRLD       $16, X0, X0
	VPBROADCASTB X0, Y7

packMore:
	VPAND      (SI), Y7, Y0
	VPAND      32(SI), Y7, Y1
	VPMADDUBSW Y6, Y0, Y0
	VPMADDUBSW Y6, Y1, Y1
	VPACKUSWB  Y1, Y0, Y0
	VPERMQ     $0xD8, Y0, Y0
	VMOVDQU    Y0, (DI)
	ADDQ       $64, SI
	ADDQ       $32, DI
	SUBQ       $64, CX
	JNE        packMore
	VZEROUPPER

packed:
	RET
