package solver

import (
	"github.com/entrain/entrain/internal/team"
	"github.com/entrain/entrain/vec"
)

//go:generate go run ../kernelgen

// Problem is one step's work. Every number in it must be finite.
type Problem struct {
	TimeStep float32 // seconds
	Gravity  vec.Vec3
	Bodies   []Body // in any order
	// Constraints come in an order that follows from stable identities, such as
	// sorted pairs of body ids. Only the order within each island matters.
	Contacts []Contact
	Joints   []Joint
}

// Solver holds working memory, so that a steady step allocates nothing. The
// zero value is ready to use. It is no part of a snapshot.
type Solver struct {
	Team *team.Team // may be nil; it changes no bit

	kernels *kernelSet
	step    step
	pass    pass
	stage   team.Stage[Solver]

	bodyPlan         plan
	steady, tumblers batch[mover]

	contactPlan plan
	contacts1   batch[contact1]
	contacts2   batch[contact2]
	contacts4   batch[contact4]
	rollers     batch[roller]
	bouncy      []int32 // contacts with restitution

	jointPlan plan
	pins      batch[pin]
	linkages  []linkage
	rules     []ruleRow // of all the linkages
	others    []int32   // the joints that are no pins
}

// Step advances the bodies, and updates the impulses of the constraints.
func (v *Solver) Step(p *Problem) {
	if v.kernels == nil {
		v.kernels = fastestKernels
	}
	v.step.begin(p)
	v.plan()
	v.prepare()
	for substep := range Substeps {
		v.warm(substep)
		v.solve()
		v.atOnce(1, v.steady.with(v.kernels.advance), v.tumblers.with(v.kernels.tumble))
		v.relax()
	}
	v.finish()
}

func (v *Solver) prepare() {
	s, k := &v.step, v.kernels
	v.eachBody(k.prepareBody)
	v.atOnce(1, v.tumblers.with(k.prepareTumbler))
	v.eachPin(k.preparePin)
	rules := v.rules
	for i, index := range v.others {
		j := &s.joints[index]
		v.linkages[i].prepare(s, j, rules[:len(j.Rig.Rules)])
		rules = rules[len(j.Rig.Rules):]
	}
	v.eachRoller(k.prepareRoller)
	v.eachContact(k.prepare1, k.prepare2, k.prepare4)
}

// warm applies forces, and the impulses that the constraints ended the last substep with.
func (v *Solver) warm(substep int) {
	s, k := &v.step, v.kernels
	if substep == 0 {
		v.eachBody(k.launch)
		return
	}
	v.eachBody(k.accelerate)
	v.eachPin(k.rewarmPin)
	for i := range v.linkages {
		v.linkages[i].rewarm(s)
	}
}

func (v *Solver) solve() {
	s, k := &v.step, v.kernels
	v.eachPin(k.solvePin)
	for i := range v.linkages {
		v.linkages[i].solve(s, true)
	}
	v.eachContact(k.solve1, k.solve2, k.solve4)
}

func (v *Solver) relax() {
	s, k := &v.step, v.kernels
	v.eachPin(k.relaxPin)
	for i := range v.linkages {
		v.linkages[i].relax(s)
	}
	v.eachRoller(k.relaxRoller)
	v.eachContact(k.relax1, k.relax2, k.relax4)
}

func (v *Solver) finish() {
	s, k := &v.step, v.kernels
	v.atOnce(v.jointPlan.used, v.pins.with(k.finishPin))
	for i := range v.linkages {
		v.linkages[i].finish(s)
	}
	v.eachRoller(k.finishRoller)
	v.atOnce(v.contactPlan.used, v.contacts1.with(k.finish1), v.contacts2.with(k.finish2), v.contacts4.with(k.finish4))
	for _, i := range v.bouncy {
		if c := &s.contacts[i]; c.Impulse > 0 {
			s.bounce(c)
		}
	}
	v.eachBody(k.finishBody)
}

func (v *Solver) eachBody(k kernel[mover]) { v.atOnce(1, v.steady.with(k), v.tumblers.with(k)) }

func (v *Solver) eachPin(k kernel[pin]) { v.byColour(v.jointPlan.used, v.pins.with(k)) }

func (v *Solver) eachRoller(k kernel[roller]) { v.byColour(v.contactPlan.used, v.rollers.with(k)) }

func (v *Solver) eachContact(k1 kernel[contact1], k2 kernel[contact2], k4 kernel[contact4]) {
	v.byColour(v.contactPlan.used, v.contacts1.with(k1), v.contacts2.with(k2), v.contacts4.with(k4))
}
