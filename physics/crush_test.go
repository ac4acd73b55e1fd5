package physics_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

// grounds returns static bodies of each kind, so wide, whose tops are at y = 0.
func grounds(width float32) []physics.BodyDef {
	static := func(name string, s *shape.Shape, y float32) physics.BodyDef {
		return physics.BodyDef{Name: name, Motion: physics.Static, Shape: s, Position: vec.XYZ(0, y, 0)}
	}
	var corners []vec.Vec3
	for i := range 8 {
		corners = append(corners, vec.XYZ(float32(i&1)-0.5, -0.01*float32(i>>1&1), float32(i>>2)-0.5).Scale(width))
	}
	field := static("height field", shape.HeightField(make([]float32, 25), 5, width/4, width/4), 0)
	return []physics.BodyDef{
		static("box", shape.Box(vec.XYZ(width, 1, width)), -0.5),
		static("thin box", shape.Box(vec.XYZ(width, 0.002, width)), -0.001),
		static("hull", shape.Hull(corners), 0),
		static("mesh", sheet(width, 4), 0),
		field,
	}
}

func crushesOf(w *physics.World) []physics.Crush {
	crushes, _ := w.AppendCrushes(nil) // the engine is native
	return crushes
}

func TestLiftLeavesAnAvatarOnTheFloor(t *testing.T) {
	for _, ground := range grounds(18) {
		for _, gap := range []float32{0.6, 0.1} {
			lift := physics.BodyDef{Motion: physics.Kinematic, Shape: shape.Box(vec.XYZ(3, 0.2, 3)), Position: vec.XYZ(0, 3.1, 0)}
			w := newWorld(t, physics.Settings{}, ground, lift, person(0.3, 0, 0))
			lowest, fastest := float32(0.9), float32(0)
			move := func(speed, seconds float32) {
				must(t, w.SetVelocity(2, vec.XYZ(0, speed, 0)))
				for range int(vec.Round(seconds * 60)) {
					w.Step()
					b := body(t, w, 3)
					lowest, fastest = min(lowest, b.Position.Y), max(fastest, b.Velocity.Len())
				}
			}
			move(-1, 1.1)
			if crushes := crushesOf(w); len(crushes) != 0 {
				t.Errorf("%s: before the lift arrives, got %v", ground.Name, crushes)
			}
			move(-1, 1.9-gap)
			move(0, 1.5)
			w = reloaded(t, w)
			crushes := crushesOf(w)
			if len(crushes) != 1 || crushes[0].Body != 3 || crushes[0].By != 2 || vec.Abs(crushes[0].Depth-(1.8-gap)) > 0.01 || awake(w) != 0 {
				t.Fatalf("%s, gap %v: got %v, with %d awake", ground.Name, gap, crushes, awake(w))
			}
			near(t, "the normal", crushes[0].Normal, vec.XYZ(0, -1, 0), 1e-3)
			move(1, 3-gap)
			near(t, ground.Name+": the avatar", body(t, w, 3).Position, vec.XYZ(0.3, 0.9, 0), 0.002)
			if crushes := crushesOf(w); lowest < 0.889 || fastest > 1 || len(crushes) != 0 {
				t.Errorf("%s, gap %v: it sank to %v, reached %v m/s, and ends with %v", ground.Name, gap, lowest, fastest, crushes)
			}
		}
	}
}

// pressScene is a wall (1), a presser (2), and bodies between them (3 and on).
type pressScene struct {
	*physics.World
	frame       vec.Quat // from a scene in which the wall is a floor
	size, speed float32
	victims     int
	about       string
}

type presserKind int

const (
	liftPresser presserKind = iota
	heavyPresser
	motorPresser
)

func newPressScene(t *testing.T, random *rand.Rand, kind presserKind) pressScene {
	t.Helper()
	s := pressScene{size: logUniform(random, 0.01, 10), speed: logUniform(random, 0.1, 30), victims: 1 + random.IntN(3)/2*random.IntN(3)}
	s.speed = max(s.speed, s.size/2)
	size, rate, side := s.size, 30+random.IntN(171), random.IntN(3)
	s.frame = vec.AxisAngle(vec.XYZ(0, 0, 1), float32(side)*vec.Pi/2)
	wall := grounds(max(200*size, 400))[random.IntN(5)]
	shapeKind := random.IntN(5)
	victim := []*shape.Shape{
		shape.Sphere(size / 2), shape.Box(vec.XYZ(size, size, size)), shape.Capsule(size/4, size/4), shape.Cylinder(size/2, size/2),
		shape.Box(vec.XYZ(3*size, size, 2*size)),
	}[shapeKind]
	material := &shape.Material{Friction: []float32{0, 0.5, 0.5}[random.IntN(3)], Restitution: []float32{0, 0, 0.5}[random.IntN(3)]}
	wall.Material = material
	thickness, tilt := size*logUniform(random, 0.2, 4), float32(random.IntN(2))*0.1*random.Float32()
	presser := physics.BodyDef{
		Shape: shape.Box(vec.XYZ(6*size, thickness, 6*size)), Material: material, Velocity: vec.XYZ(0, -s.speed, 0),
		Position: vec.XYZ(0, (float32(s.victims)+0.25)*size+thickness/2, 0), Rotation: vec.AxisAngle(vec.XYZ(1, 0, 0), tilt),
	}
	mass := 1000 * size * size * size
	switch kind {
	case liftPresser:
		presser.Motion = physics.Kinematic
	case heavyPresser:
		presser.Mass, presser.Locked = mass*logUniform(random, 1e3, 1e6), physics.AngularAxes
	case motorPresser:
		presser.Mass, presser.Velocity = mass*logUniform(random, 1, 100), vec.Vec3{}
	}
	defs := []physics.BodyDef{wall, presser}
	for i := range s.victims {
		defs = append(defs, physics.BodyDef{Shape: victim, Mass: mass, Material: material, Position: vec.XYZ(0.1*size, (float32(i)+0.5)*size, 0)})
	}
	for i := range defs {
		d := &defs[i]
		d.Position, d.Velocity, d.Rotation = s.frame.Rotate(d.Position), s.frame.Rotate(d.Velocity), s.frame.Mul(d.Rotation.Unit())
	}
	gravity := vec.XYZ(0, -9.81, 0)
	if side != 0 { // weak enough that small bodies are still there when the presser comes
		gravity = gravity.Scale(min(1, size))
	}
	s.World = newWorld(t, physics.Settings{TickRate: rate, Gravity: &gravity}, defs...)
	switch down := s.frame.Rotate(vec.XYZ(0, -1, 0)); {
	case kind == heavyPresser && side != 0:
		must(t, s.SetForce(2, physics.Force{Name: "press", Vector: down.Scale(min(1e15, 2*gravity.Len()*presser.Mass))}))
	case kind == motorPresser:
		_, err := s.AddJoint(physics.SliderJoint(0, 2, defs[1].Position, down).WithMotor(physics.LinearX, s.speed, 1e5*mass))
		must(t, err)
	}
	s.about = fmt.Sprintf("%d of shape %d, size %.3g, %v, against a %s on side %d; %.3g m/s, thickness %.3g, tilt %.2g, mass ratio %.3g, %d Hz",
		s.victims, shapeKind, size, *material, wall.Name, side, s.speed, thickness, tilt, presser.Mass/mass, rate)
	return s
}

// height returns how far a body's centre is in front of the wall.
func (s pressScene) height(t *testing.T, id physics.BodyID) float32 {
	t.Helper()
	return s.frame.Unrotate(body(t, s.World, id).Center).Y
}

func TestNothingIsPressedThroughStaticGeometry(t *testing.T) {
	for kind, name := range []string{"lift", "heavy body", "motor"} {
		t.Run(name, func(t *testing.T) {
			eachMotionSeed(t, 15, func(t *testing.T, random *rand.Rand) {
				s := newPressScene(t, random, presserKind(kind))
				t.Log("case:", s.about)
				// The presser goes on to well past the wall, if it can.
				steps := 40 + int(float32(s.victims+1)*s.size/s.speed/s.TimeStep())
				// A bounce gives twice the speed at which a body is struck. The presser may have fallen too.
				fastest := 2*(s.speed+vec.Sqrt(40*float32(s.victims+1)*s.size)) + 3
				if s.victims > 1 { // one may bounce another on
					fastest *= 2
				}
				for range steps {
					s.Step()
					fallen := s.Settings().Gravity.Len() * float32(s.Tick()) * s.TimeStep()
					for id := physics.BodyID(3); id < physics.BodyID(3+s.victims); id++ {
						if body(t, s.World, id).Position.Len() > max(90*s.size, 180) {
							return // it is near the wall's edge
						}
						if height := s.height(t, id); height < 0.1*s.size {
							t.Fatalf("on tick %d, body %d is %v of its size from the wall", s.Tick(), id, height/s.size)
						}
						if speed := body(t, s.World, id).Velocity.Len(); speed > fastest+fallen {
							t.Fatalf("on tick %d, body %d moves at %v m/s, over %v", s.Tick(), id, speed, fastest+fallen)
						}
					}
				}
			})
		})
	}
}

func TestSqueezedBodyStaysOnItsSideOfALift(t *testing.T) {
	eachMotionSeed(t, 15, func(t *testing.T, random *rand.Rand) {
		size, rate := logUniform(random, 0.05, 5), 30+random.IntN(171)
		up := float32(1 - 2*random.IntN(2)) // 1: the wall is a floor; -1: it is a ceiling
		count, wall := 1+random.IntN(2), grounds(40 * size)[random.IntN(4)]
		if up < 0 {
			wall.Position, wall.Rotation = wall.Position.Neg(), vec.AxisAngle(vec.XYZ(0, 0, 1), vec.Pi)
		}
		defs := []physics.BodyDef{wall, {
			Motion: physics.Kinematic, Shape: shape.Box(vec.XYZ(4, 0.25, 4).Scale(size)), Position: vec.XYZ(0, up*size*(float32(count)+0.125), 0),
		}}
		for i := range count {
			defs = append(defs, at(shape.Box(vec.XYZ(size, size, size)), 0, up*size*(float32(i)+0.5), 0))
		}
		w, seconds := newWorld(t, physics.Settings{TickRate: rate}, defs...), logUniform(random, 0.3, 2)
		t.Log("case:", count, "of size", size, "and a", wall.Name, up, "in", seconds, "s at", rate, "Hz")
		must(t, w.SetVelocity(2, vec.XYZ(0, -up*0.85*size/seconds, 0)))
		last, reported := physics.BodyID(2+count), false
		for range int(vec.Round(seconds / w.TimeStep())) {
			w.Step()
			crushed := slices.ContainsFunc(crushesOf(w), func(c physics.Crush) bool { return c.Body == last && c.By == 2 })
			if reported && !crushed {
				t.Fatalf("the report stops on tick %d, while the lift goes on", w.Tick())
			}
			reported = crushed
		}
		if !slices.ContainsFunc(crushesOf(w), func(c physics.Crush) bool { return c.Body == last && c.By == 2 && c.Depth > 0.8*size/float32(count+1) }) {
			t.Errorf("got the crushes %v", crushesOf(w))
		}
		must(t, w.SetVelocity(2, body(t, w, 2).Velocity.Neg()))
		run(w, seconds)
		must(t, w.SetVelocity(2, vec.Vec3{}))
		run(w, 1)
		for id := physics.BodyID(3); id <= last; id++ {
			near(t, "a crate", body(t, w, id).Position, defs[id-1].Position, 0.05*size)
		}
		if len(crushesOf(w)) != 0 {
			t.Errorf("afterwards, got the crushes %v", crushesOf(w))
		}
	})
}

func TestHeavyBodyRestsOnWhatItCrushes(t *testing.T) {
	for _, ratio := range []float32{20, 1e3, 1e5, 1e8} {
		for _, height := range []float32{0, 3} {
			light, heavy := at(cube, 0, 0.5, 0), at(shape.Box(vec.XYZ(2, 1, 2)), 0, 1.5+height, 0)
			light.Mass, heavy.Mass = 1, ratio
			w := newWorld(t, physics.Settings{}, grounds(18)[3], light, heavy)
			run(w, 4)
			what := fmt.Sprintf("at %v to 1, from %v m: ", ratio, height)
			near(t, what+"the light body", body(t, w, 2).Position, light.Position, 0.02)
			near(t, what+"the heavy body", body(t, w, 3).Position, vec.XYZ(0, 1.5, 0), 0.03)
			crushes := crushesOf(w)
			if crushed := len(crushes) == 1 && crushes[0].Body == 2 && crushes[0].By == 3; crushed != (ratio > 150) || awake(w) != 0 {
				t.Errorf("%sgot the crushes %v, with %d awake", what, crushes, awake(w))
			}
			must(t, w.Remove(3))
			if len(crushesOf(w)) != 0 {
				t.Errorf("%sa removed body still crushes", what)
			}
			run(w, 1)
			near(t, what+"the freed body", body(t, w, 2).Position, light.Position, 0.02)
		}
	}
}

func TestPushingIsNotCrushing(t *testing.T) {
	for _, degrees := range []float32{0, 25} {
		ramp := physics.BodyDef{Motion: physics.Static, Shape: shape.Plane(), Position: vec.XYZ(14, 0, 0), Rotation: vec.AxisAngle(vec.XYZ(0, 0, 1), degrees*vec.Pi/180)}
		ramp.Position.Y = -0.01
		defs := onFloor(ramp, physics.BodyDef{Motion: physics.Kinematic, Shape: shape.Box(vec.XYZ(1, 60, 60)), Position: vec.XYZ(-1.2, 0, 0), Velocity: vec.XYZ(5, 0, 0)})
		for i := range 8 {
			crate := at(cube, float32(i), 0.5, 0)
			crate.Mass = float32(10 + 10*i)
			defs = append(defs, crate)
		}
		w := newWorld(t, physics.Settings{}, defs...)
		crushed := 0
		for range 240 {
			w.Step()
			crushed += len(crushesOf(w))
		}
		for id := physics.BodyID(4); id <= 11; id++ {
			if ahead := body(t, w, id).Position.X - body(t, w, 3).Position.X; ahead < 0.95 {
				t.Errorf("at %v°, crate %d is %v m ahead of the blade's middle", degrees, id, ahead)
			}
		}
		// The row's blow on the ramp may crush a crate for a moment.
		if crushes := crushesOf(w); len(crushes) != 0 || crushed > int(degrees/5) {
			t.Errorf("at %v°, got %d crushes on the way, and %v at the end", degrees, crushed, crushes)
		}
	}
}

func TestTwoDoorsHoldABodyBetweenThem(t *testing.T) {
	door := func(side float32) physics.BodyDef {
		return physics.BodyDef{Motion: physics.Kinematic, Shape: shape.Box(vec.XYZ(0.1, 4, 4)), Position: vec.XYZ(side, 2, 0), Velocity: vec.XYZ(-side, 0, 0)}
	}
	w := newWorld(t, physics.Settings{}, floor, door(1), door(-1), person(0, 0, 0))
	run(w, 0.95)
	if crushes := crushesOf(w); len(crushes) != 2 || crushes[0].By != 2 || crushes[1].By != 3 {
		t.Errorf("got the crushes %v", crushes)
	}
	must(t, w.SetVelocity(2, vec.XYZ(1, 0, 0)))
	must(t, w.SetVelocity(3, vec.XYZ(-1, 0, 0)))
	run(w, 1)
	near(t, "the avatar", body(t, w, 4).Position, vec.XYZ(0, 0.9, 0), 0.05)
}

func TestCrushesFollowSnapshotsAndKeyframes(t *testing.T) {
	eachMotionSeed(t, 6, func(t *testing.T, random *rand.Rand) {
		s := newPressScene(t, random, presserKind(random.IntN(3)))
		var snapshot physics.Snapshot
		for range 12 {
			run(s.World, 4*s.TimeStep())
			loaded := reloaded(t, s.World)
			crushes := crushesOf(s.World)
			s.Save(&snapshot)
			run(s.World, 3*s.TimeStep())
			s.Restore(&snapshot)
			if !slices.Equal(crushesOf(s.World), crushes) || !slices.Equal(crushesOf(loaded), crushes) {
				t.Fatalf("%v became %v when restored, and %v when loaded", crushes, crushesOf(s.World), crushesOf(loaded))
			}
			s.Step()
			loaded.Step()
			if loaded.Hash() != s.Hash() {
				t.Fatalf("the loaded world differs on tick %d", s.Tick())
			}
		}
	})
}

func TestCrushingAllocatesNothing(t *testing.T) {
	lift := physics.BodyDef{Motion: physics.Kinematic, Shape: cube, Position: vec.XYZ(0, 1.5, 0), Velocity: vec.XYZ(0, -0.2, 0)}
	w := newWorld(t, physics.Settings{}, floor, lift, at(cube, 0, 0.5, 0))
	run(w, 1)
	count := 0
	allocations := testing.AllocsPerRun(20, func() {
		w.Step()
		var room [4]physics.Crush
		crushes, _ := w.AppendCrushes(room[:0])
		count += len(crushes)
	})
	if allocations != 0 || count != 21 {
		t.Errorf("got %v allocations a step, and %d crushes", allocations, count)
	}
}

func TestHeavyCompoundCrushesOnTiles(t *testing.T) {
	half := shape.Box(vec.XYZ(0.5, 1, 1))
	halves := shape.Compound(shape.Part{Shape: half, Position: vec.XYZ(-0.25, 0, 0)}, shape.Part{Shape: half, Position: vec.XYZ(0.25, 0, 0)})
	tile := func(x float32) physics.BodyDef {
		return physics.BodyDef{Motion: physics.Static, Shape: shape.Box(vec.XYZ(4, 0.02, 4)), Position: vec.XYZ(x, -0.01, 0)}
	}
	for _, presser := range []*shape.Shape{shape.Box(vec.XYZ(2, 1, 2)), shape.Box(vec.XYZ(0.8, 1, 0.8))} {
		light, heavy := at(halves, 0, 0.5, 0), at(presser, 0, 2.5, 0)
		light.Mass, heavy.Mass = 1, 1e7
		w := newWorld(t, physics.Settings{}, tile(-2), tile(2), light, heavy)
		run(w, 3)
		near(t, "the light body", body(t, w, 3).Position, light.Position, 0.03)
		near(t, "the heavy body", body(t, w, 4).Position, vec.XYZ(0, 1.5, 0), 0.03)
	}
}
