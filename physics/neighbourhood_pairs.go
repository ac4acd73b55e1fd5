package physics

import (
	"github.com/entrain/entrain/internal/encoding/bitpack"
	"github.com/entrain/entrain/internal/encoding/quantize"
)

// minPairBits is the least that a pair takes in an entity set.
const minPairBits = 4

// pairHeader is a pair of an entity set, without its manifolds.
type pairHeader struct {
	pairKey
	flags                 pairFlags
	resting, hasManifolds bool
}

// pairCoder packs ascending pairs, each against the one before. In a stack they outnumber the bodies, and are much alike.
type pairCoder struct {
	a, b     pairEnd
	firstB   pairEnd // of the first pair with the last a
	kind     pairKind
	impulse  warmImpulse // the last that was not 0
	impulses quantize.Series
}

// pairKind holds a pair's flags in its low bits, and these above them.
type pairKind uint8

const (
	restingPair pairKind = 1 << (flagBits + iota)
	warmPair
	pairWithManifolds
)

func (h *pairHeader) kind() pairKind {
	kind := pairKind(h.flags.withWarmImpulse(0))
	if h.resting {
		kind |= restingPair
	}
	if h.flags.warmImpulse() != 0 {
		kind |= warmPair
	}
	if h.hasManifolds {
		kind |= pairWithManifolds
	}
	return kind
}

func (c *pairCoder) write(out *bitpack.Writer, h pairHeader, members []body) {
	if out.Bool(h.a != c.a.id) {
		c.a.write(out, h.a, members)
		c.firstB.write(out, h.b, members)
		c.b = c.firstB
	} else {
		c.b.write(out, h.b, members)
	}
	if kind := h.kind(); out.Bool(kind != c.kind) {
		c.kind = kind
		out.Bits(uint64(kind), 8)
	}
	if impulse := h.flags.warmImpulse(); impulse != 0 {
		c.impulses.WriteSigned(out, int64(impulse)-int64(c.impulse))
		c.impulse = impulse
	}
}

func (c *pairCoder) read(in *bitpack.Reader, members []body) pairHeader {
	if in.Bool() {
		c.a.read(in, members)
		c.firstB.read(in, members)
		c.b = c.firstB
	} else {
		c.b.read(in, members)
	}
	if in.Bool() {
		c.kind = pairKind(in.Bits(8))
	}
	flags := pairFlags(c.kind).withWarmImpulse(0)
	if c.kind&warmPair != 0 {
		c.impulse = warmImpulse(min(max(int64(c.impulse)+c.impulses.ReadSigned(in), 0), maxWarmImpulse))
		flags = flags.withWarmImpulse(c.impulse)
	}
	return pairHeader{pairKey{c.a.id, c.b.id}, flags, c.kind&restingPair != 0, c.kind&pairWithManifolds != 0}
}

// pairEnd packs a sequence of bodies. The likeliest is the member of the set after the last one.
type pairEnd struct {
	id   BodyID
	next int // the index after that of the last member
}

func (e *pairEnd) write(out *bitpack.Writer, id BodyID, members []body) {
	if i, member := searchBodies(members, id); out.Bool(member) {
		out.Int(int64(i-e.next), 0)
		e.next = i + 1
	} else if out.Bool(id != e.id) {
		writeExactID(out, id)
	}
	e.id = id
}

func (e *pairEnd) read(in *bitpack.Reader, members []body) {
	if member := in.Bool(); !member {
		if in.Bool() {
			e.id = readExactID(in)
		}
		return
	}
	i := int64(e.next) + in.Int(0)
	if i < 0 || i >= int64(len(members)) {
		in.Fail("a pair names body number %d of %d", i, len(members))
		return
	}
	e.id = members[i].id
	e.next = int(i) + 1
}
