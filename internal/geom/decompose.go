package geom

import (
	"cmp"
	"slices"
	"sync"

	"github.com/entrain/entrain/vec"
)

// Convex decomposition turns a mesh into hulls, so that it can move. The mesh is split into its
// connected components. Each is then cut by planes, the worst piece first, until the hull of every
// piece follows the surface within a tolerance. A closed component is a solid, and any other a shell.

// Limits on the decomposition of one mesh. At a limit the hulls are coarser, and still cover the mesh.
const (
	MaxMeshHulls = 256
	// A mesh with more triangles is first simplified to this many.
	maxDecomposedTriangles = 1 << 16
	// maxDecomposeWork bounds the time, in polygons whose hull has been built.
	maxDecomposeWork = 1 << 21
)

// decomposition caches the result of [Shape.Decomposed].
type decomposition struct {
	once  sync.Once
	shape *Shape
}

// partOrigin is what a decomposed shape knows of one of its parts.
type partOrigin struct {
	part int     // the index, among the original shape's parts, of the one that it came from
	fill float32 // the volume that it stands for, over its own
}

// Decomposed returns the shape with each mesh in it replaced by convex hulls, or the shape itself if it
// has no mesh. The result is a compound with the mass properties of the real form, and with the hash and
// the encoding of the original. It is computed once, with the same bits on every target.
func (s *Shape) Decomposed() *Shape {
	if !s.HasMesh() {
		return s
	}
	s.decomposition.once.Do(func() {
		if s.kind == Mesh {
			s.decomposition.shape = decomposeMesh(s, MaxMeshHulls)
		} else {
			s.decomposition.shape = decomposeParts(s)
		}
	})
	return s.decomposition.shape
}

// HasMesh reports whether [Shape.Decomposed] has any work to do.
func (s *Shape) HasMesh() bool { return s != nil && s.decomposition != nil }

// IsDecomposed reports whether the shape has hulls that were made from a mesh.
func (s *Shape) IsDecomposed() bool { return s.original != nil }

// OriginalPart returns the part of the original shape that a part of a decomposed one came from.
func (s *Shape) OriginalPart(part int) int {
	if s.original == nil {
		return part
	}
	return s.origins[part].part
}

func (s *Shape) fillOf(part int) float32 {
	if s.original == nil {
		return 1
	}
	return s.origins[part].fill
}

func isMeshPart(p Part) bool { return p.Shape.kind == Mesh }

// decomposeMesh returns at most limit hulls.
func decomposeMesh(s *Shape, limit int) *Shape {
	components := s.mesh.components(s.bounds, limit)
	var parts []Part
	var origins []partOrigin
	var solids []Part // one for each component, with only its mass
	cells := cutComponents(components, limit)
	for _, c := range components {
		first := len(parts)
		var volume float32
		for _, piece := range cells {
			if piece.component != c {
				continue
			}
			if hull := NewHull(piece.points); hull.err == nil {
				parts = append(parts, Part{Shape: hull, Pose: vec.At(vec.Vec3{})})
				volume += hull.mass.Volume
			}
		}
		if len(parts) == first {
			continue
		}
		mass := c.mass()
		solids = append(solids, Part{Shape: &Shape{mass: mass}, Pose: vec.At(vec.Vec3{})})
		for range parts[first:] {
			origins = append(origins, partOrigin{fill: float32(mass.Volume / volume)})
		}
	}
	if len(parts) == 0 { // it is too small or too thin to have a form
		size := s.bounds.Max.Sub(s.bounds.Min).Max(vec.XYZ(MinSize, MinSize, MinSize))
		parts = []Part{{Shape: NewBox(size), Pose: vec.At(s.bounds.Center())}}
		origins = []partOrigin{{fill: 1}}
		solids = parts
	}
	whole := newDecomposed(s, parts, origins, compoundMass(solids))
	if whole.err == nil && len(parts) > 1 {
		whole.cavities = findCavities(s, whole, components)
	}
	return whole
}

// decomposeParts decomposes a compound's meshes, which share the room that is left under MaxParts.
func decomposeParts(s *Shape) *Shape {
	meshes := 0
	for _, p := range s.parts {
		if isMeshPart(p) {
			meshes++
		}
	}
	limit := (MaxParts - (len(s.parts) - meshes)) / meshes
	coarse := map[*Shape]*Shape{}
	solids := slices.Clone(s.parts)
	var origins []partOrigin
	var cavities []cavity
	for i := range solids {
		p := &solids[i]
		if isMeshPart(*p) && limit < MaxMeshHulls {
			if coarse[p.Shape] == nil {
				coarse[p.Shape] = decomposeMesh(p.Shape, limit)
			}
			p.Shape = coarse[p.Shape]
		}
		p.Shape = p.Shape.Decomposed()
		for k := range p.Shape.PieceCount() {
			origins = append(origins, partOrigin{i, p.Shape.fillOf(k)})
		}
		for _, c := range p.Shape.cavities {
			c.pose = p.Pose
			cavities = append(cavities, c)
		}
	}
	whole := newDecomposed(s, solids, origins, compoundMass(solids))
	whole.cavities = cavities
	return whole
}

func newDecomposed(original *Shape, parts []Part, origins []partOrigin, mass Mass) *Shape {
	s := NewCompound(parts)
	if s.err != nil {
		return s
	}
	s.original, s.origins, s.hash, s.mass = original, origins, original.hash, mass
	s.outerRadius = 0
	for _, p := range s.parts {
		s.outerRadius = vec.Max(s.outerRadius, p.farthestFrom(mass.Center))
	}
	// The thinnest part is a sliver of a wall, and says little of how far the whole may move in a step.
	const innerShare = 0.01 // of the middle side of the bounds
	s.innerRadius = vec.Max(s.innerRadius, float32(innerShare*middleSide(s.bounds)))
	return s
}

// farthestFrom returns a bound on the distance from a point to any of the part.
func (p *Part) farthestFrom(point vec.Vec3) (distance float32) {
	local := p.Pose.Unapply(point)
	if p.Shape.polytope == nil {
		return p.Shape.mass.Center.Sub(local).Len() + p.Shape.outerRadius
	}
	for _, v := range p.Shape.polytope.vertices {
		distance = vec.Max(distance, v.Sub(local).Len())
	}
	return distance
}

func sortedSides(b AABB) [3]float64 {
	size := widen(b.Max).sub(widen(b.Min))
	sides := [3]float64{size.x, size.y, size.z}
	slices.SortFunc(sides[:], cmp.Compare)
	return sides
}

func middleSide(b AABB) float64 { return sortedSides(b)[1] }

func longestSide(b AABB) float64 { return sortedSides(b)[2] }
