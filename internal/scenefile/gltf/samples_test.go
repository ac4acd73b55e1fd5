package gltf_test

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

// publicSamples holds other people's files, beside the checkout.
const publicSamples = "../../../../shared/data/gltf"

// rests checks the height of a body's top, by dropping a ball on it.
func rests(name string, top float32) func(testWorld) {
	return func(r testWorld) {
		at := r.body(name).Position
		id, _ := r.Add(physics.BodyDef{Shape: shape.Sphere(0.1), Position: xyz(at.X, top+0.3, at.Z)})
		ball, _ := r.run(0.5).Body(id)
		r.near("a ball dropped on "+name, ball.Position, xyz(at.X, top+0.1, at.Z), 0.01)
	}
}

// holdsTogether runs a scene, and checks each tick that its joints stay shut on their locked axes.
func holdsTogether(r testWorld, seconds float32) {
	for range int(seconds * 60) {
		r.Step()
		for j := range r.Joints() {
			r.within(j.Name+"'s gap", j.Measure(j.Locked&physics.LinearAxes), 0, 0.02)
			r.within(j.Name+"'s bend", j.Measure(j.Locked&physics.AngularAxes), 0, 0.05)
		}
	}
}

var samples = map[string]struct {
	bodies string // "": checked below
	check  func(testWorld)
}{
	"compound_trigger.gltf": {"CompoundTriggerL static sensor compound, SeparateTrigger static sensor box", func(r testWorld) {
		r.spans("CompoundTriggerL", xyz(-0.5, -0.5, -0.5), xyz(2.5, 3.5, 0.5))
	}},
	"dynamic_box.gltf": {"DynamicBox dynamic box", func(r testWorld) {
		r.near("the box", r.run(1).body("DynamicBox").Position, xyz(0, -4.905, 0), 1e-3)
	}},
	"dynamic_with_velocity.gltf": {"DynamicWithVelocity dynamic sphere", func(r testWorld) {
		r.near("the ball", r.run(1).body("DynamicWithVelocity").Position, xyz(1, 2-4.905, 3), 1e-3)
		r.near("its spin", r.body("DynamicWithVelocity").AngularVelocity, xyz(4, 5, 6), 1e-3)
	}},
	"indirect_children.gltf": {"KinematicDirect kinematic box, KinematicIndirect kinematic box, KinematicSameNode kinematic box, " +
		"TriggerDirect static sensor box, TriggerIndirect static sensor box, TriggerSameNode static sensor box", rests("KinematicIndirect", 0.5)},
	"static_body_motion.gltf":       {"StaticBodyMotion static box", rests("StaticBodyMotion", 1)},
	"static_compound_collider.gltf": {"StaticCompoundCollider static box", rests("StaticCompoundCollider", 1)},
	"static_with_trigger.gltf":      {"StaticBox static box, TriggerShape static sensor sphere", rests("StaticBox", 0.5)},
	"trigger_box.gltf":              {"TriggerBox static sensor box", func(r testWorld) { r.spans("TriggerBox", xyz(-0.5, -0.5, -0.5), xyz(0.5, 0.5, 0.5)) }},
	"two_boxes.gltf":                {"StaticBody static box, TriggerBody static sensor box", rests("StaticBody", 0.5)},
	"ramp_gravity.glb": {"RampGravityCollider static mesh, RampGravity static sensor compound", func(r testWorld) {
		id, _ := r.Add(physics.BodyDef{Shape: shape.Sphere(0.1), Position: xyz(0, 0, -2)})
		ball, _ := r.run(0.2).Body(id)
		r.near("the velocity of a ball beside the wall", ball.Velocity, xyz(0, 0, -9.8*0.2), 0.01)
	}},
	"pendulum_balls.gltf": {"TopBody static box, Ball1 dynamic sphere, Ball2 dynamic sphere, Ball3 dynamic sphere", func(r testWorld) {
		holdsTogether(r, 0.9)
		r.within("the speed of the middle ball, once struck", r.body("Ball1").Velocity.Len(), 0.3, 5)
		holdsTogether(r, 4)
	}},
	"simple_joint.gltf": {"BodyA dynamic compound, BodyB dynamic compound, FloorBody static box", func(r testWorld) {
		holdsTogether(r, 0.5)
		r.within("the height of the rod that lands on the floor", r.body("BodyB").Position.Y, 0.17, 0.25)
		r.within("that of the rod that swings over the edge", r.body("BodyA").Position.Y, -0.1, 0.12)
		holdsTogether(r, 2.5)
	}},
	"weld_joint.gltf": {"BodyA dynamic compound, BodyB dynamic compound, FloorBody static box", func(r testWorld) {
		holdsTogether(r, 3)
		r.within("the distance between the rods", r.body("BodyA").Position.Sub(r.body("BodyB").Position).Len(), 0.452, 0.462)
	}},
	"slider_ball.gltf": {"SliderLine static box, Ball dynamic sphere", func(r testWorld) {
		holdsTogether(r, 1)
		r.near("the ball after 1 s", r.body("Ball").Position, xyz(0.25, 0, 0), 0.01)
		r.near("the ball at its stop", r.run(2).body("Ball").Position, xyz(1, 0, 0), 0.01)
	}},
	"box_collider.gltf":           {"BoxShape static box", rests("BoxShape", 0.5)},
	"default_box.gltf":            {"DefaultBoxShape static box", rests("DefaultBoxShape", 0.5)},
	"sphere_collider.gltf":        {"SphereShape static sphere", rests("SphereShape", 0.5)},
	"capsule_collider.gltf":       {"CapsuleShape static capsule", rests("CapsuleShape", 1)},
	"cylinder_collider.gltf":      {"CylinderShape static cylinder", rests("CylinderShape", 1)},
	"convex_hull.gltf":            {"ConvexHullShape static hull", fillsItsAccessor},
	"convex_hull_only.gltf":       {"ConvexHullShape static hull", fillsItsAccessor},
	"concave_trimesh.gltf":        {"ConcaveTrimeshShape static mesh", fillsItsAccessor},
	"concave_trimesh_only.gltf":   {"ConcaveTrimeshShape static mesh", fillsItsAccessor},
	"Box With Spaces.gltf":        {"Cube static mesh", rests("Cube", 1)},
	"SimpleSparseAccessor.gltf":   {"node0 static mesh", func(r testWorld) { r.spans("node0", vec.Vec3{}, xyz(6, 4, 0)) }},
	"TriangleWithoutIndices.gltf": {"node0 static mesh", func(r testWorld) { r.spans("node0", vec.Vec3{}, xyz(1, 1, 0)) }},
	"OrientationTest.glb": {"", func(r testWorld) {
		for _, pair := range []string{"X1", "X2", "Y1", "Y2", "Z1", "Z2"} { // each arrow points at its target
			arrow := r.body("Arrow" + pair)
			low, high := r.extent("Target" + pair)
			points, _ := arrow.Shape.Triangles()
			gap := float32(100)
			for _, p := range points {
				gap = min(gap, arrow.Pose().Apply(p).Sub(low.Lerp(high, 0.5)).Len())
			}
			r.within("the gap at arrow "+pair, gap, 0, 0.9)
		}
	}},
}

// fillsItsAccessor checks a file's one body against the bounds that the file states for its first mesh.
func fillsItsAccessor(r testWorld) {
	var file struct {
		Accessors []struct{ Min, Max [3]float32 }
	}
	paths, _ := filepath.Glob(filepath.Join(publicSamples, "omi/shape/*", filepath.Base(r.Name())))
	if err := json.Unmarshal(readFile(r.T, paths[0]), &file); err != nil {
		r.Fatal(err)
	}
	low, high := file.Accessors[0].Min, file.Accessors[0].Max
	r.spans(r.scene.Bodies[0].Name, xyz(low[0], low[1], low[2]), xyz(high[0], high[1], high[2]))
}

func TestPublicSamplesBehave(t *testing.T) {
	if _, err := os.Stat(publicSamples); err != nil {
		t.Skipf("the public samples are absent: %v", err)
	}
	err := filepath.WalkDir(publicSamples, func(path string, entry fs.DirEntry, err error) error {
		if extension := filepath.Ext(path); extension != ".gltf" && extension != ".glb" {
			return err
		}
		t.Run(entry.Name(), func(t *testing.T) {
			s, err := scene.Open(path)
			r, want := begin(t, s, err), samples[entry.Name()]
			if want.bodies != "" {
				r.holds(want.bodies)
			}
			if want.check == nil {
				t.Skip("it loads, but its behaviour is not recorded")
			}
			want.check(r)
		})
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}
