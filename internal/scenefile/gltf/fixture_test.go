package gltf_test

import (
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/vec"
)

// document returns a glTF file with some more members. Here and below, ' stands for ".
func document(members ...string) string {
	return strings.ReplaceAll(`{'asset':{'version':'2.0'},`+strings.Join(members, ",")+"}", "'", `"`)
}

func nodes(list ...string) string { return "'nodes':[" + strings.Join(list, ",") + "]" }

// khr and omi return a document's physics: its shapes, and its other lists.
func khr(shapes, lists string) string {
	return fmt.Sprintf(`'extensions':{'KHR_implicit_shapes':{'shapes':[%s]},'KHR_physics_rigid_bodies':{%s}}`, shapes, lists)
}

func omi(shapes, lists, joints string) string {
	return fmt.Sprintf(`'extensions':{'OMI_physics_shape':{'shapes':[%s]},'OMI_physics_body':{%s},'OMI_physics_joint':{%s}}`, shapes, lists, joints)
}

func node(name, members, extension, content string) string {
	if members != "" {
		members += ","
	}
	return fmt.Sprintf(`{'name':'%s',%s'extensions':{'%s':{%s}}}`, name, members, extension, content)
}

func khrNode(name, members, content string) string {
	return node(name, members, "KHR_physics_rigid_bodies", content)
}

func omiNode(name, members, content string) string {
	return node(name, members, "OMI_physics_body", content)
}

const (
	box      = `{'type':'box'}`
	solid    = `'collider':{'geometry':{'shape':0}}`
	omiSolid = `'collider':{'shape':0}`
)

// buffer returns a document's one buffer, which holds some slices of numbers.
func buffer(numbers ...any) string {
	var data []byte
	for _, list := range numbers {
		data, _ = binary.Append(data, binary.LittleEndian, list)
	}
	return fmt.Sprintf(`'buffers':[{'byteLength':%d,'uri':'data:application/octet-stream;base64,%s'}]`, len(data), base64.StdEncoding.EncodeToString(data))
}

// tetrahedron is mesh 0 of a document, with its corners at the origin and 1 m along each axis.
var tetrahedron = buffer([]float32{0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1}, []uint8{0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3}) + `,
	'bufferViews':[{'buffer':0,'byteLength':48},{'buffer':0,'byteOffset':48,'byteLength':12}],
	'accessors':[{'bufferView':0,'componentType':5126,'type':'VEC3','count':4},{'bufferView':1,'componentType':5121,'type':'SCALAR','count':12}],
	'meshes':[{'primitives':[{'attributes':{'POSITION':0},'indices':1}]}]`

// testWorld is a scene being run.
type testWorld struct {
	*testing.T
	*physics.World
	scene *scene.Scene
}

func load(t *testing.T, members ...string) testWorld {
	t.Helper()
	s, err := scene.Parse("level.gltf", []byte(document(members...)))
	return begin(t, s, err)
}

func begin(t *testing.T, s *scene.Scene, err error) testWorld {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	w, err := s.Build()
	if err != nil {
		t.Fatal(err)
	}
	return testWorld{t, w, s}
}

func (r testWorld) run(seconds float32) testWorld {
	for range int(vec.Round(seconds * 60)) {
		r.Step()
	}
	return r
}

func (r testWorld) body(name string) physics.Body {
	r.Helper()
	id, _ := r.Find(name)
	b, found := r.Body(id)
	if !found {
		r.Fatalf("there is no body %q", name)
	}
	return b
}

func (r testWorld) def(name string) physics.BodyDef {
	def, _ := r.Def(r.body(name).ID)
	return def
}

func (r testWorld) near(what string, got, want vec.Vec3, tolerance float32) {
	r.Helper()
	if !(got.Sub(want).Len() <= tolerance) {
		r.Errorf("%s is %v, not %v", what, got, want)
	}
}

func (r testWorld) within(what string, got, low, high float32) {
	r.Helper()
	if !(got >= low && got <= high) {
		r.Errorf("%s is %v, not from %v to %v", what, got, low, high)
	}
}

func (r testWorld) noted(text string) {
	r.Helper()
	if !slices.ContainsFunc(r.scene.Notes, func(note string) bool { return strings.Contains(note, text) }) {
		r.Errorf("no note says %q: %q", text, r.scene.Notes)
	}
}

// summary lists the bodies as "name motion kind".
func (r testWorld) summary() string {
	var lines []string
	for b := range r.Bodies() {
		role := b.Motion.String()
		if b.Sensor {
			role += " sensor"
		}
		lines = append(lines, fmt.Sprint(b.Name, " ", role, " ", b.Shape.Kind()))
	}
	return strings.Join(lines, ", ")
}

func (r testWorld) holds(want string) testWorld {
	r.Helper()
	if got := r.summary(); got != want {
		r.Errorf("the bodies are\n%s\nnot\n%s", got, want)
	}
	return r
}

// extent returns the corners of a body's surface, in the world.
func (r testWorld) extent(name string) (low, high vec.Vec3) {
	b := r.body(name)
	points, _ := b.Shape.Triangles()
	low, high = b.Pose().Apply(points[0]), b.Pose().Apply(points[0])
	for _, p := range points {
		low, high = low.Min(b.Pose().Apply(p)), high.Max(b.Pose().Apply(p))
	}
	return low, high
}

func (r testWorld) spans(name string, low, high vec.Vec3) {
	r.Helper()
	gotLow, gotHigh := r.extent(name)
	r.near(name+"'s low corner", gotLow, low, 1e-3)
	r.near(name+"'s high corner", gotHigh, high, 1e-3)
}

var xyz = vec.XYZ
