package geom

import "github.com/entrain/entrain/vec"

// The core of a sphere, a capsule and a box is a box of the shape's half size,
// which is flat or empty along some axes. So one routine serves all three.

// coreOffset returns the vector to p from the nearest point of a core.
func coreOffset(p, half vec.Vec3) vec.Vec3 {
	return vec.Vec3{
		X: p.X - min(max(p.X, -half.X), half.X),
		Y: p.Y - min(max(p.Y, -half.Y), half.Y),
		Z: p.Z - min(max(p.Z, -half.Z), half.Z),
	}
}

// roundPoint returns the contact of a sphere about center whose surface is separation from A.
func roundPoint(center, normal vec.Vec3, radius, separation float32, id uint32) Point {
	return Point{center.AddScaled(normal, -radius-float32(0.5*separation)), separation, id}
}

// collideSphere handles a convex shape or a plane, and a sphere.
func (s *Scratch) collideSphere(a *Shape, center vec.Vec3, radius, margin float32) {
	normal, distance := s.signedDistance(a, center)
	if separation := distance - radius; separation <= margin {
		m := s.newManifold(normal)
		m.Count = 1
		m.Points[0] = roundPoint(center, normal, radius, separation, 0)
	}
}

// collideCapsule handles a capsule or a box, and a capsule.
func (s *Scratch) collideCapsule(a, b *Shape, pose vec.Pose, margin float32) {
	axis := pose.Rotation.Rotate(vec.Vec3{Y: b.half.Y})
	start, span := pose.Position.Sub(axis), axis.Add(axis)
	nearest := nearestFraction(start, span, a.half)
	center := start.AddScaled(span, nearest)
	offset := coreOffset(center, a.half)
	distance, radii := offset.Len(), a.radius+b.radius
	if distance-radii > margin {
		return
	}
	slop := slopOf(a, b)
	if distance < slop { // the cores meet, and give no direction
		s.collideConvex(a, b, pose, margin)
		return
	}
	normal := offset.Scale(float32(1 / distance))
	m := s.newManifold(normal)

	// A capsule that lies along a face or an edge touches it at both ends of the interval over it.
	// Otherwise the closest point replaces the nearer end.
	low, high := overlapInterval(start, span, a.half, normal)
	// The far end of one that stands on an edge is over the face, and its point would lie off the surface.
	const cosStanding = 0.9
	cosAligned := float32(0.998)
	if vec.Abs(axis.Dot(normal)) > float32(cosStanding*b.half.Y) {
		cosAligned = 0.999999
	}
	var ends [2]Point
	var touches [2]bool
	for i, fraction := range [2]float32{low, high} {
		p := start.AddScaled(span, fraction)
		offset := coreOffset(p, a.half)
		if length := offset.Len(); length-radii <= margin && offset.Dot(normal) > float32(cosAligned*length) {
			ends[i] = roundPoint(p, normal, b.radius, length-radii, uint32(i))
			touches[i] = true
		}
	}
	nearer := 0
	if nearest+nearest > low+high {
		nearer = 1
	}
	if float32((high-low)*b.half.Y) < slop {
		touches = [2]bool{}
	}
	if !touches[0] || !touches[1] || minSeparation(ends[:]) > distance-radii+float32(0.1*slop) {
		ends[nearer] = roundPoint(center, normal, b.radius, distance-radii, uint32(nearer))
	}
	m.Count, m.Points[0] = 1, ends[nearer]
	if touches[1-nearer] {
		m.Count, m.Points[0], m.Points[1] = 2, ends[0], ends[1]
	}
}

// nearestFraction returns the fraction of span at which a segment is nearest to a core. The slope of
// the squared distance increases, and is linear between the points where the segment crosses a face's
// plane, so those points bracket its zero.
func nearestFraction(start, span, half vec.Vec3) float32 {
	lowSlope := coreOffset(start, half).Dot(span)
	if lowSlope >= 0 {
		return 0
	}
	highSlope := coreOffset(start.Add(span), half).Dot(span)
	if highSlope <= 0 {
		return 1
	}
	low, high := float32(0), float32(1)
	starts, spans, halves := components(start), components(span), components(half)
	for i := range 3 {
		if spans[i] == 0 || halves[i] == 0 {
			continue
		}
		for _, plane := range [2]float32{-halves[i], halves[i]} {
			fraction := float32((plane - starts[i]) / spans[i])
			if fraction <= low || fraction >= high {
				continue
			}
			if slope := coreOffset(start.AddScaled(span, fraction), half).Dot(span); slope < 0 {
				low, lowSlope = fraction, slope
			} else {
				high, highSlope = fraction, slope
			}
		}
	}
	return low + float32((high-low)*float32(lowSlope/(lowSlope-highSlope)))
}

// overlapInterval returns the fractions of span between which a segment is over the core's face or
// edge that points along normal. If low > high it never is.
func overlapInterval(start, span, half, normal vec.Vec3) (low, high float32) {
	const sinLevel = 0.15
	starts := components(start)
	spans := components(span)
	halves := components(half)
	normals := components(normal)
	high = 1
	for i := range 3 {
		if halves[i] == 0 || spans[i] == 0 || vec.Abs(normals[i]) > sinLevel {
			continue
		}
		t, u := float32((-halves[i]-starts[i])/spans[i]), float32((halves[i]-starts[i])/spans[i])
		low, high = max(low, min(t, u)), min(high, max(t, u))
	}
	return min(low, 1), max(high, 0)
}

func components(v vec.Vec3) [3]float32 { return [3]float32{v.X, v.Y, v.Z} }
