package physics_test

import (
	"math/rand/v2"
	"testing"

	"github.com/entrain/entrain/internal/worldsync"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

func crouching(intent physics.AvatarIntent) physics.AvatarIntent {
	intent.Crouch = true
	return intent
}

func headHeight(b physics.Body) float32 {
	_, high := b.Shape.Bounds()
	return b.Position.Y + high.Y
}

func TestAvatarCrouchesThroughATunnel(t *testing.T) {
	atEachRate(t, func(t *testing.T, s physics.Settings) {
		w := newWorld(t, s, person(0, 0, 0), floor, slab(2, 1.2, -2, 6, 1.4, 2))
		between(t, "way while standing", moveAvatarFor(t, w, 1, east(6)).Position.X, 1.6, 1.7)
		onFloor := func(b physics.Body, a physics.Avatar) {
			if a.Ground != 2 || vec.Abs(b.Position.Y-myMiddle) > 0.002 || b.Position.X > 2 && b.Position.X < 6 && !a.Crouching {
				t.Fatalf("it is at %v, with %+v", b.Position, a)
			}
		}
		b := moveAvatarFor(t, w, 0.8, crouching(east(6)), onFloor)
		between(t, "speed", b.Velocity.X, 2.99, 3.01)
		between(t, "height of its head", headHeight(b), 1.078, 1.082)
		if b := moveAvatarFor(t, w, 2, physics.AvatarIntent{}, onFloor); !b.Asleep || b.Mass != myMass {
			t.Errorf("idle in the tunnel, it is %+v", b)
		}
		b = moveAvatarFor(t, w, 2, east(6), onFloor)
		between(t, "speed beyond it", b.Velocity.X, 5.99, 6.01)
		between(t, "height of its head beyond it", headHeight(b), 1.798, 1.802)
		if b := moveAvatarFor(t, w, 2, crouching(physics.AvatarIntent{})); !b.Asleep {
			t.Error("holding a crouch keeps it awake")
		}
	})
}

func TestAvatarStandsUpOnlyWhereThereIsRoom(t *testing.T) {
	eachMoverSeed(t, func(t *testing.T, random *rand.Rand, s physics.Settings) {
		height := 0.1 * vec.Exp(drawFrom(random, 0, 4.6))
		radius := height * drawFrom(random, 0.1, 0.3)
		def := at(shape.Capsule(radius, height/2-radius), 0, height/2, 0)
		def.Avatar = &physics.AvatarDef{Crouching: true, CrouchHeight: drawFrom(random, 2*radius, 0.7*height), StepHeight: radius}
		wall := slab(radius, 0, -height, height, 2*height, height)
		for _, room := range []float32{drawFrom(random, 0.72, 0.98), 1.01} {
			underside := vec.Pose{Position: vec.Vec3{Y: room * height}, Rotation: vec.Quat{X: 1}}
			_, ceiling := paving(random.IntN(4), underside, vec.XYZ(1, 0.02, 1).Scale(height), 2, 2)
			w := newWorld(t, s, append([]physics.BodyDef{def, floor, wall}, ceiling...)...)
			moveAvatarFor(t, w, 0.2, crouching(east(0.5)))
			b := moveAvatarFor(t, w, 0.2, physics.AvatarIntent{})
			want := def.Avatar.CrouchHeight
			if room > 1 {
				want = height
			}
			between(t, "share of the right height", headHeight(b)/want, 0.98, 1.02)
		}
	})
}

func TestCrouchIsInKeyframesSnapshotsAndReplication(t *testing.T) {
	defs := []physics.BodyDef{person(0, 0, 0), floor, person(5, 0, 0)}
	w, base, client := newWorld(t, physics.Settings{}, defs...), newWorld(t, physics.Settings{}, defs...), newWorld(t, physics.Settings{}, defs...)
	if format := w.AppendKeyframe(nil, nil)[0]; format != 1 {
		t.Errorf("with nobody crouching, the format is %d", format)
	}
	var standing physics.Snapshot
	w.Save(&standing)
	moveAvatarFor(t, w, 0.2, crouching(east(1)))
	w.Rebase()
	for _, from := range []*physics.World{nil, base} {
		data := w.AppendKeyframe(nil, from)
		loaded, err := physics.LoadKeyframe(data, from)
		must(t, err)
		if loaded.Hash() != w.Hash() || headHeight(body(t, loaded, me)) > 1.1 || headHeight(body(t, loaded, 3)) < 1.79 {
			t.Error("the keyframe gives another world")
		}
		between(t, "height after standing up", headHeight(moveAvatarFor(t, loaded, 0.1, east(1))), 1.79, 1.81)
		data[0] = 1
		if _, err := physics.LoadKeyframe(data, from); err == nil {
			t.Error("format 1 holds a crouch")
		}
	}
	must(t, worldsync.Of(client).LoadExact(worldsync.Of(w).AppendExact(nil, []uint64{1})))
	between(t, "height from the exact state", headHeight(body(t, client, me)), 1.07, 1.09)
	client.Restore(&standing)
	must(t, worldsync.Of(client).LoadDefinition(1, worldsync.Of(w).AppendDefinition(nil, 1, base), base))
	between(t, "height from the definition", headHeight(body(t, client, me)), 1.07, 1.09)

	w.Restore(&standing)
	if w.Hash() != base.Hash() {
		t.Error("a restore leaves it crouching")
	}
}

func TestCrouchingAvatarHasNoObstacleOverhead(t *testing.T) {
	w := newWorld(t, physics.Settings{}, slab(-2, 1.2, -2, 2, 1.4, 2))
	for crouches, want := range map[bool]int{false: 1, true: 0} {
		def := person(0, 0, 0)
		def.Avatar.Crouching = crouches
		if found, err := w.AppendObstacles(nil, def, 0, 9); err != nil || len(found) != want {
			t.Errorf("with Crouching %v it finds %v (%v)", crouches, found, err)
		}
	}
}
