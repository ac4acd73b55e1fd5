package soft

import "math"

// solveSprings approximates (l - r)/l by (l² - r²)/(l² + r²). They agree near the rest length, and it
// needs no square root.
func (s *Solver) solveSprings(b *Body) {
	particles, springs, invHSq := b.particles, b.Model.springs, s.invHSq
	for i := range springs {
		k := &springs[i]
		p, q := &particles[k.a], &particles[k.b]
		delta := q.position.sub(p.position)
		lengthSq := delta.dot(delta)
		restSq := float64(k.rest * k.rest)
		pull := delta.scale(float64((lengthSq - restSq) / float64((lengthSq+restSq)*(p.invMass+q.invMass+float64(k.compliance*invHSq)))))
		p.position = p.position.addScaled(pull, p.invMass)
		q.position = q.position.addScaled(pull, -q.invMass)
	}
}

func (s *Solver) solveDampedSprings(b *Body) {
	particles := b.particles
	springs := b.Model.springs
	damping := float64(float64(b.Damping) * s.invH)
	for i := range springs {
		k := &springs[i]
		p, q := &particles[k.a], &particles[k.b]
		delta, before := q.position.sub(p.position), q.previous.sub(p.previous)
		length := math.Sqrt(delta.dot(delta) + tiny)
		stretch := length - k.rest + float64(damping*(length-before.len()))
		invMass := float64((1+damping)*(p.invMass+q.invMass)) + float64(k.compliance*s.invHSq)
		pull := float64(stretch / float64(length*invMass))
		p.position = p.position.addScaled(delta, float64(pull*p.invMass))
		q.position = q.position.addScaled(delta, -float64(pull*q.invMass))
	}
}
