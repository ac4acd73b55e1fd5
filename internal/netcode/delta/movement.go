package delta

import "github.com/entrain/entrain/vec"

// movement codes how one body has moved on from its entry. How far each field misses
// its forecast shapes the forecasts of the fields after it.
//
// The weights were fitted to sliding, piling and flying bodies together. They only sort
// numbers among histograms, which are learnt, so other motion costs little more.
type movement struct {
	*coder
	*kinematics
	from    *entry
	to      *record
	seconds float32

	travelRate, turnRate vec.Vec3 // as predicted for now
	facing               vec.Quat // likewise
	travelMiss           vec.Vec3
	surprise             float32 // how much worse than expected the position missed
	velocityMiss         vec.Vec3
}

func (m *movement) code() {
	m.position()
	m.rotation()
	if m.to.detail >= Velocities {
		m.velocity()
		m.spin()
	}
	if m.to.detail >= Accelerations {
		m.acceleration()
	}
}

// mostlyLevel shapes a doubt: a body in contact is thrown sideways more than up.
var mostlyLevel = vec.XYZ(1, 0.3, 1)

func (m *movement) position() {
	travel := &m.from.travel
	var guess vec.Vec3
	guess, m.travelRate = travel.after(m.seconds, travelDrag)
	f := newForecast(guess, guess, travel.unrest.Scale(1.3).AddScaled(mostlyLevel, float32(0.13*travel.unrest.Len())))
	f.doubtAlong(guess.Scale(float32(0.8 * travel.distrust())))
	expected := f.doubt()

	moved := m.vector(positionChannel, m.to.position.minus(m.from.position), &f, &linear)
	m.to.position, m.travelMiss = m.from.position.plus(moved), moved.times(1).Sub(guess)
	m.surprise = vec.Sqrt(float32((m.travelMiss.Len() + 4) / (expected + 4)))
}

func (m *movement) rotation() {
	var turn vec.Vec3
	turn, m.turnRate = m.from.turn.after(m.seconds, turnDrag)
	m.facing = m.turned(m.from.facing, turn)
	axis := m.axis(m.to.axis, largestComponent(m.facing), axisContexts)
	perStep := float32(1 / m.Rotation)
	guess := lesserComponents(m.facing, axis).Scale(perStep)
	f := newForecast(guess, guess.AddScaled(lesserComponents(m.from.facing, axis), -perStep), vec.Vec3{})

	// Doubts are about the world's axes, where a body that slides on any face turns only about y.
	turn = turn.Scale(m.from.turn.distrust())
	miss := m.travelMiss.Len()
	tilt := float32(0.2*vec.Abs(m.travelMiss.Y)) + float32(0.01*miss)
	doubt := m.from.turn.unrest.AddScaled(turn.Abs(), 0.2).Scale(0.75 + float32(0.22*m.surprise)).Add(vec.XYZ(tilt, float32(0.08*miss), tilt))
	for _, v := range [...]vec.Vec3{{X: doubt.X}, {Y: doubt.Y}, {Z: doubt.Z}, turn.Scale(2)} {
		if v != (vec.Vec3{}) {
			f.doubtAlong(following(vec.Quat{X: v.X, Y: v.Y, Z: v.Z}.Mul(m.facing), axis))
		}
	}
	m.to.axis, m.to.rotation = axis, m.vector(rotationChannel, m.to.rotation, &f, &angular)
}

// perSecond turns a miss over the whole prediction into one of a rate with this unit.
func (m *movement) perSecond(unit float32) float32 {
	return float32(1 / float32(unit*vec.Max(m.seconds, m.timeStep)))
}

func (m *movement) velocity() {
	unit := m.velocityUnit()
	scale := m.perSecond(unit)
	miss := m.travelMiss.Scale(scale)
	guess := m.travelRate.Scale(float32(1/unit)).AddScaled(miss, 1.8)
	doubt := miss.Abs().Scale(0.18).AddScaled(m.from.travel.unrest, scale+scale).AddScaled(mostlyLevel, float32(0.02*miss.Len()))
	f := newForecast(guess, guess, doubt)
	f.doubtAlong(miss.Scale(0.4))
	m.to.velocity = m.vector(velocityChannel, m.to.velocity, &f, &linear)
	m.velocityMiss = m.to.velocity.times(1).Sub(guess)
}

func (m *movement) spin() {
	unit := m.spinUnit()
	scale := m.perSecond(unit)
	miss := m.turnBetween(m.facing, m.orientation(&m.to.rounded)).Scale(scale)
	guess := m.turnRate.Scale(float32(1/unit)).AddScaled(miss, 1.1)
	anyWay := float32(0.05*miss.Len()) + float32(0.1*(m.velocityMiss.Len()+vec.Abs(m.velocityMiss.Y)))
	f := newForecast(guess, guess, miss.Abs().Scale(1.8).AddScaled(m.from.turn.unrest, scale).Add(vec.XYZ(anyWay, anyWay, anyWay)))
	f.doubtAlong(miss.Scale(0.4))
	m.to.spin = m.vector(spinChannel, m.to.spin, &f, &angular)
}

// acceleration is expected to last if it explains the change in velocity, and otherwise to be friction.
func (m *movement) acceleration() {
	scale := m.perSecond(float32(m.Acceleration / m.Velocity))
	before, velocity := m.from.acceleration.times(1), m.to.velocity.times(1)
	f := newForecast(before, velocity, m.velocityMiss.Abs().Scale(float32(0.06*scale)))
	if m.to.velocity.minus(m.from.velocity).times(scale).Sub(before).LenSq() > 4 {
		f.mean = [3]float32{}
		f.doubtAlong(velocity.Scale(3))
	}
	m.to.acceleration = m.vector(accelerationChannel, m.to.acceleration, &f, &linear)
}
