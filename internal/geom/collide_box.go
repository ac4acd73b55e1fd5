package geom

import "github.com/entrain/entrain/vec"

// The feature id of a box-box contact point is the set of face planes that meet in it: bit 2·axis for
// the positive face and the next bit for the negative, with B's shifted by planesB. It is the same
// whichever box has the reference face.
const planesB = 6

// collideBoxes runs the separating axis test (SAT) on the fifteen axes of two boxes, and clips the
// incident face against the reference face.
func (s *Scratch) collideBoxes(a, b *Shape, pose vec.Pose, margin float32) {
	axes, center := pose.Rotation.Mat3(), pose.Position
	var absAxes vec.Mat3 // set in place, since copying a matrix that was just written stalls the processor
	absAxes.X = axes.X.Abs()
	absAxes.Y = axes.Y.Abs()
	absAxes.Z = axes.Z.Abs()
	reachB := absAxes.X.Scale(b.half.X).AddScaled(absAxes.Y, b.half.Y).AddScaled(absAxes.Z, b.half.Z)
	axisA, gapA, secondA := maxComponent(center.Abs().Sub(a.half).Sub(reachB))
	if gapA > margin {
		return
	}
	centerOfA := vec.XYZ(-axes.X.Dot(center), -axes.Y.Dot(center), -axes.Z.Dot(center)) // in B's frame
	reachA := vec.XYZ(absAxes.X.Dot(a.half), absAxes.Y.Dot(a.half), absAxes.Z.Dot(a.half))
	axisB, gapB, secondB := maxComponent(centerOfA.Abs().Sub(b.half).Sub(reachA))
	slop := slopOf(a, b)
	if graze := float32(-4 * slop); gapB > margin || s.ignoresGraze && (secondA > graze || secondB > graze) {
		return
	}

	var clipped boxManifold
	var normal vec.Vec3
	faceGap := gapA
	if gapB > gapA+float32(0.5*slop) {
		faceGap = gapB
		axesOfA := axes.Transpose()
		normal = clipped.clip(b.half, a.half, &axesOfA, centerOfA, axisB, planesB, margin, slop)
		normal = axes.Apply(normal).Neg()
		for i := range clipped.count {
			p := clipped.points[i].Position
			clipped.points[i].Position = center.AddScaled(axes.X, p.X).AddScaled(axes.Y, p.Y).AddScaled(axes.Z, p.Z)
		}
	} else {
		normal = clipped.clip(a.half, b.half, &axes, center, axisA, 0, margin, slop)
	}
	points := clipped.points[:clipped.count]

	// If a point attains the face's separation, and is not deep, no edge axis can be much better.
	if least := minSeparation(points); least > faceGap+slop || faceGap < float32(-2*slop) {
		edges := maxEdgeSeparation(a.half, b.half, &axes, &absAxes, center)
		if edges.gap > margin {
			return
		}
		if edges.gap > faceGap+slop {
			cos := edges.normal.Dot(normal)
			if cos < 0.9 || vec.Abs(float32(least*cos)-edges.gap) > slop {
				if !s.addEdgeContact(a.half, b.half, &axes, center, edges, slop) {
					s.collideConvex(a, b, pose, margin)
				}
				return
			}
			// The faces are nearly parallel: keep all the points, or the box would rock on one.
			normal = edges.normal
			for i := range points {
				points[i].Separation = float32(points[i].Separation * cos)
			}
		} else if least > faceGap+float32(4*slop) {
			s.collideConvex(a, b, pose, margin)
			return
		}
	}
	if len(points) > len(Manifold{}.Points) {
		s.addManifold(normal, points, slop)
	} else if len(points) > 0 {
		m := s.newManifold(normal)
		m.Count = int32(len(points))
		m.Points = [4]Point(clipped.points[:4])
	}
}

// maxComponent returns the axis of v's largest component, that component, and the second largest.
func maxComponent(v vec.Vec3) (axis int, first, second float32) {
	first, second = v.X, v.Y
	if v.Y > v.X {
		axis, first, second = 1, v.Y, v.X
	}
	if v.Z > first {
		return 2, v.Z, first
	}
	return axis, first, vec.Max(second, v.Z)
}

// toLast rotates v's components so that the one on axis comes last.
func toLast(v vec.Vec3, axis int) vec.Vec3 {
	switch axis {
	case 0:
		return vec.Vec3{X: v.Y, Y: v.Z, Z: v.X}
	case 1:
		return vec.Vec3{X: v.Z, Y: v.X, Z: v.Y}
	}
	return v
}

// fromLast undoes toLast.
func fromLast(v vec.Vec3, axis int) vec.Vec3 { return toLast(v, 1-axis) }

// edgeSeparation is the separation of two boxes along the cross product of an edge of each.
type edgeSeparation struct {
	normal       vec.Vec3
	gap          float32
	axisA, axisB int
}

func maxEdgeSeparation(halfA, halfB vec.Vec3, axes, absAxes *vec.Mat3, center vec.Vec3) edgeSeparation {
	best := edgeSeparation{gap: -1e30}
	edges := [3]vec.Vec3{axes.X, axes.Y, axes.Z}
	reachesB := [3]vec.Vec3{
		absAxes.Z.Scale(halfB.Y).AddScaled(absAxes.Y, halfB.Z),
		absAxes.X.Scale(halfB.Z).AddScaled(absAxes.Z, halfB.X),
		absAxes.Y.Scale(halfB.X).AddScaled(absAxes.X, halfB.Y),
	}
	for j, edge := range edges {
		// Each component belongs to the cross product of one axis of A with this edge.
		e, sq := edge.Abs(), edge.Mul(edge)
		reachA := toLast(halfA, 0).Mul(toLast(e, 1)).Add(toLast(halfA, 1).Mul(toLast(e, 0)))
		gaps := components(edge.Cross(center).Abs().Sub(reachA).Sub(reachesB[j]))
		for i, lenSq := range [3]float32{sq.Y + sq.Z, sq.Z + sq.X, sq.X + sq.Y} {
			if lenSq < 1e-3 { // the edges are parallel, so a face axis covers this case
				continue
			}
			if gap := float32(gaps[i] / vec.Sqrt(lenSq)); gap > best.gap {
				best.gap, best.axisA, best.axisB = gap, i, j
			}
		}
	}
	best.normal = fromLast(vec.Vec3{Z: 1}, best.axisA).Cross(edges[best.axisB]).Unit()
	if best.normal.Dot(center) < 0 {
		best.normal = best.normal.Neg()
	}
	return best
}

// addEdgeContact adds the point where two edges cross. It reports false if
// their lines cross beyond their ends.
func (s *Scratch) addEdgeContact(halfA, halfB vec.Vec3, axes *vec.Mat3, center vec.Vec3, edges edgeSeparation, slop float32) bool {
	midA, planesOfA := supportEdge(halfA, edges.normal, edges.axisA)
	midB, planesOfB := supportEdge(halfB, axes.ApplyTransposed(edges.normal).Neg(), edges.axisB)
	alongA := fromLast(vec.Vec3{Z: 1}, edges.axisA)
	alongB := axes.Apply(fromLast(vec.Vec3{Z: 1}, edges.axisB))
	offset := center.Add(axes.Apply(midB)).Sub(midA)
	cos, onA, onB := alongA.Dot(alongB), offset.Dot(alongA), offset.Dot(alongB)
	t := float32((onA - float32(cos*onB)) / (1 - float32(cos*cos)))
	u := float32(t*cos) - onB
	if vec.Abs(t) > toLast(halfA, edges.axisA).Z+slop || vec.Abs(u) > toLast(halfB, edges.axisB).Z+slop {
		return false
	}
	m := s.newManifold(edges.normal)
	position := midA.AddScaled(alongA, t).AddScaled(edges.normal, float32(0.5*edges.gap))
	m.Count = 1
	m.Points[0] = Point{position, edges.gap, planesOfA | planesOfB<<planesB}
	return true
}

// supportEdge returns the middle of the box's edge along axis that is farthest
// in a direction, and the planes that meet in it.
func supportEdge(half, direction vec.Vec3, axis int) (middle vec.Vec3, planes uint32) {
	mid, d := components(half), components(direction)
	for i := range mid {
		switch {
		case i == axis:
			mid[i] = 0
		case d[i] < 0:
			mid[i] = -mid[i]
			planes |= 2 << (2 * i)
		default:
			planes |= 1 << (2 * i)
		}
	}
	return vec.XYZ(mid[0], mid[1], mid[2]), planes
}
