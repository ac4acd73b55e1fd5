package geom

import (
	"math"

	"github.com/entrain/entrain/vec"
)

// Hit is where a cast first meets shape A, in A's frame.
type Hit struct {
	Fraction float32  // of the way along the cast
	Point    vec.Vec3 // on A
	Normal   vec.Vec3 // out of A
	Part     int      // of a compound A
	Triangle int      // of a mesh or a height field
}

// ray is a ray in the frame of a piece, with its first hit so far.
type ray struct {
	origin, translation dvec
	fraction            float64
	normal              dvec // of any length; zero until it hits
	triangle            int
}

// RayCast returns where the segment from origin along translation first enters
// a. It does not hit a convex shape or a plane that it starts inside. It hits
// triangles from either side. Accept picks the parts that count; nil takes all.
func RayCast(a *Shape, origin, translation vec.Vec3, accept func(part int) bool, _ *Scratch) (hit Hit, found bool) {
	limit := 1.0
	path := newSweptBox(AABB{origin, origin}, translation)
	a.eachAlong(&path, limit, func(part int) float64 {
		if accept != nil && !accept(part) {
			return limit
		}
		p := a.piece(part)
		from, along := p.pose.Unapply(origin), p.pose.Rotation.Unrotate(translation)
		r := ray{origin: widen(from), translation: widen(along), fraction: limit}
		r.cast(p.shape)
		if r.normal != (dvec{}) {
			limit, found = r.fraction, true
			point := r.origin.addScaled(r.translation, limit).narrow()
			hit = Hit{float32(limit), p.pose.Apply(point), p.pose.Rotation.Rotate(r.normal.unit().narrow()), part, r.triangle}
		}
		return limit
	})
	return hit, found
}

func (r *ray) cast(s *Shape) {
	switch {
	case s.kind == Plane:
		r.castDisc(0, 1, math.Inf(1))
	case s.mesh != nil:
		path := newSweptBox(AABB{r.origin.narrow(), r.origin.narrow()}, r.translation.narrow())
		s.tree.sweep(&path, r.fraction, func(triangle int) float64 {
			r.castTriangle(s.mesh, triangle)
			return r.fraction
		})
	case s.polytope != nil:
		r.castPolytope(s.polytope)
	default:
		var buffer [3]band
		for _, b := range s.profile(&buffer) {
			r.castBand(b)
		}
		if s.kind == Cylinder {
			r.castDisc(float64(-s.half.Y), -1, float64(s.radius))
			r.castDisc(float64(s.half.Y), 1, float64(s.topRadius))
		}
	}
}

// recordHit records a hit if the ray enters there, and not after its first hit so far.
func (r *ray) recordHit(fraction float64, normal dvec) bool {
	better := fraction >= 0 && fraction <= r.fraction && normal.dot(r.translation) < 0
	if better {
		r.fraction = math.Abs(fraction)
		r.normal = normal
	}
	return better
}

// castDisc casts against a level disc about the Y axis that faces up or down.
func (r *ray) castDisc(y, up, radius float64) {
	if r.translation.y == 0 {
		return
	}
	fraction := float64((y - r.origin.y) / r.translation.y)
	if _, distance := r.origin.addScaled(r.translation, fraction).radial(); distance <= radius+minDistance {
		r.recordHit(fraction, dvec{y: up})
	}
}

func (r *ray) castBand(b band) {
	o, d := r.origin, r.translation
	// slope is half the gradient of x² + z² - radius²(y), which is 0 on the surface.
	slope := func(p dvec) dvec { return dvec{p.x, -b.b - float64(b.c*p.y), p.z} }
	first, second, crosses := roots(
		dvec{d.x, -float64(b.c * d.y), d.z}.dot(d),
		slope(o).dot(d),
		float64(o.x*o.x)+float64(o.z*o.z)-b.radiusSq(o.y),
	)
	if !crosses {
		return
	}
	for _, fraction := range [2]float64{first, second} {
		if p := o.addScaled(d, fraction); p.y >= b.low-minDistance && p.y <= b.high+minDistance {
			r.recordHit(fraction, slope(p))
		}
	}
}

func (r *ray) castPolytope(p *polytope) {
	enter, leave := math.Inf(-1), r.fraction
	var normal dvec
	for i := range p.faces {
		f := &p.faces[i]
		height := p.height(f, r.origin)
		rate := f.normal.dot(r.translation)
		switch {
		case rate > 0:
			leave = min(leave, float64(-height/rate))
		case rate < 0:
			if fraction := float64(-height / rate); fraction > enter {
				enter, normal = fraction, f.normal
			}
		case height > 0:
			return
		}
	}
	if enter <= leave {
		r.recordHit(enter, normal)
	}
}

// castTriangle counts a miss within rounding as a hit, so no ray slips through a seam.
func (r *ray) castTriangle(m *mesh, triangle int) {
	t := m.corners(triangle)
	a, b, c := t[0].sub(r.origin), t[1].sub(r.origin), t[2].sub(r.origin)
	u := a.cross(b).dot(r.translation)
	v := b.cross(c).dot(r.translation)
	w := c.cross(a).dot(r.translation)
	rounding := float64(float64(1e-15*r.translation.len()) * (a.dot(a) + b.dot(b) + c.dot(c)))
	if min(u, v, w) < -rounding && max(u, v, w) > rounding {
		return
	}
	normal := triangleNormal(&t)
	if normal.dot(r.translation) > 0 {
		normal = normal.neg()
	}
	if rate := normal.dot(r.translation); rate != 0 && r.recordHit(float64(a.dot(normal)/rate), normal) {
		r.triangle = triangle
	}
}
