package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// avx2 runs all eight lanes at once.
//
// DI holds the step, SI the group, DX its rows, and R14 the spill area. AX holds
// the base of a slice, and avx2Lanes the offsets of the lanes' elements in it.
type avx2 struct{ constants map[int64]bool }

func newAVX2() machine { return avx2{map[int64]bool{}} }

var avx2Lanes = [lanes]string{"BX", "CX", "R8", "R9", "R10", "R11", "R12", "R13"}

var avx2Mnemonics = map[op]string{
	opAdd: "VADDPS", opSub: "VSUBPS", opMul: "VMULPS", opDiv: "VDIVPS", opSqrt: "VSQRTPS", opNeg: "VXORPS", opAbs: "VANDPS",
	opMin: "VMINPS", opMax: "VMAXPS", opLess: "VCMPPS $1,", opPick: "VBLENDVPS", opConvert: "VCVTDQ2PS",
	opZipLow: "VUNPCKLPS", opZipHigh: "VUNPCKHPS", opZipLowPairs: "VUNPCKLPD", opZipHighPairs: "VUNPCKHPD",
}

func (avx2) traits() traits {
	return traits{
		name: "AVX2", arch: "amd64", constraint: "!purego", supported: "cpu.X86.HasAVX2",
		width: 8, registers: 16, hasMinMax: true, hasZip: true,
	}
}

func (avx2) mayAddress(o op, operand int, from area) bool {
	return from != inStep && (operand == 1 || o == opSqrt || o == opConvert)
}

func (m avx2) operandText(o operand) string {
	switch o.area {
	case inRows:
		return fmt.Sprintf("%d(DX)", o.offset)
	case inOutput:
		return fmt.Sprintf("%d(SI)", o.offset)
	case inSpills:
		return fmt.Sprintf("%d(R14)", o.offset)
	case inStep:
		return fmt.Sprintf("%d(DI)", o.offset)
	case inConstants:
		m.constants[o.offset] = true
		return fmt.Sprintf("x%08x<>(SB)", o.offset)
	default:
		return fmt.Sprint("Y", o.register)
	}
}

func (m avx2) load(f *file, register int, from address) {
	mnemonic := "VMOVUPS"
	if from.area == inStep {
		mnemonic = "VBROADCASTSS"
	}
	f.op("%s %s, Y%d", mnemonic, m.operandText(operand{address: from}), register)
}

func (m avx2) store(f *file, register int, to address) {
	if to.area == inMask {
		f.op("VMOVMSKPS Y%d, AX", register)
		return
	}
	f.op("VMOVUPS Y%d, %s", register, m.operandText(operand{address: to}))
}

func (m avx2) compute(f *file, o op, result int, args []operand) {
	switch o {
	case opNeg:
		args = append(args, operand{address: address{inConstants, 1 << 31}})
	case opAbs:
		args = append(args, operand{address: address{inConstants, 1<<31 - 1}})
	}
	var operands []string
	for _, arg := range args {
		operands = append(operands, m.operandText(arg))
	}
	if o != opPick {
		slices.Reverse(operands)
	}
	f.op("%s %s, Y%d", avx2Mnemonics[o], strings.Join(operands, ", "), result)
}

func (avx2) addressElements(f *file, e, last *element, itemSize int64) {
	if e.slice != last.slice {
		f.op("MOVQ %d(DI), AX", e.sliceOffset)
	}
	if e.index != last.index || e.size != last.size {
		for lane, r := range avx2Lanes {
			f.op("IMUL3L $%d, %d(SI), %s", e.size, int64(lane)*itemSize+e.indexOffset, r)
		}
	}
}

func (avx2) transfer(f *file, i *instruction, register int) {
	at := func(lane, field int) string {
		return fmt.Sprintf("%d(AX)(%s*1)", i.quad.offset+4*int64(field), avx2Lanes[lane])
	}
	switch i.kind {
	case gatherQuad:
		f.op("VMOVUPS %s, X%d", at(i.index, 0), register)
		f.op("VINSERTF128 $1, %s, Y%d, Y%[2]d", at(i.index+4, 0), register)
	case scatterQuad:
		f.op("VMOVUPS X%d, %s", register, at(i.index, 0))
		f.op("VEXTRACTF128 $1, Y%d, %s", register, at(i.index+4, 0))
	default:
		// Swapping the halves twice leaves the register as it was.
		for half := 0; half < lanes; half += 4 {
			f.op("VMOVSS X%d, %s", register, at(half, i.index))
			for lane := 1; lane < 4; lane++ {
				f.op("VEXTRACTPS $%d, X%d, %s", lane, register, at(half+lane, i.index))
			}
			f.op("VPERM2F128 $1, Y%d, Y%[1]d, Y%[1]d", register)
		}
	}
}

func (avx2) loop(f *file, k *kernel, code []byte) {
	if k.row != "" {
		f.op("MOVQ rows_base+32(FP), DX")
	}
	f.linef(`	MOVQ s+0(FP), DI
	MOVQ groups_base+8(FP), SI
	MOVQ groups_len+16(FP), AX
	MOVQ AX, 0(SP)
	TESTQ AX, AX
	JZ done
	LEAQ 39(SP), R14
	ANDQ $-32, R14

next:
%s	ADDQ $%d, SI
	ADDQ $%d, DX
	DECQ 0(SP)
	JNZ next
	VZEROUPPER

done:
	RET`, code, k.groupSize(), lanes*k.rowSize)
}

func (avx2) wideBody(f *file, frame wideFrame, code []byte) {
	f.op("MOVQ s+0(FP), DI")
	f.op("MOVQ r+8(FP), DX")
	if frame.hasOutput {
		f.op("MOVQ out+16(FP), SI")
	}
	if frame.spills {
		f.op("LEAQ 39(SP), R14")
		f.op("ANDQ $-32, R14")
	}
	f.linef(`%s	VZEROUPPER
	ANDL lanes+%d(FP), AX
	MOVL AX, ret+%d(FP)
	RET`, code, frame.lanes, frame.result)
}

func (m avx2) preamble(f *file) {
	for _, bits := range slices.Sorted(maps.Keys(m.constants)) {
		for offset := 0; offset < 32; offset += 8 {
			f.linef("DATA x%08x<>+%d(SB)/8, $0x%08[1]x%08[1]x", bits, offset)
		}
		f.linef("GLOBL x%08x<>(SB), RODATA|NOPTR, $32\n", bits)
	}
}
