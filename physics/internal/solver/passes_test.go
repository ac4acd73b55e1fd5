package solver

import (
	"testing"

	"github.com/entrain/entrain/vec"
)

func TestSeveralPassesReportTheWeightThatRests(t *testing.T) {
	point := func(mass float32) Body {
		return Body{Rotation: vec.Identity(), InverseMass: 1 / mass, InnerRadius: 1, GravityScale: 1}
	}
	up := vec.XYZ(0, 1, 0)
	p := &Problem{
		TimeStep: 1.0 / 60, Gravity: up.Scale(-10), Bodies: []Body{point(10), point(100), point(100)},
		Contacts: []Contact{{A: Static, B: 0, Normal: up, Count: 1}, {A: 0, B: 1, Normal: up, Count: 1}, {A: 0, B: 2, Normal: up, Count: 1}},
	}
	var v Solver
	for range 60 {
		v.Step(p)
	}
	if !v.refinement.active || v.refinement.efforts[0].passes() == 1 {
		t.Fatal("the island took one pass")
	}
	want := 210 * 10 * p.TimeStep
	if got := p.Contacts[0].Impulse; vec.Abs(got/want-1) > 0.1 {
		t.Errorf("the ground's impulse is %v, want %v", got, want)
	}
}
