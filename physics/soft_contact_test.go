package physics_test

import (
	"testing"

	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

func TestAWalkerPassesThroughACurtain(t *testing.T) {
	for _, speed := range []float32{1.5, 6} {
		w := newWorld(t, physics.Settings{}, floor)
		id, walker := addSoft(t, w, curtain(20)), addWalker(t, w, -2)
		rest, lifted, deepest := softCenter(w, id), float32(0), float32(0)
		for range int(6 / speed * 60) {
			walk(t, w, walker, speed)
			center := body(t, w, walker).Position
			for _, p := range w.AppendSoftPoints(nil, id) {
				off := p.Sub(center)
				off.Y -= vec.Clamp(off.Y, -0.6, 0.6)
				deepest, lifted = max(deepest, 0.3-off.Len()), max(lifted, p.X)
			}
		}
		if x := body(t, w, walker).Position.X; x < 2.5 || deepest > 0.005 || lifted < 1 {
			t.Errorf("at %v m/s the walker got to %v, drew the curtain %v m, and had it %v m inside", speed, x, lifted, deepest)
		}
		must(t, w.Remove(walker))
		run(w, 15)
		near(t, "the curtain afterwards", softCenter(w, id), rest, 0.05)
		if !softBody(t, w, id).Asleep {
			t.Error("the curtain is still awake")
		}
	}
}

func TestAWalkerKicksAJelly(t *testing.T) {
	for _, def := range []physics.SoftDef{jelly(), physics.SoftBall(vec.XYZ(0, 0.515, 0), 0.5, 6)} {
		w := newWorld(t, physics.Settings{}, floor)
		def.Mass, def.Stiffness = 30, 5000
		id, walker := addSoft(t, w, def), addWalker(t, w, -3)
		run(w, 1.5)
		volume, shapeBefore, slowest := softVolume(w, id), ropeLength(w.AppendSoftPoints(nil, id)), float32(5)
		for tick := range 50 {
			walk(t, w, walker, 5)
			if tick > 25 {
				slowest = min(slowest, body(t, w, walker).Velocity.X)
			}
		}
		ahead := softCenter(w, id).X - body(t, w, walker).Position.X
		must(t, w.Remove(walker))
		run(w, 4)
		shapeAfter := ropeLength(w.AppendSoftPoints(nil, id))
		if slowest > 4.9 || ahead < 0.5 || softCenter(w, id).X < 2 || vec.Abs(softVolume(w, id)/volume-1) > 0.01 || vec.Abs(shapeAfter/shapeBefore-1) > 0.03 {
			t.Errorf("a %v slowed the walker to %v m/s, kept %v m ahead, and ended at %v", def.Form, slowest, ahead, softCenter(w, id))
		}
	}
}

func TestSoftCollisionsKeepMomentum(t *testing.T) {
	for _, radius := range []float32{0.05, 0.4} { // The first fits between the points.
		w := newWorld(t, weightless, physics.BodyDef{Shape: shape.Sphere(radius), Position: vec.XYZ(-2, 0.6, 0.15), Velocity: vec.XYZ(4, 0, 0), Mass: 10})
		def := jelly()
		def.Mass = 50
		id := addSoft(t, w, def)
		run(w, 2)
		before := softCenter(w, id)
		run(w, 1)
		velocity := softCenter(w, id).Sub(before)
		near(t, "momentum", velocity.Scale(50).AddScaled(body(t, w, 1).Velocity, 10), vec.XYZ(40, 0, 0), 0.2)
		if velocity.X < 0.6 || body(t, w, 1).Position.X > softCenter(w, id).X-1 {
			t.Errorf("a ball of radius %v is at %v, and left the jelly moving at %v", radius, body(t, w, 1).Position, velocity)
		}
	}
}

func TestSoftFrictionFollowsCoulomb(t *testing.T) {
	for _, slope := range []float32{0.4, 0.7} {
		gravity := vec.XYZ(slope, -1, 0).Scale(8)
		w := newWorld(t, physics.Settings{Gravity: &gravity}, floor)
		def := physics.Cloth(vec.XYZ(0, 0.015, 0), vec.XYZ(1, 0, 0), vec.XYZ(0, 0, 1), 8, 8)
		def.Drag = new(float32)
		id := addSoft(t, w, def)
		run(w, 1)
		near(t, "the cloth after a second", softCenter(w, id), vec.XYZ(0.5+4*max(slope-0.5, 0), 0.015, 0.5), 0.01)
	}
}

func TestClothRestsOnEveryShape(t *testing.T) {
	for _, s := range append(solids[:len(solids):len(solids)], surfaces...) {
		w := newWorld(t, physics.Settings{}, physics.BodyDef{Shape: s, Motion: physics.Static, Material: &shape.Material{Friction: 3}})
		id := addSoft(t, w, physics.Cloth(vec.XYZ(-1, 1, -1), vec.XYZ(2.2, 0, 0), vec.XYZ(0, 0, 2.2), 16, 16))
		run(w, 1.2)
		top := float32(-9)
		for _, p := range w.AppendSoftPoints(nil, id) {
			top = max(top, p.Y)
		}
		if top < -0.1 {
			t.Errorf("on a %v, the cloth's top has fallen to %v", s.Kind(), top)
		}
	}
}

func TestDrapedClothFallsAsleep(t *testing.T) {
	for _, s := range []*shape.Shape{cube, ball} {
		for _, motion := range []physics.Motion{physics.Static, physics.Dynamic} {
			w := newWorld(t, physics.Settings{}, floor, physics.BodyDef{Shape: s, Position: vec.XYZ(0, 0.5, 0), Motion: motion, Mass: 20, AngularDamping: 3})
			id := addSoft(t, w, physics.Cloth(vec.XYZ(-1.03, 1.1, -0.98), vec.XYZ(2, 0, 0), vec.XYZ(0, 0, 2), 12, 12))
			run(w, 12)
			if !softBody(t, w, id).Asleep || softCenter(w, id).Y < 0.4 {
				t.Errorf("over a %v %v, its middle is at %v, and asleep is %v", motion, s.Kind(), softCenter(w, id), softBody(t, w, id).Asleep)
			}
		}
	}
}

func TestARopeOverABarCarriesTwoWeights(t *testing.T) {
	bar := physics.BodyDef{Shape: shape.Box(vec.XYZ(0.05, 0.05, 4)), Motion: physics.Static, Position: vec.XYZ(0.04, -0.06, 0)}
	weight := func(x float32) physics.BodyDef {
		return physics.BodyDef{Shape: pill, Position: vec.XYZ(x, 0, 0), Mass: 5, LinearDamping: 2, AngularDamping: 2}
	}
	w := newWorld(t, physics.Settings{}, bar, weight(-2), weight(2))
	id := addSoft(t, w, physics.Rope(vec.XYZ(-2, 0, 0), vec.XYZ(2, 0, 0), 30).WithPins(2, 0).WithPins(3, 29))
	run(w, 8)
	between(t, "the weights' mean height", (body(t, w, 2).Position.Y+body(t, w, 3).Position.Y)/2, -2.1, -1.85)
	between(t, "the rope's length", ropeLength(w.AppendSoftPoints(nil, id)), 3.99, 4.08)
}

func TestAHammockHoldsACrate(t *testing.T) {
	w := newWorld(t, physics.Settings{}, physics.BodyDef{Shape: shape.Box(vec.XYZ(0.5, 0.5, 0.5)), Position: vec.XYZ(0, 0.6, 0), Mass: 20, LinearDamping: 1, AngularDamping: 1})
	def := physics.Cloth(vec.XYZ(-1, 0, -1), vec.XYZ(2, 0, 0), vec.XYZ(0, 0, 2), 16, 16)
	for row := 1; row < 15; row++ {
		def = def.WithPins(0, 16*row, 16*row+15)
	}
	addSoft(t, w, def.WithPins(0, def.Row(0)...).WithPins(0, def.Row(15)...))
	run(w, 12)
	near(t, "the crate", body(t, w, 1).Position, vec.XYZ(0, 0, 0), 0.1)
	if awake(w) > 0 {
		t.Errorf("the crate still moves at %v", body(t, w, 1).Velocity)
	}
}

func TestAnAvatarPassesACurtainAndKicksAJelly(t *testing.T) {
	atEachRate(t, func(t *testing.T, s physics.Settings) {
		w, def := newWorld(t, s, person(-2, 0, 0), floor), jelly()
		def.Origin.X, def.Mass, def.Stiffness = 3, 30, 5000
		drape, wobbler := addSoft(t, w, curtain(12)), addSoft(t, w, def)
		moveAvatarFor(t, w, 0.8, east(4))
		between(t, "the curtain's middle", softCenter(w, drape).X, 0.3, 1.5)
		between(t, "the avatar's place", moveAvatarFor(t, w, 1, east(4)).Position.X, 3, 5.2)
		between(t, "the jelly's lead", softCenter(w, wobbler).X-body(t, w, me).Position.X, 0.5, 2)
	})
}

func TestAnAvatarJumpsOnAJellyAndWalksOff(t *testing.T) {
	w := newWorld(t, physics.Settings{}, person(0, 0.7, 0), floor)
	addSoft(t, w, physics.SoftBox(vec.XYZ(0, 0.315, 0), vec.XYZ(2, 0.6, 2), 5))
	between(t, "its feet on the jelly", moveAvatarFor(t, w, 4, east(0)).Position.Y-myMiddle, 0.3, 0.63)
	between(t, "its feet in a jump", moveAvatarFor(t, w, 0.5, physics.AvatarIntent{Jump: true}).Position.Y-myMiddle, 1.2, 2.2)
	moveAvatarFor(t, w, 2, east(0))
	between(t, "its place after a walk", moveAvatarFor(t, w, 2, east(2)).Position.X, 2, 4.1)
}
