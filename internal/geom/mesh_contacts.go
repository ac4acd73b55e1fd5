package geom

import (
	"cmp"
	"slices"

	"github.com/entrain/entrain/vec"
)

const (
	// MaxMeshManifolds is the most that one convex shape makes with one mesh.
	MaxMeshManifolds = 12
	// Past this many groups, a normal starts a new one only if it is far from all the others.
	exactGroups = 8
)

// meshContacts merges the contacts of a mesh's triangles into a few manifolds.
type meshContacts struct {
	triangles    []meshTriangle // those that are near the shape
	runs         []pointRun
	groupNormals []vec.Vec3 // the normal of each group
	merged       []Point
}

// pointRun is a run of the clipper's points that share a normal.
type pointRun struct {
	normal        vec.Vec3
	first, end    int
	minSeparation float32
	lead, face    vec.Vec3 // as in Manifold
}

func (p *meshContacts) add(run *pointRun, points []Point) {
	run.end = run.first + len(points)
	run.minSeparation = minSeparation(points) - run.lead.Dot(run.normal)
	if n := len(p.runs); n > 0 && p.runs[n-1].normal == run.normal && p.runs[n-1].lead == run.lead {
		if run.face.Dot(run.normal) > p.runs[n-1].face.Dot(run.normal) {
			p.runs[n-1].face = run.face
		}
		p.runs[n-1].end = run.end
		p.runs[n-1].minSeparation = vec.Min(p.runs[n-1].minSeparation, run.minSeparation)
		return
	}
	p.runs = append(p.runs, *run)
}

// groupFor returns the normal of the group that a run belongs in, and may start a new group. It
// returns zero if the groups are full and none has a similar normal.
func (p *meshContacts) groupFor(run *pointRun, slop float32) vec.Vec3 {
	const cosSame, cosAlike, cosUsable = 0.9998, 0.9, 0.5
	normal := run.normal
	// An edge that is still ahead may be a ghost, which a cover can hide only while it has its own normal.
	mayBeGhost := run.lead != (vec.Vec3{}) || run.minSeparation > slop && run.face != (vec.Vec3{}) && !sameDirection(run.face, normal)
	var nearest vec.Vec3
	for _, groupNormal := range p.groupNormals {
		if groupNormal.Dot(normal) > cosSame && (!mayBeGhost || sameDirection(groupNormal, normal)) {
			return groupNormal
		}
		if groupNormal.Dot(normal) > nearest.Dot(normal) {
			nearest = groupNormal
		}
	}
	switch cos, count := nearest.Dot(normal), len(p.groupNormals); {
	case count < exactGroups, count < MaxMeshManifolds && cos < cosAlike:
		p.groupNormals = append(p.groupNormals, normal)
		return normal
	case cos > cosUsable:
		return nearest
	}
	return vec.Vec3{}
}

// mergeMeshContacts adds a manifold for each group of runs with similar normals. The deepest go first,
// so on rough ground those that bear weight keep their normals.
func (s *Scratch) mergeMeshContacts(slop float32) {
	p := &s.meshContacts
	if len(p.runs) > 1 {
		slices.SortFunc(p.runs, compareRuns)
	}
	p.groupNormals = p.groupNormals[:0]
	for i := range p.runs {
		p.runs[i].normal = p.groupFor(&p.runs[i], slop)
	}
	if len(p.groupNormals) > 1 {
		slices.SortFunc(p.groupNormals, comparePoints) // so that keys do not swap when depths do
	}
	first := len(s.manifolds)
	for _, normal := range p.groupNormals {
		p.merged = p.merged[:0]
		var deepest *pointRun
		var face vec.Vec3
		for i := range p.runs {
			if run := &p.runs[i]; run.normal == normal {
				deepest = cmp.Or(deepest, run)
				if run.face.Dot(normal) > face.Dot(normal) {
					face = run.face
				}
				p.merge(s.clip.points[run.first:run.end], normal, deepest.lead.Sub(run.lead))
			}
		}
		if deepest == nil { // a normal that is not finite equals none
			continue
		}
		key := directionKey(normal)
		for slices.ContainsFunc(s.manifolds[first:], func(m Manifold) bool { return m.Key == key }) {
			key++
		}
		m := s.newManifold(normal)
		m.Key, m.Lead, m.face = key, deepest.lead, face
		m.keepOrReduce(p.merged, slop)
	}
}

func compareRuns(a, b pointRun) int {
	switch {
	case a.minSeparation < b.minSeparation:
		return -1
	case a.minSeparation > b.minSeparation:
		return 1
	}
	return a.first - b.first
}

// merge appends points to p.merged, as they would be with B moved by shift.
func (p *meshContacts) merge(points []Point, normal, shift vec.Vec3) {
	lift := shift.Dot(normal)
	shift = shift.AddScaled(normal, float32(-0.5*lift))
	for _, at := range points {
		p.merged = append(p.merged, Point{at.Position.Add(shift), at.Separation + lift, at.ID})
	}
}

// directionKey identifies a manifold by its rounded normal, which stays the same as a shape slides
// from one triangle to the next. The low bits are left free to resolve collisions.
func directionKey(normal vec.Vec3) (key uint64) {
	for _, c := range components(normal) {
		key = key<<6 | uint64(int32(vec.Clamp(float32(c*15)+16.5, 0, 32)))
	}
	return key * MaxMeshManifolds
}
