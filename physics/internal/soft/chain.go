package soft

// chainRow is a rope's segment, or the point at its start, in a tridiagonal system.
type chainRow struct {
	along   Vector // unit
	length  float64
	ratio   float64 // of the entry after the diagonal to the diagonal, once eliminated
	tension float64 // times the square of a substep
	move    Vector
}

// solveChain finds the tension in all of a rope's segments at once. One pass
// over them would let a weight stretch the rope by its ratio to a point's mass.
func (s *Solver) solveChain(b *Body) {
	s.rows = resize(s.rows, len(b.nodes))
	s.findTensions(b)
	applyTensions(b.nodes, s.rows)

	// Tensions only pull, so that a rope cannot prop anything up. This keeps its points from bunching.
	const strutShare = 0.25
	for i := range len(b.nodes) - 1 {
		p, q := &b.nodes[i], &b.nodes[i+1]
		apart := q.at.sub(p.at)
		if length := apart.len() + tiny; length < b.Model.chain.rest {
			give := float64((p.give+q.give)/strutShare) + float64(b.Model.chain.compliance*s.perHSq)
			pull := float64((length - b.Model.chain.rest) / float64(length*give))
			p.at = p.at.addScaled(apart, float64(pull*p.give))
			q.at = q.at.addScaled(apart, -float64(pull*q.give))
		}
	}
}

func (s *Solver) findTensions(b *Body) {
	nodes, rows, segment := b.nodes, s.rows, &b.Model.chain
	damping := float64(float64(b.Damping) * s.perH)
	compliance := float64(float64(segment.compliance*s.perHSq) / (1 + damping))
	last := len(nodes) - 1
	for i := range last {
		p, q, row := &nodes[i], &nodes[i+1], &rows[i]
		apart := q.at.sub(p.at)
		row.length = apart.len() + tiny
		row.along = apart.scale(float64(1 / row.length))
		growth := row.length - q.from.sub(p.from).len()
		row.tension = float64((row.length - segment.rest + float64(damping*growth)) / (1 + damping))
	}
	rows[last] = chainRow{length: 1}
	var below, ratio, tension float64 // of the row before
	for i := range last {
		row := &rows[i]
		pivot := greater(nodes[i].give+nodes[i+1].give-float64(below*ratio), 0) + compliance
		row.tension = float64((row.tension - float64(below*tension)) / pivot)
		below = -float64(nodes[i+1].give * row.along.dot(rows[i+1].along))
		row.ratio = float64(below / pivot)
		ratio, tension = row.ratio, row.tension
	}
	tension = 0
	for i := last - 1; i >= 0; i-- {
		tension = rows[i].tension - float64(rows[i].ratio*tension)
		rows[i].tension = greater(tension, 0)
	}
}

// applyTensions moves the points, allowing for how that turns the segments. A
// light, taut rope vibrates far faster than the substeps, and would otherwise blow up.
func applyTensions(nodes []node, rows []chainRow) {
	var before chainRow
	var stiffBefore float64
	for i := range nodes {
		row, give := &rows[i], nodes[i].give
		stiff := float64(row.tension / row.length)
		perPivot := float64(give / (1 + float64(give*(stiff+float64(stiffBefore*(1-before.ratio))))))
		pull := row.along.scale(row.tension).addScaled(before.along, -before.tension)
		row.move, row.ratio = pull.addScaled(before.move, stiffBefore).scale(perPivot), float64(stiff*perPivot)
		before, stiffBefore = *row, stiff
	}
	var move Vector
	for i := len(nodes) - 1; i >= 0; i-- {
		move = rows[i].move.addScaled(move, rows[i].ratio)
		nodes[i].at = nodes[i].at.add(move)
	}
}
