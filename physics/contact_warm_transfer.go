package physics

import (
	"github.com/entrain/entrain/physics/internal/solver"
	"github.com/entrain/entrain/vec"
)

// Warm starting matches points within one manifold. A body that crosses a seam moves to another manifold, and
// would start cold. So the impulses that find no match go to the body's contact with the same flat surface.

// unmatchedImpulse is the last step's impulse at a point that is gone, between a body and a static or kinematic one.
type unmatchedImpulse struct {
	body, part     int32 // the body's index in the solver
	normal, anchor vec.Vec3
	impulse        float32
	cache          solver.Cache // zero, unless the whole manifold is gone
}

// keepUnmatched lists the impulses of an old manifold's points, but for those with a bit in matched.
func (r *pairRun) keepUnmatched(first, second *slot, m *manifold, points []manifoldPoint, matched uint, cache solver.Cache) {
	if first.motion == Dynamic {
		return
	}
	for k, p := range points[:m.points] {
		if p.impulse > 0 && matched&(1<<k) == 0 {
			r.unmatched = append(r.unmatched, unmatchedImpulse{second.index, int32(m.partB()), first.basis.Apply(m.normal), first.basis.Apply(p.arm), p.impulse, cache})
			cache = solver.Cache{}
		}
	}
}

// keepImpulsesOf lists all the impulses of some old manifolds that are gone.
func (r *pairRun) keepImpulsesOf(first, second *slot, manifolds []manifold, points []manifoldPoint) {
	for i := range manifolds {
		m := &manifolds[i]
		r.keepUnmatched(first, second, m, points, 0, m.impulses)
		points = points[m.points:]
	}
}

// endOverlap ends a pair whose bounds have parted.
func (r *pairRun) endOverlap(w *World, before previousPair) {
	r.end(before.pair)
	if before.flags&touching == 0 {
		return
	}
	a, foundA := w.proxies[before.a]
	b, foundB := w.proxies[before.b]
	if !foundA || !foundB {
		return
	}
	first, second := &w.slots[a], &w.slots[b]
	if first.motion == Dynamic {
		first, second = second, first
	}
	if second.motion == Dynamic && second.island == nil && !first.def.isInert() {
		r.keepImpulsesOf(first, second, r.old.manifolds[before.manifold:][:before.manifolds], r.old.points[before.point:])
	}
}

// transfer adds an unmatched impulse to the contact that has taken its place, if there is one.
func (m *contactMerger) transfer(w *World, u *unmatchedImpulse) {
	if m.firstPart[u.body] == 0 || int(u.part) >= w.awake[u.body].def.geometry.PieceCount() {
		return
	}
	next := m.lastGroup[m.firstPart[u.body]-1+u.part]
	for searched := 0; next != 0 && searched < maxGroupsSearched; searched++ {
		g := &m.groups[next-1]
		c := &w.problem.Contacts[g.contact]
		if g.obstacle.motion != Dynamic && c.Normal.Dot(u.normal) >= cosSameNormal {
			nearestPoint(c, u.anchor).Impulse += u.impulse
			addCache(&c.Cache, &u.cache)
			return
		}
		next = g.previous
	}
}

func addCache(sum, c *solver.Cache) {
	sum.Friction = sum.Friction.Add(c.Friction)
	sum.Rolling = sum.Rolling.Add(c.Rolling)
	sum.Twist += c.Twist
}
