package soft

// bulkShare is each cell's resistance to a change of volume, as a multiple of the
// stiffness. Much more would lock the lattice; the whole keeps its volume anyway.
const bulkShare = 2

// buildBlock cuts each box of the lattice into six tetrahedra about the diagonal
// that points away from the middle. That is symmetric, and leaves a ball no slivers.
func (m *Model) buildBlock(l *Lattice) {
	linked := map[[2]uint32]int{}
	for i := range m.Rest {
		start, step := l.coordinates(i), [3]int{1, 1, 1}
		if start[0] == l.Counts[0]-1 || start[1] == l.Counts[1]-1 || start[2] == l.Counts[2]-1 {
			continue
		}
		for axis := range start {
			if 2*start[axis] < l.Counts[axis]-2 {
				start[axis], step[axis] = start[axis]+1, -1
			}
		}
		for _, order := range [...][3]int{{0, 1, 2}, {0, 2, 1}, {1, 0, 2}, {1, 2, 0}, {2, 0, 1}, {2, 1, 0}} {
			at, corners := start, [4]uint32{l.index(start)}
			for k, axis := range order {
				at[axis] += step[axis]
				corners[k+1] = l.index(at)
			}
			m.addCell(l, corners, linked)
		}
	}
	for i := range m.links {
		m.links[i].compliance = float64(1 / m.links[i].compliance)
	}
}

// addCell adds a tetrahedron. Its links hold their stiffness in place of their compliance, to sum it.
func (m *Model) addCell(l *Lattice, c [4]uint32, linked map[[2]uint32]int) {
	origin := l.at(c[0])
	rest := l.at(c[1]).sub(origin).cross(l.at(c[2]).sub(origin)).dot(l.at(c[3]).sub(origin))
	if rest < 0 {
		c[1], c[2], rest = c[2], c[1], -rest
	}
	volume, stiffness := float64(rest/6), float64(l.Stiffness)
	m.Extent += volume
	m.cells = append(m.cells, cell{c, rest, float64(float64(36*volume) / float64(bulkShare*stiffness))})
	for i, a := range c {
		for _, b := range c[:i] {
			key := [2]uint32{min(a, b), max(a, b)}
			if _, found := linked[key]; !found {
				linked[key] = len(m.links)
				m.links = append(m.links, link{a: key[0], b: key[1], rest: l.distance(a, b)})
			}
			k := &m.links[linked[key]]
			k.compliance += float64(float64(stiffness*volume) / float64(k.rest*k.rest))
		}
	}
	for _, face := range [...][3]uint32{{c[0], c[2], c[1]}, {c[0], c[1], c[3]}, {c[0], c[3], c[2]}, {c[1], c[2], c[3]}} {
		if l.outermost(face) {
			m.faces = append(m.faces, face)
		}
	}
}

// outermost reports whether a triangle lies on one of the block's six sides.
func (l *Lattice) outermost(face [3]uint32) bool {
	a, b, c := l.coordinates(int(face[0])), l.coordinates(int(face[1])), l.coordinates(int(face[2]))
	for axis, at := range a {
		if b[axis] == at && c[axis] == at && (at == 0 || at == l.Counts[axis]-1) {
			return true
		}
	}
	return false
}

func (s *Solver) solveCells(b *Body) {
	nodes := b.nodes
	for i := range b.Model.cells {
		c := &b.Model.cells[i]
		n0, n1, n2, n3 := &nodes[c.corners[0]], &nodes[c.corners[1]], &nodes[c.corners[2]], &nodes[c.corners[3]]
		e1, e2, e3 := n1.at.sub(n0.at), n2.at.sub(n0.at), n3.at.sub(n0.at)
		g1, g2, g3 := e2.cross(e3), e3.cross(e1), e1.cross(e2)
		g0 := g1.add(g2).add(g3)
		give := float64(n0.give*g0.dot(g0)) + float64(n1.give*g1.dot(g1)) + float64(n2.give*g2.dot(g2)) + float64(n3.give*g3.dot(g3))
		push := float64((c.rest - g3.dot(e3)) / (give + float64(c.compliance*s.perHSq)))
		n0.at = n0.at.addScaled(g0, -float64(push*n0.give))
		n1.at = n1.at.addScaled(g1, float64(push*n1.give))
		n2.at = n2.at.addScaled(g2, float64(push*n2.give))
		n3.at = n3.at.addScaled(g3, float64(push*n3.give))
	}
}

// keepVolume moves a block's surface as the pressure of a liquid inside would.
func (s *Solver) keepVolume(b *Body) {
	const maxChange = 0.01 // of the volume, in a substep, so that a crushed block does not burst
	nodes, m := b.nodes, b.Model
	s.outward = resize(s.outward, len(nodes))
	outward := s.outward
	clear(outward)
	var volume, give float64 // the first is six times the volume
	for _, f := range m.faces {
		corner := nodes[f[0]].at
		area := nodes[f[1]].at.sub(corner).cross(nodes[f[2]].at.sub(corner))
		volume += area.dot(corner.sub(nodes[0].at))
		for _, i := range f {
			outward[i] = outward[i].add(area)
		}
	}
	for _, i := range m.surface {
		give += float64(nodes[i].give * outward[i].dot(outward[i]))
	}
	rest := float64(6 * m.Extent)
	limit, compliance := float64(rest*maxChange), float64(m.cells[0].compliance*s.perHSq)
	push := float64(clamp(rest-volume, -limit, limit) / (give + compliance))
	for _, i := range m.surface {
		nodes[i].at = nodes[i].at.addScaled(outward[i], float64(push*nodes[i].give))
	}
}
