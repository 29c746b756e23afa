//go:build !purego

#include "go_asm.h"
#include "textflag.h"

#define TEXT_END SI // The byte at hand is (TEXT_END)(AT), and AT counts up to zero.
#define OUT_END DI
#define AT CX
#define STATE BX // Times four.
#define BEFORE R13 // The state that last read the byte at hand.
#define TABLE R8
#define CELLS R9
#define SP_ R10 // The address of the top frame.
#define TOP R11 // The address of the top frame's column.
#define RUN R12

// MOVE_STACK does to the stack what the cell in AX says, without a branch.
#define MOVE_STACK \
	MOVLQSX AX, DX                                \
	SARQ    $const_cellDepthShift, DX             \
	ADDQ    DX, SP_                               \
	MOVL    AX, DX                                \
	SHRL    $24, DX                               \
	MOVBLZX (SP_), R14                            \
	ANDL    $63, DX                               \
	CMOVLEQ R14, DX                               \
	MOVB    DX, (SP_)                             \
	MOVQ    vectorTable_frames(TABLE)(DX*8), TOP  \
	ADDQ    CELLS, TOP

// func lexVector(run *vectorRun)
TEXT ·lexVector(SB), NOSPLIT, $0-8
	MOVQ    run+0(FP), RUN
	MOVQ    vectorRun_table(RUN), TABLE
	MOVQ    vectorTable_cells(TABLE), CELLS
	MOVQ    vectorRun_left(RUN), AT
	MOVQ    vectorRun_text(RUN), TEXT_END
	MOVQ    vectorRun_classes(RUN), OUT_END
	ADDQ    AT, TEXT_END
	ADDQ    AT, OUT_END
	NEGQ    AT
	MOVQ    vectorRun_state(RUN), STATE
	MOVQ    vectorRun_stack(RUN), SP_
	ADDQ    vectorRun_top(RUN), SP_
	MOVBLZX (SP_), DX
	MOVQ    vectorTable_frames(TABLE)(DX*8), TOP
	ADDQ    CELLS, TOP
	MOVQ    (vectorTable_columns+8*32)(TABLE), R15
	ADDQ    CELLS, R15                             // The column of a space, which never holds rows.
	MOVL    $32, AX
	VMOVD   AX, X7
	VPBROADCASTB X7, Y7

	PCALIGN $64
step:
	MOVBLZX (TEXT_END)(AT*1), R14
	MOVQ    vectorTable_columns(TABLE)(R14*8), DX
	MOVL    STATE, BEFORE
	ADDQ    CELLS, DX
	JS      bracket
	MOVBLZX 2(DX)(STATE*1), AX
	MOVWLZX (DX)(STATE*1), STATE
	MOVB    AX, (OUT_END)(AT*1)
	CMPL    R14, $10
	JEQ     lineBreak
	CMPL    AX, $16
	JAE     flagged

advance:
	INCQ AT
	JS   step
	JMP  done

	PCALIGN $32
bracket:
	BTRQ    $63, DX
	MOVWLZX (DX)(STATE*1), DX

row:
	MOVWLZX (TOP)(DX*1), STATE
	MOVL    (TOP)(DX*1), AX
	MOVE_STACK
	SHRL    $16, AX
	MOVB    AX, (OUT_END)(AT*1)
	TESTL   $0xF0, AX
	JNE     flagged
	INCQ    AT
	JS      step
	JMP     done

lineBreak:
	CMPL AX, $16
	JAE  flagged
	MOVL (R15)(STATE*1), DX
	ANDL $~(15<<16), DX
	CMPL DX, STATE
	JNE  advance

	// The state stays on a space, so the indentation needs no steps.
	VPCMPEQB     1(TEXT_END)(AT*1), Y7, Y0
	VPMOVMSKB    Y0, AX
	VPBROADCASTB 2(R15)(STATE*1), Y0
	VMOVDQU      Y0, 1(OUT_END)(AT*1)
	NOTL         AX
	TZCNTL       AX, AX
	ADDQ         AX, AT
	INCQ         AT
	JS           step
	JMP          done

// AX holds the cell's class and flags, and STATE its low half.
flagged:
	TESTL $(const_cellSkip>>16), AX
	JNE   skip
	TESTL $(const_cellProbe>>16), AX
	JNE   probe
	MOVL  STATE, DX
	TESTL $(const_cellRow>>16), AX
	JNE   row

	// The byte goes to the next state. Only here can the stack outgrow one frame a byte.
	MOVQ SP_, DX
	SUBQ vectorRun_stack(RUN), DX
	CMPQ DX, vectorRun_topLimit(RUN)
	JLT  step
	JMP  done

skip:
	VPBROADCASTB 0(CELLS)(STATE*1), Y1
	VPBROADCASTB 1(CELLS)(STATE*1), Y2
	VPBROADCASTB 2(CELLS)(STATE*1), Y3
	VPBROADCASTB 3(CELLS)(STATE*1), Y4
	VPBROADCASTB 2(R15)(STATE*1), Y5
	INCQ         AT
	JNS          done

skipMore:
	VMOVDQU   (TEXT_END)(AT*1), Y0
	VMOVDQU   Y5, (OUT_END)(AT*1)
	VPCMPEQB  Y0, Y1, Y6
	VPCMPEQB  Y0, Y2, Y8
	VPCMPEQB  Y0, Y3, Y9
	VPCMPEQB  Y0, Y4, Y0
	VPOR      Y6, Y8, Y6
	VPOR      Y0, Y9, Y0
	VPOR      Y0, Y6, Y0
	VPMOVMSKB Y0, AX
	TZCNTL    AX, AX
	JCC       stopped
	ADDQ      $32, AT
	JS        skipMore
	JMP       done

stopped:
	ADDQ AX, AT
	JS   step
	JMP  done

probe:
	MOVQ AT, R14

// R14 is the last byte read. Lookahead past the block, or anywhere near its limit, is left to Go.
probeMore:
	TESTL   $(const_cellRow>>16), AX
	JNE     leave
	INCQ    R14
	JNS     leave
	LEAQ    -const_vectorLookahead(R14), DX
	CMPQ    DX, AT
	JGE     leave
	MOVBLZX (TEXT_END)(R14*1), DX
	MOVQ    vectorTable_columns(TABLE)(DX*8), DX
	BTRQ    $63, DX
	ADDQ    CELLS, DX
	MOVL    (DX)(STATE*1), AX
	MOVL    AX, DX
	ANDL    $const_cellLeave, DX
	CMPL    DX, $const_cellRow
	JNE     probed
	MOVWLZX AX, AX
	MOVL    (TOP)(AX*1), AX

probed:
	MOVWLZX AX, STATE
	TESTL   $const_cellProbe, AX
	JEQ     decided
	SHRL    $16, AX
	JMP     probeMore

decided:
	MOVE_STACK
	SHRL  $16, AX
	MOVB  AX, (OUT_END)(AT*1)
	TESTL $0xF0, AX
	JEQ   advance
	JMP   flagged

leave:
	MOVL BEFORE, STATE

done:
	NEGQ AT
	MOVQ AT, vectorRun_left(RUN)
	MOVQ STATE, vectorRun_state(RUN)
	SUBQ vectorRun_stack(RUN), SP_
	MOVQ SP_, vectorRun_top(RUN)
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
