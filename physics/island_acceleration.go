package physics

import (
	"github.com/entrain/entrain/physics/internal/solver"
	"github.com/entrain/entrain/vec"
)

// A ball at the top of its roll, or a pendulum at the end of its swing, is slow enough to sleep but is
// not at rest. It differs from a body in a settling heap in that it accelerates the same way in
// every step. Such a body does not sleep.

const (
	// minSteadyAcceleration is in m/s². It is that of a ball on a slope of 0.03°.
	minSteadyAcceleration = 0.004
	// unsteadyPenalty is how many steady steps one other step cancels. A few do not end a run, since
	// a rebase or a seam can disturb a contact.
	unsteadyPenalty = 2
	// maxSteadyDirection is the last value of steadyAcceleration.direction.
	maxSteadyDirection = 11
)

// steadyAcceleration measures for how long a slow body has accelerated in one direction.
type steadyAcceleration struct {
	direction uint8 // twice the index of a component of the acceleration, plus 1 if that is negative
	ticks     uint8
}

// update counts a step. The acceleration is linear and then angular, in m/s² at the body's surface.
func (s *steadyAcceleration) update(acceleration *[6]float32, limit uint8) {
	if s.ticks == 0 {
		s.direction = dominantDirection(acceleration)
	}
	along := acceleration[s.direction/2]
	if s.direction%2 == 1 {
		along = -along
	}
	if along > minSteadyAcceleration {
		s.ticks = min(s.ticks+1, limit)
	} else {
		s.ticks -= min(s.ticks, unsteadyPenalty)
	}
	if s.ticks == 0 {
		s.direction = 0
	}
}

func dominantDirection(v *[6]float32) uint8 {
	var largest uint8
	for i := range uint8(len(v)) {
		if vec.Abs(v[i]) > vec.Abs(v[largest]) {
			largest = i
		}
	}
	if v[largest] < 0 {
		return 2*largest + 1
	}
	return 2 * largest
}

// preventsSleep reports whether the run has lasted for two thirds of the time that a body must be still.
func (s *steadyAcceleration) preventsSleep(limit uint8) bool { return 3*int(s.ticks) >= 2*int(limit) }

// lastingAcceleration returns a body's acceleration in the step just solved, or zero if the body is
// coming to rest. One that slows as it climbs will come back; one that slows otherwise is being
// stopped by friction or damping.
func (w *World) lastingAcceleration(b *body, s *slot, solved *solver.Body) [6]float32 {
	rate, radius := float32(w.settings.tickRate), b.def.outerRadius
	linear := b.velocity.AddScaled(s.travel, -rate).Scale(rate)
	angular := b.angularVelocity.AddScaled(s.turn, -rate).Scale(float32(rate * radius))
	// Powers per unit of mass. A body's inertia is about half of its mass times its radius squared, or less.
	gain := linear.Dot(b.velocity) + float32(angular.Dot(b.angularVelocity)*float32(0.5*radius))
	pull := w.settings.gravity.Scale(solved.GravityScale).AddScaled(solved.Force, solved.InverseMass)
	if gain < 0 && pull.Dot(b.velocity) > float32(0.1*gain) {
		return [6]float32{}
	}
	return [6]float32{linear.X, linear.Y, linear.Z, angular.X, angular.Y, angular.Z}
}

// delaySleepIfAccelerating follows updateSleepTimer for the awake body at an index.
func (w *World) delaySleepIfAccelerating(index int, limit uint8) {
	b := &w.awake[index]
	if b.stillTicks == 0 || b.def.Motion != Dynamic {
		b.steady = steadyAcceleration{}
		return
	}
	s, dt := &w.slots[w.awakeProxies[index]], w.settings.timeStep
	// Most slow bodies are simply at rest.
	least := float32(minSteadyAcceleration * dt * dt)
	if b.steady.ticks == 0 && within(s.travel.AddScaled(b.velocity, -dt), least) && within(s.turn.AddScaled(b.angularVelocity, -dt).Scale(b.def.outerRadius), least) {
		return
	}
	acceleration := w.lastingAcceleration(b, s, &w.problem.Bodies[index])
	b.steady.update(&acceleration, limit)
	if b.steady.preventsSleep(limit) {
		b.stillTicks = min(b.stillTicks, limit-1)
	}
}

// dropSteadyAcceleration drops what a keyframe does not hold. It turns the sleep timer back by the
// length of the run, so that the run can be counted again in time.
func (b *body) dropSteadyAcceleration() {
	if b.steady.ticks > unsteadyPenalty {
		b.stillTicks -= min(b.stillTicks, 2*min(b.steady.ticks, 127))
	}
	b.steady = steadyAcceleration{}
}
