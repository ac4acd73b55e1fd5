package physics

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"unsafe"

	"github.com/entrain/entrain/internal/encoding/bitpack"
	"github.com/entrain/entrain/internal/encoding/quantize"
	"github.com/entrain/entrain/internal/limits"
	"github.com/entrain/entrain/internal/worldsync"
	"github.com/entrain/entrain/physics/internal/solver"
	"github.com/entrain/entrain/vec"
)

// floatsOf views a value that holds nothing but float32s.
func floatsOf[T any](v *T) []float32 {
	return unsafe.Slice((*float32)(unsafe.Pointer(v)), unsafe.Sizeof(*v)/4) //nolint:gosec // covers exactly *v
}

// writeFloats writes, bit for bit, a value that holds nothing but float32s.
func writeFloats[T any](out *bitpack.Writer, v *T) {
	for _, x := range floatsOf(v) {
		quantize.WriteFloat(out, x)
	}
}

// readFloats undoes writeFloats, and fails on a number that could overflow a sum.
func readFloats[T any](in *bitpack.Reader, v *T) {
	floats := floatsOf(v)
	for i := range floats {
		floats[i] = quantize.ReadFloat(in)
		if vec.Abs(floats[i]) > 1e30 {
			in.Fail("%v is out of range", floats[i])
		}
	}
}

// exactPair is one pair. island is 0 if it is awake, or else one more than the index of its island's first member.
type exactPair struct {
	contactSet
	island int
}

func (w syncWorld) AppendExact(dst []byte, ids []uint64) []byte {
	var members []body
	for _, id := range slices.Compact(slices.Sorted(slices.Values(ids))) {
		if b, _ := w.lookup(BodyID(id)); b != nil && b.def.Motion != Static {
			members = append(members, *b)
		}
	}
	out := bitpack.NewWriter(dst)
	pairs := appendPairsOf(nil, members, w.contacts, 0)
	out.Count(len(members))
	islands := map[*island]int{nil: 0}
	for i := range members {
		b := &members[i]
		_, resting := w.lookup(b.id)
		if _, seen := islands[resting]; !seen {
			islands[resting] = i + 1
			pairs = appendPairsOf(pairs, members, resting.contacts, i+1)
		}
		writeExactID(out, b.id)
		out.Bool(b.def.isCrouching())
		out.Bits(b.def.actual().hash, 16)
		out.Count(islands[resting])
		writeFloats(out, &b.pose)
		writeFloats(out, &[...]vec.Vec3{b.velocity, b.angularVelocity, b.force, b.torque})
		out.Count(int(b.teleports))
		out.Count(int(b.stillTicks))
		out.Bool(b.stepped)
		if out.Bool(b.hasRemainder()) {
			writeFloats(out, &b.remainder)
		}
		if out.Bool(b.steady.ticks > 0) {
			out.Count(int(b.steady.ticks))
			out.Count(int(b.steady.direction))
		}
	}
	for _, p := range pairs {
		w.writeExactPair(out, &p, members)
	}
	out.Bool(false)
	for _, f := range w.features.all() {
		if e, is := f.(exactState); is {
			e.writeExact(out, members)
		}
	}
	return out.Data()
}

func appendPairsOf(dst []exactPair, members []body, c contactSet, island int) []exactPair {
	for len(c.pairs) > 0 {
		p := exactPair{island: island}
		c.take(1, &p.contactSet)
		if p.pairs[0].involvesAny(members) {
			dst = append(dst, p)
		}
	}
	return dst
}

func (k pairKey) involvesAny(bodies []body) bool {
	_, hasA := searchBodies(bodies, k.a)
	_, hasB := searchBodies(bodies, k.b)
	return hasA || hasB
}

func writeExactID(out *bitpack.Writer, id BodyID) {
	out.Uint(uint64(id>>serialBits), 0)
	out.Uint(uint64(id&(1<<serialBits-1)), 4)
}

func readExactID(in *bitpack.Reader) BodyID { return BodyID(in.Uint(0)<<serialBits | in.Uint(4)) }

// writeExactPair writes only the flags of a pair with a body that is neither a member nor static: the
// reader may have that body elsewhere, or as a follower.
func (w *World) writeExactPair(out *bitpack.Writer, e *exactPair, members []body) {
	p, whole := &e.pairs[0], true
	for _, id := range [...]BodyID{p.a, p.b} {
		_, member := searchBodies(members, id)
		b, _ := w.lookup(id)
		whole = whole && (member || b != nil && b.def.Motion == Static)
	}
	if !whole && p.flags&touching == 0 {
		return
	}
	out.Bool(true)
	writeExactID(out, p.a)
	writeExactID(out, p.b)
	out.Count(e.island)
	if !out.Bool(whole) {
		out.Uint(uint64(p.flags&(touching|sensing)), flagBits)
		return
	}
	out.Uint(uint64(p.flags), flagBits)
	e.writeManifolds(out)
}

// writeManifolds writes what a set's one pair has cached.
func (c *contactSet) writeManifolds(out *bitpack.Writer) {
	writeFloats(out, &c.pairs[0].relative)
	out.Count(len(c.manifolds))
	points := c.points
	for i := range c.manifolds {
		at := &c.manifolds[i]
		out.Uint(at.key, 0)
		out.Count(int(at.partA))
		out.Count(int(at.partB))
		writeFloats(out, &at.normal)
		writeFloats(out, &at.impulses)
		out.Bits(uint64(at.points-1), 2)
		for _, each := range points[:at.points] {
			writeFloats(out, &each.arm)
			writeFloats(out, &[...]float32{each.separation, each.impulse})
			out.Uint(uint64(each.id), 4)
		}
		points = points[at.points:]
	}
}

func readExactPair(in *bitpack.Reader, members int) exactPair {
	p := pair{pairKey: pairKey{readExactID(in), readExactID(in)}}
	e := exactPair{island: in.Limited("an island", members)}
	whole := in.Bool()
	p.flags = pairFlags(in.Uint(flagBits))
	if p.flags.warmImpulse() > maxWarmImpulse || !whole && p.flags&cached != 0 {
		in.Fail("a pair's flags are out of range")
	}
	e.pairs = []pair{p}
	if whole {
		e.readManifolds(in)
	}
	return e
}

func (c *contactSet) readManifolds(in *bitpack.Reader) {
	p := &c.pairs[0]
	readFloats(in, &p.relative)
	p.manifolds = uint16(in.Count("manifolds", math.MaxUint16, 20))
	for range p.manifolds {
		at := manifold{key: in.Uint(0), partA: uint16(in.Limited("a part", math.MaxUint16)), partB: uint16(in.Limited("a part", math.MaxUint16))}
		readFloats(in, &at.normal)
		readFloats(in, &at.impulses)
		at.points = min(uint32(in.Bits(2))+1, solver.MaxPoints)
		for range at.points {
			var each manifoldPoint
			readFloats(in, &each.arm)
			readFloats(in, &each.separation)
			readFloats(in, &each.impulse)
			each.id = uint32(in.Uint(4))
			c.points = append(c.points, each)
		}
		c.manifolds = append(c.manifolds, at)
	}
}

func (w syncWorld) LoadExact(data []byte) error {
	return w.readAtomically("exact state", data, func(in *bitpack.Reader) {
		members, islands := w.readMembers(in)
		var pairs []exactPair
		for in.Bool() {
			e := readExactPair(in, len(members))
			if p := e.pairs[0]; p.a >= p.b || !p.involvesAny(members) || e.island > 0 && islands[e.island-1] == nil {
				in.Fail("the pair of bodies %d and %d does not belong", p.a, p.b)
			}
			pairs = append(pairs, e)
		}
		if in.Err() == nil {
			w.installExact(in, members, islands, pairs)
		}
	})
}

// readMembers returns the bodies, and a parallel slice that holds each island at the index of its first body.
func (w *World) readMembers(in *bitpack.Reader) (members []body, islands []*island) {
	for i := range in.Count("bodies", limits.MaxBodies, 40) {
		b, place, err := w.readMember(in, i)
		islands = append(islands, nil)
		if place == i+1 {
			islands[i] = &island{}
		}
		switch {
		case err != nil:
			in.Fail("%w", err)
		case i > 0 && b.id <= members[i-1].id, place > 0 && islands[place-1] == nil:
			in.Fail("body %d is out of order", b.id)
		case place > 0 && place <= i && members[place-1].def.Motion != b.def.Motion:
			in.Fail("body %d rests in an island that cannot hold it", b.id)
		case place > 0:
			islands[place-1].bodies = append(islands[place-1].bodies, b)
		}
		if in.Err() != nil {
			return nil, nil
		}
		members = append(members, b)
	}
	return members, islands
}

func (w *World) readMember(in *bitpack.Reader, i int) (b body, island int, err error) {
	id := readExactID(in)
	current, _ := w.lookup(id)
	if current == nil {
		return b, 0, errNoBody(id)
	}
	b = *current
	b.def = b.def.actual().inStance(in.Bool())
	if uint16(in.Bits(16)) != uint16(b.def.hash) || b.def.Motion == Static {
		return b, 0, fmt.Errorf("body %d has another definition here", id)
	}
	island = in.Limited("an island", i+1)
	readFloats(in, &b.pose)
	for _, v := range [...]*vec.Vec3{&b.velocity, &b.angularVelocity, &b.force, &b.torque} {
		readFloats(in, v)
	}
	b.teleports = uint16(in.Limited("a count of teleports", math.MaxUint16))
	b.stillTicks, b.stepped = uint8(in.Limited("a sleep timer", math.MaxUint8-1)), in.Bool()
	b.remainder, b.steady = vec.Vec3{}, steadyAcceleration{}
	if in.Bool() {
		readFloats(in, &b.remainder)
	}
	if in.Bool() {
		b.steady.ticks = uint8(in.Limited("a count of steady steps", math.MaxUint8-1))
		b.steady.direction = uint8(in.Limited("a direction", maxSteadyDirection))
	}
	return b, island, bodyError(id, cmp.Or(in.Err(), (&listedBody{b, BodyID(island)}).check()))
}

func (w syncWorld) installExact(in *bitpack.Reader, members []body, islands []*island, pairs []exactPair) {
	for i := range members {
		w.SetMode(uint64(members[i].id), worldsync.Simulated)
		w.setStance(members[i].id, members[i].def.isCrouching())
		if before := *w.wake(members[i].id); before.def.Motion == Kinematic && before.pose != members[i].pose {
			w.wakeNear(&before)
			w.wakeNear(&members[i])
		}
	}
	for _, b := range members {
		w.wake(b.id).bodyState = b.bodyState
	}
	for old := w.swapContacts(); len(old.pairs) > 0; {
		var single contactSet
		old.take(1, &single)
		if !single.pairs[0].involvesAny(members) {
			w.contacts.extend(&single)
		}
	}
	slices.SortStableFunc(pairs, func(p, q exactPair) int { return p.pairs[0].compare(q.pairs[0].pairKey) })
	var awake []contactSet
	for _, p := range pairs {
		if p.island == 0 {
			awake = append(awake, p.contactSet)
		} else {
			islands[p.island-1].contacts.extend(&p.contactSet)
		}
	}
	w.mergeContacts(awake)
	for _, f := range w.features.all() {
		if e, is := f.(exactState); is {
			e.readExact(in, w.World, members)
		}
	}
	for _, gathered := range islands {
		if gathered != nil {
			w.putToSleep(gathered)
		}
	}
}
