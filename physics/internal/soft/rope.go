package soft

// ropeRow is a rope's segment, or the point at its start, in a tridiagonal system.
type ropeRow struct {
	along   Vector // unit
	length  float64
	ratio   float64 // of the entry after the diagonal to the diagonal, once eliminated
	tension float64 // times the square of a substep
	move    Vector
}

// solveRope finds the tension in all of a rope's segments at once. One Gauss-Seidel pass would let a
// weight stretch the rope by the ratio of its mass to a particle's.
func (s *Solver) solveRope(b *Body) {
	s.rows = resize(s.rows, len(b.particles))
	s.findTensions(b)
	applyTensions(b.particles, s.rows)

	// Tensions only pull, so that a rope cannot support a load. This weak push keeps its particles from bunching.
	const compressionRatio = 0.25
	for i := range len(b.particles) - 1 {
		p, q := &b.particles[i], &b.particles[i+1]
		delta := q.position.sub(p.position)
		if length := delta.len() + tiny; length < b.Model.segment.rest {
			invMass := float64((p.invMass+q.invMass)/compressionRatio) + float64(b.Model.segment.compliance*s.invHSq)
			pull := float64((length - b.Model.segment.rest) / float64(length*invMass))
			p.position = p.position.addScaled(delta, float64(pull*p.invMass))
			q.position = q.position.addScaled(delta, -float64(pull*q.invMass))
		}
	}
}

func (s *Solver) findTensions(b *Body) {
	particles, rows, segment := b.particles, s.rows, &b.Model.segment
	damping := float64(float64(b.Damping) * s.invH)
	compliance := float64(float64(segment.compliance*s.invHSq) / (1 + damping))
	last := len(particles) - 1
	for i := range last {
		p, q, row := &particles[i], &particles[i+1], &rows[i]
		delta := q.position.sub(p.position)
		row.length = delta.len() + tiny
		row.along = delta.scale(float64(1 / row.length))
		growth := row.length - q.previous.sub(p.previous).len()
		row.tension = float64((row.length - segment.rest + float64(damping*growth)) / (1 + damping))
	}
	rows[last] = ropeRow{length: 1}
	var below, ratio, tension float64 // of the row before
	for i := range last {
		row := &rows[i]
		pivot := max64(particles[i].invMass+particles[i+1].invMass-float64(below*ratio), 0) + compliance
		row.tension = float64((row.tension - float64(below*tension)) / pivot)
		below = -float64(particles[i+1].invMass * row.along.dot(rows[i+1].along))
		row.ratio = float64(below / pivot)
		ratio, tension = row.ratio, row.tension
	}
	tension = 0
	for i := last - 1; i >= 0; i-- {
		tension = rows[i].tension - float64(rows[i].ratio*tension)
		rows[i].tension = max64(tension, 0)
	}
}

// applyTensions moves the points, allowing for how that turns the segments. A
// light, taut rope vibrates far faster than the substeps, and would otherwise blow up.
func applyTensions(particles []particle, rows []ropeRow) {
	var before ropeRow
	var stiffBefore float64
	for i := range particles {
		row, invMass := &rows[i], particles[i].invMass
		stiff := float64(row.tension / row.length)
		invPivot := float64(invMass / (1 + float64(invMass*(stiff+float64(stiffBefore*(1-before.ratio))))))
		pull := row.along.scale(row.tension).addScaled(before.along, -before.tension)
		row.move = pull.addScaled(before.move, stiffBefore).scale(invPivot)
		row.ratio = float64(stiff * invPivot)
		before, stiffBefore = *row, stiff
	}
	var move Vector
	for i := len(particles) - 1; i >= 0; i-- {
		move = rows[i].move.addScaled(move, rows[i].ratio)
		particles[i].position = particles[i].position.add(move)
	}
}
