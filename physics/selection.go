package physics

import (
	"slices"

	"github.com/entrain/entrain/physics/internal/broadphase"
	"github.com/entrain/entrain/vec"
)

// selection is the set of things whose step must be simulated again: its members.
// The other movers of the old step are outsiders, and keep their old results.
//
// That is exact if each outsider starts as it did, and no member acts on it in
// the old step or the new. So the set starts with what differs, and spreads
// along the boxes and ties of both steps until it takes in no more.
//
// A carrier is an awake kinematic body that starts as it did. Nothing dynamic
// can change its course, so it joins for the sake of the members that touch it,
// and the selection spreads from it to kinematic bodies alone.
type selection struct {
	world *World // at the start of the new step
	old   *trace

	members []thing
	changed map[thing]bool // by member: its state differs
	filter  [64]uint64     // a bit by the hash of each member's id, which rules out most others quickly
	spread  int            // the members before this have had their old boxes probed
	whole   bool           // something differs that acts on everything

	probes     []selectionProbe
	candidates []int32
}

// selectionProbe is a box in which every outsider must join.
type selectionProbe struct {
	box     broadphase.Box
	carrier bool
}

func (s *selection) reset(w *World, old *trace) {
	if s.changed == nil {
		s.changed = map[thing]bool{}
	}
	for _, id := range s.members {
		delete(s.changed, id)
	}
	s.world, s.old, s.members, s.probes = w, old, s.members[:0], s.probes[:0]
	s.filter, s.spread, s.whole = [64]uint64{}, 0, false
}

func filterBit(id thing) (word uint64, bit uint64) {
	hash := scatterID(id)
	return hash >> 58, 1 << (hash >> 52 & 63)
}

func (s *selection) mayHave(id thing) bool {
	word, bit := filterBit(id)
	return s.filter[word]&bit != 0
}

func (s *selection) has(id thing) bool {
	if !s.mayHave(id) {
		return false
	}
	_, found := s.changed[id]
	return found
}

func (s *selection) outside(id thing) bool {
	_, moved := s.old.search(id)
	return moved && !s.has(id)
}

// takes reports whether what lies between two things, such as a pair, a joint or an event, is simulated again.
func (s *selection) takes(a, b thing) bool {
	return s.has(a) && !s.outside(b) || s.has(b) && !s.outside(a)
}

func (s *selection) join(id thing) {
	if id != 0 && !s.has(id) {
		word, bit := filterBit(id)
		s.members, s.changed[id] = append(s.members, id), false
		s.filter[word] |= bit
	}
}

func (s *selection) joinChanged(id thing) {
	s.join(id)
	s.changed[id] = true
}

// joinEnds has the selection take what lies between two things. It spares a
// static end if it can, since all else that is tied to that would follow.
func (s *selection) joinEnds(a, b thing) {
	fixedA, fixedB := s.fixed(a), s.fixed(b)
	if !fixedA || fixedB {
		s.join(a)
	}
	if !fixedB || fixedA {
		s.join(b)
	}
}

func (s *selection) fixed(id thing) bool {
	b, _ := s.world.lookup(id)
	return id == 0 || b != nil && b.def.Motion == Static
}

// probe queues a member's box.
func (s *selection) probe(id thing, box broadphase.Box) {
	b := s.world.awakeOrNil(id)
	s.probes = append(s.probes, selectionProbe{box, b != nil && b.def.Motion == Kinematic && !s.changed[id]})
}

// probeOld queues the old boxes of the members that have joined since it last did.
func (s *selection) probeOld() {
	if s.spread < len(s.members) {
		s.followTies(s.old.ties)
	}
	for _, id := range s.members[s.spread:] {
		if i, moved := s.old.search(id); moved {
			s.probe(id, s.old.movers[i].box)
		}
	}
	s.spread = len(s.members)
}

// grow spreads the selection through the old step, and reports whether it ends with at most limit members.
func (s *selection) grow(limit int) bool {
	// Each pass reads the whole trace, which takes about as long as simulating a hundredth of it.
	const maxPasses = 48
	for range maxPasses {
		if s.whole || len(s.members) > limit {
			return false
		}
		if s.spread == len(s.members) && len(s.probes) == 0 {
			return true
		}
		s.probeOld()
		s.sweep()
	}
	return false
}

// followTies has the outsiders that are tied to members join, and those tied to them.
func (s *selection) followTies(ties []pairKey) {
	follow := func(t pairKey) {
		if hasA := s.has(t.a); hasA && s.outside(t.b) {
			s.join(t.b)
		} else if !hasA && s.has(t.b) && s.outside(t.a) {
			s.join(t.a)
		}
	}
	for {
		before := len(s.members)
		for _, t := range ties {
			follow(t)
		}
		if len(s.members) == before {
			return
		}
		for _, t := range slices.Backward(ties) {
			follow(t)
		}
	}
}

// sweep uses up the probes.
func (s *selection) sweep() {
	if len(s.probes) == 0 {
		return
	}
	bounds, movers := probeBounds(s.probes), s.old.movers
	s.candidates = s.candidates[:0]
	for block, box := range s.old.blockBoxes() {
		if !box.Overlaps(&bounds) {
			continue
		}
		for i := block * moversPerBlock; i < min((block+1)*moversPerBlock, len(movers)); i++ {
			if m := &movers[i]; m.box.Min.X <= bounds.Max.X && m.box.Max.X >= bounds.Min.X && m.box.Overlaps(&bounds) && !s.has(m.id) {
				s.candidates = append(s.candidates, int32(i))
			}
		}
	}
	s.sweepWithin(bounds, s.probes, s.candidates)
	s.probes = s.probes[:0]
}

// sweepWithin halves the probes until few are left for each candidate. It reorders both.
func (s *selection) sweepWithin(bounds broadphase.Box, probes []selectionProbe, candidates []int32) {
	const few = 4
	split := 0
	if len(probes) > few && len(candidates) > few {
		axis, middle := longestAxis(bounds.Max.Sub(bounds.Min)), bounds.Min.Add(bounds.Max)
		split = partition(probes, func(p *selectionProbe) bool { return p.box.Min.Add(p.box.Max).Sub(middle).Dot(axis) < 0 })
	}
	if split == 0 || split == len(probes) {
		for _, i := range candidates {
			s.test(&s.old.movers[i], probes)
		}
		return
	}
	for _, half := range [...][]selectionProbe{probes[:split], probes[split:]} {
		bounds := probeBounds(half)
		near := partition(candidates, func(i *int32) bool { return s.old.movers[*i].box.Overlaps(&bounds) })
		s.sweepWithin(bounds, half, candidates[:near])
	}
}

func (s *selection) test(m *mover, probes []selectionProbe) {
	for i := range probes {
		if p := &probes[i]; p.box.Overlaps(&m.box) && (!p.carrier || s.kinematic(m.id)) {
			s.join(m.id)
			return
		}
	}
}

func (s *selection) kinematic(id thing) bool {
	b, _ := s.world.lookup(id)
	return b != nil && b.def.Motion == Kinematic
}

func probeBounds(probes []selectionProbe) broadphase.Box {
	bounds := probes[0].box
	for i := range probes {
		bounds = enclose(bounds, &probes[i].box)
	}
	return bounds
}

func longestAxis(size vec.Vec3) vec.Vec3 {
	switch {
	case size.X >= size.Y && size.X >= size.Z:
		return vec.Vec3{X: 1}
	case size.Y >= size.Z:
		return vec.Vec3{Y: 1}
	}
	return vec.Vec3{Z: 1}
}

// partition moves the items that pass a test to the front, and counts them.
func partition[T any](items []T, passes func(*T) bool) (n int) {
	for i := range items {
		if passes(&items[i]) {
			items[n], items[i] = items[i], items[n]
			n++
		}
	}
	return n
}
