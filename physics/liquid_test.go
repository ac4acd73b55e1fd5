package physics_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/entrain/entrain/internal/geom"
	"github.com/entrain/entrain/internal/limits"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

var raft = physics.BodyDef{Shape: shape.Box(vec.XYZ(2, 0.3, 2)), Density: 500}

// sea has its surface at y = 0.
func sea(liquid physics.Liquid) physics.BodyDef {
	return physics.BodyDef{Motion: physics.Static, Shape: shape.Plane(), Liquid: &liquid}
}

// pool is 10 m square and 4 m deep, with its surface at y = 0.
func pool(x float32) physics.BodyDef {
	return physics.BodyDef{Motion: physics.Static, Shape: shape.Box(vec.XYZ(10, 4, 10)), Position: vec.XYZ(x, -2, 0), Liquid: &physics.Liquid{}}
}

func nearShare(t *testing.T, what string, got, want, tolerance float32) {
	t.Helper()
	t.Logf("%s is off by %.3f%%", what, 100*(got/want-1))
	if !(vec.Abs(got/want-1) <= tolerance) {
		t.Errorf("%s is %g, want %g within %g%%", what, got, want, 100*tolerance)
	}
}

func TestBoxOfHalfTheDensityFloatsHalfUnderAndSleeps(t *testing.T) {
	for _, rate := range []int{20, 60, 200} {
		def := raft
		def.Position, def.Rotation = vec.XYZ(0, 1, 0), vec.AxisAngle(vec.XYZ(1, 0, 2), 0.2)
		w := newWorld(t, physics.Settings{TickRate: rate}, pool(0), def)
		run(w, 30)
		b := body(t, w, 2)
		nearShare(t, fmt.Sprint("the draught at ", rate, " Hz"), 0.15-b.Position.Y, 0.15, 0.01)
		if !b.Asleep {
			t.Errorf("at %d Hz the raft is awake, at %v and %v", rate, b.Velocity, b.AngularVelocity)
		}
	}
}

func TestEveryShapeDisplacesItsWeight(t *testing.T) {
	foam := namedShape{"foam sheet", shape.Box(vec.XYZ(1, 0.02, 2))}
	for _, solid := range append(solidShapes(), foam) {
		for _, density := range []float32{20, 700} {
			t.Run(fmt.Sprint(solid.name, " of ", density), func(t *testing.T) {
				def := at(solid.shape, 0, -2, 0)
				def.Density, def.Rotation = density, vec.AxisAngle(vec.XYZ(1, 2, 3), 1)
				w := newWorld(t, physics.Settings{}, sea(physics.Liquid{}), def)
				run(w, 60)
				nearShare(t, "the share under", w.Immersion(2).Share, density/1000, 0.01)
				if b := body(t, w, 2); !b.Asleep {
					t.Errorf("it is awake, at %v and %v", b.Velocity, b.AngularVelocity)
				}
			})
		}
	}
}

func TestLightRaftCarriesAHeavyLoad(t *testing.T) {
	light, crate := raft, at(cube, 0, 0.7, 0)
	light.Density, crate.Mass = 30, 564
	light.Shape = shape.Box(vec.XYZ(4, 0.3, 4))
	w := newWorld(t, physics.Settings{}, sea(physics.Liquid{}), light, crate)
	run(w, 30)
	nearShare(t, "the share under", w.Immersion(2).Share, (144+564)/4800.0, 0.01)
	if awake(w) > 0 {
		t.Error("the raft is awake")
	}
}

func TestPlankRightsItself(t *testing.T) {
	for _, axis := range []vec.Vec3{{X: 1}, {Z: 1}} { // on its edge, and on its end
		plank := physics.BodyDef{Shape: shape.Box(vec.XYZ(2, 0.08, 0.4)), Density: 600, Rotation: vec.AxisAngle(axis, 1.5)}
		w := newWorld(t, physics.Settings{}, sea(physics.Liquid{}), plank)
		run(w, 10)
		near(t, "the plank's normal", body(t, w, 2).Rotation.Rotate(vec.Vec3{Y: 1}).Abs(), vec.Vec3{Y: 1}, 0.005)
	}
}

func TestStoneReachesItsTerminalSpeed(t *testing.T) {
	for _, rate := range []int{20, 60, 200} {
		for name, c := range map[string]struct {
			radius, density float32
			liquid          physics.Liquid
		}{
			"stone in water": {0.1, 2600, physics.Liquid{Drag: 0.47}},
			"bubble":         {0.2, 1, physics.Liquid{}},
			"bead in syrup":  {0.01, 7800, physics.Liquid{Density: 1400, Viscosity: 50, Drag: 1e-9}},
		} {
			stone := at(shape.Sphere(c.radius), 0, -50, 0)
			stone.Density = c.density
			w := newWorld(t, physics.Settings{TickRate: rate}, sea(c.liquid), stone)
			run(w, 5)
			// The weight less the lift equals ½·ρ·Cd·A·v² + 6π·μ·r·v.
			density, drag, r := max(c.liquid.Density, 1000), c.liquid.Drag, c.radius
			if drag == 0 {
				drag = 1
			}
			net := (c.density - density) * stone.Shape.Volume() * 9.81
			a, b := 0.5*density*drag*vec.Pi*r*r, 6*vec.Pi*c.liquid.Viscosity*r
			want := -2 * net / (b + vec.Sqrt(b*b+4*a*vec.Abs(net)))
			nearShare(t, fmt.Sprint("the speed of the ", name, " at ", rate, " Hz"), body(t, w, 2).Velocity.Y, want, 0.01)
		}
	}
}

func TestRaftDriftsWithTheCurrent(t *testing.T) {
	for _, current := range []vec.Vec3{{X: 2, Z: -1}, {X: 0.1}} {
		w := newWorld(t, physics.Settings{}, sea(physics.Liquid{Current: current}), raft)
		run(w, 30)
		t.Logf("off by %.3f%%", 100*body(t, w, 2).Velocity.Sub(current).Len()/current.Len())
		near(t, "the raft's velocity", body(t, w, 2).Velocity, current, 0.01*current.Len())
		near(t, "the current there", w.Immersion(2).Current, current, 0)
	}
}

func TestStoneSleepsOnARiverBed(t *testing.T) {
	river, stone := sea(physics.Liquid{Current: vec.Vec3{X: 1}}), at(cube, 0, 1, 0)
	river.Position.Y, stone.Density = 3, 2600
	w := newWorld(t, physics.Settings{}, floor, river, stone)
	run(w, 5)
	if awake(w) > 0 {
		t.Error("the stone is awake")
	}
}

func TestRaftFollowsTheWaterLevel(t *testing.T) {
	w := newWorld(t, physics.Settings{}, pool(0), raft)
	run(w, 3)
	must(t, w.Teleport(1, vec.At(vec.Vec3{Y: -1})))
	run(w, 10)
	near(t, "the raft after a flood", body(t, w, 2).Position, vec.Vec3{Y: 1}, 0.01)
	must(t, w.Edit(1, func(d *physics.BodyDef) { d.Motion, d.Velocity = physics.Kinematic, vec.Vec3{Y: -0.02} }))
	run(w, 10)
	near(t, "the raft on an ebb", body(t, w, 2).Position, vec.Vec3{Y: 0.8}, 0.01)
	must(t, w.Remove(1))
	run(w, 1)
	near(t, "the raft's velocity with no water", body(t, w, 2).Velocity, vec.Vec3{Y: -9.83}, 0.01)
}

func TestPoolsEndAtTheirSides(t *testing.T) {
	astride, beside, below, proof := raft, raft, raft, raft
	astride.Position.X, beside.Position.X, below.Position.Y, proof.Position.Z = 5.3, -6.01, -4.2, 3
	proof.Filter.Ignore = 1
	w := newWorld(t, physics.Settings{}, pool(0), pool(10), astride, beside, below, proof)
	if wet := w.Immersion(3); wet.Liquid != 2 || wet.Density != 1000 || vec.Abs(wet.Share-0.5) > 1e-5 {
		t.Errorf("astride two pools, the immersion is %+v", wet)
	}
	near(t, "the centre of the part in the second pool", w.Immersion(3).Center, vec.XYZ(5.65, -0.075, 0), 1e-4)
	w.Step()
	for id := physics.BodyID(4); id <= 7; id++ {
		if b, found := w.Body(id); w.Immersion(id) != (physics.Immersion{}) || found && b.Velocity.Y > -0.16 {
			t.Errorf("body %d is wet: %+v", id, w.Immersion(id))
		}
	}
	run(w, 3)
	near(t, "the raft astride two pools", body(t, w, 3).Position, astride.Position, 1e-3)
}

func TestBadLiquidsAreRefused(t *testing.T) {
	nan := float32(math.NaN())
	for want, def := range map[string]physics.BodyDef{
		"cannot be dynamic":   {Shape: cube, Liquid: &physics.Liquid{}},
		"not a sphere":        {Shape: ball, Motion: physics.Static, Liquid: &physics.Liquid{}},
		"density is -1":       sea(physics.Liquid{Density: -1}),
		"viscosity is NaN":    sea(physics.Liquid{Viscosity: nan}),
		"drag is 1001":        sea(physics.Liquid{Drag: 1001}),
		"liquid's current is": sea(physics.Liquid{Current: vec.Vec3{X: nan}}),
	} {
		if err := def.Check(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("the error is %v, want one that says %q", err, want)
		}
	}
}

func TestExtremeLiquidsAndForcesStayFinite(t *testing.T) {
	shapes := []*shape.Shape{shape.Sphere(geom.MinSize), shape.Box(vec.XYZ(1e5, 1, 1e5)), shape.Cone(1, 1), shape.Capsule(1e-3, 100), shape.Sphere(1e5)}
	for seed := range uint64(400) {
		r := rand.New(rand.NewPCG(seed, 1))
		pick := func(values ...float32) float32 { return values[r.IntN(len(values))] }
		liquid := sea(physics.Liquid{
			Density: pick(1e-30, 1000, limits.MaxLiquidDensity), Viscosity: pick(0, limits.MaxViscosity),
			Drag: pick(1e-30, limits.MaxDrag), Current: scatter(r, pick(0, limits.MaxSpeed)),
		})
		def := physics.BodyDef{
			Shape: shapes[r.IntN(len(shapes))], Mass: pick(limits.MinMass, 1, limits.MaxMass), Rotation: randomPose(r).Rotation,
			Velocity: scatter(r, pick(0, limits.MaxSpeed)), AngularVelocity: scatter(r, pick(0, limits.MaxAngularSpeed)),
			GravityScale: new(pick(1, 0, -limits.MaxGravityScale)), CenterOfMass: new(scatter(r, pick(0, geom.MaxSize))),
			Forces: []physics.Force{{Name: "a", Vector: scatter(r, pick(0, limits.MaxForce)), At: new(scatter(r, geom.MaxSize))}},
		}
		settings := physics.Settings{TickRate: int(pick(1, 60, limits.MaxTickRate)), Gravity: &vec.Vec3{Y: pick(-9.81, -limits.MaxGravity)}}
		w := newWorld(t, settings, liquid, liquid, def)
		for range 20 {
			w.Step()
			b, wet := body(t, w, 3), w.Immersion(3)
			if !b.Pose().Finite() || !b.Velocity.Finite() || !b.AngularVelocity.Finite() || !vec.Finite(wet.Share) || !wet.Center.Finite() {
				t.Fatalf("seed %d: the body is %+v, with the immersion %+v", seed, b, wet)
			}
		}
	}
}

func TestFloatingAndHoldingAForceDoNotAllocate(t *testing.T) {
	w := newWorld(t, physics.Settings{}, pool(0), raft)
	motor := physics.Force{Name: "motor", Vector: vec.Vec3{X: 100}, Local: true, At: &vec.Vec3{Z: 1}}
	tick := func() {
		must(t, w.SetForce(2, motor))
		w.Step()
		w.Immersion(2)
	}
	for range 10 {
		tick()
	}
	if allocations := testing.AllocsPerRun(60, tick); allocations > 0 || awake(w) == 0 {
		t.Errorf("a tick allocates %g times, with %d bodies awake", allocations, awake(w))
	}
}
