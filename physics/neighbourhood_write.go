package physics

import (
	"cmp"
	"slices"

	"github.com/entrain/entrain/internal/encoding/bitpack"
	"github.com/entrain/entrain/internal/worldsync"
	"github.com/entrain/entrain/vec"
)

// An entity set is the exact state of some bodies and soft bodies: the bodies' records, the pairs of the
// dynamic ones, the joints that they own, and then the soft bodies. neighbourhood_read.go reads it.

// entitySetWriter writes one entity set.
type entitySetWriter struct {
	*journal
	out   *bitpack.Writer
	coder recordCoder
	// replacing says that the reader has the entities as they were at the last report, which are then the references.
	replacing bool
	members   []body
}

func (j *journal) AppendEntities(dst []byte, ids []uint64) []byte {
	return j.appendEntitySet(dst, ids, false)
}

func (j *journal) appendEntitySet(dst []byte, ids []uint64, replacing bool) []byte {
	s := entitySetWriter{journal: j, out: bitpack.NewWriter(dst), coder: newRecordCoder(), replacing: replacing}
	s.out.Bool(replacing)
	bodies, _ := slices.BinarySearch(ids, worldsync.IDLimit)
	islands := s.writeBodies(ids[:bodies])
	s.writePairs(islands)
	s.writeJoints()
	s.writeSofts(ids[bodies:])
	return s.out.Data()
}

// blankRecord is the reference for the first body of a set, if the base lacks it.
func blankRecord() bodyRecord {
	var r bodyRecord
	r.def = &definition{}
	r.label = &label{}
	r.pose.Rotation = vec.Identity()
	return r
}

// freshReference returns the reference for a body that the reader does not hold: the base's, or else the one before it.
func freshReference(base *World, id BodyID, last *bodyRecord) bodyRecord {
	var r bodyRecord
	if b, _ := base.lookup(id); b != nil {
		r.body = *b
		r.force = vec.Vec3{}
		r.torque = vec.Vec3{}
		return r
	}
	r.id = id
	r.def = last.def
	r.label = last.label
	r.pose = last.pose
	return r
}

// writeBodies returns the resting islands that have contacts.
func (s *entitySetWriter) writeBodies(ids []uint64) (islands []*island) {
	out, last := s.out, blankRecord()
	out.Count(len(ids))
	for i, id := range ids {
		b, resting := s.world.lookup(BodyID(id))
		r := s.world.recordOf(b, resting != nil)
		reference := freshReference(s.base, b.id, &last)
		if s.replacing {
			reference, _ = s.oldRecord(b.id)
		}
		writeNextID(out, b.id, last.id)
		if out.Bool(r.def.hash != reference.def.hash || r.label.hash != reference.label.hash) {
			r.label.write(out, reference.label)
			s.writeDefinition(r.def, reference.def)
		}
		s.coder.write(out, &r, &reference)
		if out.Bool(r.resting) {
			first, _ := slices.BinarySearch(ids, resting.key())
			out.Uint(uint64(i-first), 0)
			if first == i && len(resting.contacts.pairs) > 0 {
				islands = append(islands, resting)
			}
		}
		s.members = append(s.members, *b)
		last = r
	}
	return islands
}

// writeNextID writes an id that is above another.
func writeNextID(out *bitpack.Writer, id, previous BodyID) {
	if out.Bool(id>>serialBits == previous>>serialBits) {
		out.Uint(uint64(id-previous-1), 0)
	} else {
		writeExactID(out, id)
	}
}

func (s *entitySetWriter) writeDefinition(d, reference *definition) {
	out, g := s.out, d.givenGeometry()
	if !out.Bool(d.hash != reference.hash) {
		return
	}
	if out.Bool(reference.Shape == nil || g.Hash() != reference.givenGeometry().Hash()) {
		if source := s.baseShapes.find(s.base, g); out.Bool(source != nil) {
			writeExactID(out, source.id)
		} else {
			g.Encode(out)
		}
	}
	writeParameters(out, &d.BodyDef)
}

func (s *entitySetWriter) writePairs(islands []*island) {
	type placedPair struct {
		contactSet
		resting bool
	}
	var pairs []placedPair
	gather := func(c contactSet, resting bool) {
		for len(c.pairs) > 0 {
			p := placedPair{resting: resting}
			c.take(1, &p.contactSet)
			if p.pairs[0].dynamicMember(s.members) >= 0 {
				pairs = append(pairs, p)
			}
		}
	}
	gather(s.world.contacts, false)
	for _, resting := range islands {
		gather(resting.contacts, true)
	}
	slices.SortStableFunc(pairs, func(p, q placedPair) int { return p.pairs[0].compare(q.pairs[0].pairKey) })
	s.out.Count(len(pairs))
	var coder pairCoder
	for i := range pairs {
		p := &pairs[i].pairs[0]
		hasManifolds := p.manifolds > 0 || !sameBits(&p.relative, &vec.Pose{})
		coder.write(s.out, pairHeader{p.pairKey, p.flags, pairs[i].resting, hasManifolds}, s.members)
		if hasManifolds {
			pairs[i].writeManifolds(s.out)
		}
	}
}

// dynamicMember returns the index of a dynamic body of a pair among some bodies, or -1.
func (k pairKey) dynamicMember(bodies []body) int {
	for _, id := range [...]BodyID{k.b, k.a} {
		if i, found := searchBodies(bodies, id); found && bodies[i].def.Motion == Dynamic {
			return i
		}
	}
	return -1
}

func (s *entitySetWriter) writeJoints() {
	js := &s.world.features.joints
	var owned []*joint
	for i := range s.members {
		for _, j := range js.onBody(s.members[i].id) {
			if s.world.ownsJoint(&s.members[i], j) {
				owned = append(owned, j)
			}
		}
	}
	slices.SortFunc(owned, func(a, b *joint) int { return cmp.Compare(a.id, b.id) })
	owned = slices.Compact(owned)
	s.out.Count(len(owned))
	last := &joint{}
	for _, j := range owned {
		writeNextID(s.out, BodyID(j.id), BodyID(last.id))
		new(js.recordOf(j)).write(s.out, new(baseJoint(s.base, j.id, last)))
		last = j
	}
}

func (s *entitySetWriter) writeSofts(ids []uint64) {
	out := s.out
	out.Count(len(ids))
	var last BodyID
	for _, id := range ids {
		_, own := worldsync.Split(id)
		writeNextID(out, BodyID(own), last)
		last = BodyID(own)
		b, inBase := s.world.features.softs.get(SoftID(own)), s.base.features.softs.get(SoftID(own))
		if out.Bool(inBase == nil || inBase.defHash != b.defHash) {
			b.writeDefinition(out)
		}
		out.Bool(b.resting)
		out.Bool(b.stepped)
		out.Count(int(b.stillTicks))
		b.writeExactPoints(out)
	}
}
