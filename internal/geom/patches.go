package geom

import (
	"cmp"
	"slices"

	"github.com/entrain/entrain/vec"
)

const (
	// MaxMeshManifolds is the most that one convex shape makes with one mesh.
	MaxMeshManifolds = 12
	// Past this many, only a patch unlike all the others gets its own.
	exactGroups = 8
)

// patches merges the contacts of a mesh's triangles into a few manifolds.
type patches struct {
	list    []patch
	leaders []vec.Vec3 // the normal of each group
	merged  []Point
}

// patch is a run of the clipper's points that share a normal.
type patch struct {
	normal     vec.Vec3
	first, end int
	least      float32 // separation
}

func (p *patches) add(normal vec.Vec3, first int, points []Point) {
	least, end := leastSeparation(points), first+len(points)
	if n := len(p.list); n > 0 && p.list[n-1].normal == normal {
		p.list[n-1].end, p.list[n-1].least = end, vec.Min(p.list[n-1].least, least)
		return
	}
	p.list = append(p.list, patch{normal: normal, first: first, end: end, least: least})
}

// join returns the normal of the group that a patch belongs in, which it may
// found. It returns zero if there is no room and no group faces its way.
func (p *patches) join(normal vec.Vec3) vec.Vec3 {
	const cosSame, cosAlike, cosUsable = 0.9998, 0.9, 0.5
	var nearest vec.Vec3
	for _, leader := range p.leaders {
		if leader.Dot(normal) > cosSame {
			return leader
		}
		if leader.Dot(normal) > nearest.Dot(normal) {
			nearest = leader
		}
	}
	switch cos, count := nearest.Dot(normal), len(p.leaders); {
	case count < exactGroups, count < MaxMeshManifolds && cos < cosAlike:
		p.leaders = append(p.leaders, normal)
		return normal
	case cos > cosUsable:
		return nearest
	}
	return vec.Vec3{}
}

// mergePatches adds a manifold for each group of patches that face one way. The
// deepest go first, so on rough ground those that bear weight keep their normals.
func (s *Scratch) mergePatches(slop float32) {
	p := &s.patches
	slices.SortFunc(p.list, func(a, b patch) int { return cmp.Or(cmp.Compare(a.least, b.least), a.first-b.first) })
	p.leaders = p.leaders[:0]
	for i := range p.list {
		p.list[i].normal = p.join(p.list[i].normal)
	}
	slices.SortFunc(p.leaders, comparePoints) // so that keys do not swap when depths do
	first := len(s.manifolds)
	for _, normal := range p.leaders {
		p.merged = p.merged[:0]
		for _, member := range p.list {
			if member.normal == normal {
				p.merged = append(p.merged, s.clip.points[member.first:member.end]...)
			}
		}
		if len(p.merged) == 0 { // a normal that is not finite equals none
			continue
		}
		key := directionKey(normal)
		for slices.ContainsFunc(s.manifolds[first:], func(m Manifold) bool { return m.Key == key }) {
			key++
		}
		m := s.newManifold(normal)
		m.Key = key
		m.fill(p.merged, slop)
	}
}

// directionKey names a patch by its rounded normal, which stays the same as a
// shape slides from one triangle to the next. The low bits are left for counting.
func directionKey(normal vec.Vec3) (key uint64) {
	for _, c := range components(normal) {
		key = key<<6 | uint64(vec.Clamp(vec.Round(float32(c*15))+16, 0, 32))
	}
	return key * MaxMeshManifolds
}
