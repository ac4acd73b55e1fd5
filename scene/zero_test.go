package scene

import (
	"testing"

	"github.com/entrain/entrain/vec"
)

const spinner = `{"asset":{"version":"2.0"},"extensions":{"KHR_implicit_shapes":{"shapes":[{"type":"box"}]}},
"nodes":[{"name":"Disc","extensions":{"KHR_physics_rigid_bodies":{"motion":{"angularVelocity":[0,2,0]},"collider":{"geometry":{"shape":0}}}}}]}`

func TestAnIncludeCanSetZero(t *testing.T) {
	dir := t.TempDir()
	save(t, dir, "spinner.gltf", spinner)
	const all = `{ name = "*", climbable = true, forces = [{ name = "fan", vector = [0, 1, 0] }] }`

	_, w := openBeside(t, dir, `include = [{ file = "spinner.gltf", body = [`+all+`, { name = "Disc", kind = "disc" }] }]`)
	if d := bodyNamed(t, w, "Disc"); d.AngularVelocity != vec.XYZ(0, 2, 0) || !d.Climbable || len(d.Forces) != 1 {
		t.Errorf("keys that are left out changed the body to %+v", d)
	}
	_, w = openBeside(t, dir, `include = [{ file = "spinner.gltf", body = [`+all+`, { name = "Disc", angular_velocity = [0, 0, 0], climbable = false, forces = [] }] }]`)
	if d := bodyNamed(t, w, "Disc"); d.AngularVelocity != (vec.Vec3{}) || d.Climbable || len(d.Forces) != 0 {
		t.Errorf("zeros left the body as %+v", d)
	}
}

func TestOneCornerOfTheBoundsLeavesTheOtherOpen(t *testing.T) {
	far := vec.XYZ(1e6, 1e6, 1e6)
	for keys, want := range map[string][2]vec.Vec3{
		"":                      {},
		"lowest = [0, 0, 0]":    {{}, far},
		"lowest = [-9, -1, -9]": {vec.XYZ(-9, -1, -9), far},
		"highest = [9, 20, 9]":  {far.Neg(), vec.XYZ(9, 20, 9)},
	} {
		s, _ := openBeside(t, t.TempDir(), "game = \"walk\"\n[updates]\n"+keys)
		if got := [2]vec.Vec3{s.Updates.Lowest, s.Updates.Highest}; got != want {
			t.Errorf("%q gives %v, want %v", keys, got, want)
		}
	}
}
