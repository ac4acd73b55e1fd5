package geom

// disc is the cross-section of a cylinder, which is the sum of it and its core.
type disc struct {
	axis   dvec
	radius float64
	onA    bool
	tried  bool // the ascent has been at the normal of its cap

	// These follow the ascent's axis.
	sine      float64 // of the angle between the two axes; 0 at the normal of a cap
	spoke     dvec    // from the centre to the support point; negated for B
	tangent   dvec    // of the rim there
	curvature float64 // how far that point moves along the tangent, per radian that the axis turns that way
}

func (s *ascent) addDisc(axis dvec, cylinder *Shape, onA bool) {
	d := &s.discs[s.discCount]
	s.discCount++
	d.axis, d.radius = axis, float64(cylinder.radius)
	d.onA, d.tried = onA, false
	tolerance := float64(rimTolerance * min(s.discs[0].radius, d.radius))
	s.toleranceSq = float64(tolerance * tolerance)
}

// capSine is the sine of the angle within which an axis counts as the normal of a cap.
const capSine = 1e-6

// placeRims finds the discs' support points, and returns that of B - A.
func (s *ascent) placeRims() dvec {
	point, onCap := s.support, false
	for i := range s.discCount {
		d := &s.discs[i]
		outward := s.normal.addScaled(d.axis, -s.normal.dot(d.axis))
		d.sine = outward.len()
		if d.sine < capSine {
			d.sine, onCap = 0, true
			continue
		}
		scale := float64(1 / d.sine)
		d.curvature = float64(d.radius * scale)
		d.spoke = outward.scale(d.curvature)
		d.tangent = d.axis.cross(outward).scale(scale)
		point = point.sub(d.spoke)
	}
	for i := 0; i < s.discCount && onCap; i++ {
		if d := &s.discs[i]; d.sine == 0 {
			s.placeOnCap(d, point)
			point = point.sub(d.spoke)
		}
	}
	return point
}

// placeOnCap picks a support point where the whole disc is one: that nearest to the other shape's.
func (s *ascent) placeOnCap(d *disc, point dvec) {
	d.spoke, d.tangent, d.curvature = dvec{}, dvec{}, 0
	switch s.edgeCount {
	case 2:
		return
	case 1:
		along := s.edges[0].along
		point = point.addScaled(along, min(max(float64(-point.dot(along)/along.dot(along)), 0), 1))
	}
	d.spoke = point.addScaled(d.axis, -point.dot(d.axis))
	if length := d.spoke.len(); length > d.radius {
		d.tangent = d.axis.cross(d.spoke).scale(float64(1 / length))
		d.spoke = d.spoke.scale(float64(d.radius / length))
		d.curvature = float64(d.radius / capSine)
	}
}

// newtonStep divides a gradient by the curvature of the separation: the same in all directions, plus that of each rim.
func (s *ascent) newtonStep(gradient dvec, curvature float64) dvec {
	// In two dimensions, the adjugate of t·tᵀ is m·mᵀ, where m is t turned by a right angle.
	step := gradient.scale(curvature)
	determinant := float64(curvature * curvature)
	var across dvec
	for i := range s.discCount {
		d := &s.discs[i]
		across = s.normal.cross(d.tangent)
		step = step.addScaled(across, float64(d.curvature*across.dot(gradient)))
		determinant += float64(curvature * d.curvature)
	}
	if s.discCount == 2 {
		sine := across.dot(s.discs[0].tangent)
		determinant += float64(float64(s.discs[0].curvature*s.discs[1].curvature) * float64(sine*sine))
	}
	return step.scale(float64(1 / determinant))
}
