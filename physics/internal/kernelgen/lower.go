package main

import "slices"

const quadSize = 16 // elements move four fields at a time

// Operations that only machines have. A zip interleaves the low or high halves
// of two quads, by fields or by pairs of fields.
const (
	opZipLow op = opConvert + 1 + iota
	opZipHigh
	opZipLowPairs
	opZipHighPairs
)

// instruction is a machine operation, and the vector that it yields.
type instruction struct {
	kind    instructionKind
	op      op
	args    []*instruction
	address address
	quad    quad // of a gather or scatter
	index   int  // the lane of a quad, or the field
}

type instructionKind int

const (
	computed     instructionKind = iota
	resident                     // already at address; costs nothing until it is used
	rowStore                     // to address
	gatherQuad                   // one lane's quad, and in a wider vector that of four lanes on
	scatterQuad                  // likewise
	gatherField                  // one field of every lane
	scatterField                 // likewise
)

func (i *instruction) hasEffect() bool {
	return i.kind == rowStore || i.kind == scatterQuad || i.kind == scatterField
}

// address is where a vector is in memory.
type address struct {
	area   area
	offset int64 // bytes, or the bits of a constant
}

type area int

const (
	nowhere area = iota
	inRows
	inSpills
	inStep // four bytes, for every lane
	inConstants
	inOutput
	inMask // a bit for each lane, in an ordinary register
)

type quad struct {
	element *element
	offset  int64
}

// quadOf returns the quad (four adjacent fields) that holds a location, and the location's index in it.
func quadOf(p *location) (quad, int64) {
	start := min(p.offset&^(quadSize-1), p.element.size-quadSize)
	return quad{p.element, start}, (p.offset - start) / 4
}

// lowering picks the instructions for a kernel.
type lowering struct {
	traits
	code     []*instruction
	results  map[*node]*instruction
	gathered map[quad][4]*instruction
}

func lower(k *kernel, t traits) []*instruction {
	l := &lowering{traits: t, results: map[*node]*instruction{}, gathered: map[quad][4]*instruction{}}
	var written []quad
	fields := map[quad][4]*instruction{}
	for _, n := range k.code {
		if n.op != opStore || n.location.space != elementSpace {
			l.results[n] = l.lowerNode(n)
			continue
		}
		q, field := quadOf(n.location)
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

func (l *lowering) compute(o op, args ...*instruction) *instruction {
	return l.add(instruction{op: o, args: args})
}

// rowAddress returns where a field of a row or a block is, for all of a vector's lanes.
func (l *lowering) rowAddress(p *location) address {
	switch p.space {
	case blockSpace:
		return address{inRows, p.offset}
	case outputSpace:
		return address{inOutput, p.offset}
	case maskSpace:
		return address{area: inMask}
	default: // a vector's rows are interleaved
		return address{inRows, p.offset * int64(l.width)}
	}
}

func (l *lowering) lowerNode(n *node) *instruction {
	var args []*instruction
	for _, arg := range n.operands() {
		args = append(args, l.results[arg])
	}
	switch {
	case n.op == opConstant:
		return l.add(instruction{kind: resident, address: address{inConstants, int64(n.bits)}})
	case n.op == opLoad:
		return l.load(n.location)
	case n.op == opStore:
		return l.add(instruction{kind: rowStore, args: args, address: l.rowAddress(n.location)})
	case n.op == opMin && !l.hasMinMax:
		return l.compute(opPick, l.compute(opLess, args[0], args[1]), args[0], args[1])
	case n.op == opMax && !l.hasMinMax:
		return l.compute(opPick, l.compute(opLess, args[1], args[0]), args[0], args[1])
	default:
		return l.compute(n.op, args...)
	}
}

func (l *lowering) load(p *location) *instruction {
	switch p.space {
	case uniformSpace:
		return l.add(instruction{kind: resident, address: address{inStep, p.offset}})
	case rowSpace, blockSpace, outputSpace:
		return l.add(instruction{kind: resident, address: l.rowAddress(p)})
	default:
		q, field := quadOf(p)
		if _, ok := l.gathered[q]; !ok {
			l.gathered[q] = l.gather(q)
		}
		return l.gathered[q][field]
	}
}

func (l *lowering) gather(q quad) (vectors [4]*instruction) {
	kind := gatherField
	if l.hasZip {
		kind = gatherQuad
	}
	for i := range vectors {
		vectors[i] = l.add(instruction{kind: kind, quad: q, index: i})
	}
	if l.hasZip {
		return l.transpose(vectors)
	}
	return vectors
}

// transpose swaps rows and columns within each quad of four vectors.
func (l *lowering) transpose(v [4]*instruction) [4]*instruction {
	low01, high01 := l.compute(opZipLow, v[0], v[1]), l.compute(opZipHigh, v[0], v[1])
	low23, high23 := l.compute(opZipLow, v[2], v[3]), l.compute(opZipHigh, v[2], v[3])
	return [4]*instruction{
		l.compute(opZipLowPairs, low01, low23), l.compute(opZipHighPairs, low01, low23),
		l.compute(opZipLowPairs, high01, high23), l.compute(opZipHighPairs, high01, high23),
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
	kind := scatterField
	if l.hasZip && !slices.Contains(whole[:], nil) {
		kind = scatterQuad
		fields = l.transpose(whole)
	}
	for i, v := range fields {
		if v != nil {
			l.add(instruction{kind: kind, args: []*instruction{v}, quad: q, index: i})
		}
	}
}
