package main

import (
	"fmt"
	"maps"
	"slices"
)

// avx2Files writes assembly that runs all eight lanes at once. A group's rows
// are interleaved, so that each field is one vector.
//
// DI holds the step, SI the group, DX its rows, and R14 the spill area. AX holds
// the base of a slice, and laneRegisters the offsets of the lanes' elements in it.
func avx2Files(pkg string, kernels []*kernel) []*file {
	const constraint = "//go:build amd64 && !purego\n"
	decls, asm := newFile("lanes_amd64.go"), newFile("lanes_amd64.s")
	decls.linef("%s\npackage %s\n", constraint, pkg)
	decls.kernelSet("avx2Kernels", kernels, "%sAVX2")
	asm.linef("%s\n#include \"textflag.h\"\n", constraint)
	constants := map[uint32]bool{}
	for _, k := range kernels {
		decls.linef("//go:noescape\nfunc %sAVX2%s\n", k.name, k.signature())
		writeAVX2(asm, k, constants)
	}
	for _, bits := range slices.Sorted(maps.Keys(constants)) {
		for offset := 0; offset < vectorSize; offset += 8 {
			asm.linef("DATA x%08x<>+%d(SB)/8, $0x%08[1]x%08[1]x", bits, offset)
		}
		asm.linef("GLOBL x%08x<>(SB), RODATA|NOPTR, $%d\n", bits, vectorSize)
	}
	return []*file{decls, asm}
}

const (
	vectorSize = 4 * lanes
	quadSize   = 16 // elements move four fields at a time
)

func writeAVX2(f *file, k *kernel, constants map[uint32]bool) {
	body, spills := allocate(lower(k, constants), k.linkSize)
	f.linef("// func %sAVX2%s", k.name, k.signature())
	f.linef("TEXT ·%sAVX2(SB), 0, $%d-56", k.name, (spills+1)*vectorSize+8)
	f.linef("\tMOVQ s+0(FP), DI\n\tMOVQ groups_base+8(FP), SI\n\tMOVQ rows_base+32(FP), DX")
	f.linef("\tMOVQ groups_len+16(FP), AX\n\tMOVQ AX, 0(SP)\n\tTESTQ AX, AX\n\tJZ done")
	f.linef("\tLEAQ %d(SP), R14\n\tANDQ $-%d, R14\n\nnext:", vectorSize+7, vectorSize)
	for _, line := range body {
		f.linef("\t%s", line)
	}
	f.linef("\tADDQ $%d, SI\n\tADDQ $%d, DX", lanes*k.linkSize+4, lanes*k.rowSize)
	f.linef("\tDECQ 0(SP)\n\tJNZ next\n\tVZEROUPPER\n\ndone:\n\tRET\n")
}

// instruction is a machine operation, and the vector that it yields.
type instruction struct {
	kind     instructionKind
	mnemonic string         // with its immediate operand, if any
	args     []*instruction // in the assembler's order
	inMemory int            // which of args may be a memory operand
	commutes bool
	address  string   // of a vector
	element  *element // of a gather or scatter, with the offset in it
	offset   int64
	lane     int
}

type instructionKind int

const (
	computed    instructionKind = iota
	resident                    // already at address; costs nothing until it is used
	broadcast                   // likewise, but only four bytes are there
	rowStore                    // to address
	gatherPair                  // the quads of lane and lane+4
	scatterPair                 // likewise
	scatterOne                  // one field, of four lanes from lane on
)

func (i *instruction) hasEffect() bool {
	return i.kind == rowStore || i.kind == scatterPair || i.kind == scatterOne
}

type quad struct {
	element *element
	offset  int64
}

// quadOf returns the quad that holds a place, and which of its fields that is.
func quadOf(p *place) (quad, int64) {
	start := min(p.offset&^(quadSize-1), p.element.size-quadSize)
	return quad{p.element, start}, (p.offset - start) / 4
}

// lowering picks the instructions for a kernel.
type lowering struct {
	code      []*instruction
	constants map[uint32]bool
	results   map[*node]*instruction
	gathered  map[quad][4]*instruction
}

var avx2Mnemonics = map[op]string{
	opAdd: "VADDPS", opSub: "VSUBPS", opMul: "VMULPS", opDiv: "VDIVPS", opSqrt: "VSQRTPS",
	opMin: "VMINPS", opMax: "VMAXPS", opLess: "VCMPPS $1,", opConvert: "VCVTDQ2PS",
}

func lower(k *kernel, constants map[uint32]bool) []*instruction {
	l := &lowering{constants: constants, results: map[*node]*instruction{}, gathered: map[quad][4]*instruction{}}
	var written []quad
	fields := map[quad][4]*instruction{}
	for _, n := range k.code {
		if n.op != opStore || n.place.space != elementSpace {
			l.results[n] = l.lowerNode(n)
			continue
		}
		q, field := quadOf(n.place)
		values, seen := fields[q]
		if !seen {
			written = append(written, q)
		}
		values[field] = l.results[n.args[0]]
		fields[q] = values
	}
	for _, q := range written {
		l.scatter(q, fields[q])
	}
	return l.code
}

func (l *lowering) add(i instruction) *instruction {
	l.code = append(l.code, &i)
	return &i
}

// compute adds an instruction whose operands are given in Intel's order.
func (l *lowering) compute(mnemonic string, args ...*instruction) *instruction {
	slices.Reverse(args)
	return l.add(instruction{mnemonic: mnemonic, args: args, commutes: mnemonic == "VADDPS" || mnemonic == "VMULPS"})
}

func (l *lowering) constant(bits uint32) *instruction {
	l.constants[bits] = true
	return l.add(instruction{kind: resident, address: fmt.Sprintf("x%08x<>(SB)", bits)})
}

func rowAddress(p *place) string { return fmt.Sprintf("%d(DX)", p.offset*lanes) }

func (l *lowering) lowerNode(n *node) *instruction {
	var args []*instruction
	for _, arg := range n.operands() {
		args = append(args, l.results[arg])
	}
	switch n.op {
	case opConstant:
		return l.constant(n.bits)
	case opLoad:
		return l.load(n.place)
	case opStore:
		return l.add(instruction{kind: rowStore, args: args, address: rowAddress(n.place)})
	case opNeg:
		return l.compute("VXORPS", args[0], l.constant(1<<31))
	case opAbs:
		return l.compute("VANDPS", args[0], l.constant(1<<31-1))
	case opPick:
		return l.add(instruction{mnemonic: "VBLENDVPS", args: args, inMemory: 1})
	default:
		return l.compute(avx2Mnemonics[n.op], args...)
	}
}

func (l *lowering) load(p *place) *instruction {
	switch p.space {
	case uniformSpace:
		return l.add(instruction{kind: broadcast, address: fmt.Sprintf("%d(DI)", p.offset)})
	case rowSpace:
		return l.add(instruction{kind: resident, address: rowAddress(p)})
	default:
		q, field := quadOf(p)
		if _, ok := l.gathered[q]; !ok {
			var pairs [4]*instruction
			for lane := range pairs {
				pairs[lane] = l.add(instruction{kind: gatherPair, element: q.element, offset: q.offset, lane: lane})
			}
			l.gathered[q] = l.transpose(pairs)
		}
		return l.gathered[q][field]
	}
}

// transpose swaps rows and columns within each half of four vectors.
func (l *lowering) transpose(v [4]*instruction) [4]*instruction {
	low01, high01 := l.compute("VUNPCKLPS", v[0], v[1]), l.compute("VUNPCKHPS", v[0], v[1])
	low23, high23 := l.compute("VUNPCKLPS", v[2], v[3]), l.compute("VUNPCKHPS", v[2], v[3])
	return [4]*instruction{
		l.compute("VUNPCKLPD", low01, low23), l.compute("VUNPCKHPD", low01, low23),
		l.compute("VUNPCKLPD", high01, high23), l.compute("VUNPCKHPD", high01, high23),
	}
}

// scatter writes the fields of a quad that are not nil: together, if the others
// are padding, and else one by one.
func (l *lowering) scatter(q quad, fields [4]*instruction) {
	whole := fields
	for i := range whole {
		if whole[i] == nil && i > 0 && q.element.padding[q.offset+4*int64(i)] {
			whole[i] = whole[i-1]
		}
	}
	if !slices.Contains(whole[:], nil) {
		for lane, pair := range l.transpose(whole) {
			l.add(instruction{kind: scatterPair, args: []*instruction{pair}, element: q.element, offset: q.offset, lane: lane})
		}
		return
	}
	for i, field := range fields {
		if field != nil {
			for _, lane := range []int{0, 4} {
				half := field
				if lane == 4 {
					half = l.compute("VPERMPD $0xee,", field)
				}
				l.add(instruction{kind: scatterOne, args: []*instruction{half}, element: q.element, offset: q.offset + 4*int64(i), lane: lane})
			}
		}
	}
}
