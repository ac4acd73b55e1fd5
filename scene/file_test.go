package scene

import (
	"math"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/entrain/entrain/internal/internalapi"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

// aBall takes three lines, so what a test adds starts on line 4.
const aBall = "[[body]]\nname = 'ball'\nshape = { type = 'sphere', radius = 1 }\n"

func parse(t *testing.T, text string) *Scene {
	t.Helper()
	s, err := Parse("test.toml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func wantEqual[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("\n got %+v\nwant %+v", got, want)
	}
}

// wantEveryField fails if a field is zero in all the structs, as a new one is until files can set it.
func wantEveryField[T any](t *testing.T, structs ...T) {
	t.Helper()
	for field := range reflect.TypeFor[T]().Fields() {
		set := false
		for _, s := range structs {
			set = set || !reflect.ValueOf(s).FieldByIndex(field.Index).IsZero()
		}
		if !set && field.IsExported() {
			t.Errorf("no key sets %T.%s", structs[0], field.Name)
		}
	}
}

func TestSettingsAndSpawns(t *testing.T) {
	got := parse(t, `
name = "moon"
game = "golf"
mode = "rollback"
max_players = 8
late_window = "1.5 s"
input_delay = 0.02
tick_rate = 120
gravity = [0, -1.62, 0]
sleep = false
spawn = [{ position = [1, 2, 3] }, { position = [4, 5, 6], rotation = [0, 1, 0, 0] }]`)
	wantEqual(t, got, &Scene{
		Name: "moon", Game: "golf", internalHandle: internalapi.New(filePositions{GameLine: "test.toml:3"}), Mode: "rollback", MaxPlayers: 8,
		LateWindow: 1500 * time.Millisecond, InputDelay: 20 * time.Millisecond,
		Physics: physics.Settings{TickRate: 120, Gravity: &vec.Vec3{Y: -1.62}, NoSleep: true},
		Spawns:  []vec.Pose{vec.At(vec.XYZ(1, 2, 3)), {Position: vec.XYZ(4, 5, 6), Rotation: vec.Quat{Y: 1}}},
	})
	wantEveryField(t, got.Physics)
}

func TestEveryBodyParameter(t *testing.T) {
	got := parse(t, `
groups = ["debris", "players"]

[[body]]
name = "top"
kind = "toy"
color = "#F80"
model = "spinner"
owner = 3
shape = "ball"
position = [1, 2, 3]
rotation = [1, 0, 0, 0]
velocity = [4, 5, 6]
angular_velocity = [0, 70, "180deg"]
mass = 2
center_of_mass = [0, -0.1, 0]
inertia = [1, inf, 3]
inertia_rotation = [0, 0, 1, 0]
material = "rubber"
filter = { groups = "debris", mask = ["default", "debris"], ignore = ["players"] }
linear_damping = 0.1
angular_damping = 0.2
surface_velocity = [2, 0, -1]
one_way = [0, 1, 0]
gravity_scale = 0
locked = ["linear_z", "angular"]
gyroscopic = false
sleep = false

[[body]]
shape = "ball"
color = "#000000"
motion = "kinematic"
sensor = true
filter.mask = []

[[body]]
shape = "ball"
density = 500
asleep = true
material.restitution = 1

[shape.ball]
type = "sphere"
radius = 1

[material.rubber]
friction = 0.9
static_friction = 1.1
rolling_resistance = 0.02
restitution = 0.8
friction_combine = "minimum"
restitution_combine = "multiply"`).Bodies
	ball := shape.Sphere(1)
	wantEqual(t, got, []physics.BodyDef{
		{
			Name: "top", Kind: "toy", Look: physics.Look{Color: 0xff8800, Model: "spinner"}, Owner: 3, Shape: ball,
			Position: vec.XYZ(1, 2, 3), Rotation: vec.Quat{X: 1}, Velocity: vec.XYZ(4, 5, 6), AngularVelocity: vec.XYZ(0, 70, vec.Pi),
			Mass: 2, CenterOfMass: &vec.Vec3{Y: -0.1}, Inertia: vec.XYZ(1, float32(math.Inf(1)), 3), InertiaRotation: vec.Quat{Z: 1},
			Material: &shape.Material{
				Friction: 0.9, StaticFriction: 1.1, RollingResistance: 0.02, Restitution: 0.8,
				FrictionCombine: shape.CombineMinimum, RestitutionCombine: shape.CombineMultiply,
			},
			Filter:        shape.Filter{Groups: 2, Mask: 3, Ignore: 4},
			LinearDamping: 0.1, AngularDamping: 0.2, SurfaceVelocity: vec.XYZ(2, 0, -1), OneWay: vec.Vec3{Y: 1}, GravityScale: new(float32(0)),
			Locked: physics.LinearZ | physics.AngularAxes, NoGyroscopic: true, NoSleep: true,
		},
		{Shape: ball, Look: physics.Look{Color: 1}, Motion: physics.Kinematic, Sensor: true, Filter: shape.Filter{Ignore: math.MaxUint32}},
		{Shape: ball, Density: 500, Asleep: true, Material: &shape.Material{Friction: 0.5, Restitution: 1}},
	})
	got = append(got, parse(t, anAvatar+"climbable = true\n"+aCart).Bodies...)
	wantEveryField(t, append(got, parse(t, aSea+"liquid = {}\nfield = { strength = 1 }\nforces = [{ name = 'a' }]").Bodies...)...)
	wantEveryField(t, *got[0].Material)
}

func TestEveryShape(t *testing.T) {
	corners := []vec.Vec3{{}, {X: 1}, {Y: 1}, {Z: 1}}
	const cornersText = "[[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]]"
	for text, want := range map[string]*shape.Shape{
		"'sphere', radius = 0.3":                  shape.Sphere(0.3),
		"'box', size = [1, 2, 3]":                 shape.Box(vec.XYZ(1, 2, 3)),
		"'capsule', radius = 1, half_height = 2":  shape.Capsule(1, 2),
		"'cylinder', radius = 1, half_height = 2": shape.Cylinder(1, 2),
		"'cone', radius = 1, half_height = 2":     shape.Cone(1, 2),
		"'plane'":                                 shape.Plane(),
		"'hull', points = " + cornersText:         shape.Hull(corners),
		"'tapered_capsule', bottom_radius = 1, top_radius = 0, half_height = 2":  shape.TaperedCapsule(1, 0, 2),
		"'tapered_cylinder', bottom_radius = 1, top_radius = 3, half_height = 2": shape.TaperedCylinder(1, 3, 2),
		"'mesh', triangles = [[0, 1, 2], [0, 3, 1]], vertices = " + cornersText:  shape.Mesh(corners, []uint32{0, 1, 2, 0, 3, 1}),
		"'height_field', heights = [[1, 2, 3], [4, 5, 6]], spacing = [7, 8]":     shape.HeightField([]float32{1, 2, 3, 4, 5, 6}, 3, 7, 8),
		"'height_field', heights = [[1, 2], [3, 4]], spacing = 7":                shape.HeightField([]float32{1, 2, 3, 4}, 2, 7, 7),
		`'compound', parts = [
			{ shape = { type = 'sphere', radius = 1 }, position = [1, 2, 3], material.friction = 0 },
			{ shape = { type = 'box', size = [1, 2, 3] }, rotation = [0, 1, 0, 0], filter.ignore = 'default' },
		]`: shape.Compound(
			shape.Part{Shape: shape.Sphere(1), Position: vec.XYZ(1, 2, 3), Material: &shape.Material{}},
			shape.Part{Shape: shape.Box(vec.XYZ(1, 2, 3)), Rotation: vec.Quat{Y: 1}, Filter: &shape.Filter{Ignore: 1}},
		),
	} {
		if got := parse(t, "[[body]]\nmotion = 'static'\nshape = { type = "+text+" }").Bodies[0].Shape; got.Hash() != want.Hash() {
			t.Errorf("%s gives another %v than Go does", text, got.Kind())
		}
	}
}

func TestRotations(t *testing.T) {
	for text, want := range map[string]vec.Vec3{
		`{}`:                                        {X: 1, Y: 2, Z: 3},
		`{ y = "90deg" }`:                           {X: 3, Y: 2, Z: -1},
		`{ y = "-90°" }`:                            {X: -3, Y: 2, Z: 1},
		`{ y = 1.5708 }`:                            {X: 3, Y: 2, Z: -1},
		`[0, 0.7071, 0, 0.7071]`:                    {X: 3, Y: 2, Z: -1},
		`{ y = "90 Degrees", x = "90deg" }`:         {X: 2, Y: -3, Z: -1},
		`{ axis = [1, 1, 1], angle = "120deg" }`:    {X: 3, Y: 1, Z: 2},
		`{ z = "90deg", y = "90deg", x = "90deg" }`: {X: 3, Y: 2, Z: -1},
	} {
		if got := parse(t, aBall+"rotation = "+text).Bodies[0].Rotation.Rotate(vec.XYZ(1, 2, 3)); got.Sub(want).Len() > 1e-3 {
			t.Errorf("%s turns (1, 2, 3) to %v, want %v", text, got, want)
		}
	}
}

func TestFaultsNameFileLineAndCause(t *testing.T) {
	shaped := func(text string) string { return "[[body]]\nname = 'odd'\nshape = { type = " + text + " }\n" }
	for _, c := range [][2]string{
		{"tickrate = 60\n" + aBall, `1: the file has the unknown key "tickrate"; did you mean "tick_rate"?`},
		{"[[bodies]]", `1: the file has the unknown key "bodies"`},
		{"tick_rate = 0", `1: tick_rate is 0, but must be a whole number from 1 to 480`},
		{"late_window = 250", `1: late_window is 4m10s, but must be from 1ms to 2s, written as "250ms" or in seconds`},
		{"late_window = '250'", `1: late_window must be a time such as "250ms"`},
		{"mode = 'lockstep'", `1: mode has the unknown value "lockstep"; the choices are "rollback"`},
		{"gravity = -9.81", `1: gravity is -9.81, but must be an array`},
		{"groups = ['a', 'a']", `1: groups repeats the name "a" from line 1`},
		{"groups = ['default']", `1: groups lists "default", which always exists`},
		{"[[spawn]]", `1: spawn 1 needs the key "position"`},
		{"[[body]]\nmass = 1", `1: body 1 needs the key "shape"`},
		{aBall + aBall, `5: body "ball": name repeats the name "ball" from line 2`},
		{aBall + "tick_rate = 60", `4: body "ball" has the unknown key "tick_rate"`},
		{aBall + "position = [0, nan, 0]", `4: body "ball": position is nan, but must be a finite number`},
		{aBall + "position = [0, 1]", `4: body "ball": position has 2 items, but must have 3`},
		{aBall + "mass = 0", `4: body "ball": mass is 0, but must be above 0`},
		{aBall + "mass = '2 kg'", `4: body "ball": mass is the text "2 kg", but must be a number`},
		{aBall + "mass = 1\ndensity = 1", `5: body "ball": density cannot be given together with mass`},
		{aBall + "color = 'red'", `4: body "ball": color must be a colour such as "#ff8800"`},
		{aBall + "rotation = { y = 90 }", `4: body "ball": rotation.y is 90 radians, which is more than a turn; for degrees, write "90deg"`},
		{aBall + "rotation = { y = 'nandeg' }", `4: body "ball": rotation.y must be an angle`},
		{aBall + "rotation = [0, 90, 0]", `4: body "ball": rotation must be like { y = "90deg" }`},
		{aBall + "rotation = [0, 1, 0, 90]", `4: body "ball": rotation has length 90`},
		{aBall + "rotation = { axis = [0, 0, 0], angle = 1 }", `4: body "ball": rotation.axis is zero`},
		{aBall + "material = 'ise'\n[material.ice]", `4: body "ball": material has the unknown material "ise"; did you mean "ice"?`},
		{aBall + "material.static_friction = 0.1", `4: body "ball": material.static_friction is 0.1, but cannot be less than friction, which is 0.5`},
		{aBall + "filter.groups = []", `4: body "ball": filter.groups is empty`},
		{aBall + "filter.ignore = ['ghosts']", `4: body "ball": filter.ignore has the unknown group "ghosts"`},
		{aBall + "motion = 'static'\nvelocity = [1, 0, 0]", `1: body "ball": a static body cannot have a velocity`},
		{shaped("'shpere'"), `3: body "odd": shape.type has the unknown value "shpere"; did you mean "sphere"?`},
		{shaped("'sphere', radios = 1"), `3: body "odd": shape has the unknown key "radios"; did you mean "radius"?`},
		{shaped("'box', size = [1, 0, 1]"), `3: body "odd": shape.size is 0, but must be from`},
		{shaped("'hull', points = [[0, 0, 0], [1, 0, 0], [0, 0, 1], [1, 0, 1]]"), `3: body "odd": shape: hull`},
		{shaped("'mesh', vertices = [[0, 0, 0], [1, 0, 0], [0, 0, 1]], triangles = [\n[1, 2, 3]]"), `4: body "odd": shape.triangles is 3, but must be a whole number from 0 to 2`},
		{shaped("'height_field', spacing = 1, heights = [[0, 0],\n[0]]"), `4: body "odd": shape.heights has a row of 1, but its first row has 2`},
		{shaped("'plane'"), `1: body "odd": this plane has no volume, so it cannot be dynamic`},
		{shaped("'plane'") + "moton = 'static'", `4: body "odd" has the unknown key "moton"; did you mean "motion"?`},
		{"[shape.loop]\ntype = 'compound'\nparts = [{ shape = 'loop' }]", `3: shape.loop.parts 1: shape has the unknown shape "loop"`},
	} {
		s, err := Parse("test.toml", []byte(c[0]))
		if s != nil || err == nil || !strings.HasPrefix(err.Error(), "test.toml:"+c[1]) {
			t.Errorf("%q:\n got %v\nwant test.toml:%s", c[0], err, c[1])
		}
	}
}
