package geom

import (
	"math"

	"github.com/entrain/entrain/vec"
)

// Surface is the point on a shape that is closest to a query point.
type Surface struct {
	Point    vec.Vec3
	Normal   vec.Vec3 // out of the shape
	Distance float32  // negative inside a solid, and under a plane or a height field
	Part     int
}

// Nearest returns the point on a that is closest to a point in its frame, unless that is over
// maxDistance away. Of a compound's parts it takes the nearest or deepest. Under a height field it
// searches no deeper than maxDistance.
func Nearest(a *Shape, point vec.Vec3, maxDistance float32, s *Scratch) (nearest Surface, found bool) {
	if a.kind != Compound {
		return s.nearestOnPiece(a, point, maxDistance)
	}
	a.eachNear(AABB{point, point}.Grow(maxDistance), func(i int) bool {
		p := &a.parts[i]
		if on, ok := s.nearestOnPiece(p.Shape, p.Pose.Unapply(point), maxDistance); ok && (!found || on.Distance < nearest.Distance || on.Distance == nearest.Distance && i < nearest.Part) {
			nearest = Surface{p.Pose.Apply(on.Point), p.Pose.Rotation.Rotate(on.Normal), on.Distance, i}
			found = true
		}
		return true
	})
	return nearest, found
}

func (s *Scratch) nearestOnPiece(a *Shape, point vec.Vec3, maxDistance float32) (Surface, bool) {
	var normal vec.Vec3
	var distance float32
	if a.mesh != nil {
		normal, distance = a.meshDistance(point, maxDistance)
	} else {
		normal, distance = s.signedDistance(a, point)
	}
	if distance > maxDistance || normal == (vec.Vec3{}) {
		return Surface{}, false
	}
	return Surface{Point: point.AddScaled(normal, -distance), Normal: normal, Distance: distance}, true
}

// signedDistance returns the outward normal of a convex shape or a plane at a point, and the point's
// distance from the surface, which is negative inside.
func (s *Scratch) signedDistance(a *Shape, p vec.Vec3) (normal vec.Vec3, distance float32) {
	switch a.kind {
	case Sphere, Capsule, Box:
		offset := coreOffset(p, a.half)
		if length := offset.Len(); length > 1e-12 {
			return offset.Scale(float32(1 / length)), length - a.radius
		}
		switch a.kind {
		case Sphere:
			return vec.Vec3{Y: 1}, -a.radius
		case Capsule:
			return vec.Vec3{X: 1}, -a.radius
		}
		axis, height, _ := maxComponent(p.Abs().Sub(a.half))
		if toLast(p, axis).Z < 0 {
			return fromLast(vec.Vec3{Z: -1}, axis), height
		}
		return fromLast(vec.Vec3{Z: 1}, axis), height
	case Plane:
		return vec.Vec3{Y: 1}, p.Y
	case Hull:
		n, height := a.polytope.highestFace(widen(p))
		if height > 0 {
			s.a.placeAtOrigin(a)
			s.b = convex{triangle: [3]dvec{widen(p), widen(p), widen(p)}}
			g, _ := gjk(&s.a, &s.b, math.Inf(1), s)
			n, height = g.normal, g.separation
		}
		return n.narrow(), float32(height)
	default:
		n, d := a.roundDistance(widen(p))
		return n.narrow(), float32(d)
	}
}

// roundDistance is signedDistance for a round shape. It works in the half plane
// through the axis and the point.
func (s *Shape) roundDistance(p dvec) (normal dvec, distance float64) {
	outward, radius := p.radial()
	at := dvec{x: radius, y: p.y}
	switch s.kind {
	case Sphere:
		normal = at.unit()
		distance = at.len() - float64(s.radius)
	case Cylinder:
		normal, distance = s.cylinderDistance(at)
	default:
		side := s.sideNormal()
		along := dvec{x: -side.y, y: side.x}
		fromBottom, fromTop := at.add(widen(s.half)), at.sub(widen(s.half))
		switch {
		case fromBottom.dot(along) < 0:
			normal = fromBottom.unit()
			distance = fromBottom.len() - float64(s.radius)
		case fromTop.dot(along) > 0:
			normal = fromTop.unit()
			distance = fromTop.len() - float64(s.topRadius)
		default:
			normal = side
			distance = fromBottom.dot(side) - float64(s.radius)
		}
	}
	return dvec{y: normal.y}.addScaled(outward, normal.x), distance
}

func (s *Shape) cylinderDistance(at dvec) (normal dvec, distance float64) {
	h := float64(s.half.Y)
	bottom, top := dvec{x: float64(s.radius), y: -h}, dvec{x: float64(s.topRadius), y: h}
	normal = dvec{x: h + h, y: bottom.x - top.x}.unit()
	distance = at.sub(bottom).dot(normal)
	rim, up := top, dvec{y: 1}
	if at.y < 0 {
		rim, up = bottom, up.neg()
	}
	overCap := math.Abs(at.y) - h
	switch {
	case overCap > 0 && at.x <= rim.x, overCap <= 0 && overCap > distance:
		return up, overCap
	case overCap > 0 || distance > 0:
		if toSide, fraction := nearestOnSegment(bottom.sub(at), top.sub(at)); fraction == 0 || fraction == 1 {
			return toSide.neg().unit(), toSide.len()
		}
	}
	return normal, distance
}

// meshDistance is signedDistance for a mesh. The normal is zero if no triangle is within reach.
func (s *Shape) meshDistance(point vec.Vec3, reach float32) (normal vec.Vec3, distance float32) {
	p := widen(point)
	var toMesh, faceNormal dvec
	leastSq, nearest := math.Inf(1), 0
	s.mesh.overlap(AABB{point, point}.Grow(reach), func(triangle meshTriangle) bool {
		var t [3]dvec
		s.mesh.loadCorners(&t, triangle)
		i := triangle.index()
		if q, _ := nearestOnTriangle(t[0].sub(p), t[1].sub(p), t[2].sub(p)); q.dot(q) < leastSq || q.dot(q) == leastSq && i < nearest {
			nearest = i
			toMesh = q
			faceNormal = triangleNormal(&t)
			leastSq = q.dot(q)
		}
		return true
	})
	switch length := toMesh.len(); {
	case length < minDistance || length > float64(reach):
		return faceNormal.narrow(), float32(length)
	case s.kind == HeightField && toMesh.y > 0 && point.X > s.bounds.Min.X && point.X < s.bounds.Max.X && point.Z > s.bounds.Min.Z && point.Z < s.bounds.Max.Z:
		return toMesh.unit().narrow(), float32(-length)
	default:
		return toMesh.neg().unit().narrow(), float32(length)
	}
}
