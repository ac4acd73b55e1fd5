package solver

import "github.com/entrain/entrain/vec"

// rollingConstraint is the row of a contact's rolling resistance. Few contacts have one.
type rollingConstraint struct {
	a, b, mass symmetric
	limit      float32
	impulse    vec.Vec3
}

// prepareRolling takes its limit from the previous step's normal impulses.
//
//kernel:lanes
func prepareRolling(s *step, item *kernelItem, r *rollingConstraint) {
	from := &s.contacts[item.index]
	r.a, r.b = s.starts[item.a].inverse.angular, s.starts[item.b].inverse.angular
	r.mass = r.a.add(r.b).inverse(1e-5)
	count := float32(from.Count)
	normalImpulse := from.Points[0].Impulse
	normalImpulse += pick(count > 1, from.Points[1].Impulse, 0) + pick(count > 2, from.Points[2].Impulse, 0) + pick(count > 3, from.Points[3].Impulse, 0)
	r.limit = float32(from.RollingResistance * normalImpulse)
	r.impulse = clampLen(from.Cache.Rolling, r.limit)
	r.apply(s, item, r.impulse)
}

func (r *rollingConstraint) apply(s *step, item *kernelItem, impulse vec.Vec3) {
	a, b := s.velocities[item.a], s.velocities[item.b]
	a.angular, b.angular = a.angular.Sub(r.a.apply(impulse)), b.angular.Add(r.b.apply(impulse))
	s.velocities[item.outA], s.velocities[item.outB] = a, b
}

//kernel:lanes
func relaxRolling(s *step, item *kernelItem, r *rollingConstraint) {
	rolling := s.velocities[item.b].angular.Sub(s.velocities[item.a].angular)
	impulse := clampLen(r.impulse.Sub(r.mass.apply(rolling)), r.limit)
	r.apply(s, item, impulse.Sub(r.impulse))
	r.impulse = impulse
}

//kernel:lanes
func finishRolling(s *step, item *kernelItem, r *rollingConstraint) {
	s.contacts[item.index].Cache.Rolling = finiteOrZeroVec(r.impulse)
}
