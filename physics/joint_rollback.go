package physics

import (
	"cmp"
	"slices"
)

// The joints' part in selective rollback; see [partitioned].

func (j *joint) key() uint64             { return uint64(j.id) }
func (j *joint) checksum() uint64        { return j.hash }
func (r *restingJoint) key() uint64      { return uint64(r.id) }
func (r *restingJoint) checksum() uint64 { return r.hash }

func (js *jointSet) addToTrace(t *stepTrace) {
	t.edges = slices.Grow(t.edges, len(js.active))
	for i := range js.active {
		t.addEdge(js.active[i].A, js.active[i].B)
	}
	for i := range js.broken {
		t.addEdge(js.broken[i].A, js.broken[i].B)
	}
}

func (js *jointSet) markDifferences(from *features, s *dirtySet) {
	old := &from.joints
	s.all = s.all || old.initialIDs != js.initialIDs
	eachDifferentRecord(old.byID, js.byID, func(j *joint) { s.markEdge(j.A, j.B) })
	eachDifferentRecord(old.resting, js.resting, func(r *restingJoint) { s.markEdge(r.A, r.B) })
	eachDifferent(old.active, js.active, func(a *activeJoint) uint64 { return a.key() },
		func(a, b *activeJoint) bool {
			return a.stepped == b.stepped && sameBits(&a.jointState, &b.jointState)
		},
		func(a *activeJoint) { s.markEdge(a.A, a.B) })
}

func (js *jointSet) extract(from *features, s *dirtySet) {
	js.jointIndex = from.joints.jointIndex
	js.active = js.active[:0]
	for i := range from.joints.active {
		if a := &from.joints.active[i]; s.hasEdge(a.A, a.B) {
			js.active = append(js.active, *a)
		}
	}
}

func (js *jointSet) merge(from *features, s *dirtySet) {
	fresh, old := &from.joints, js.byID
	old.EachMissing(fresh.byID, func(j *joint) {
		if s.hasEdge(j.A, j.B) {
			js.removeFromIndex(j)
		}
	})
	fresh.byID.EachMissing(old, func(j *joint) {
		if s.hasEdge(j.A, j.B) {
			js.addToIndex(j)
		}
	})
	replaceRecords(&js.resting, &js.restingSum, fresh.resting, func(r *restingJoint) bool { return s.hasEdge(r.A, r.B) })
	js.active = replaceSorted(js.active, fresh.active,
		func(a activeJoint) bool { return s.hasEdge(a.A, a.B) }, func(a, b activeJoint) int { return cmp.Compare(a.id, b.id) })
}
