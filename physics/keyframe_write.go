package physics

import (
	"cmp"
	"slices"

	"github.com/entrain/entrain/internal/encoding/bitpack"
	"github.com/entrain/entrain/internal/encoding/quantize"
	"github.com/entrain/entrain/physics/internal/idmap"
	"github.com/entrain/entrain/vec"
)

// AppendKeyframe appends the world's portable state to dst, for [LoadKeyframe].
//
// Call it after [World.Rebase], or before the first step: at any other time the
// world that it describes lacks the solver's caches, and drifts from this one.
// It holds only what differs from base, usually the scene's never-stepped
// world, which the reader must have too. With a nil base it is self-contained.
func (w *World) AppendKeyframe(dst []byte, base *World) []byte {
	base = cmp.Or(base, &emptyWorld)
	diff := keyframeDiff{fingerprint: base.fingerprint(), bodies: w.listBodies(), touching: w.resting}
	context := newKeyframeContext(&base.state)
	for i := range context.baseBodies {
		old := &context.baseBodies[i]
		if at, exists := searchListed(diff.bodies, old.id); !exists || !diff.bodies[at].sameAs(old) {
			diff.edited = append(diff.edited, i)
		}
	}
	for i := range diff.bodies {
		if _, inBase := searchListed(context.baseBodies, diff.bodies[i].id); !inBase {
			diff.added = append(diff.added, diff.bodies[i].id)
		}
	}
	writer := keyframeWriter{keyframeContext: context, keyframeDiff: diff}
	return writer.append(dst, w, base)
}

// keyframeDiff is how a world's bodies differ from its base's.
type keyframeDiff struct {
	fingerprint uint64            // the base's
	bodies      []listedBody      // the world's
	edited      []int             // the base's bodies that have changed or gone, as ascending indices into its list
	added       []BodyID          // the bodies that the base lacks, ascending
	touching    idmap.Map[island] // at least the resting islands that have contacts
}

// minWrittenFormat is the format of a keyframe whose bodies use no later property. A keyframe states the
// oldest format that holds it, so a new property leaves the bytes of other worlds, and their scene hashes, as they were.
const minWrittenFormat = 1

// keyframeWriter writes one keyframe.
type keyframeWriter struct {
	keyframeContext
	keyframeDiff
	out    *bitpack.Writer
	format int // the oldest that holds what has been written

	withRemainder []BodyID // of the bodies written, those whose position has one
}

func (k *keyframeWriter) append(dst []byte, w, base *World) []byte {
	k.out = bitpack.NewWriter(dst)
	k.format = minWrittenFormat
	k.writeHeader(w, base)
	k.writeBaseBodies()
	k.writeNewBodies()
	k.writePairs(&w.contacts)
	for _, f := range w.features.all() {
		f.write(k.out, &base.features)
	}
	k.writeExtension(&w.features)
	data := k.out.Data()
	data[len(dst)] = byte(k.format)
	return data
}

func (k *keyframeWriter) writeHeader(w, base *World) {
	out := k.out
	out.Bits(0, 8) // the format, which is known at the end
	if out.Bool(base != &emptyWorld) {
		out.Bits(k.fingerprint, 32)
	}
	if s, old := w.settings, base.settings; out.Bool(s != old || !quantize.Identical(s.gravity, old.gravity)) {
		out.Count(s.tickRate)
		quantize.WriteVector(out, s.gravity)
		out.Bool(s.noSleep)
	}
	out.Uint(uint64(w.tick), 12)
	out.Count(len(w.spawns))
	for _, c := range w.spawns {
		out.Count(int(c.owner))
		out.Count(int(c.count))
	}
}

// writeBaseBodies writes runs of the base's bodies that are unchanged, each followed by one that is not.
func (k *keyframeWriter) writeBaseBodies() {
	next := 0
	for _, i := range k.edited {
		k.scalars.unchanged.Write(k.out, uint64(i-next))
		next = i + 1
		old := &k.baseBodies[i]
		if at, exists := searchListed(k.bodies, old.id); k.out.Bool(exists) {
			k.writeBody(&k.bodies[at], old)
		}
	}
	k.scalars.unchanged.Write(k.out, uint64(len(k.baseBodies)-next))
}

func (k *keyframeWriter) writeNewBodies() {
	k.out.Count(len(k.added))
	for _, id := range k.added {
		at, _ := searchListed(k.bodies, id)
		k.writeID(id, k.last.id)
		k.writeBody(&k.bodies[at], &k.last)
		k.setLast(&k.bodies[at])
	}
}

// writeID writes an id by its parts, given a lower one.
func (k *keyframeWriter) writeID(id, previous BodyID) {
	if k.out.Bool(id == previous+1) {
		return
	}
	k.scalars.idTick.Write(k.out, uint64(id>>serialBits-previous>>serialBits))
	serial := uint64(id) & (1<<serialBits - 1)
	if k.out.Bool(serial&ownedBit != 0) {
		k.out.Uint(serial&^ownedBit>>ownedCountBits, 3)
		serial &= 1<<ownedCountBits - 1
	}
	k.out.Uint(serial, 1)
}

func (k *keyframeWriter) writeBody(b, baseline *listedBody) {
	out := k.out
	if out.Bool(b.label.hash != baseline.label.hash) {
		b.label.write(out, baseline.label)
	}
	if out.Bool(b.def.hash != baseline.def.hash) {
		k.writeDefinition(b.def)
	}
	k.position.Write(out, b.pose.Position, baseline.pose.Position)
	if b.hasRemainder() {
		k.withRemainder = append(k.withRemainder, b.id)
	}
	k.rotation.Write(out, b.pose.Rotation, baseline.pose.Rotation, b.def.rotationGrid())
	k.velocity.Write(out, b.velocity, vec.Vec3{})
	k.angularVelocity.Write(out, b.angularVelocity, vec.Vec3{})
	pushed := !quantize.Identical(b.force, vec.Vec3{}) || !quantize.Identical(b.torque, vec.Vec3{})
	if out.Bool(pushed || b.teleports != 0) {
		out.Count(int(b.teleports))
		quantize.WriteVector(out, b.force)
		quantize.WriteVector(out, b.torque)
	}
	switch {
	case b.def.Motion == Static:
	case out.Bool(b.island != 0):
		if out.Bool(b.island != b.id) {
			self, _ := searchListed(k.bodies, b.id)
			first, _ := searchListed(k.bodies, b.island)
			out.Count(self - first)
		}
	default:
		k.scalars.still.Write(out, uint64(b.stillTicks))
	}
}

func (k *keyframeWriter) writeDefinition(d *definition) {
	if index, found := k.definitionIndex[d.hash]; k.out.Bool(found) {
		k.out.Count(index)
		return
	}
	if index, found := k.shapeIndex[d.givenGeometry().Hash()]; k.out.Bool(found) {
		k.out.Count(index)
	} else {
		d.givenGeometry().Encode(k.out)
	}
	writeParameters(k.out, &d.actual().BodyDef)
	k.format = max(k.format, bodyProperties.Format(&d.BodyDef), d.Avatar.format())
	k.out.Count(int(d.mode))
	k.addDefinition(d)
}

// writePairs writes the touching pairs, by their bodies' indices among all ids.
func (k *keyframeWriter) writePairs(awake *contactSet) {
	type ownedPair struct {
		pairKey
		flags  pairFlags
		island BodyID
	}
	var pairs []ownedPair
	var removed []BodyID
	var sensors bool
	gather := func(c *contactSet, island BodyID) {
		for _, p := range c.pairs {
			if p.flags&touching == 0 {
				continue
			}
			pairs = append(pairs, ownedPair{p.pairKey, p.flags, island})
			sensors = sensors || p.flags&sensing != 0
			for _, id := range [...]BodyID{p.a, p.b} {
				if _, exists := searchListed(k.bodies, id); !exists {
					removed = append(removed, id)
				}
			}
		}
	}
	gather(awake, 0)
	for resting := range k.touching.Values() {
		gather(&resting.contacts, resting.bodies[0].id)
	}
	slices.SortStableFunc(pairs, func(p, q ownedPair) int { return p.compare(q.pairKey) })
	members := k.writeRemoved(removed)

	k.out.Count(len(pairs))
	k.out.Bool(sensors)
	var lastA, lastB int
	var lastLoad warmImpulse
	for _, p := range pairs {
		a, _ := searchListed(members, p.a)
		b, _ := searchListed(members, p.b)
		k.out.Count(a - lastA)
		if a != lastA {
			k.scalars.firstPartner.Write(k.out, uint64(b-a-1))
		} else {
			k.scalars.partner.Write(k.out, uint64(b-lastB))
		}
		lastA, lastB = a, b
		if sensors {
			k.out.Bits(uint64(p.flags&sensing/sensorA), 2)
		}
		if l := p.flags.warmImpulse(); k.out.Bool(l != 0) {
			k.scalars.load.WriteSigned(k.out, int64(l)-int64(lastLoad))
			lastLoad = l
		}
		for _, member := range [...]*listedBody{&members[a], &members[b]} {
			if member.inSleepingIsland() && k.out.Bool(member.island == p.island) {
				break
			}
		}
	}
}

// writeRemoved writes the ids of removed bodies whose contacts have yet to end, and returns them among the bodies.
func (k *keyframeWriter) writeRemoved(removed []BodyID) []listedBody {
	slices.Sort(removed)
	removed = slices.Compact(removed)
	k.out.Count(len(removed))
	var previous BodyID
	for _, id := range removed {
		k.writeID(id, previous)
		previous = id
	}
	return withRemoved(k.bodies, removed)
}
