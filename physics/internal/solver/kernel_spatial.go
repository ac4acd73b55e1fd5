package solver

import "github.com/entrain/entrain/vec"

// spatial is a vector with a linear and an angular part, such as a velocity or an impulse. A joint's are
// those of B relative to A, at the origin of B's frame.
type spatial struct{ linear, angular vec.Vec3 }

func (p spatial) add(q spatial) spatial {
	return spatial{p.linear.Add(q.linear), p.angular.Add(q.angular)}
}

func (p spatial) sub(q spatial) spatial {
	return spatial{p.linear.Sub(q.linear), p.angular.Sub(q.angular)}
}

func (p spatial) neg() spatial { return spatial{p.linear.Neg(), p.angular.Neg()} }

func (p spatial) scale(s float32) spatial { return spatial{p.linear.Scale(s), p.angular.Scale(s)} }

func (p spatial) dot(q spatial) float32 { return p.linear.Dot(q.linear) + p.angular.Dot(q.angular) }

// spatialMatrix is a symmetric 6 x 6 matrix, which maps an impulse to a change of relative velocity.
type spatialMatrix struct {
	linear, angular symmetric
	cross           vec.Mat3 // linear velocity per unit of angular impulse
}

// timesLinear returns the product with a vector that has only a linear part.
func (m *spatialMatrix) timesLinear(v vec.Vec3) spatial {
	return spatial{m.linear.apply(v), m.cross.ApplyTransposed(v)}
}

// timesAngular returns the product with a vector that has only an angular part.
func (m *spatialMatrix) timesAngular(v vec.Vec3) spatial {
	return spatial{m.cross.Apply(v), m.angular.apply(v)}
}

func (m *spatialMatrix) times(v spatial) spatial {
	return m.timesLinear(v.linear).add(m.timesAngular(v.angular))
}

// linearColumn is timesLinear for a world axis.
func (m *spatialMatrix) linearColumn(axis int) spatial {
	c := &m.cross
	return spatial{m.linear.column(axis), vec.XYZ(component(c.X, axis), component(c.Y, axis), component(c.Z, axis))}
}

// subOuter subtracts the outer product of two parallel vectors.
func (m *spatialMatrix) subOuter(p, q spatial) {
	m.linear = m.linear.subOuter(p.linear, q.linear)
	m.angular = m.angular.subOuter(p.angular, q.angular)
	m.cross.X = m.cross.X.Sub(p.linear.Scale(q.angular.X))
	m.cross.Y = m.cross.Y.Sub(p.linear.Scale(q.angular.Y))
	m.cross.Z = m.cross.Z.Sub(p.linear.Scale(q.angular.Z))
}

// relativeInverseMass returns the matrix of two bodies, at an arm from each one's centre of mass.
func relativeInverseMass(a, b *inverseMass, armA, armB vec.Vec3) spatialMatrix {
	m := spatialMatrix{linear: a.angular.atArm(armA).add(b.angular.atArm(armB)), angular: a.angular.add(b.angular)}
	linear := a.linear.Add(b.linear)
	m.linear.xx += linear.X
	m.linear.yy += linear.Y
	m.linear.zz += linear.Z
	var columns [3]vec.Vec3
	for i := range columns {
		columns[i] = armA.Cross(a.angular.column(i)).Neg().Sub(armB.Cross(b.angular.column(i)))
	}
	m.cross = vec.Mat3{X: columns[0], Y: columns[1], Z: columns[2]}
	return m
}

func component(v vec.Vec3, axis int) float32 { return [3]float32{v.X, v.Y, v.Z}[axis] }
