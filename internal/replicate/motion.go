package replicate

import "github.com/entrain/entrain/vec"

// physics is what both ends need to round states and to predict them. Every product
// in a prediction is cast, so that all targets get the same bits.
type physics struct {
	Precision
	timeStep float32 // s
}

func newPhysics(precision Precision, tickRate int) physics {
	return physics{precision.withDefaults(), float32(1 / float32(max(tickRate, 1)))}
}

// motion is how a body seemed to move in its acknowledged records.
type motion struct {
	pace vec.Vec3 // steps a second
	turn vec.Vec3 // rad/s
}

// horizon is the longest prediction, in seconds.
const horizon = 0.5

func (p *physics) seconds(from, to int64) float32 {
	return vec.Min(float32(float32(min(max(to-from, 0), 1<<20))*p.timeStep), horizon)
}

// observe updates an entry's motion with its next record.
func (p *physics) observe(e *entry, r *record, tick int64) {
	elapsed := p.seconds(e.tick, tick)
	switch {
	case r.asleep || r.teleports != e.teleports:
		e.motion = motion{}
	case elapsed > 0:
		rate := float32(1 / elapsed)
		change := p.orientation(&r.rounded).Mul(p.orientation(&e.rounded).Inverse())
		e.pace = r.position.minus(e.position).times(rate)
		e.turn = lesserComponents(change, 3).Scale(rate + rate)
	}
}

// predict guesses a body's position and rotation after some seconds.
func (p *physics) predict(e *entry, elapsed float32) (cell, vec.Quat) {
	half := e.turn.Scale(float32(elapsed / 2))
	turn := vec.Quat{X: half.X, Y: half.Y, Z: half.Z, W: 1}
	return e.position.plus(toCell(e.pace.Scale(elapsed), 1)), turn.Mul(p.orientation(&e.rounded)).Unit()
}
