package physics

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"unsafe"

	"github.com/entrain/entrain/internal/encoding/bitpack"
	"github.com/entrain/entrain/internal/encoding/quantize"
	"github.com/entrain/entrain/internal/geom"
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
	coder := newRecordCoder()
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
		r := w.recordOf(b, resting != nil)
		r.reaction = optional[softReaction]{} // the reader has only an estimate of the soft body
		coder.write(out, &r, new(blankRecord()))
		new(w.effortOf(b)).write(out, &effort{})
	}
	for _, p := range pairs {
		w.writeExactPair(out, &p, members)
	}
	out.Bool(false)
	w.features.joints.writeExact(out, members)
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
		writeFeatures(out, at.features)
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

func writeFeatures(out *bitpack.Writer, f geom.Features) {
	if out.Bool(f != geom.Features{}) {
		for i := range f.Vertices {
			out.Uint(uint64(f.Vertices[i]), 4)
			out.Bits(uint64(f.Owners[i]), 2)
			out.Uint(uint64(f.Ends[i]), 4)
		}
	}
}

func readFeatures(in *bitpack.Reader) (f geom.Features) {
	if in.Bool() {
		for i := range f.Vertices {
			f.Vertices[i] = uint8(in.Uint(4))
			f.Owners[i] = uint8(in.Bits(2))
			f.Ends[i] = uint8(in.Uint(4))
		}
	}
	return f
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
		at := manifold{key: in.Uint(0), features: readFeatures(in)}
		readFloats(in, &at.normal)
		readFloats(in, &at.impulses)
		at.points = min(uint16(in.Bits(2))+1, solver.MaxPoints)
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
		records, islands := w.readMembers(in)
		members := make([]body, len(records))
		for i := range records {
			members[i] = records[i].body
		}
		var pairs []exactPair
		for in.Bool() {
			e := readExactPair(in, len(members))
			if p := e.pairs[0]; p.a >= p.b || !p.involvesAny(members) || e.island > 0 && islands[e.island-1] == nil {
				in.Fail("the pair of bodies %d and %d does not belong", p.a, p.b)
			}
			pairs = append(pairs, e)
		}
		if in.Err() == nil {
			w.installRecords(records)
			w.installExact(in, members, islands, pairs)
		}
	})
}

// readMembers returns the bodies' records, and a parallel slice that holds each island at the index of its first body.
func (w *World) readMembers(in *bitpack.Reader) (records []bodyRecord, islands []*island) {
	coder := newRecordCoder()
	for i := range in.Count("bodies", limits.MaxBodies, 24) {
		r, place, err := w.readMember(in, &coder, i)
		islands = append(islands, nil)
		if place == i+1 {
			islands[i] = &island{}
		}
		switch {
		case err != nil:
			in.Fail("%w", err)
		case i > 0 && r.id <= records[i-1].id, place > 0 && islands[place-1] == nil:
			in.Fail("body %d is out of order", r.id)
		case place > 0 && place <= i && records[place-1].def.Motion != r.def.Motion:
			in.Fail("body %d rests in an island that cannot hold it", r.id)
		case place > 0:
			islands[place-1].bodies = append(islands[place-1].bodies, r.body)
		}
		if in.Err() != nil {
			return nil, nil
		}
		records = append(records, r)
	}
	return records, islands
}

// readMember returns a record that includes its body's effort.
func (w *World) readMember(in *bitpack.Reader, coder *recordCoder, i int) (r bodyRecord, island int, err error) {
	r = blankRecord()
	r.id = readExactID(in)
	current, _ := w.lookup(r.id)
	if current == nil {
		return r, 0, errNoBody(r.id)
	}
	r.label = current.label
	r.def = current.def.actual().inStance(in.Bool())
	if uint16(in.Bits(16)) != uint16(r.def.hash) || r.def.Motion == Static {
		return r, 0, fmt.Errorf("body %d has another definition here", r.id)
	}
	island = in.Limited("an island", i+1)
	r.resting = island > 0
	coder.read(in, &r)
	var e effort
	e.read(in)
	r.force = e.force
	r.torque = e.torque
	r.avatar.value.setIntent(e.avatarIntent())
	r.vehicle.value.VehicleIntent = e.vehicleIntent()
	return r, island, cmp.Or(in.Err(), r.check())
}

// installRecords leaves the records' bodies simulated and awake.
func (w syncWorld) installRecords(records []bodyRecord) {
	for i := range records {
		r := &records[i]
		w.SetMode(uint64(r.id), worldsync.Simulated)
		w.setStance(r.id, r.def.isCrouching())
		if before := *w.wake(r.id); before.def.Motion == Kinematic && before.pose != r.pose {
			w.wakeNear(&before)
			w.wakeNear(&r.body)
		}
	}
	for i := range records {
		w.wake(records[i].id).bodyState = records[i].bodyState
		w.setFeatures(&records[i])
	}
}

func (w syncWorld) installExact(in *bitpack.Reader, members []body, islands []*island, pairs []exactPair) {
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
	w.features.joints.readExact(in, members)
	for _, gathered := range islands {
		if gathered != nil {
			w.putToSleep(gathered)
		}
	}
}
