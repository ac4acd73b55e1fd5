package geom

import (
	"cmp"
	"slices"

	"github.com/entrain/entrain/vec"
)

// MaxMeshManifolds is the most that one convex shape makes with one mesh.
const MaxMeshManifolds = 8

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
	group      int
}

func (p *patches) add(normal vec.Vec3, first int, points []Point) {
	least, end := leastSeparation(points), first+len(points)
	if n := len(p.list); n > 0 && p.list[n-1].normal == normal {
		p.list[n-1].end, p.list[n-1].least = end, vec.Min(p.list[n-1].least, least)
		return
	}
	p.list = append(p.list, patch{normal: normal, first: first, end: end, least: least})
}

// group sorts the patches into groups whose normals are within the square root
// of spreadSq of the first's. It reports false if that takes too many groups.
func (p *patches) group(spreadSq float32) bool {
	p.leaders = p.leaders[:0]
	for i := range p.list {
		this := &p.list[i]
		this.group = slices.IndexFunc(p.leaders, func(n vec.Vec3) bool { return n.Sub(this.normal).LenSq() <= spreadSq })
		if this.group < 0 {
			if len(p.leaders) == MaxMeshManifolds {
				return false
			}
			this.group, p.leaders = len(p.leaders), append(p.leaders, this.normal)
		}
	}
	return true
}

// mergePatches adds a manifold for each group of patches that face one way, with
// the normal of its deepest. On rough ground the groups widen until they are few.
func (s *Scratch) mergePatches(slop float32) {
	p := &s.patches
	slices.SortFunc(p.list, func(a, b patch) int { return cmp.Or(cmp.Compare(a.least, b.least), a.first-b.first) })
	for spreadSq := float32(4e-4); !p.group(spreadSq); {
		if spreadSq = float32(spreadSq * 3); spreadSq > 100 {
			return // only normals that are not finite fit no group
		}
	}
	first := len(s.manifolds)
	for group, normal := range p.leaders {
		p.merged = p.merged[:0]
		for _, member := range p.list {
			if member.group == group {
				p.merged = append(p.merged, s.clip.points[member.first:member.end]...)
			}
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
