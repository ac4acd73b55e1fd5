package physics

import (
	"math"
	"slices"

	"github.com/entrain/entrain/physics/internal/solver"
	"github.com/entrain/entrain/vec"
)

// Between two surfaces that are nearly parallel, rigid contacts would squeeze a body out at many times
// the speed at which they close. A real one would be flattened instead, so its speed is limited.

// escapeSpeed is what a squeezed body may gain, in m/s, beyond the speed that its presser can give it by a bounce.
const escapeSpeed = 2

// isCrushing reports whether a contact's impulse is a crushing load for the awake body at an index.
func (w *World) isCrushing(c *solver.Contact, index int32) bool {
	return float32(c.Impulse*w.problem.Bodies[index].InverseMass) > float32(crushAcceleration*w.settings.timeStep)
}

// limitSqueezedSpeeds limits the speeds of the bodies that crushing loads join to those in w.pressed.
// The graph's queue then holds all of them.
func (w *World) limitSqueezedSpeeds() {
	g := &w.contactGraph
	g.beginSearch()
	for _, seed := range w.pressed {
		first := len(g.queue)
		g.visit(seed)
		heaviest := presserMotion{inverseMass: math.MaxFloat32}
		for next := first; next < len(g.queue); next++ {
			w.visitLoaded(g.queue[next], &heaviest)
		}
		if !slices.ContainsFunc(g.queue[first:], w.isSqueezed) {
			continue
		}
		for _, index := range g.queue[first:] {
			speed := heaviest.speed + heaviest.speed + escapeSpeed
			if !w.isSqueezed(index) { // a squeezed body may have bounced it on
				speed += speed
			}
			w.limitSpeedGain(index, speed)
		}
	}
}

// presserMotion is the speed at which a presser met a body.
type presserMotion struct{ inverseMass, speed float32 }

// visitLoaded visits the dynamic bodies that share a crushing load with one. It updates the heaviest
// presser so far; of equals, the fastest.
func (w *World) visitLoaded(index int32, heaviest *presserMotion) {
	for _, i := range w.contactGraph.of(index) {
		c := sideOf(&w.problem.Contacts[i], index)
		other := c.other()
		if other == solver.Static || !w.isCrushing(c.Contact, index) && !w.isCrushing(c.Contact, other) {
			continue
		}
		s := w.awakeSlot(other)
		if s.motion == Dynamic {
			w.contactGraph.visit(other)
		}
		if s.def.inverseMass > heaviest.inverseMass || w.isSqueezed(other) {
			continue
		}
		speed := w.speedAt(s, sideOf(c.Contact, other).anchor(0))
		if s.def.inverseMass < heaviest.inverseMass || speed > heaviest.speed {
			*heaviest = presserMotion{s.def.inverseMass, speed}
		}
	}
}

// speedAt returns the speed that a point of an awake body had as the step began.
func (w *World) speedAt(s *slot, arm vec.Vec3) float32 {
	return float32(s.travel.Add(s.turn.Cross(arm)).Len() / w.settings.timeStep)
}

// isSqueezed reports whether an awake body bears a crushing load that its other contacts mostly cancel.
func (w *World) isSqueezed(index int32) bool {
	if w.problem.Bodies[index].Kinematic {
		return false // and its contacts may be those of other islands
	}
	var sum vec.Vec3
	var greatest *solver.Contact
	for _, i := range w.contactGraph.of(index) {
		c := sideOf(&w.problem.Contacts[i], index)
		sum = sum.AddScaled(c.normal(), c.Impulse)
		if greatest == nil || c.Impulse > greatest.Impulse {
			greatest = c.Contact
		}
	}
	return greatest != nil && w.isCrushing(greatest, index) && sum.Len() < float32(0.5*greatest.Impulse)
}

// limitSpeedGain slows an awake body to a speed, or to the one that it began the step with if that is more.
func (w *World) limitSpeedGain(index int32, speed float32) {
	b, s, rate := &w.awake[index], w.awakeSlot(index), float32(w.settings.tickRate)
	b.velocity = b.velocity.ClampLen(vec.Max(speed, float32(s.travel.Len()*rate)))
	b.angularVelocity = b.angularVelocity.ClampLen(vec.Max(float32(speed/s.def.outerRadius), float32(s.turn.Len()*rate)))
}

// limitEscape limits the speeds of the bodies that isOpposed has just visited.
func (w *World) limitEscape(body, presser *slot) {
	speed := float32(escapeSpeed)
	if presser.island == nil {
		speed += w.speedAt(presser, presser.offsetTo(body))
	}
	for _, index := range w.contactGraph.queue {
		w.limitSpeedGain(index, speed)
	}
}
