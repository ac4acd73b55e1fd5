package geom

import (
	"math"

	"github.com/entrain/entrain/vec"
)

// Submerged returns the volume of the part of the shape where p·normal is under
// offset, and that part's centroid. The normal has length 1, and all is in the
// shape's frame. Planes, meshes and height fields have no volume.
func (s *Shape) Submerged(normal vec.Vec3, offset float32) (volume float32, centroid vec.Vec3) {
	if s.Solid() {
		switch height := s.mass.Center.Dot(normal) - offset; {
		case height >= s.outerRadius:
			return 0, vec.Vec3{}
		case height <= -s.outerRadius:
			return s.mass.Volume, s.mass.Center
		}
	}
	var under volumeSum
	switch {
	case s.kind == Compound:
		for i, p := range s.parts {
			v, c := p.Shape.Submerged(p.Pose.Rotation.Unrotate(normal), offset-p.Pose.Position.Dot(normal))
			under.add(float64(float32(v*s.fillOf(i))), widen(p.Pose.Apply(c)))
		}
	case s.polytope != nil:
		under = s.polytope.submerged(widen(normal), float64(offset), widen(s.mass.Center))
	case s.kind == Sphere:
		r := float64(s.radius)
		depth := r + float64(offset)
		rest := float64(3*r) - depth
		arm := float64(float64(0.75*float64((rest-r)*(rest-r))) / rest)
		under.add(float64(float64(math.Pi/3*float64(depth*depth))*rest), widen(normal).scale(-arm))
	case s.Solid():
		var buffer [3]band
		for _, b := range s.profile(&buffer) {
			b.submerge(&under, widen(normal), float64(offset))
		}
	}
	return vec.Max(float32(under.volume), 0), under.centroid().narrow()
}

// submerged sums tetrahedra from a point on the surface of the liquid, so the
// cut face adds nothing and need not be found.
func (p *polytope) submerged(normal dvec, offset float64, center dvec) (under volumeSum) {
	origin := center.addScaled(normal, offset-center.dot(normal))
	for _, t := range p.triangles {
		corners := p.corners(t, origin)
		var wet [4]dvec
		count := 0
		for i, from := range corners {
			to := corners[(i+1)%3]
			fromHeight, toHeight := from.dot(normal), to.dot(normal)
			if fromHeight < 0 {
				wet[count] = from
				count++
			}
			if (fromHeight < 0) != (toHeight < 0) {
				wet[count] = from.addScaled(to.sub(from), float64(fromHeight/(fromHeight-toHeight)))
				count++
			}
		}
		for i := 2; i < count; i++ {
			under.addTetrahedron(wet[0], wet[i-1], wet[i])
		}
	}
	under.moment = under.moment.addScaled(origin, under.volume)
	return under
}

// submerge sums the wet segments of the band's discs. It splits the band where
// the surface meets a rim, since the sum is smooth between such heights.
func (b *band) submerge(under *volumeSum, normal dvec, offset float64) {
	outward, tilt := normal.radial()
	tiltSq := float64(tilt * tilt)
	first, second, _ := roots(
		float64(normal.y*normal.y)-float64(tiltSq*b.c),
		-float64(offset*normal.y)-float64(tiltSq*b.b),
		float64(offset*offset)-float64(tiltSq*b.a),
	)
	low := b.low
	for _, high := range [3]float64{first, second, b.high} {
		high = min(high, b.high)
		if high <= low {
			continue
		}
		integrate(low, high, func(y, weight float64) {
			radiusSq := max(b.radiusSq(y), 0)
			radius := math.Sqrt(radiusSq)
			depth := offset - float64(normal.y*y)
			switch rim := float64(tilt * radius); {
			case depth >= rim:
				under.add(float64(float64(math.Pi*radiusSq)*weight), dvec{y: y})
			case depth > -rim:
				chord := float64(depth / rim) // where the surface cuts the disc, in radii from its centre
				halfWidth := math.Sqrt(1 - float64(chord*chord))
				area := float64(vec.Atan2(float32(halfWidth), float32(-chord))) + float64(chord*halfWidth)
				under.add(float64(float64(area*radiusSq)*weight), dvec{y: y})
				width := float64(halfWidth * radius)
				under.moment = under.moment.addScaled(outward, float64(float64(-2.0/3*weight)*float64(width*float64(width*width))))
			}
		})
		low = high
	}
}
