package geom

import (
	"math"

	"github.com/entrain/entrain/vec"
)

// Mass holds the mass properties of a shape at a density of 1, in its own frame.
type Mass struct {
	Volume  float32  // m³; 0 if the shape is not solid
	Center  vec.Vec3 // the centre of mass
	Inertia vec.Mat3 // m⁵, about Center; times a density it is kg·m²
}

func boxMass(size vec.Vec3) Mass {
	volume := float32(float32(size.X*size.Y) * size.Z)
	sq := size.Mul(size)
	moments := vec.XYZ(sq.Y+sq.Z, sq.X+sq.Z, sq.X+sq.Y).Scale(float32(volume / 12))
	return Mass{Volume: volume, Inertia: vec.Diagonal(moments)}
}

// roundMass sums thin discs along the axis.
func (s *Shape) roundMass() Mass {
	var volume, moment, second, along float64
	var buffer [3]band
	for _, b := range s.profile(&buffer) {
		integrate(b.low, b.high, func(y, weight float64) {
			radiusSq := b.radiusSq(y)
			disc := float64(float64(math.Pi*radiusSq) * weight)
			volume += disc
			moment += float64(disc * y)
			second += float64(disc * float64(y*y))
			along += float64(disc * float64(0.5*radiusSq))
		})
	}
	var center float64
	if s.radius != s.topRadius {
		center = float64(moment / volume)
	}
	across := float64(0.5*along) + second - float64(moment*center)
	if s.kind == Sphere {
		across = along // to the bit, so that a sphere feels no gyroscopic torque
	}
	return Mass{float32(volume), vec.Vec3{Y: float32(center)}, vec.Diagonal(dvec{across, along, across}.narrow())}
}

// mass sums the tetrahedra between each triangle and the centre.
func (p *polytope) mass() Mass {
	var whole volumeSum
	origin := widen(p.vertices[0])
	for _, t := range p.triangles {
		c := p.corners(t, origin)
		whole.addTetrahedron(c[0], c[1], c[2])
	}
	center := origin.add(whole.centroid())
	var inertia vec.Mat3
	for _, t := range p.triangles {
		// A tetrahedron has the inertia of a twentieth of its mass at each corner and at their sum.
		c := p.corners(t, center)
		share := float32(c[0].cross(c[1]).dot(c[2]) / 120)
		for _, at := range [4]dvec{c[0], c[1], c[2], c[0].add(c[1]).add(c[2])} {
			inertia = inertia.Add(pointInertia(at.narrow()).Scale(share))
		}
	}
	return Mass{float32(whole.volume), center.narrow(), inertia}
}

// compoundMass returns no mass unless every part is solid. Where parts overlap, both count.
func compoundMass(parts []Part) Mass {
	var whole volumeSum
	for _, p := range parts {
		if !p.Shape.Solid() {
			return Mass{}
		}
		whole.add(float64(p.Shape.mass.Volume), widen(p.Pose.Apply(p.Shape.mass.Center)))
	}
	total := Mass{Volume: float32(whole.volume), Center: whole.centroid().narrow()}
	for _, p := range parts {
		m, rotation := p.Shape.mass, p.Pose.Rotation.Mat3()
		shift := pointInertia(p.Pose.Apply(m.Center).Sub(total.Center)).Scale(m.Volume)
		total.Inertia = total.Inertia.Add(rotation.Mul(m.Inertia).Mul(rotation.Transpose())).Add(shift)
	}
	return total
}

// pointInertia returns the inertia of a unit mass at p, about the origin.
func pointInertia(p vec.Vec3) vec.Mat3 {
	sq := p.Mul(p)
	m := vec.Mat3{X: p.Scale(-p.X), Y: p.Scale(-p.Y), Z: p.Scale(-p.Z)}
	m.X.X, m.Y.Y, m.Z.Z = sq.Y+sq.Z, sq.X+sq.Z, sq.X+sq.Y
	return m
}

// volumeSum is a running sum of volumes and their first moments.
type volumeSum struct {
	volume float64
	moment dvec
}

func (l *volumeSum) add(volume float64, centroid dvec) {
	l.volume += volume
	l.moment = l.moment.addScaled(centroid, volume)
}

// addTetrahedron adds the one whose fourth corner is the origin.
func (l *volumeSum) addTetrahedron(a, b, c dvec) {
	l.add(float64(a.cross(b).dot(c)/6), a.add(b).add(c).scale(0.25))
}

func (l *volumeSum) centroid() dvec {
	if l.volume <= 1e-100 {
		return dvec{}
	}
	return l.moment.scale(float64(1 / l.volume))
}
