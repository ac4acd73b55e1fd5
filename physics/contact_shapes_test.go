package physics_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

type namedShape struct {
	name  string
	shape *shape.Shape
}

// terrain returns a square height field.
func terrain(cells int, pitch float32, height func(x, z float32) float32) *shape.Shape {
	heights, half := make([]float32, (cells+1)*(cells+1)), float32(cells)*pitch/2
	for i := range heights {
		heights[i] = height(float32(i%(cells+1))*pitch-half, float32(i/(cells+1))*pitch-half)
	}
	return shape.HeightField(heights, cells+1, pitch, pitch)
}

// levelGrounds returns each kind of ground, 24 m across with its top at y = 0.
func levelGrounds() []namedShape {
	field := terrain(96, 0.25, func(_, _ float32) float32 { return 0 })
	return []namedShape{
		{"box", shape.Compound(shape.Part{Shape: shape.Box(vec.XYZ(24, 1, 24)), Position: vec.Vec3{Y: -0.5}})},
		{"plane", shape.Plane()},
		{"mesh", shape.Mesh(field.Triangles())},
		{"height field", field},
	}
}

func prism(sides int, radius, halfHeight float32) *shape.Shape {
	var points []vec.Vec3
	for i := range sides {
		sin, cos := vec.SinCos(float32(i) * 2 * vec.Pi / float32(sides))
		points = append(points, vec.XYZ(radius*sin, halfHeight, radius*cos), vec.XYZ(radius*sin, -halfHeight, radius*cos))
	}
	return shape.Hull(points)
}

func solidShapes() []namedShape {
	r := rand.New(rand.NewPCG(1, 1))
	rock := make([]vec.Vec3, 24)
	for i := range rock {
		rock[i] = vec.XYZ(r.Float32()-0.5, r.Float32()-0.5, r.Float32()-0.5)
	}
	return []namedShape{
		{"sphere", ball},
		{"capsule", pill},
		{"box", cube},
		{"tapered capsule", shape.TaperedCapsule(0.4, 0.2, 0.4)},
		{"cylinder", shape.Cylinder(0.4, 0.5)},
		{"coin", shape.Cylinder(0.5, 0.05)},
		{"cone", shape.Cone(0.4, 0.5)},
		{"hull", shape.Hull(rock)},
		{"compound", shape.Compound(
			shape.Part{Shape: shape.Cylinder(0.1, 0.4)},
			shape.Part{Shape: shape.Box(vec.XYZ(0.6, 0.3, 0.3)), Position: vec.Vec3{Y: 0.5}},
			shape.Part{Shape: shape.Sphere(0.2), Position: vec.Vec3{Y: -0.5}},
		)},
	}
}

func groundOf(s *shape.Shape) physics.BodyDef {
	return physics.BodyDef{Motion: physics.Static, Shape: s}
}

// lowestPoint returns the height of the lowest vertex of a body as it is drawn.
func lowestPoint(b physics.Body) float32 {
	vertices, _ := b.Shape.Triangles()
	lowest := b.Center.Y
	for _, v := range vertices {
		lowest = min(lowest, b.Pose().Apply(v).Y)
	}
	return lowest
}

func TestEveryShapeFallsAsleepOnEveryGround(t *testing.T) {
	draggy := &shape.Material{Friction: 0.6, RollingResistance: 0.05} // or round shapes would roll for ever
	for _, ground := range levelGrounds() {
		for _, solid := range solidShapes() {
			t.Run(solid.name+" on "+ground.name, func(t *testing.T) {
				def := at(solid.shape, 0.1, 1.5, 0.2)
				def.Rotation, def.Material = vec.AxisAngle(vec.XYZ(1, 2, 3), 1), draggy
				w := newWorld(t, physics.Settings{}, groundOf(ground.shape), def)
				run(w, 12)
				b := body(t, w, 2)
				if lowest := lowestPoint(b); !b.Asleep || lowest < -0.003 || lowest > 0.008 {
					t.Errorf("asleep is %t, with the lowest point at %g, velocity %v and spin %v", b.Asleep, lowest, b.Velocity, b.AngularVelocity)
				}
			})
		}
	}
}

func TestCylinderRollsSmoothlyDownASlope(t *testing.T) {
	const radius, slope, seconds = 0.4, 0.2, 2
	sin, cos := vec.SinCos(slope)
	gravity := vec.XYZ(9.81*sin, -9.81*cos, 0)
	for _, ground := range levelGrounds() {
		t.Run(ground.name, func(t *testing.T) {
			def := at(shape.Cylinder(radius, 0.5), -3, radius, 0.1)
			def.Rotation = vec.AxisAngle(vec.Vec3{X: 1}, vec.Pi/2)
			w := newWorld(t, physics.Settings{Gravity: &gravity}, groundOf(ground.shape), def)
			run(w, 0.25)
			height, bump := body(t, w, 2).Position.Y, float32(0)
			for range int((seconds - 0.25) * 60) {
				w.Step()
				bump = max(bump, vec.Abs(body(t, w, 2).Position.Y-height))
			}
			b, speed := body(t, w, 2), gravity.X*2/3*seconds
			t.Logf("speed off by %.3f%%, height varies by %.3f mm", 100*(b.Velocity.X/speed-1), 1000*bump)
			near(t, "the velocity", b.Velocity, vec.Vec3{X: speed}, 0.005*speed)
			near(t, "the spin", b.AngularVelocity, vec.Vec3{Z: -speed / radius}, 0.005*speed/radius)
			if bump > 2e-4 {
				t.Errorf("the axle rose or fell by %g m", bump)
			}
		})
	}
}

func TestFineMeshHasNoSeams(t *testing.T) {
	field := terrain(120, 0.1, func(_, _ float32) float32 { return 0 })
	mesh := shape.Mesh(field.Triangles())
	for _, solid := range []namedShape{{"ball", ball}, {"box", cube}, {"cylinder", shape.Cylinder(0.5, 0.5)}, {"prism", prism(6, 0.5, 0.5)}} {
		for _, velocity := range []vec.Vec3{{X: 8}, {X: 6, Z: -6}, {X: 1, Z: 0.3}} {
			t.Run(fmt.Sprint(solid.name, velocity), func(t *testing.T) {
				ground, def := groundOf(mesh), at(solid.shape, -4, 0.5, 2)
				ground.Material, def.Material = &shape.Material{}, &shape.Material{}
				w := newWorld(t, physics.Settings{}, ground, def)
				run(w, 0.3)
				must(t, w.SetVelocity(2, velocity))
				var jolt float32
				for range 60 {
					w.Step()
					b := body(t, w, 2)
					jolt = max(jolt, b.Velocity.Sub(velocity).Len(), b.AngularVelocity.Len()*0.5)
				}
				t.Logf("the worst change of speed is %.3f mm/s", 1000*jolt)
				if jolt > 0.005 {
					t.Errorf("the speed changed by %g m/s", jolt)
				}
			})
		}
	}
}

func TestStacksOfCylindersAndHullsStand(t *testing.T) {
	const height = 8
	for _, solid := range []namedShape{
		{"cylinders", shape.Cylinder(0.5, 0.25)}, {"tapered cylinders", shape.TaperedCylinder(0.5, 0.4, 0.25)}, {"prisms", prism(7, 0.5, 0.25)},
	} {
		for _, ground := range levelGrounds() {
			t.Run(solid.name+" on "+ground.name, func(t *testing.T) {
				defs := []physics.BodyDef{groundOf(ground.shape)}
				for i := range height {
					def := at(solid.shape, 0.03*float32(i%3), 0.25+0.5*float32(i), 0.02*float32(i%2))
					def.Rotation = vec.AxisAngle(vec.Vec3{Y: 1}, float32(i*i))
					defs = append(defs, def)
				}
				w := newWorld(t, physics.Settings{}, defs...)
				run(w, 6)
				near(t, "the top", body(t, w, height+1).Position, defs[height].Position, 0.025) // most of it is the give of eight contacts
				if awake(w) > 0 {
					t.Errorf("the stack is still awake, with its top moving at %v", body(t, w, height+1).Velocity)
				}
			})
		}
	}
}

func TestMixedHeapSettlesInARoughBowl(t *testing.T) {
	bowl := terrain(40, 0.4, func(x, z float32) float32 { return 0.08*(x*x+z*z) + 0.1*vec.Sin(3*x)*vec.Cos(2*z) })
	for _, ground := range []namedShape{{"height field", bowl}, {"mesh", shape.Mesh(bowl.Triangles())}} {
		t.Run(ground.name, func(t *testing.T) {
			solids, w := solidShapes(), newWorld(t, physics.Settings{}, groundOf(ground.shape))
			for i := range 36 {
				def := at(solids[i%len(solids)].shape, float32(i%4)*1.6-2.4, 3+float32(i/12)*1.8, float32(i/4%3)*1.6-1.6)
				def.Rotation, def.Material = vec.AxisAngle(vec.XYZ(1, 2, 3), float32(i)), &shape.Material{Friction: 0.6, RollingResistance: 0.05}
				add(t, w, def)
			}
			run(w, 15)
			for b := range w.Bodies() {
				if floor := 0.08*(b.Center.X*b.Center.X+b.Center.Z*b.Center.Z) - 0.1; b.ID > 1 && (!b.Asleep || b.Center.Y < floor) {
					t.Errorf("%v %d: asleep is %t at %v, with velocity %v", b.Shape.Kind(), b.ID, b.Asleep, b.Center, b.Velocity)
				}
			}
		})
	}
}

// BenchmarkStepOnMesh steps the same 100 bodies on the same hills, in a small
// mesh and in one of 500,000 triangles.
func BenchmarkStepOnMesh(b *testing.B) {
	for _, cells := range []int{50, 500} {
		b.Run(fmt.Sprint(2*cells*cells, " triangles"), func(b *testing.B) {
			hills := terrain(cells, 0.5, func(x, z float32) float32 { return 0.3 * vec.Sin(x) * vec.Cos(z) })
			w, solids := newWorld(b, physics.Settings{NoSleep: true}, groundOf(shape.Mesh(hills.Triangles()))), solidShapes()
			for i := range 100 {
				add(b, w, at(solids[i%len(solids)].shape, float32(i%10)*1.8-8, 1.2, float32(i/10)*1.8-8))
			}
			run(w, 1)
			var start physics.Snapshot
			w.Save(&start)
			for i := 0; b.Loop(); i++ {
				if i%120 == 0 {
					w.Restore(&start)
				}
				w.Step()
			}
		})
	}
}
