package solver

import (
	"math"
	"slices"
	"testing"

	"github.com/entrain/entrain/vec"
)

func TestKernelsArcTangentIsAccurate(t *testing.T) {
	for i := -5000; i <= 5000; i++ {
		sin, cos := math.Sincos(float64(i) * math.Pi / 5001)
		for _, size := range []float64{1e-20, 1, 1e20} {
			y, x := float32(sin*size), float32(cos*size)
			if got, want := float64(atan2(y, x)), math.Atan2(float64(y), float64(x)); !(math.Abs(got-want) < 4e-7) {
				t.Fatalf("atan2(%v, %v) = %v, want %v", y, x, got, want)
			}
		}
	}
	if got := atan2(0, 0); got != 0 {
		t.Errorf("atan2(0, 0) = %v", got)
	}
}

// One pass must solve any locked axes exactly, together with a motor on any other axis. The direct solver's
// scalar rows measure the result.
func TestKernelsHoldEveryLockBesideAMotor(t *testing.T) {
	gen := newGenerator(1)
	for locked := range Axes(64) {
		for driven := LinearX; driven <= AngularZ; driven <<= 1 {
			if locked&driven != 0 {
				continue
			}
			p := &Problem{TimeStep: 1e-4}
			for range 2 {
				p.Bodies = append(p.Bodies, Body{
					Rotation: gen.rotation(), Velocity: gen.vector(1), AngularVelocity: gen.vector(1), InnerRadius: 1,
					InverseMass: 0.1 + gen.Float32(), InverseInertia: vec.Diagonal(gen.vector(2).Abs().Add(vec.XYZ(1, 1, 1))),
				})
			}
			frame := gen.rotation()
			p.Joints = []Joint{{
				A: 0, B: 1, AnchorA: gen.vector(1), AnchorB: gen.vector(1), FrameA: frame, FrameB: frame,
				Settings: &JointSettings{Locked: locked, Rules: []Rule{{Axes: driven, Drive: true, Velocity: 2, MaxForce: 1e9}}},
			}}
			setArms(p)
			var v Solver
			v.useArticulations(false)
			v.Step(p)
			f := p.Joints[0].placement().frames(&v.step.deltas[0], &v.step.deltas[1])
			for axis := LinearX; axis <= AngularZ; axis <<= 1 {
				_, along := f.measure(axis)
				rate, want := along.rate(&v.step.velocities[0], &v.step.velocities[1]), pick(axis == driven, 2, 0)
				if axis&(locked|driven) != 0 && !(vec.Abs(rate-want) < 0.002) {
					t.Errorf("with %06b locked and %06b driven, the rate on %06b is %v", locked, driven, axis, rate)
				}
			}
			if !p.Joints[0].Driven {
				t.Errorf("with %06b locked, the motor on %06b is not reported", locked, driven)
			}
		}
	}
}

func TestJointsFollowTheirEditedSettings(t *testing.T) {
	gen := newGenerator(2)
	p := gen.problem(30)
	var reused Solver
	reused.refinement.workLimit = 1
	for round := range 20 {
		p.Joints[gen.IntN(len(p.Joints))].Settings = gen.joint(30).Settings
		own := *p
		own.Bodies, own.Contacts, own.Joints = slices.Clone(p.Bodies), slices.Clone(p.Contacts), slices.Clone(p.Joints)
		var fresh Solver
		fresh.refinement.workLimit = 1
		fresh.useArticulations(round >= 10)
		reused.useArticulations(round >= 10)
		fresh.Step(&own)
		reused.Step(p)
		if exact(p) != exact(&own) {
			t.Fatalf("round %d: a solver that has seen the earlier settings gives other bits", round)
		}
	}
}
