package soft

// bulkRatio is each tetrahedron's bulk stiffness, as a multiple of the body's stiffness. Much more
// would lock the lattice; solveVolume keeps the total volume anyway.
const bulkRatio = 2

// buildBlock cuts each box of the lattice into six tetrahedra about the diagonal that points away from
// the middle. That is symmetric, and gives a ball no sliver tetrahedra.
func (m *Model) buildBlock(l *Lattice) {
	springIndex := map[[2]uint32]int{}
	for i := range m.Rest {
		start, step := l.coordinates(i), [3]int{1, 1, 1}
		if start[0] == l.Counts[0]-1 || start[1] == l.Counts[1]-1 || start[2] == l.Counts[2]-1 {
			continue
		}
		for axis := range start {
			if 2*start[axis] < l.Counts[axis]-2 {
				start[axis]++
				step[axis] = -1
			}
		}
		for _, order := range [...][3]int{{0, 1, 2}, {0, 2, 1}, {1, 0, 2}, {1, 2, 0}, {2, 0, 1}, {2, 1, 0}} {
			at, corners := start, [4]uint32{l.index(start)}
			for k, axis := range order {
				at[axis] += step[axis]
				corners[k+1] = l.index(at)
			}
			m.addTetrahedron(l, corners, springIndex)
		}
	}
	for i := range m.springs {
		m.springs[i].compliance = float64(1 / m.springs[i].compliance)
	}
}

// addTetrahedron adds a tetrahedron and its springs. Until buildBlock inverts it, each spring's
// compliance field accumulates stiffness.
func (m *Model) addTetrahedron(l *Lattice, c [4]uint32, springIndex map[[2]uint32]int) {
	origin := l.at(c[0])
	rest := l.at(c[1]).sub(origin).cross(l.at(c[2]).sub(origin)).dot(l.at(c[3]).sub(origin))
	if rest < 0 {
		c[1], c[2], rest = c[2], c[1], -rest
	}
	volume, stiffness := float64(rest/6), float64(l.Stiffness)
	m.Extent += volume
	m.tetrahedra = append(m.tetrahedra, tetrahedron{c, rest, float64(float64(36*volume) / float64(bulkRatio*stiffness))})
	for i, a := range c {
		for _, b := range c[:i] {
			key := [2]uint32{min(a, b), max(a, b)}
			if _, found := springIndex[key]; !found {
				springIndex[key] = len(m.springs)
				m.springs = append(m.springs, spring{a: key[0], b: key[1], rest: l.distance(a, b)})
			}
			k := &m.springs[springIndex[key]]
			k.compliance += float64(float64(stiffness*volume) / float64(k.rest*k.rest))
		}
	}
	for _, face := range [...][3]uint32{{c[0], c[2], c[1]}, {c[0], c[1], c[3]}, {c[0], c[3], c[2]}, {c[1], c[2], c[3]}} {
		if l.onSurface(face) {
			m.faces = append(m.faces, face)
		}
	}
}

// onSurface reports whether a triangle lies on one of the block's six sides.
func (l *Lattice) onSurface(face [3]uint32) bool {
	a := l.coordinates(int(face[0]))
	b := l.coordinates(int(face[1]))
	c := l.coordinates(int(face[2]))
	for axis, at := range a {
		if b[axis] == at && c[axis] == at && (at == 0 || at == l.Counts[axis]-1) {
			return true
		}
	}
	return false
}

func (s *Solver) solveTetrahedra(b *Body) {
	particles := b.particles
	for i := range b.Model.tetrahedra {
		c := &b.Model.tetrahedra[i]
		n0 := &particles[c.corners[0]]
		n1 := &particles[c.corners[1]]
		n2 := &particles[c.corners[2]]
		n3 := &particles[c.corners[3]]
		e1 := n1.position.sub(n0.position)
		e2 := n2.position.sub(n0.position)
		e3 := n3.position.sub(n0.position)
		g1, g2, g3 := e2.cross(e3), e3.cross(e1), e1.cross(e2)
		g0 := g1.add(g2).add(g3)
		invMass := float64(n0.invMass*g0.dot(g0)) + float64(n1.invMass*g1.dot(g1)) + float64(n2.invMass*g2.dot(g2)) + float64(n3.invMass*g3.dot(g3))
		lambda := float64((c.rest - g3.dot(e3)) / (invMass + float64(c.compliance*s.invHSq)))
		n0.position = n0.position.addScaled(g0, -float64(lambda*n0.invMass))
		n1.position = n1.position.addScaled(g1, float64(lambda*n1.invMass))
		n2.position = n2.position.addScaled(g2, float64(lambda*n2.invMass))
		n3.position = n3.position.addScaled(g3, float64(lambda*n3.invMass))
	}
}

// solveVolume keeps a block's total volume, by moving its surface as internal pressure would.
func (s *Solver) solveVolume(b *Body) {
	const maxChange = 0.01 // of the volume, in a substep, so that a crushed block does not burst
	particles, m := b.particles, b.Model
	s.volumeGradients = resize(s.volumeGradients, len(particles))
	gradients := s.volumeGradients
	clear(gradients)
	var volume, invMass float64 // the first is six times the volume
	for _, f := range m.faces {
		corner := particles[f[0]].position
		area := particles[f[1]].position.sub(corner).cross(particles[f[2]].position.sub(corner))
		volume += area.dot(corner.sub(particles[0].position))
		for _, i := range f {
			gradients[i] = gradients[i].add(area)
		}
	}
	for _, i := range m.surface {
		invMass += float64(particles[i].invMass * gradients[i].dot(gradients[i]))
	}
	rest := float64(6 * m.Extent)
	limit, compliance := float64(rest*maxChange), float64(m.tetrahedra[0].compliance*s.invHSq)
	lambda := float64(clamp(rest-volume, -limit, limit) / (invMass + compliance))
	for _, i := range m.surface {
		particles[i].position = particles[i].position.addScaled(gradients[i], float64(lambda*particles[i].invMass))
	}
}
