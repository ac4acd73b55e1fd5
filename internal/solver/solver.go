package solver

import (
	"math/bits"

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
	kernels *kernelSet
	step    step

	steady, tumblers batch[mover]

	contactColours palette
	contacts1      batch[contact1]
	contacts2      batch[contact2]
	contacts4      batch[contact4]
	rollers        batch[roller]
	bouncy         []int32 // contacts with restitution

	jointColours palette
	pins         batch[pin]
	linkages     []linkage
	rules        []ruleRow // of all the linkages
	others       []int32   // the joints that are no pins
}

// Step advances the bodies, and updates the impulses of the constraints.
func (v *Solver) Step(p *Problem) {
	if v.kernels == nil {
		v.kernels = fastestKernels()
	}
	v.step.begin(p)
	v.planContacts()
	v.planJoints()
	v.planBodies()

	v.prepare()
	for substep := range Substeps {
		v.warm(substep)
		v.solve()
		v.steady.run(&v.step, v.kernels.advance)
		v.tumblers.run(&v.step, v.kernels.tumble)
		v.relax()
	}
	v.finish()
}

func (v *Solver) prepare() {
	s, k := &v.step, v.kernels
	v.eachBody(k.prepareBody)
	v.tumblers.run(s, k.prepareTumbler)
	v.pins.run(s, k.preparePin)
	rules := v.rules
	for i, index := range v.others {
		j := &s.joints[index]
		v.linkages[i].prepare(s, j, rules[:len(j.Rig.Rules)])
		rules = rules[len(j.Rig.Rules):]
	}
	v.rollers.run(s, k.prepareRoller)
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
	v.pins.run(s, k.rewarmPin)
	for i := range v.linkages {
		v.linkages[i].rewarm(s)
	}
}

func (v *Solver) solve() {
	s, k := &v.step, v.kernels
	v.pins.run(s, k.solvePin)
	for i := range v.linkages {
		v.linkages[i].solve(s, true)
	}
	v.eachContact(k.solve1, k.solve2, k.solve4)
}

func (v *Solver) relax() {
	s, k := &v.step, v.kernels
	v.pins.run(s, k.relaxPin)
	for i := range v.linkages {
		v.linkages[i].relax(s)
	}
	v.rollers.run(s, k.relaxRoller)
	v.eachContact(k.relax1, k.relax2, k.relax4)
}

func (v *Solver) finish() {
	s, k := &v.step, v.kernels
	v.pins.run(s, k.finishPin)
	for i := range v.linkages {
		v.linkages[i].finish(s)
	}
	v.rollers.run(s, k.finishRoller)
	v.eachContact(k.finish1, k.finish2, k.finish4)
	for _, i := range v.bouncy {
		if c := &s.contacts[i]; c.Impulse > 0 {
			s.bounce(c)
		}
	}
	v.eachBody(k.finishBody)
}

func (v *Solver) eachBody(k kernel[mover]) {
	v.steady.run(&v.step, k)
	v.tumblers.run(&v.step, k)
}

func (v *Solver) eachContact(k1 kernel[contact1], k2 kernel[contact2], k4 kernel[contact4]) {
	for left := v.contactColours.used; left != 0; left &= left - 1 {
		colour := bits.TrailingZeros32(left)
		v.contacts1.runColour(&v.step, colour, k1)
		v.contacts2.runColour(&v.step, colour, k2)
		v.contacts4.runColour(&v.step, colour, k4)
	}
}
