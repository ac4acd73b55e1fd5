package solver

import (
	"math/bits"

	"github.com/entrain/entrain/vec"
)

//go:generate go run ../kernelgen

// Joint ties two bodies together.
type Joint struct {
	A, B int32 // indices of two different bodies; either may be Static
}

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
}

// Step advances the bodies, and updates the impulses of the constraints.
func (v *Solver) Step(p *Problem) {
	if v.kernels == nil {
		v.kernels = fastestKernels()
	}
	s, k := &v.step, v.kernels
	s.begin(p)
	v.planContacts()
	v.planBodies()

	v.eachBody(k.prepareBody)
	v.tumblers.run(s, k.prepareTumbler)
	v.rollers.run(s, k.prepareRoller)
	v.eachContact(k.prepare1, k.prepare2, k.prepare4)
	for substep := range Substeps {
		if substep == 0 {
			v.eachBody(k.launch)
		} else {
			v.eachBody(k.accelerate)
		}
		v.eachContact(k.solve1, k.solve2, k.solve4)
		v.steady.run(s, k.advance)
		v.tumblers.run(s, k.tumble)
		v.rollers.run(s, k.relaxRoller)
		v.eachContact(k.relax1, k.relax2, k.relax4)
	}
	v.rollers.run(s, k.finishRoller)
	v.eachContact(k.finish1, k.finish2, k.finish4)
	for _, i := range v.bouncy {
		if c := &p.Contacts[i]; c.Impulse > 0 {
			s.bounce(c)
		}
	}
	v.eachBody(k.finishBody)
}

func (v *Solver) planBodies() {
	s := &v.step
	for i := range s.bodies {
		at := link{a: int32(s.traits[i]), item: int32(i)}
		if s.bodies[i].tumbles() {
			v.tumblers.add(at, 0)
		} else {
			v.steady.add(at, 0)
		}
	}
	v.steady.pack()
	v.tumblers.pack()
}

func (v *Solver) planContacts() {
	s := &v.step
	v.contactColours.reset(s)
	v.bouncy = v.bouncy[:0]
	for i := range s.contacts {
		c := &s.contacts[i]
		at := s.link(c.A, c.B, int32(i))
		colour := v.contactColours.choose(s, &at)
		switch c.Count {
		case 1:
			v.contacts1.add(at, colour)
		case 2:
			v.contacts2.add(at, colour)
		default:
			v.contacts4.add(at, colour)
		}
		if c.RollingResistance > 0 {
			v.rollers.add(at, colour)
		}
		if c.Restitution > 0 {
			v.bouncy = append(v.bouncy, int32(i))
		}
	}
	v.contacts1.pack()
	v.contacts2.pack()
	v.contacts4.pack()
	v.rollers.pack()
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
