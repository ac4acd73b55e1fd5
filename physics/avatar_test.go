package physics_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

const (
	me        physics.BodyID = 1
	myMiddle                 = 0.9 // m above my feet
	myMass                   = 80
	oneDegree                = vec.Pi / 180
)

// person has its feet at a point.
func person(x, y, z float32) physics.BodyDef {
	return physics.BodyDef{Shape: shape.Capsule(0.35, 0.55), Position: vec.XYZ(x, y+myMiddle, z), Mass: myMass, Avatar: &physics.AvatarDef{}}
}

// slab is a static box between two corners.
func slab(x0, y0, z0, x1, y1, z1 float32) physics.BodyDef {
	low, high := vec.XYZ(x0, y0, z0), vec.XYZ(x1, y1, z1)
	return physics.BodyDef{Motion: physics.Static, Shape: shape.Box(high.Sub(low)), Position: low.Lerp(high, 0.5)}
}

// incline is a plane through the origin that rises toward +X.
func incline(degrees float32) physics.BodyDef {
	return physics.BodyDef{Motion: physics.Static, Shape: shape.Plane(), Rotation: vec.AxisAngle(vec.XYZ(0, 0, 1), degrees*oneDegree)}
}

func east(speed float32) physics.AvatarIntent {
	return physics.AvatarIntent{Velocity: vec.Vec3{X: speed}}
}

// moveAvatarFor holds an intent for a time, and calls each, if given, after every step.
func moveAvatarFor(tb testing.TB, w *physics.World, seconds float32, intent physics.AvatarIntent, each ...func(physics.Body, physics.Avatar)) physics.Body {
	tb.Helper()
	for range int(vec.Round(seconds / w.TimeStep())) {
		must(tb, w.MoveAvatar(me, intent))
		w.Step()
		for _, watch := range each {
			a, _ := w.Avatar(me)
			watch(body(tb, w, me), a)
		}
	}
	return body(tb, w, me)
}

func atEachRate(t *testing.T, test func(*testing.T, physics.Settings)) {
	t.Helper()
	for _, rate := range []int{30, 60, 200} {
		t.Run(fmt.Sprint(rate, "Hz"), func(t *testing.T) { test(t, physics.Settings{TickRate: rate}) })
	}
}

func between(tb testing.TB, what string, got, lowest, highest float32) {
	tb.Helper()
	tb.Logf("%s: %v", what, got)
	if !(got >= lowest && got <= highest) {
		tb.Errorf("%s is %v, want %v to %v", what, got, lowest, highest)
	}
}

func TestAvatarReachesItsSpeedAndStops(t *testing.T) {
	atEachRate(t, func(t *testing.T, s physics.Settings) {
		s.NoSleep = true
		w := newWorld(t, s, person(0, 0, 0), floor)
		var last float32
		smooth := func(b physics.Body, a physics.Avatar) {
			gain := b.Velocity.X - last
			last = b.Velocity.X
			if gain < -1e-5 || gain > 30.01*w.TimeStep() || last > 5.0001 || vec.Abs(b.Velocity.Y) > 0.005 || a.Ground != 2 {
				t.Fatalf("tick %d: velocity %v after a gain of %v, on body %d", w.Tick(), b.Velocity, gain, a.Ground)
			}
		}
		between(t, "speed after 0.2 s", moveAvatarFor(t, w, 0.2, east(5), smooth).Velocity.X, 4.41, 4.43)
		b := moveAvatarFor(t, w, 0.8, east(5), smooth)
		between(t, "speed after 1 s", b.Velocity.X, 4.9999, 5.0001)
		between(t, "distance after 1 s", b.Position.X, 4.47, 4.51)
		near(t, "facing", b.Rotation.Rotate(vec.XYZ(0, 0, 1)), vec.XYZ(1, 0, 0), 0.002)
		stopped := moveAvatarFor(t, w, 1, physics.AvatarIntent{})
		between(t, "stopping distance", stopped.Position.X-b.Position.X, 0.48, 0.53)
		between(t, "creep in 10 s", moveAvatarFor(t, w, 10, physics.AvatarIntent{}).Position.Sub(stopped.Position).Len(), 0, 1e-5)
	})
}

func TestAvatarJumpsOncePerPress(t *testing.T) {
	atEachRate(t, func(t *testing.T, s physics.Settings) {
		w := newWorld(t, s, person(0, 0, 0), floor)
		var top float32
		b := moveAvatarFor(t, w, 1.5, physics.AvatarIntent{Jump: true}, func(b physics.Body, _ physics.Avatar) { top = max(top, b.Position.Y-myMiddle) })
		between(t, "height", top, 25/(2*9.81)-0.003, 25/(2*9.81)+0.003)
		near(t, "place with the button still held", b.Position, vec.XYZ(0, myMiddle, 0), 0.005)
		if !moveAvatarFor(t, w, 1, physics.AvatarIntent{}).Asleep {
			t.Error("it is idle, but awake")
		}
	})
}

func TestAvatarSteersInTheAirOnlyWithAirControl(t *testing.T) {
	for control, want := range map[float32]float32{0: 0, 0.1: 1.5} {
		def := person(0, 20, 0)
		def.Avatar.AirControl = control
		w := newWorld(t, physics.Settings{}, def)
		b := moveAvatarFor(t, w, 0.5, physics.AvatarIntent{Velocity: vec.XYZ(6, 6, 0), Jump: true})
		near(t, "velocity", b.Velocity, vec.XYZ(want, -9.81/2, 0), 1e-4)
	}
}

func TestAvatarCannotSpeedUpAboveItsTopSpeed(t *testing.T) {
	belt := slab(-100, -1, -100, 100, 0, 100)
	belt.Motion, belt.Velocity = physics.Kinematic, vec.XYZ(10, 0, 0)
	def := person(0, 0, 0)
	def.Velocity = vec.XYZ(10, 0, 15)
	w, last := newWorld(t, physics.Settings{}, def, belt), float32(15)
	b := moveAvatarFor(t, w, 2, east(100), func(b physics.Body, a physics.Avatar) {
		speed := b.Velocity.Sub(a.GroundVelocity).Len()
		if speed > max(last, 6.001) {
			t.Fatalf("it sped up from %v to %v", last, speed)
		}
		last = speed
	})
	near(t, "velocity", b.Velocity, vec.XYZ(16, 0, 0), 0.001)
}

func TestAvatarOnSlopes(t *testing.T) {
	atEachRate(t, func(t *testing.T, s physics.Settings) {
		s.NoSleep = true
		for _, degrees := range []float32{10, 30, 44} {
			w := newWorld(t, s, person(0, 0.35/vec.Cos(degrees*oneDegree)-0.35, 0), incline(degrees))
			start := moveAvatarFor(t, w, 0.5, physics.AvatarIntent{})
			between(t, "creep in 10 s", moveAvatarFor(t, w, 10, physics.AvatarIntent{}).Position.Sub(start.Position).Len(), 0, 1e-3)
			for _, speed := range []float32{6, -6} {
				b := moveAvatarFor(t, w, 1.2, east(speed), func(_ physics.Body, a physics.Avatar) {
					if a.Ground == 0 {
						t.Fatalf("it left a slope of %v°", degrees)
					}
				})
				between(t, "speed along the slope", b.Velocity.Len(), 5.99, 6.01)
			}
		}
		def := person(-3, 0, 0)
		def.Avatar.AirControl = 1
		w := newWorld(t, s, def, floor, incline(50))
		between(t, "height after running at 50°", moveAvatarFor(t, w, 4, east(6)).Position.Y-myMiddle, -0.01, 0.03)
		must(t, w.Teleport(me, vec.At(vec.XYZ(3, 5, 0))))
		between(t, "height after standing on 50°", moveAvatarFor(t, w, 3, east(6)).Position.Y-myMiddle, -0.01, 0.03)
	})
}

// stairs rise by six steps from X = 1, to a landing that ends at X = 40.
func stairs(rise, going float32, mesh bool) []physics.BodyDef {
	var defs []physics.BodyDef
	var vertices []vec.Vec3
	var indices []uint32
	for i := range 6 {
		x, y := 1+going*float32(i), rise*float32(i)
		defs = append(defs, slab(x, y, -2, 40, y+rise, 2))
		vertices = append(vertices, vec.XYZ(x, y, -2), vec.XYZ(x, y, 2), vec.XYZ(x, y+rise, -2), vec.XYZ(x, y+rise, 2))
	}
	if !mesh {
		return defs
	}
	vertices = append(vertices, vec.XYZ(40, 6*rise, -2), vec.XYZ(40, 6*rise, 2))
	for i := uint32(0); int(i)+3 < len(vertices); i += 2 {
		indices = append(indices, i, i+1, i+2, i+2, i+1, i+3)
	}
	return []physics.BodyDef{{Motion: physics.Static, Shape: shape.Mesh(vertices, indices)}}
}

func TestAvatarTakesStairs(t *testing.T) {
	atEachRate(t, func(t *testing.T, s physics.Settings) {
		for _, c := range []struct {
			rise, going, speed float32
			mesh               bool
		}{{0.18, 0.28, 1, false}, {0.18, 0.28, 4, false}, {0.34, 0.5, 3, false}, {0.18, 0.28, 3, true}} {
			w := newWorld(t, s, append([]physics.BodyDef{person(0, 0, 0), floor}, stairs(c.rise, c.going, c.mesh)...)...)
			var aloft float32
			watch := func(_ physics.Body, a physics.Avatar) {
				if a.Ground == 0 {
					aloft += w.TimeStep()
				}
			}
			seconds := 6 / c.speed
			b := moveAvatarFor(t, w, seconds, east(c.speed), watch)
			between(t, fmt.Sprint(c, " height"), b.Position.Y-myMiddle, 6*c.rise-0.005, 6*c.rise+0.005)
			between(t, fmt.Sprint(c, " distance"), b.Position.X, 5.4, 6)
			b = moveAvatarFor(t, w, seconds+0.3, east(-c.speed), watch)
			between(t, fmt.Sprint(c, " height after"), b.Position.Y-myMiddle, -0.005, 0.005)
			between(t, fmt.Sprint(c, " time in the air"), aloft, 0, 0)

			moveAvatarFor(t, w, (1.7-b.Position.X)/c.speed+0.2, east(c.speed))
			b = moveAvatarFor(t, w, 2, physics.AvatarIntent{})
			if !b.Asleep || b.Position.Y-myMiddle < c.rise {
				t.Errorf("%v: stopped half way, it is at %v, moving at %v", c, b.Position, b.Velocity)
			}
		}
		w := newWorld(t, s, person(0, 0, 0), floor, slab(1, 0, -2, 9, 0.37, 2))
		near(t, "place before too high a step", moveAvatarFor(t, w, 2, east(6)).Position, vec.XYZ(0.65, myMiddle, 0), 0.01)
	})
}

func TestAvatarKeepsToRollingGround(t *testing.T) {
	heights := make([]float32, 41*41)
	for i := range heights {
		heights[i] = 0.5 * vec.Sin(float32(i%41)) * vec.Cos(float32(i/41)*0.7)
	}
	hills := physics.BodyDef{Motion: physics.Static, Shape: shape.HeightField(heights, 41, 1, 1)}
	atEachRate(t, func(t *testing.T, s physics.Settings) {
		w := newWorld(t, s, person(-15, 0.6, -8), hills)
		moveAvatarFor(t, w, 1, physics.AvatarIntent{})
		b := moveAvatarFor(t, w, 5, physics.AvatarIntent{Velocity: vec.XYZ(5, 0, 3)}, func(b physics.Body, a physics.Avatar) {
			if a.Ground == 0 {
				t.Fatalf("it took off at %v", b.Position)
			}
		})
		between(t, "progress", b.Position.X+15, 22, 25)
	})
}

func TestAvatarClimbsALadder(t *testing.T) {
	ladder := slab(1.9, 0, -0.4, 2, 4, 0.4)
	ladder.Climbable = true
	atEachRate(t, func(t *testing.T, s physics.Settings) {
		w := newWorld(t, s, person(0, 0, 0), floor, ladder, slab(2, 0, -3, 20, 4, 3))
		between(t, "climbing speed", moveAvatarFor(t, w, 1, east(6)).Velocity.Y, 2.49, 2.51)
		hanging := moveAvatarFor(t, w, 2, physics.AvatarIntent{})
		if a, _ := w.Avatar(me); !a.Climbing || a.Ground != 3 || !hanging.Asleep {
			t.Errorf("left alone it has %+v, and is moving at %v", a, hanging.Velocity)
		}
		var halfWay physics.Snapshot
		w.Save(&halfWay)
		b := moveAvatarFor(t, w, 2, east(6))
		between(t, "height on the roof", b.Position.Y-myMiddle, 3.99, 4.01)
		between(t, "way along the roof", b.Position.X, 4, 12)
		w.Restore(&halfWay)
		between(t, "speed down", moveAvatarFor(t, w, 0.4, east(-6)).Velocity.Y, -2.51, -2.4)
		between(t, "way back from the foot", moveAvatarFor(t, w, 1.5, east(-6)).Position.X, -9, -2)
		w.Restore(&halfWay)
		between(t, "way after jumping off", moveAvatarFor(t, w, 2, physics.AvatarIntent{Jump: true}).Position.X, -4, -1)
		w.Restore(&halfWay)
		must(t, w.Edit(3, func(d *physics.BodyDef) { d.Climbable = false }))
		between(t, "height at a plain wall", moveAvatarFor(t, w, 2, east(6)).Position.Y-myMiddle, -0.01, 0.01)
	})
}

func TestAvatarRidesPlatforms(t *testing.T) {
	atEachRate(t, func(t *testing.T, s physics.Settings) {
		deck := physics.BodyDef{Motion: physics.Kinematic, Shape: shape.Cylinder(5, 0.25), Position: vec.XYZ(0, -0.25, 0)}
		w := newWorld(t, s, person(3, 0, 0), deck)
		if !moveAvatarFor(t, w, 1, physics.AvatarIntent{}).Asleep {
			t.Error("it is awake on a platform at rest")
		}
		place := func() vec.Vec3 { return body(t, w, 2).Pose().Unapply(body(t, w, me).Position) }
		must(t, w.SetAngularVelocity(2, vec.XYZ(0, 1, 0)))
		must(t, w.SetVelocity(2, vec.XYZ(1, 0.5, 0)))
		moveAvatarFor(t, w, 1, physics.AvatarIntent{})
		start := place()
		moveAvatarFor(t, w, 20, physics.AvatarIntent{})
		between(t, "drift in 20 s", place().Sub(start).Len(), 0, 0.01)

		must(t, w.SetVelocity(2, vec.XYZ(1, -2, 0)))
		moveAvatarFor(t, w, 1, physics.AvatarIntent{}, func(_ physics.Body, a physics.Avatar) {
			if a.Ground != 2 {
				t.Fatal("the lift dropped from under it")
			}
		})
	})
}

func TestAvatarPushesAndIsPushed(t *testing.T) {
	for mass, moves := range map[float32]bool{50: true, 2000: false} {
		crate := at(cube, 1.5, 0.5, 0)
		crate.Mass = mass
		w := newWorld(t, physics.Settings{}, person(0, 0, 0), floor, crate)
		moveAvatarFor(t, w, 2, east(3))
		if x := body(t, w, 3).Position.X; moves != (x > 4) || !moves && x > 1.6 {
			t.Errorf("it pushed %v kg to %v", mass, x)
		}
	}
	boulder := at(shape.Sphere(0.9), -3, 0.9, 0)
	boulder.Mass, boulder.Velocity = 500, vec.XYZ(8, 0, 0)
	w := newWorld(t, physics.Settings{}, person(0, 0, 0), floor, boulder)
	between(t, "way that a boulder shoves it", moveAvatarFor(t, w, 2, physics.AvatarIntent{}).Position.X, 1.5, 9)

	w = newWorld(t, physics.Settings{}, person(0, 0, 0), floor)
	moveAvatarFor(t, w, 0.2, east(1))
	must(t, w.ApplyImpulse(me, vec.XYZ(0, 2*myMass, 0)))
	between(t, "height after a blast", moveAvatarFor(t, w, 0.2, east(1)).Position.Y-myMiddle, 0.19, 0.21)
}

func TestWalkingPushesTheGroundBack(t *testing.T) {
	ice := floor
	ice.Material = &shape.Material{FrictionCombine: shape.CombineMinimum}
	sled := at(shape.Box(vec.XYZ(12, 0.2, 4)), 0, 0.1, 0)
	sled.Mass = 400
	w := newWorld(t, physics.Settings{}, person(-2, 0.2, 0), ice, sled)
	b := moveAvatarFor(t, w, 1, east(3))
	between(t, "relative speed", b.Velocity.X-body(t, w, 3).Velocity.X, 2.99, 3.01)
	between(t, "momentum", myMass*b.Velocity.X+400*body(t, w, 3).Velocity.X, -1, 1)

	sled.Mass = 2
	w = newWorld(t, physics.Settings{}, person(-2, 0.2, 0), floor, sled)
	between(t, "speed on a light board", moveAvatarFor(t, w, 1, east(3)).Velocity.X, 2.9, 3.01)
	near(t, "the board", body(t, w, 3).Position, sled.Position, 0.05)
}

func TestAvatarSwims(t *testing.T) {
	river := slab(-50, -6, -50, 50, 0, 50)
	atEachRate(t, func(t *testing.T, s physics.Settings) {
		river.Liquid = &physics.Liquid{}
		w := newWorld(t, s, person(0, 2, 0), river, slab(12, -6, -50, 50, 0.6, 50))
		b := moveAvatarFor(t, w, 9, physics.AvatarIntent{})
		between(t, "height of its head", b.Position.Y+myMiddle, 0.5, 0.6)
		if a, _ := w.Avatar(me); !a.Swimming || a.Ground != 0 || !b.Asleep {
			t.Errorf("afloat it has %+v, and moves at %v", a, b.Velocity)
		}
		between(t, "diving speed", moveAvatarFor(t, w, 1.2, physics.AvatarIntent{Velocity: vec.XYZ(0, -2, 0)}).Velocity.Y, -2, -1.5)

		river.Liquid.Current = vec.XYZ(0, 0, 1)
		must(t, w.Edit(2, func(d *physics.BodyDef) { d.Liquid = river.Liquid }))
		near(t, "velocity adrift", moveAvatarFor(t, w, 6, physics.AvatarIntent{}).Velocity, vec.XYZ(0, 0, 1), 0.02)
		near(t, "velocity across the current", moveAvatarFor(t, w, 2, east(6)).Velocity, vec.XYZ(2.5, 0, 1), 0.02)
		moveAvatarFor(t, w, 3.5, east(6))
		b = moveAvatarFor(t, w, 2, physics.AvatarIntent{Velocity: vec.XYZ(6, 0, 0), Jump: true})
		between(t, "height after a leap at the bank", b.Position.Y-myMiddle, 0.59, 0.61)
	})
}

func TestThrustLiftsAnAvatar(t *testing.T) {
	w := newWorld(t, physics.Settings{}, person(0, 0, 0), floor)
	moveAvatarFor(t, w, 0.2, east(1))
	must(t, w.SetForce(me, physics.Force{Name: "jet", Vector: vec.XYZ(0, (9.81+2)*myMass, 0)}))
	between(t, "height", moveAvatarFor(t, w, 1, east(1)).Position.Y-myMiddle, 0.99, 1.01)
}

// Stairs are taken by moving the avatar, which must never put it inside something, or fling it.
func TestAvatarRoamsRubble(t *testing.T) {
	core := shape.Capsule(0.29, 0.55)
	for seed := range uint64(12) {
		random := rand.New(rand.NewPCG(seed, 7))
		defs := []physics.BodyDef{person(0, 2, 0), floor, slab(2, 1.95, -6, 6, 2.2, 6)}
		for range 40 {
			rock := physics.BodyDef{Motion: physics.Static, Shape: solids[random.IntN(len(solids))], Position: scatter(random, 1).Mul(vec.XYZ(5, 0.3, 5))}
			if random.IntN(2) == 0 {
				rock.Rotation = vec.AxisAngle(scatter(random, 1), random.Float32())
			}
			defs = append(defs, rock)
		}
		w := newWorld(t, physics.Settings{TickRate: []int{30, 60, 200}[seed%3]}, defs...)
		for range 40 {
			wanted := scatter(random, 6).Sub(body(t, w, me).Position)
			moveAvatarFor(t, w, 0.4, physics.AvatarIntent{Velocity: wanted, Jump: random.IntN(5) == 0}, func(b physics.Body, _ physics.Avatar) {
				inside, err := w.AppendOverlaps(nil, core, b.Pose(), physics.Query{Ignore: me})
				must(t, err)
				if len(inside) > 0 || b.Velocity.Len() > 12 {
					t.Fatalf("seed %d, tick %d: it is at %v, moving at %v, and inside %v", seed, w.Tick(), b.Position, b.Velocity, inside)
				}
			})
		}
	}
}

func TestAvatarDoesNotStepUpIntoACeiling(t *testing.T) {
	w := newWorld(t, physics.Settings{}, person(0, 0, 0), floor, slab(1, 0, -2, 9, 0.3, 2), slab(-2, 1.9, -2, 9, 2, 2))
	b := moveAvatarFor(t, w, 2, east(6), func(b physics.Body, _ physics.Avatar) {
		if head := b.Position.Y + myMiddle; head > 1.91 {
			t.Fatalf("its head is at %v", head)
		}
	})
	between(t, "way", b.Position.X, 0.6, 0.8)
}

func TestAvatarRunsOffALedgeWithoutSnagging(t *testing.T) {
	w := newWorld(t, physics.Settings{}, person(0, 0, 0), slab(-1, -9, -2, 5, 0, 2))
	var dip float32
	b := moveAvatarFor(t, w, 1.5, east(6), func(b physics.Body, a physics.Avatar) {
		if a.Ground != 0 {
			dip = myMiddle - b.Position.Y
		}
	})
	between(t, "dip before it falls", dip, 0, 0.11)
	between(t, "speed in the air", b.Velocity.X, 5.99, 6.01)
}
