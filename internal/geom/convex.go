package geom

import (
	"math"

	"github.com/entrain/entrain/vec"
)

// convex is a convex shape or a mesh's triangle, placed in the frame of a query. It is a core shape
// plus a convex radius, so spheres and capsules are exact.
type convex struct {
	shape    *Shape // nil for a triangle
	x, y, z  dvec   // the shape's axes
	origin   dvec
	radius   float64
	triangle [3]dvec
}

// placeAtOrigin makes c the shape in its own frame.
func (c *convex) placeAtOrigin(s *Shape) {
	c.shape = s
	c.radius = float64(s.convexRadius())
	c.x = dvec{x: 1}
	c.y = dvec{y: 1}
	c.z = dvec{z: 1}
	c.origin = dvec{}
}

func (c *convex) place(s *Shape, pose vec.Pose) {
	c.shape = s
	c.radius = float64(s.convexRadius())
	c.origin = widen(pose.Position)
	c.setRotation(pose.Rotation)
}

func (c *convex) setRotation(rotation vec.Quat) {
	x, y, z, w := float64(rotation.X), float64(rotation.Y), float64(rotation.Z), float64(rotation.W)
	x2, y2, z2 := x+x, y+y, z+z
	xx, yy, zz := float64(x*x2), float64(y*y2), float64(z*z2)
	xy, xz, yz := float64(x*y2), float64(x*z2), float64(y*z2)
	wx, wy, wz := float64(w*x2), float64(w*y2), float64(w*z2)
	c.x = dvec{1 - yy - zz, xy + wz, xz - wy}
	c.y = dvec{xy - wz, 1 - xx - zz, yz + wx}
	c.z = dvec{xz + wy, yz - wx, 1 - xx - yy}
}

// convexRadius returns the radius by which the shape exceeds its core.
func (s *Shape) convexRadius() float32 {
	if s.kind == Cylinder {
		return 0
	}
	return vec.Min(s.radius, s.topRadius)
}

func (c *convex) localDirection(d dvec) dvec { return dvec{c.x.dot(d), c.y.dot(d), c.z.dot(d)} }

func (c *convex) direction(local dvec) dvec {
	return c.x.scale(local.x).addScaled(c.y, local.y).addScaled(c.z, local.z)
}

func (c *convex) point(local dvec) dvec { return c.origin.add(c.direction(local)) }

// center returns a point inside.
func (c *convex) center() dvec {
	if c.shape == nil {
		return c.triangle[0].add(c.triangle[1]).add(c.triangle[2]).scale(1.0 / 3)
	}
	return c.point(widen(c.shape.mass.Center))
}

// support returns the core's support point: the farthest along the unit vector d.
func (c *convex) support(d dvec) dvec {
	s := c.shape
	if s == nil {
		return c.triangle[supportCorner(&c.triangle, d)]
	}
	if s.kind == Sphere {
		return c.origin
	}
	d = c.localDirection(d)
	half := widen(s.half)
	var p dvec
	switch s.kind {
	case Box, Capsule:
		p = dvec{math.Copysign(half.x, d.x), math.Copysign(half.y, d.y), math.Copysign(half.z, d.z)}
	case Hull:
		p = s.polytope.wide[s.polytope.supports.find(s.polytope.wide, d)]
	default:
		outward := d
		if s.kind == Cylinder {
			outward, _ = d.radial()
		}
		p = dvec{y: -half.y}.addScaled(outward, float64(s.radius)-c.radius)
		if top := (dvec{y: half.y}).addScaled(outward, float64(s.topRadius)-c.radius); top.dot(d) > p.dot(d) {
			p = top
		}
	}
	return c.point(p)
}

// extent returns how far the surface reaches along the unit vector d.
func (c *convex) extent(d dvec) float64 { return c.support(d).dot(d) + c.radius }

// faceToward returns the normal of the flat face that a point is highest over,
// or zero if the shape has no such face.
func (c *convex) faceToward(p dvec) dvec {
	local := c.localDirection(p.sub(c.origin))
	switch s := c.shape; {
	case s.polytope != nil:
		normal, _ := s.polytope.highestFace(local)
		return c.direction(normal)
	case s.kind == Cylinder && math.Abs(local.y) > float64(s.half.Y):
		return c.y.scale(math.Copysign(1, local.y))
	}
	return dvec{}
}

func supportCorner(triangle *[3]dvec, d dvec) int {
	best, reach := 0, triangle[0].dot(d)
	if r := triangle[1].dot(d); r > reach {
		best, reach = 1, r
	}
	if triangle[2].dot(d) > reach {
		best = 2
	}
	return best
}

func triangleNormal(t *[3]dvec) dvec { return t[1].sub(t[0]).cross(t[2].sub(t[0])).unit() }
