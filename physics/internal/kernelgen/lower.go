package main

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

// lowering picks the instructions for a kernel.
type lowering struct {
	traits
	code     []*instruction
	results  map[*node]*instruction
	loaded   fieldSets
	gathered map[quad][4]*instruction
}

func lower(k *kernel, t traits) []*instruction {
	l := &lowering{traits: t, results: map[*node]*instruction{}, loaded: fieldSets{}, gathered: map[quad][4]*instruction{}}
	for _, n := range k.code {
		if n.op == opLoad && n.location.space == elementSpace {
			l.loaded.add(n.location, n)
		}
	}
	var written []*element
	stored := fieldSets{}
	for _, n := range k.code {
		if n.op != opStore || n.location.space != elementSpace {
			l.results[n] = l.lowerNode(n)
			continue
		}
		if stored[n.location.element] == nil {
			written = append(written, n.location.element)
		}
		stored.add(n.location, n.args[0])
	}
	for _, e := range written {
		l.scatter(e, stored[e])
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
		q := l.loaded.quadToLoad(p)
		if _, ok := l.gathered[q]; !ok {
			l.gathered[q] = l.gather(q)
		}
		return l.gathered[q][(p.offset-q.offset)/fieldSize]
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

// scatter writes an element's fields that are not nil: by quads where they lie together, and else one by one.
func (l *lowering) scatter(e *element, fields []*node) {
	for field := 0; field < len(fields); field++ {
		if fields[field] == nil {
			continue
		}
		start, values, found := quadToStore(e, fields, field)
		if !found || !l.hasZip {
			l.add(instruction{kind: scatterField, args: []*instruction{l.results[fields[field]]}, quad: quad{e, int64(field) * fieldSize}})
			continue
		}
		var vectors [4]*instruction
		for i, n := range values {
			vectors[i] = l.results[n]
		}
		for i, v := range l.transpose(vectors) {
			l.add(instruction{kind: scatterQuad, args: []*instruction{v}, quad: quad{e, int64(start) * fieldSize}, index: i})
		}
		field = start + len(values) - 1
	}
}
