package delta

import "github.com/entrain/entrain/vec"

// motionCoder codes how one body has moved on from its entry. How far each field misses
// its forecast shapes the forecasts of the fields after it.
//
// The weights were fitted to sliding, piling and flying bodies together. They only sort
// numbers among histograms, which adapt, so other motion costs little more.
type motionCoder struct {
	*coder
	*kinematics
	from    *entry
	to      *record
	seconds float32

	linearRate, angularRate vec.Vec3 // as predicted for now
	attitude                vec.Quat // likewise
	positionError           vec.Vec3
	errorRatio              float32 // the position's error relative to the expected one
	velocityError           vec.Vec3
}

func (m *motionCoder) code() {
	m.position()
	m.rotation()
	if m.to.detail >= Velocities {
		m.velocity()
		m.angularVelocity()
	}
	if m.to.detail >= Accelerations {
		m.acceleration()
	}
}

// mostlyHorizontal shapes a deviation: a body in contact is thrown sideways more than up.
var mostlyHorizontal = vec.XYZ(1, 0.3, 1)

func (m *motionCoder) position() {
	history := &m.from.linear
	var guess vec.Vec3
	guess, m.linearRate = history.after(m.seconds, linearDrag)
	f := newForecast(guess, guess, history.recentError.Scale(1.3).AddScaled(mostlyHorizontal, float32(0.13*history.recentError.Len())))
	f.addErrorAlong(guess.Scale(float32(0.8 * history.uncertainty())))
	expected := f.expectedError()

	moved := m.vector(positionChannel, m.to.position.minus(m.from.position), &f, &linearCoupling)
	m.to.position = m.from.position.plus(moved)
	m.positionError = moved.times(1).Sub(guess)
	m.errorRatio = vec.Sqrt(float32((m.positionError.Len() + 4) / (expected + 4)))
}

func (m *motionCoder) rotation() {
	var turn vec.Vec3
	turn, m.angularRate = m.from.angular.after(m.seconds, angularDrag)
	m.attitude = m.turned(m.from.attitude, turn)
	axis := m.axis(m.to.axis, largestComponent(m.attitude), axisContexts)
	perStep := float32(1 / m.Rotation)
	guess := smallestThree(m.attitude, axis).Scale(perStep)
	f := newForecast(guess, guess.AddScaled(smallestThree(m.from.attitude, axis), -perStep), vec.Vec3{})

	// Deviations are about the world's axes, where a body that slides on any face turns only about y.
	turn = turn.Scale(m.from.angular.uncertainty())
	residual := m.positionError.Len()
	tilt := float32(0.2*vec.Abs(m.positionError.Y)) + float32(0.01*residual)
	deviation := m.from.angular.recentError.AddScaled(turn.Abs(), 0.2).Scale(0.75 + float32(0.22*m.errorRatio)).Add(vec.XYZ(tilt, float32(0.08*residual), tilt))
	for _, v := range [...]vec.Vec3{{X: deviation.X}, {Y: deviation.Y}, {Z: deviation.Z}, turn.Scale(2)} {
		if v != (vec.Vec3{}) {
			f.addErrorAlong(following(vec.Quat{X: v.X, Y: v.Y, Z: v.Z}.Mul(m.attitude), axis))
		}
	}
	m.to.axis, m.to.rotation = axis, m.vector(rotationChannel, m.to.rotation, &f, &angularCoupling)
}

// perSecond turns an error over the whole prediction into one of a rate with this unit.
func (m *motionCoder) perSecond(unit float32) float32 {
	return float32(1 / float32(unit*vec.Max(m.seconds, m.timeStep)))
}

func (m *motionCoder) velocity() {
	unit := m.velocityUnit()
	scale := m.perSecond(unit)
	residual := m.positionError.Scale(scale)
	guess := m.linearRate.Scale(float32(1/unit)).AddScaled(residual, 1.8)
	deviation := residual.Abs().Scale(0.18).AddScaled(m.from.linear.recentError, scale+scale).AddScaled(mostlyHorizontal, float32(0.02*residual.Len()))
	f := newForecast(guess, guess, deviation)
	f.addErrorAlong(residual.Scale(0.4))
	m.to.velocity = m.vector(velocityChannel, m.to.velocity, &f, &linearCoupling)
	m.velocityError = m.to.velocity.times(1).Sub(guess)
}

func (m *motionCoder) angularVelocity() {
	unit := m.angularVelocityUnit()
	scale := m.perSecond(unit)
	residual := m.turnBetween(m.attitude, m.orientation(&m.to.quantized)).Scale(scale)
	guess := m.angularRate.Scale(float32(1/unit)).AddScaled(residual, 1.1)
	anyWay := float32(0.05*residual.Len()) + float32(0.1*(m.velocityError.Len()+vec.Abs(m.velocityError.Y)))
	f := newForecast(guess, guess, residual.Abs().Scale(1.8).AddScaled(m.from.angular.recentError, scale).Add(vec.XYZ(anyWay, anyWay, anyWay)))
	f.addErrorAlong(residual.Scale(0.4))
	m.to.angularVelocity = m.vector(angularVelocityChannel, m.to.angularVelocity, &f, &angularCoupling)
}

// acceleration is expected to last if it explains the change in velocity, and otherwise to be friction.
func (m *motionCoder) acceleration() {
	scale := m.perSecond(float32(m.Acceleration / m.Velocity))
	before, velocity := m.from.acceleration.times(1), m.to.velocity.times(1)
	f := newForecast(before, velocity, m.velocityError.Abs().Scale(float32(0.06*scale)))
	if m.to.velocity.minus(m.from.velocity).times(scale).Sub(before).LenSq() > 4 {
		f.mean = [3]float32{}
		f.addErrorAlong(velocity.Scale(3))
	}
	m.to.acceleration = m.vector(accelerationChannel, m.to.acceleration, &f, &linearCoupling)
}
