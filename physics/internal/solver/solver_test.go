package solver

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/entrain/entrain/internal/limits"
	"github.com/entrain/entrain/physics/internal/workers"
	"github.com/entrain/entrain/vec"
)

// generator makes problems that use every feature. A third of its numbers are zeros
// of either sign, which is where targets and lanes are most apt to differ.
type generator struct{ *rand.Rand }

func newGenerator(seed uint64) generator { return generator{rand.New(rand.NewPCG(seed, 0))} }

func (gen generator) signed(size float32) float32 {
	x := (2*gen.Float32() - 1) * size
	if gen.IntN(3) == 0 {
		return x * 0
	}
	return x
}

func (gen generator) positive(size float32) float32 { return vec.Abs(gen.signed(size)) }

func (gen generator) vector(size float32) vec.Vec3 {
	return vec.XYZ(gen.signed(size), gen.signed(size), gen.signed(size))
}

func (gen generator) rotation() vec.Quat { return vec.AxisAngle(gen.vector(1), gen.signed(3)) }

func (gen generator) body() Body {
	b := Body{
		Rotation: gen.rotation(), Velocity: gen.vector(5), AngularVelocity: gen.vector(5),
		Force: gen.vector(10), Torque: gen.vector(10), InverseMass: 0.1 + gen.Float32(),
		InverseInertia: vec.Diagonal(gen.vector(2).Abs()), GravityScale: gen.signed(2),
		LinearDamping: gen.positive(1), AngularDamping: gen.positive(1),
		Kinematic: gen.IntN(10) == 0, Gyroscopic: gen.IntN(4) > 0, InnerRadius: 0.5,
	}
	if gen.IntN(5) == 0 {
		b.Locked = Axes(gen.IntN(64))
	}
	return b
}

// pair favours body 0, so that it runs out of colours.
func (gen generator) pair(bodies int) (a, b int32) {
	for a == b {
		a, b = int32(gen.IntN(bodies+1)-1), int32(gen.IntN(2)*(gen.IntN(bodies+1)-1))
	}
	if gen.IntN(2) == 0 {
		return b, a
	}
	return a, b
}

func (gen generator) contact(bodies int) Contact {
	c := Contact{
		Normal: gen.rotation().Rotate(vec.XYZ(0, 1, 0)), Count: 1 + gen.Int32N(MaxPoints),
		Friction: gen.positive(1), StaticFriction: gen.positive(1), Restitution: gen.positive(1), RollingResistance: gen.positive(0.1),
		Cache: Cache{gen.vector(0.1), gen.signed(0.1), gen.vector(0.1)},
	}
	c.A, c.B = gen.pair(bodies)
	for i := range c.Points {
		c.Points[i] = Point{gen.vector(1), gen.vector(1), gen.signed(0.05), gen.positive(0.1)}
	}
	return c
}

func (gen generator) joint(bodies int) Joint {
	j := Joint{
		AnchorA: gen.vector(1), AnchorB: gen.vector(1), Gap: gen.vector(0.1), FrameA: gen.rotation(), FrameB: gen.rotation(),
		Cache: JointCache{Linear: gen.vector(0.1)}, Settings: &JointSettings{Locked: linearAxes},
	}
	j.A, j.B = gen.pair(bodies)
	if gen.IntN(2) == 0 {
		return j
	}
	j.Settings.Locked = []Axes{linearAxes, linearAxes | AngularY | AngularZ, Axes(gen.IntN(64)), Axes(gen.IntN(64))}[gen.IntN(4)]
	for range gen.IntN(4) {
		r := Rule{Axes: Axes(1+gen.IntN(7)) << (3 * gen.IntN(2)), Min: gen.signed(1), Stiffness: gen.positive(1000), Damping: gen.positive(10)}
		r.Max = r.Min + gen.positive(1)
		if gen.IntN(2) == 0 {
			r.Stiffness, r.Damping = 0, 0
		}
		if gen.IntN(2) == 0 {
			r.Drive, r.Max, r.Velocity, r.MaxForce, r.PerMass = true, r.Min, gen.signed(3), gen.positive(100), gen.IntN(2) == 0
		}
		j.Settings.Rules = append(j.Settings.Rules, r)
	}
	return j
}

func (gen generator) problem(bodies int) *Problem {
	p := &Problem{TimeStep: 1.0 / 60, Gravity: vec.XYZ(0, -9.81, 0)}
	for range bodies {
		p.Bodies = append(p.Bodies, gen.body())
	}
	if bodies < 16 { // more substeps for a large problem would only make the tests slow
		p.Bodies[0].InnerRadius = gen.positive(0.1)
	}
	for range gen.IntN(4 * bodies) {
		p.Contacts = append(p.Contacts, gen.contact(bodies))
	}
	for range gen.IntN(bodies + 1) {
		p.Joints = append(p.Joints, gen.joint(bodies))
	}
	setArms(p)
	return p
}

func setArms(p *Problem) {
	p.JointArms = nil
	for _, j := range p.Joints {
		p.JointArms = append(p.JointArms, [2]float32{j.AnchorA.Len(), j.AnchorB.Len()})
	}
}

// useArticulations is mostly turned off. Random joints form one big articulation, which takes
// many substeps and leaves no joint to the kernels.
func (v *Solver) useArticulations(use bool) {
	if v.articulations.disabled == use {
		v.articulations = articulations{disabled: !use}
		v.jointPlan.stale.Store(true)
	}
}

// exact prints a problem so that different bits give different text.
func exact(p *Problem) string {
	text := fmt.Sprint(p.Bodies, p.Contacts)
	for _, j := range p.Joints {
		text += fmt.Sprint(j.Cache, j.Force, j.Torque, j.Driven)
	}
	return text
}

func TestEveryTargetGivesTheBitsOfTheSource(t *testing.T) {
	// The solvers are reused, so leftovers of earlier steps must not matter either.
	targets := map[string]*Solver{"portable": {kernels: &portableKernels}, "fastest": {}}
	t.Log("vector kernels:", fastestKernels != &portableKernels)
	overflowed, seeds := false, uint64(60)
	if testing.Short() {
		seeds = 10
	}
	for seed := range seeds {
		run := func(v *Solver) string {
			p := newGenerator(seed).problem(1 + int(seed*7%50))
			v.useArticulations(seed%15 == 1)
			for range 3 {
				v.Step(p)
			}
			requireFinite(t, p)
			overflowed = overflowed || v.contactPlan.used>>overflow != 0
			return exact(p)
		}
		want := run(&Solver{kernels: &referenceKernels})
		for name, v := range targets {
			if run(v) != want {
				t.Fatalf("seed %d: the %s kernels differ from their source", seed, name)
			}
		}
	}
	if !overflowed {
		t.Error("no problem ran out of colours")
	}
}

func TestWorkersChangeNoBit(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(3))
	// The race detector sees only the portable kernels.
	solvers := []*Solver{{}, {Pool: workers.New(2)}, {Pool: workers.New(3), kernels: &portableKernels}}
	for seed := range uint64(3) {
		var want string
		for i, v := range solvers {
			p := newGenerator(seed).problem(600)
			v.refinement.workLimit = 1 + 12000*int(seed%2) // barriers are slow on a busy machine
			v.useArticulations(seed == 0)
			v.Step(p)
			v.Step(p)
			if got := exact(p); i == 0 {
				want = got
			} else if got != want {
				t.Fatalf("seed %d: %d workers give other bits", seed, i+1)
			}
		}
	}
}

func requireFinite(t *testing.T, p *Problem) {
	t.Helper()
	for i, b := range p.Bodies {
		if !b.Rotation.Finite() || !b.Travel.Finite() || !b.AngularVelocity.Finite() || !(b.Velocity.Len() < limits.MaxSpeed*1.001) {
			t.Fatalf("body %d: %+v", i, b)
		}
	}
	for i, c := range p.Contacts {
		if !vec.Finite(c.Impulse) || !c.Cache.Friction.Finite() || !vec.Finite(c.Cache.Twist) || !c.Cache.Rolling.Finite() {
			t.Fatalf("contact %d: %+v", i, c)
		}
	}
	for i, j := range p.Joints {
		if !j.Force.Finite() || !j.Torque.Finite() || !j.Cache.Linear.Finite() || !j.Cache.Angular.Finite() {
			t.Fatalf("joint %d: %+v, %+v", i, j, j.Settings)
		}
	}
}

// interleave merges lists at random, keeping the order of each. It returns
// where every element went.
func interleave[T any](gen generator, lists [][]T) (merged []T, places [][]int32) {
	var turns []int
	for i, list := range lists {
		turns = append(turns, slices.Repeat([]int{i}, len(list))...)
	}
	gen.Shuffle(len(turns), func(i, j int) { turns[i], turns[j] = turns[j], turns[i] })
	places = make([][]int32, len(lists))
	for _, i := range turns {
		merged = append(merged, lists[i][len(places[i])])
		places[i] = append(places[i], int32(len(merged)-1))
	}
	return merged, places
}

func TestAnIslandIgnoresWhatSharesItsStep(t *testing.T) {
	var v Solver
	divided := Solver{regionSize: 20}
	for seed := range uint64(30) {
		gen := newGenerator(seed)
		v.useArticulations(seed%6 == 0)
		divided.useArticulations(seed%6 == 0)
		islands := []*Problem{gen.problem(1), gen.problem(3), gen.problem(12), gen.problem(40), gen.problem(40)}
		var bodies [][]Body
		var contacts [][]Contact
		var joints [][]Joint
		for _, p := range islands {
			bodies, contacts, joints = append(bodies, p.Bodies), append(contacts, p.Contacts), append(joints, p.Joints)
		}
		all := *islands[0]
		var bodyAt, contactAt, jointAt [][]int32
		all.Bodies, bodyAt = interleave(gen, bodies)
		all.Contacts, contactAt = interleave(gen, contacts)
		all.Joints, jointAt = interleave(gen, joints)
		slices.Reverse(all.Bodies)
		delta := func(island int, body int32) int32 {
			if body == Static {
				return Static
			}
			return int32(len(all.Bodies)) - 1 - bodyAt[island][body]
		}
		for i := range islands {
			for _, item := range contactAt[i] {
				c := &all.Contacts[item]
				c.A, c.B = delta(i, c.A), delta(i, c.B)
			}
			for _, item := range jointAt[i] {
				j := &all.Joints[item]
				j.A, j.B = delta(i, j.A), delta(i, j.B)
			}
		}
		setArms(&all)
		inRegions := all
		inRegions.Bodies, inRegions.Contacts, inRegions.Joints = slices.Clone(all.Bodies), slices.Clone(all.Contacts), slices.Clone(all.Joints)
		v.Step(&all)
		divided.Step(&inRegions)
		if exact(&inRegions) != exact(&all) || divided.regions.count < 2 {
			t.Fatalf("seed %d: the islands differ in %d regions", seed, divided.regions.count)
		}
		for i, alone := range islands {
			v.Step(alone)
			want := exact(alone)
			for n := range alone.Bodies {
				alone.Bodies[n] = all.Bodies[delta(i, int32(n))]
			}
			for n, old := range alone.Contacts {
				alone.Contacts[n] = all.Contacts[contactAt[i][n]]
				alone.Contacts[n].A, alone.Contacts[n].B = old.A, old.B
			}
			for n := range alone.Joints {
				alone.Joints[n] = all.Joints[jointAt[i][n]]
			}
			if exact(alone) != want {
				t.Fatalf("seed %d: island %d differs when solved with others", seed, i)
			}
		}
	}
}

func TestRegionsFollowAChangingProblem(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	const bodies = 1200
	gen, counts := newGenerator(1), map[int]bool{}
	p := &Problem{TimeStep: 1.0 / 60}
	for range bodies {
		b := gen.body()
		b.Force = vec.Vec3{} // with no loads, no island is refined, so size alone divides the regions
		p.Bodies = append(p.Bodies, b)
	}
	neighbours := func() (a, b int32) { a = gen.Int32N(bodies); return a - 1, a }
	solvers := []*Solver{{regionSize: 1 << 20}, {regionSize: 100}, {regionSize: 100, Pool: workers.New(2)}, {regionSize: 750}}
	for round := range 12 {
		// Each round changes one kind of item, so that the plans of the others would be kept.
		for range 150 {
			if c, j := gen.contact(2), gen.joint(2); round%2 == 0 {
				c.A, c.B = neighbours()
				p.Contacts = append(p.Contacts, c)
			} else {
				j.A, j.B = neighbours()
				p.Joints = append(p.Joints, j)
			}
		}
		if round == 8 {
			p.Contacts, p.Joints = nil, p.Joints[:100]
		}
		var want Problem
		for i, v := range solvers {
			own := Problem{TimeStep: p.TimeStep, Bodies: slices.Clone(p.Bodies), Contacts: slices.Clone(p.Contacts), Joints: slices.Clone(p.Joints)}
			v.useArticulations(false)
			v.Step(&own)
			if i == 0 {
				want = own
			} else if !slices.Equal(own.Bodies, want.Bodies) || !slices.Equal(own.Contacts, want.Contacts) || !slices.Equal(own.Joints, want.Joints) {
				t.Fatalf("round %d: solver %d gives other results in %d regions", round, i, v.regions.count)
			}
		}
		counts[solvers[3].regions.count] = true
	}
	if !counts[1] || len(counts) < 3 {
		t.Errorf("the counts of regions were only %v", counts)
	}
}

func TestASteadyStepAllocatesNothing(t *testing.T) {
	var v Solver
	p := newGenerator(1).problem(100)
	if n := testing.AllocsPerRun(10, func() { v.Step(p) }); n != 0 {
		t.Errorf("%v allocations in a step", n)
	}
}

func TestExtremesStayFinite(t *testing.T) {
	var v Solver
	for seed := range uint64(300) {
		gen := newGenerator(seed)
		p := gen.problem(6)
		v.useArticulations(seed%10 == 0)
		v.refinement.workLimit = 1 // the extremes would all take the most substeps, which is slow
		if seed < 6 {
			v.refinement.workLimit = 0
		}
		p.TimeStep = []float32{1, 1.0 / 60, 1.0 / 480}[seed%3]
		for i := range p.Bodies {
			b, scale := &p.Bodies[i], []float32{1e-12, 1e-6, 1, 1e6}[gen.IntN(4)]
			b.InverseMass *= scale
			b.InverseInertia = b.InverseInertia.Scale(scale * []float32{1e-6, 1, 1e6}[gen.IntN(3)])
			b.Velocity, b.AngularVelocity, b.Force, b.Torque = gen.vector(1e30), gen.vector(1e30), gen.vector(1e30), gen.vector(1e30)
		}
		for range 20 {
			v.Step(p)
			requireFinite(t, p)
		}
	}
}

func BenchmarkStep(b *testing.B) {
	// A lattice of 1,000 cubes, each on its neighbours along three axes.
	p := &Problem{TimeStep: 1.0 / 60, Gravity: vec.XYZ(0, -9.81, 0)}
	for i := range int32(1000) {
		p.Bodies = append(p.Bodies, Body{Rotation: vec.Identity(), InverseMass: 1, InverseInertia: vec.Diagonal(vec.XYZ(6, 6, 6)), InnerRadius: 0.5, GravityScale: 1})
		for stride, normal := range []vec.Vec3{{X: 1}, {Z: 1}, {Y: 1}} {
			c := Contact{A: max(i-[]int32{1, 10, 100}[stride], Static), B: i, Normal: normal, Count: 4, Friction: 0.5}
			u, v := tangents(normal)
			for n, corner := range []vec.Vec3{u, u.Neg(), v, v.Neg()} {
				c.Points[n] = Point{AnchorA: corner.Add(normal).Scale(0.5), AnchorB: corner.Sub(normal).Scale(0.5)}
			}
			p.Contacts = append(p.Contacts, c)
		}
	}
	for _, target := range []struct {
		name    string
		kernels *kernelSet
	}{{"fastest", fastestKernels}, {"portable", &portableKernels}, {"source", &referenceKernels}} {
		b.Run(target.name, func(b *testing.B) {
			v, bodies := Solver{kernels: target.kernels}, slices.Clone(p.Bodies)
			for b.Loop() {
				v.Step(p)
				copy(p.Bodies, bodies)
			}
		})
	}
}
