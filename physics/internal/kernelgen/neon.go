package main

import "slices"

// neon runs a group as two halves, and skips the second if it is empty.
//
// R0 holds the step, R1 the half's items, R2 its rows, and R3 the spill area. R4 to R7 point at the
// lanes' elements, and R8 and R9 are temporaries. R10 counts the groups, R11 holds the group, and R12
// counts its lanes.
type neon struct{}

func newNEON() machine { return neon{} }

// neonOpcodes are for four floats, with every register 0. Go 1.26 has no names for them.
var neonOpcodes = map[op]struct {
	name string
	word int
}{
	opAdd: {"FADD", 0x4e20d400}, opSub: {"FSUB", 0x4ea0d400}, opMul: {"FMUL", 0x6e20dc00}, opDiv: {"FDIV", 0x6e20fc00},
	opNeg: {"FNEG", 0x6ea0f800}, opAbs: {"FABS", 0x4ea0f800}, opSqrt: {"FSQRT", 0x6ea1f800},
	opLess: {"FCMGT", 0x6ea0e400}, opConvert: {"SCVTF", 0x4e21d800},
}

var neonZips = map[op][2]string{
	opZipLow: {"VZIP1", "S4"}, opZipHigh: {"VZIP2", "S4"}, opZipLowPairs: {"VZIP1", "D2"}, opZipHighPairs: {"VZIP2", "D2"},
}

var neonBases = map[area]string{inRows: "R2", inSpills: "R3", inOutput: "R1"}

func (neon) traits() traits {
	return traits{name: "NEON", arch: "arm64", constraint: "!purego", width: 4, registers: 32, hasZip: true}
}

func (neon) mayAddress(op, int, area) bool { return false }

func (neon) load(f *file, register int, from address) {
	switch from.area {
	case inStep:
		f.op("FMOVS %d(R0), F%d", from.offset, register)
		f.op("VDUP V%d.S[0], V%[1]d.S4", register)
	case inConstants:
		f.op("MOVD $0x%08x, R8", from.offset)
		f.op("VDUP R8, V%d.S4", register)
	default:
		f.op("FMOVQ %d(%s), F%d", from.offset, neonBases[from.area], register)
	}
}

func (neon) store(f *file, register int, to address) {
	if to.area == inMask { // R9 takes the half's bits above those that it has
		for lane := range 4 {
			f.op("VMOV V%d.S[%d], R8", register, lane)
			f.op("BFI $%d, R8, $1, R9", 4+lane)
		}
		return
	}
	f.op("FMOVQ F%d, %d(%s)", register, to.offset, neonBases[to.area])
}

func (m neon) compute(f *file, o op, result int, args []operand) {
	if o == opPick {
		m.pick(f, result, args[0].register, args[1].register, args[2].register)
		return
	}
	if zip, ok := neonZips[o]; ok {
		f.op("%s V%[3]d.%[2]s, V%[4]d.%[2]s, V%[5]d.%[2]s", zip[0], zip[1], args[1].register, args[0].register, result)
		return
	}
	if o == opLess {
		slices.Reverse(args)
	}
	opcode := neonOpcodes[o]
	word := opcode.word | result | args[0].register<<5
	if len(args) == 1 {
		f.op("WORD $0x%08x // %s V%d, V%d", word, opcode.name, args[0].register, result)
	} else {
		f.op("WORD $0x%08x // %s V%d, V%d, V%d", word|args[1].register<<16, opcode.name, args[1].register, args[0].register, result)
	}
}

// pick chooses among three instructions, each of which overwrites another operand.
func (neon) pick(f *file, result, mask, yes, no int) {
	const operands = " V%d.B16, V%d.B16, V%d.B16"
	switch result {
	case no:
		f.op("VBIT"+operands, mask, yes, result)
	case yes:
		f.op("VBIF"+operands, mask, no, result)
	default:
		if result != mask {
			f.op("VMOV V%d.B16, V%d.B16", mask, result)
		}
		f.op("VBSL"+operands, no, yes, result)
	}
}

func (neon) addressElements(f *file, e, _ *element, itemSize int64) {
	f.op("MOVD %d(R0), R8", e.sliceOffset)
	f.op("MOVD $%d, R9", e.size)
	for lane := range int64(4) {
		f.op("MOVWU %d(R1), R%d", lane*itemSize+e.indexOffset, 4+lane)
		f.op("MADD R9, R8, R%d, R%[1]d", 4+lane)
	}
}

func (neon) transfer(f *file, i *instruction, register int) {
	switch i.kind {
	case gatherQuad:
		f.op("FMOVQ %d(R%d), F%d", i.quad.offset, 4+i.index, register)
	case scatterQuad:
		f.op("FMOVQ F%d, %d(R%d)", register, i.quad.offset, 4+i.index)
	default:
		for lane := range 4 {
			f.op("VMOV V%d.S[%d], R8", register, lane)
			f.op("MOVW R8, %d(R%d)", i.quad.offset+4*int64(i.index), 4+lane)
		}
	}
}

func (neon) loop(f *file, k *kernel, code []byte) {
	if k.row != "" {
		f.op("MOVD rows_base+32(FP), R13")
	}
	f.linef(`	MOVD s+0(FP), R0
	MOVD groups_base+8(FP), R11
	MOVD groups_len+16(FP), R10
	CBZ R10, done
	ADD $16, RSP, R3

next:
	MOVD R11, R1
	MOVD R13, R2
	MOVW %d(R11), R12

half:
%s	ADD $%d, R1
	ADD $%d, R2
	SUBS $4, R12
	BGT half
	ADD $%d, R11
	ADD $%d, R13
	SUBS $1, R10
	BNE next

done:
	RET`, lanes*k.itemSize, code, 4*k.itemSize, 4*k.rowSize, k.groupSize(), lanes*k.rowSize)
}

func (neon) wideBody(f *file, frame wideFrame, code []byte) {
	if frame.hasOutput {
		f.op("MOVD out+16(FP), R1")
	}
	f.linef(`	MOVD s+0(FP), R0
	MOVD r+8(FP), R2
	ADD $16, RSP, R3
	MOVD $0, R9
%s	ADD $16, R1
	ADD $16, R2
	LSR $4, R9
%[1]s	MOVWU lanes+%[2]d(FP), R8
	AND R8, R9
	MOVW R9, ret+%[3]d(FP)
	RET`, code, frame.lanes, frame.result)
}

func (neon) preamble(*file) {}
