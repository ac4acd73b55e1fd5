package main

import (
	"fmt"
	"slices"
)

// wasm runs a group as two halves, and skips the second if it is empty. Its locals have the same roles
// as the registers of [neon]. The assembler cannot encode a shuffle, so elements move one field at a
// time.
type wasm struct{}

func newWasm() machine { return wasm{} }

var wasmMnemonics = map[op]string{
	opAdd: "F32x4Add", opSub: "F32x4Sub", opMul: "F32x4Mul", opDiv: "F32x4Div", opSqrt: "F32x4Sqrt", opNeg: "F32x4Neg", opAbs: "F32x4Abs",
	opMin: "F32x4Pmin", opMax: "F32x4Pmax", opLess: "F32x4Lt", opPick: "V128Bitselect", opConvert: "F32x4ConvertI32x4S",
}

var wasmBases = map[area]string{inRows: "R2", inSpills: "R3", inOutput: "R1"}

func (wasm) traits() traits {
	return traits{name: "Wasm", arch: "wasm", constraint: "go1.27 && !purego", width: 4, registers: 16, hasMinMax: true}
}

func (wasm) mayAddress(op, int, area) bool { return true }

// push returns the instructions that put an operand on the stack.
func (wasm) push(o operand) string {
	switch o.area {
	case nowhere:
		return fmt.Sprintf("Get V%d", o.register)
	case inStep:
		return fmt.Sprintf("F32Load %d(R0); F32x4Splat", o.offset)
	case inConstants:
		return fmt.Sprintf("I32Const $%d; I32x4Splat", int32(uint32(o.offset)))
	default:
		return fmt.Sprintf("V128Load %d(%s)", o.offset, wasmBases[o.area])
	}
}

func (m wasm) load(f *file, register int, from address) {
	f.op("%s; Set V%d", m.push(operand{address: from}), register)
}

// The assembler drops the lone immediate of a vector instruction, so each has a $0 before it.
func (wasm) store(f *file, register int, to address) {
	if to.area == inMask {
		f.op("Get V%d; I32x4Bitmask; I64ExtendI32U; Set R9", register)
		return
	}
	f.op("Get %s; I32WrapI64; Get V%d; V128Store $0, $%d", wasmBases[to.area], register, to.offset)
}

func (m wasm) compute(f *file, o op, result int, args []operand) {
	switch o {
	case opMin, opMax: // these give their first operand on a tie or a NaN
		slices.Reverse(args)
	case opPick:
		args = append(args[1:], args[0])
	}
	var pushes string
	for _, arg := range args {
		pushes += m.push(arg) + "; "
	}
	f.op("%s%s; Set V%d", pushes, wasmMnemonics[o], result)
}

func (wasm) addressElements(f *file, e, _ *element, itemSize int64) {
	for lane := range int64(4) {
		f.op("AIM(R%d, %d, %d, %d)", 4+lane, e.sliceOffset, lane*itemSize+e.indexOffset, e.size)
	}
}

func (wasm) transfer(f *file, i *instruction, register int) {
	macro := "SCATTER"
	if i.kind == gatherField {
		macro = "GATHER"
	}
	f.op("%s(V%d, %d)", macro, register, i.quad.offset+4*int64(i.index))
}

func (wasm) loop(f *file, k *kernel, code []byte) {
	if k.row != "" {
		f.op("MOVD rows_base+32(FP), R13")
	}
	f.linef(`	MOVD s+0(FP), R0
	MOVD groups_base+8(FP), R11
	MOVD groups_len+16(FP), R10
	Get SP; I32Const $15; I32Add; I32Const $-16; I32And; I64ExtendI32U; Set R3
	Get R10; I32WrapI64; If
	Loop
	MOVD R11, R1
	MOVD R13, R2
	MOVW %d(R11), R12
	Loop
%s	ADD(R1, %d); ADD(R2, %d); ADD(R12, -4)
	Get R12; I64Const $0; I64GtS; BrIf $0
	End
	ADD(R11, %d); ADD(R13, %d); ADD(R10, -1)
	Get R10; I32WrapI64; BrIf $0
	End
	End
	RET`, lanes*k.itemSize, code, 4*k.itemSize, 4*k.rowSize, k.groupSize(), lanes*k.rowSize)
}

func (wasm) wideBody(f *file, frame wideFrame, code []byte) {
	if frame.hasOutput {
		f.op("MOVD out+16(FP), R1")
	}
	f.linef(`	MOVD s+0(FP), R0
	MOVD r+8(FP), R2
	MOVW lanes+%[2]d(FP), R8
	Get SP; I32Const $15; I32Add; I32Const $-16; I32And; I64ExtendI32U; Set R3
%[1]s	MOVD R9, R10
	ADD(R1, 16); ADD(R2, 16)
%[1]s	Get R9; I64Const $4; I64Shl; Get R10; I64Or; Get R8; I64And; Set R9
	MOVW R9, ret+%[3]d(FP)
	RET`, code, frame.lanes, frame.result)
}

func (wasm) preamble(f *file) {
	f.linef(`#define ADD(r, n) Get r; I64Const $n; I64Add; Set r
#define AIM(r, slice, index, size) I64Load slice(R0); I64Load32U index(R1); I64Const $size; I64Mul; I64Add; Set r
#define LOAD(r, lane, offset) F32Load offset(r); F32x4ReplaceLane $0, $lane
#define GATHER(v, offset) F32Load offset(R4); F32x4Splat; LOAD(R5, 1, offset); LOAD(R6, 2, offset); LOAD(R7, 3, offset); Set v
#define STORE(v, r, lane, offset) Get r; I32WrapI64; Get v; F32x4ExtractLane $0, $lane; F32Store $offset
#define SCATTER(v, offset) STORE(v, R4, 0, offset); STORE(v, R5, 1, offset); STORE(v, R6, 2, offset); STORE(v, R7, 3, offset)
`)
}
