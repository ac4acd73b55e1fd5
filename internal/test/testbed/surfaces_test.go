package testbed_test

import (
	"testing"
	"time"

	"github.com/entrain/entrain/control"
	"github.com/entrain/entrain/internal/test/meshes"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

func walkingScene(mode scene.Mode) *scene.Scene {
	sc := &scene.Scene{Name: "works", Game: "walk", Mode: mode, Spawns: []vec.Pose{vec.At(vec.XYZ(0, 0.9, 0))}}
	sc.Add(physics.BodyDef{Motion: physics.Static, Shape: shape.Plane()})
	return sc
}

func TestClientsGetConveyorsOneWaySurfacesAndMovingMeshes(t *testing.T) {
	inEachMode(t, func(t *testing.T, pen *scene.Scene) {
		sc := walkingScene(pen.Mode)
		belt := physics.BodyDef{
			Motion: physics.Kinematic, Shape: shape.Box(vec.XYZ(6, 0.2, 2)), Position: vec.XYZ(0, 1, 5),
			SurfaceVelocity: vec.Vec3{X: 3}, OneWay: vec.Vec3{Y: 1},
		}
		beltID := sc.Add(belt)
		cup := sc.Add(physics.BodyDef{Shape: shape.Mesh(meshes.Cup(4).Scaled(vec.XYZ(2, 0.5, 2)).Data()), Position: vec.XYZ(-2, 1.1, 5)})
		r := newRig(t, sc)
		player := r.join(roundTrip(100 * ms))
		r.run(5 * time.Second)
		seen := player.Match().World()
		if def, _ := seen.Def(beltID); def.SurfaceVelocity != belt.SurfaceVelocity || def.OneWay != belt.OneWay {
			t.Errorf("the client's belt has the velocity %v and the direction %v", def.SurfaceVelocity, def.OneWay)
		}
		if b, _ := seen.Body(cup); b.Shape.Kind() != shape.KindMesh || b.Position.X < 3 {
			t.Errorf("the client's cup is a %v at %v", b.Shape.Kind(), b.Position)
		}
		r.converge()
	})
}

func TestAFilterJointKeepsPredictionAndInterest(t *testing.T) {
	sc := walkingScene(scene.Authoritative)
	sc.Updates.InterestRadius = 20
	far := sc.Add(physics.BodyDef{Shape: shape.Box(vec.XYZ(1, 1, 1)), Position: vec.XYZ(100, 0.5, 0)})
	ghost := sc.Add(physics.BodyDef{Shape: shape.Box(vec.XYZ(1, 2, 4)), Position: vec.XYZ(3, 1, 0)})
	sc.Joints = append(sc.Joints, physics.FilterJoint(ghost, far))
	r := newRig(t, sc)
	player := r.join(roundTrip(150 * ms))
	r.run(2 * time.Second)
	r.converge()

	avatar := r.ball(player)
	_, err := r.Sector.Match().World().AddJoint(physics.FilterJoint(avatar, ghost))
	r.must(err)
	r.run(time.Second)
	corrections := player.Stats().Corrections
	r.must(player.SetInput(avatar, control.Stick{X: 1}))
	r.run(1500 * ms)
	if _, known := player.Match().World().Body(far); known {
		t.Error("the client was sent a body outside its interest")
	}
	if at := r.position(avatar); at.X < 5 || !player.Simulates(avatar) || player.Stats().Corrections != corrections {
		t.Errorf("the avatar is at %v after %d corrections, and predicted is %v", at, player.Stats().Corrections-corrections, player.Simulates(avatar))
	}
}
