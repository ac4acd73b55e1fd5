package solver

import "github.com/entrain/entrain/vec"

// pin is the row of a joint that only holds two points together. Unlike a
// contact, it follows the bodies as they turn.
type pin struct {
	a, b            response
	startA, startB  vec.Vec3 // the arms as the step began
	startGap        vec.Vec3
	armA, armB, gap vec.Vec3
	mass            symmetric
	impulse, total  vec.Vec3 // of this substep, and of all so far
	owedA, owedB    vec.Vec3 // what the bodies' turning has changed in the spin that the impulse gives them
}

//kernel:lanes
func preparePin(s *step, at *link, p *pin) {
	from := &s.joints[at.item]
	p.a, p.b = s.masses[at.a].inverse, s.masses[at.b].inverse
	p.startA, p.startB, p.startGap, p.impulse = from.AnchorA, from.AnchorB, from.Gap, from.Cache.Linear
	p.total = vec.Vec3{}
	p.aim(from.AnchorA, from.AnchorB, from.Gap)
	p.apply(s, at, p.impulse)
}

func (p *pin) aim(armA, armB, gap vec.Vec3) {
	p.armA, p.armB, p.gap = armA, armB, gap
	yield, linear := p.a.angular.through(armA).add(p.b.angular.through(armB)), p.a.linear.Add(p.b.linear)
	yield.xx, yield.yy, yield.zz = yield.xx+linear.X, yield.yy+linear.Y, yield.zz+linear.Z
	p.mass = yield.inverse(1e-5)
}

func (p *pin) apply(s *step, at *link, impulse vec.Vec3) {
	a, b := s.motions[at.a], s.motions[at.b]
	a.pull(&p.a, impulse, p.armA.Cross(impulse))
	b.push(&p.b, impulse, p.armB.Cross(impulse))
	s.motions[at.outA], s.motions[at.outB] = a, b
}

func (p *pin) parting(s *step, at *link) vec.Vec3 {
	return s.motions[at.b].at(p.armB).Sub(s.motions[at.a].at(p.armA))
}

// rewarmPin follows accelerate, which repeated the impulse at the old arms.
//
//kernel:lanes
func rewarmPin(s *step, at *link, p *pin) {
	a, b := s.motions[at.a], s.motions[at.b]
	a.angular, b.angular = a.angular.Sub(p.owedA), b.angular.Add(p.owedB)
	s.motions[at.outA], s.motions[at.outB] = a, b
}

//kernel:lanes
func solvePin(s *step, at *link, p *pin) {
	speed := p.parting(s, at).Scale(s.joined.massScale).AddScaled(p.gap, s.joined.biasRate)
	change := p.mass.apply(speed).AddScaled(p.impulse, s.joined.leak).Neg()
	p.impulse = p.impulse.Add(change)
	p.apply(s, at, change)
}

//kernel:lanes
func relaxPin(s *step, at *link, p *pin) {
	movedA, movedB := &s.shifts[at.a], &s.shifts[at.b]
	armA, armB := movedA.turn.Rotate(p.startA), movedB.turn.Rotate(p.startB)
	inverseA, inverseB := s.masses[at.a].inverse.angular, s.masses[at.b].inverse.angular
	p.owedA = inverseA.apply(armA.Cross(p.impulse)).Sub(p.a.angular.apply(p.armA.Cross(p.impulse)))
	p.owedB = inverseB.apply(armB.Cross(p.impulse)).Sub(p.b.angular.apply(p.armB.Cross(p.impulse)))
	p.a.angular, p.b.angular = inverseA, inverseB
	p.aim(armA, armB, p.startGap.Add(movedB.travel.Sub(movedA.travel)).Add(armB.Sub(p.startB).Sub(armA.Sub(p.startA))))
	change := p.mass.apply(p.parting(s, at)).Neg()
	p.impulse = p.impulse.Add(change)
	p.total = p.total.Add(p.impulse)
	p.apply(s, at, change)
}

//kernel:lanes
func finishPin(s *step, at *link, p *pin) {
	to := &s.joints[at.item]
	to.Cache.Linear, to.Force, to.Torque = saneVec(p.impulse), saneVec(p.total).Scale(float32(s.perH/Substeps)), vec.Vec3{}
}
