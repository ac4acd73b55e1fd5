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
	if a.kind != Compound {
		if accept != nil && !accept(0) {
			return hit, false
		}
		return castRay(a, origin, translation)
	}
	path := newSweptBox(AABB{origin, origin}, translation)
	a.eachAlong(&path, func(index int32) {
		part := int(index)
		if accept != nil && !accept(part) {
			return
		}
		p := &a.parts[part]
		next, hits := castRay(p.Shape, p.Pose.Unapply(origin), p.Pose.Rotation.Unrotate(translation))
		if hits && (!found || next.Fraction < hit.Fraction || next.Fraction == hit.Fraction && part < hit.Part) {
			hit, found = Hit{next.Fraction, p.Pose.Apply(next.Point), p.Pose.Rotation.Rotate(next.Normal), part, next.Triangle}, true
			path.Limit = hit.Fraction
		}
	})
	return hit, found
}

// castRay is RayCast for a shape that is not a compound.
func castRay(a *Shape, origin, translation vec.Vec3) (Hit, bool) {
	r := ray{origin: widen(origin), translation: widen(translation), fraction: 1}
	r.cast(a)
	if r.normal == (dvec{}) {
		return Hit{}, false
	}
	point := r.origin.addScaled(r.translation, r.fraction)
	return Hit{Fraction: float32(r.fraction), Point: point.narrow(), Normal: r.normal.unit().narrow(), Triangle: r.triangle}, true
}

// passesOutside reports whether the ray's line stays outside a solid's bounding sphere.
func (r *ray) passesOutside(s *Shape) bool {
	miss := widen(s.mass.Center).sub(r.origin).cross(r.translation)
	radius := float64(float64(s.outerRadius) * 1.001)
	return miss.dot(miss) > float64(float64(radius*radius)*r.translation.dot(r.translation))
}

func (r *ray) cast(s *Shape) {
	switch {
	case s.kind == Plane:
		r.castDisc(0, 1, math.Inf(1))
	case s.mesh != nil:
		r.castMesh(s.mesh)
	case r.passesOutside(s):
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
