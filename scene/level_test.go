package scene

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/vec"
)

// rock is a model with no physics: a tetrahedron with its corners at the origin and 1 m along each axis.
const rock = `{"asset":{"version":"2.0"},"nodes":[{"mesh":0}],"meshes":[{"primitives":[{"attributes":{"POSITION":0},"indices":1}]}],
"accessors":[{"bufferView":0,"componentType":5126,"type":"VEC3","count":4},{"bufferView":0,"byteOffset":48,"componentType":5121,"type":"SCALAR","count":12}],
"bufferViews":[{"buffer":0,"byteLength":60}],"buffers":[{"byteLength":60,"uri":"../rock.bin"}]}`

const (
	zero, one = "\x00\x00\x00\x00", "\x00\x00\x80\x3f"
	rockData  = zero + zero + zero + one + zero + zero + zero + one + zero + zero + zero + one + "\x00\x02\x01\x00\x01\x03\x00\x03\x02\x01\x02\x03"
)

func save(t *testing.T, dir, name, content string) string {
	path := filepath.Join(dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

func modelFolder(t *testing.T) string {
	dir := t.TempDir()
	save(t, dir, "yard.gltf", readText(t, "../examples/level/yard.gltf"))
	save(t, dir, "props/rock.gltf", rock)
	save(t, dir, "rock.bin", rockData)
	return dir
}

func openBeside(t *testing.T, dir, text string) (*Scene, *physics.World) {
	t.Helper()
	s, err := Open(save(t, dir, "level.toml", text))
	if err != nil {
		t.Fatal(err)
	}
	w, err := s.Build()
	if err != nil {
		t.Fatal(err)
	}
	return s, w
}

func bodyNamed(t *testing.T, w *physics.World, name string) physics.BodyDef {
	t.Helper()
	id, _ := w.Find(name)
	def, found := w.Def(id)
	if !found {
		t.Fatalf("there is no body %q", name)
	}
	return def
}

func wantNear(t *testing.T, got, want vec.Vec3) {
	t.Helper()
	if got.Sub(want).Len() > 0.01 {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestGuideExamples(t *testing.T) {
	blocks := regexp.MustCompile("(?s)```toml\r?\n(.*?)```").FindAllStringSubmatch(readText(t, "../docs/levels.md"), -1)
	dir := modelFolder(t)
	s, w := openBeside(t, dir, blocks[0][1])
	if !bodyNamed(t, w, "Ladder").Climbable || bodyNamed(t, w, "Pool").Liquid == nil || len(s.Play.Lifts) != 1 || s.Game != "walk" {
		t.Error("the first example lacks its ladder, water, lift or game")
	}
	wantEqual(t, s.Spawns, []vec.Pose{vec.At(vec.XYZ(0, 1, 8))})

	s, w = openBeside(t, dir, blocks[1][1])
	wantNear(t, bodyNamed(t, w, "yard4/Tower").Position, vec.XYZ(24, 1.5, 29))
	prop := bodyNamed(t, w, "rock")
	wantNear(t, prop.Shape.Size(), vec.XYZ(0.5, 0.5, 0.5))
	if prop.Motion != physics.Dynamic || prop.Look.Model == "" || s.Play.Body.Look.Model == "" || len(s.Spawns) != 4 {
		t.Errorf("the second example has the prop %+v and %d spawn points", prop, len(s.Spawns))
	}
	wantEqual(t, len(s.Art.files), 3) // two models and the index
}

func TestPlacedCopiesBehaveAlike(t *testing.T) {
	_, w := openBeside(t, modelFolder(t), `include = [
		{ file = "yard.gltf", name = "a" },
		{ file = "yard.gltf", name = "b", position = [100, 5, 0], rotation = { y = "90deg" } }]`)
	for range 30 {
		w.Step()
	}
	placed := vec.Pose{Position: vec.XYZ(100, 5, 0), Rotation: vec.AxisAngle(vec.XYZ(0, 1, 0), vec.Pi/2)}
	for _, name := range []string{"Gate", "Crate"} {
		wantNear(t, bodyNamed(t, w, "b/"+name).Position, placed.Apply(bodyNamed(t, w, "a/"+name).Position))
	}
	if gate := bodyNamed(t, w, "a/Gate").Position; gate.Z > -0.3 {
		t.Errorf("the gate has not swung: it is at %v", gate)
	}
}

func TestIncludeFaults(t *testing.T) {
	dir := modelFolder(t)
	save(t, dir, "broken.gltf", `{"asset":{"version":"2.0"},"nodes":[{"mesh":4}]}`)
	for text, want := range map[string]string{
		`file = "none.glb"`:     `:2: include 1: file: cannot read "none.glb"`,
		`file = "../yard.gltf"`: "out of the scene's folder",
		`file = "level.toml"`:   "is not a .gltf or .glb file",
		`file = "level.blend"`:  "export it as glTF",
		`file = "broken.gltf"`:  "broken.gltf: nodes[0].mesh is 4",
		"file = 'yard.gltf'\nbody = [{ name = 'Lader', climbable = true }]":                                    `did you mean "Ladder"?`,
		"file = 'yard.gltf'\nmotion = 'dynamic'":                                                               "has physics of its own",
		"file = 'yard.gltf'\nrepeat = { count = [999, 999, 999], step = [1, 1, 1] }":                           "over the limit of 65536",
		"file = 'yard.gltf'\n[[include]]\nfile = 'yard.gltf'\n[[lift]]\nbody = 'Gate'\nto = [0,0,0]\ntime = 1": "more than one body",
	} {
		if _, err := Open(save(t, dir, "level.toml", "[[include]]\n"+text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\ngives %v, not %q", text, err, want)
		}
	}
}

// blocks returns a level of static boxes, each given as its middle and its size.
func blocks(boxes ...[6]float32) string {
	var nodes []string
	for _, b := range boxes {
		nodes = append(nodes, fmt.Sprintf(`{"translation":[%v,%v,%v],"scale":[%v,%v,%v],"extensions":{"OMI_physics_body":{"collider":{"shape":0}}}}`,
			b[0], b[1], b[2], b[3], b[4], b[5]))
	}
	return `{"asset":{"version":"2.0"},"shapes":[{"type":"box"}],"nodes":[` + strings.Join(nodes, ",") + "]}"
}

func TestSpawnPointsAreFound(t *testing.T) {
	for name, c := range map[string]struct {
		level         string
		floor, lowest float32
	}{
		"beside a tower":   {blocks([6]float32{0, -0.5, 0, 30, 1, 30}, [6]float32{0, 5, 0, 4, 10, 4}), 0, -1},
		"under a roof":     {blocks([6]float32{0, -0.5, 0, 30, 1, 30}, [6]float32{0, 4, 0, 32, 1, 32}), 0, -1},
		"far off and high": {blocks([6]float32{500, 99.5, -300, 10, 1, 10}), 100, 99},
		"on small islands": {blocks([6]float32{-200, 2, 3, 1, 2, 1}, [6]float32{200, 2, -41, 1, 2, 1}), 3, 1},
	} {
		s, err := Parse("level.gltf", []byte(c.level))
		if err != nil {
			t.Fatal(err)
		}
		for _, spawn := range s.Spawns {
			if feet := spawn.Position.Y - 0.9; feet < c.floor || feet > c.floor+0.1 {
				t.Errorf("%s: a player appears at %v", name, spawn.Position)
			}
		}
		if len(s.Spawns) < 2 || *s.Play.RespawnBelow != c.lowest-fallMargin {
			t.Errorf("%s: there are %d spawn points, and players respawn below %v", name, len(s.Spawns), *s.Play.RespawnBelow)
		}
	}
}

func TestFields(t *testing.T) {
	got := *parse(t, aSea+`field = { strength = -2, direction = [1, 0, 0], toward = { type = "sphere", radius = 1 }, ring = 3,
		unit_distance = 4, priority = -5, replace = true, stop = true }`).Bodies[0].Field
	wantEveryField(t, got)
	wantEqual(t, got, physics.Field{
		Strength: -2, Direction: vec.Vec3{X: 1}, Toward: got.Toward, Ring: 3, UnitDistance: 4, Priority: -5, Replace: true, Stop: true,
	})
}

func TestWatcherReportsEachChangeOnce(t *testing.T) {
	dir := modelFolder(t)
	_, w, err := Watch(save(t, dir, "level.toml", "include = [{ file = 'props/rock.gltf' }]"))
	if err != nil {
		t.Fatal(err)
	}
	expect := func(want string) {
		t.Helper()
		var heard []string
		for range 4 {
			if s, err := w.Poll(); err != nil {
				heard = append(heard, "fault")
			} else if s != nil {
				heard = append(heard, fmt.Sprint(len(s.Bodies), " bodies"))
			}
		}
		wantEqual(t, strings.Join(heard, ", "), want)
	}
	expect("")
	save(t, dir, "rock.bin", rockData[:10])
	expect("fault")
	save(t, dir, "rock.bin", rockData)
	expect("1 bodies")
	save(t, dir, "level.toml", "include = [{ file = 'props/rock.gltf' }, { file = 'new.gltf' }]")
	expect("fault")
	save(t, dir, "new.gltf", blocks([6]float32{0, 0, 0, 1, 1, 1}))
	expect("2 bodies")
}

// A saved world holds the names of its bodies' models, and is drawn with the art of the scene as it is now.
func TestModelsKeepTheirNamesWhenTheSceneGrows(t *testing.T) {
	dir := modelFolder(t)
	_, before := openBeside(t, dir, `include = [{ file = "yard.gltf" }]`)
	_, after := openBeside(t, dir, `include = [{ file = "props/rock.gltf", motion = "dynamic" }, { file = "yard.gltf" }]`)
	for body := range before.Bodies() {
		wantEqual(t, bodyNamed(t, after, body.Name).Look.Model, bodyNamed(t, before, body.Name).Look.Model)
	}
}
