package main

import (
	"fmt"
	"math"
	"slices"
)

// op is an operation on one lane. Each is exact in IEEE 754, so that every
// back end gives the same bits.
type op int

const (
	opConstant op = iota
	opLoad
	opStore
	opAdd
	opSub
	opMul
	opDiv
	opNeg
	opAbs
	opSqrt
	opMin     // a < b ? a : b
	opMax     // a > b ? a : b
	opLess    // gives a mask
	opPick    // mask ? a : b
	opConvert // int32 to float32
)

// node is an operation with its operands. Equal nodes are shared.
type node struct {
	op       op
	args     [3]*node
	location *location // of a load or store
	bits     uint32    // of a constant
}

func (n *node) operands() []*node {
	count := 0
	for count < len(n.args) && n.args[count] != nil {
		count++
	}
	return n.args[:count]
}

func (n *node) isLeaf() bool { return n.op == opConstant || n.op == opLoad }

// space is a kind of memory.
type space int

const (
	uniformSpace space = iota // a field of the step: the same for all lanes
	rowSpace                  // a lane's own row, laid out as the back end likes
	elementSpace              // an element of one of the step's slices
	blockSpace                // a wide kernel's block
	outputSpace               // its output
	maskSpace                 // its result
)

// location is four bytes of memory.
type location struct {
	space   space
	element *element
	path    string // Go selectors, from the step, row or element
	offset  int64  // bytes, likewise
}

// aliasClass is equal for any two locations that may be the same memory.
func (p *location) aliasClass() string {
	if p.space == elementSpace {
		return p.element.slice + "[]" + p.path
	}
	return p.path
}

// element is step.slice[item.index].
type element struct {
	slice, index             string
	sliceOffset, indexOffset int64
	size                     int64
	padding                  map[int64]bool // offsets of blank fields, which a store may overwrite
}

// kernel is what a back end is given.
type kernel struct {
	name              string
	step, item, row   string // types; there may be no row
	rowSize, itemSize int64
	// code has operands before their users, and every load before any store
	// that could change it. Stores to elements come last.
	code []*node
}

// groupSize is that of the items, and their count.
func (k *kernel) groupSize() int64 { return lanes*k.itemSize + 4 }

func (k *kernel) signature() string {
	if k.row == "" {
		return fmt.Sprintf("(s *%s, groups []lane.Group[%s])", k.step, k.item)
	}
	return fmt.Sprintf("(s *%s, groups []lane.Group[%s], rows [][lane.Count]%s)", k.step, k.item, k.row)
}

// graph collects the nodes of a kernel, in the order of its source.
type graph struct {
	nodes  []*node
	shared map[node]*node
	stored []*location // in order of first store
	final  map[*location]*node
	since  map[*location]int // how many nodes there were at the first store
}

func newGraph() *graph {
	return &graph{shared: map[node]*node{}, final: map[*location]*node{}, since: map[*location]int{}}
}

func (g *graph) intern(n node) *node {
	if g.shared[n] == nil {
		g.shared[n] = &n
		g.nodes = append(g.nodes, &n)
	}
	return g.shared[n]
}

func (g *graph) constant(x float32) *node {
	return g.intern(node{op: opConstant, bits: math.Float32bits(x)})
}

func (g *graph) apply(o op, args ...*node) *node {
	if o == opMul && args[1] == g.constant(1) {
		return args[0]
	}
	n := node{op: o}
	copy(n.args[:], args)
	return g.intern(n)
}

func (g *graph) store(p *location, n *node) {
	if _, seen := g.since[p]; !seen {
		g.stored = append(g.stored, p)
		g.since[p] = len(g.nodes)
	}
	g.final[p] = n
}

// readsAfterWrite reports whether a load could have seen the store to p. It
// would not in generated code, where stores to elements come last.
func (g *graph) readsAfterWrite(p *location) bool {
	return p.space == elementSpace && slices.ContainsFunc(g.nodes[g.since[p]:], func(n *node) bool {
		return n.op == opLoad && n.location.aliasClass() == p.aliasClass()
	})
}

// live returns the nodes that some store needs.
func (g *graph) live() map[*node]bool {
	live := map[*node]bool{}
	for _, p := range g.stored {
		live[g.final[p]] = true
	}
	for i := len(g.nodes) - 1; i >= 0; i-- {
		if n := g.nodes[i]; live[n] {
			for _, arg := range n.operands() {
				live[arg] = true
			}
		}
	}
	return live
}

// schedule orders the live nodes to keep register pressure low: it loads as late, and stores to the
// row as early, as it can.
func (g *graph) schedule() []*node {
	var code []*node
	live, done := g.live(), map[*node]bool{}
	emit := func(n *node) {
		if live[n] && !done[n] {
			done[n] = true
			code = append(code, n)
		}
	}
	store := func(p *location) {
		code = append(code, &node{op: opStore, args: [3]*node{g.final[p]}, location: p})
	}
	for _, n := range g.nodes {
		if live[n] && !n.isLeaf() {
			for _, arg := range n.operands() {
				emit(arg)
			}
			emit(n)
		}
		for _, p := range g.stored {
			if p.space != elementSpace && g.final[p] == n {
				emit(n)
				emit(g.shared[node{op: opLoad, location: p}])
				store(p)
			}
		}
	}
	for _, p := range g.stored {
		emit(g.final[p])
	}
	for _, p := range g.stored {
		if p.space == elementSpace {
			store(p)
		}
	}
	return code
}
