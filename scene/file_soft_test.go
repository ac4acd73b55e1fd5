package scene

import (
	"strings"
	"testing"

	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

// aSoft ends on line 2, and lacks a type.
const aSoft = "body = [{ name = 'post', shape = { type = 'sphere', radius = 1 } }]\n[[soft]]\n"

func TestEverySoftBody(t *testing.T) {
	from, x, y := vec.XYZ(1, 2, 3), vec.XYZ(1, 0, 0), vec.XYZ(0, 2, 0)
	full := physics.Rope(from, x, 7)
	full.Name, full.Kind, full.Look, full.Owner = "cord", "line", physics.Look{Color: 0xff0000, Model: "hemp"}, 4
	full.Velocity, full.Mass, full.Stiffness, full.Bending, full.Thickness = y, 2, 300, 0.5, 0.25
	full.Damping, full.Drag, full.Material, full.Filter = new(float32), new(float32(3)), &shape.Material{Friction: 1}, shape.Filter{Groups: 2}
	full.CollidePinned, full.NoSleep, full.Asleep = true, true, true
	full.Pins = []physics.SoftPin{{Point: 6, Body: 1, At: &y}}
	wantEveryField(t, full)
	for text, want := range map[string]physics.SoftDef{
		"'rope'\nfrom = [1, 2, 3]\nto = [1, 0, 0]":                          physics.Rope(from, x, 20),
		"'box'\nsize = [1, 2, 3]":                                           physics.SoftBox(vec.Vec3{}, from, 5),
		"'ball'\nposition = [1, 2, 3]\nradius = 2\npoints = 6":              physics.SoftBall(from, 2, 6),
		"'cloth'\ncorner = [1, 2, 3]\nacross = [1, 0, 0]\ndown = [0, 2, 0]": physics.Cloth(from, x, y, 16, 16),
		"'cloth'\ncorner = [1, 2, 3]\nacross = [1, 0, 0]\ndown = [0, 2, 0]\npoints = [2, 3]\npins = [{ row = -1, body = 'post' }, { point = 1 }]": physics.Cloth(from, x, y, 2, 3).
			WithPins(1, 4, 5).WithPins(0, 1),
		`'rope'
		from = [1, 2, 3]
		to = [1, 0, 0]
		points = 7
		name = "cord"
		kind = "line"
		color = "#f00"
		model = "hemp"
		owner = 4
		velocity = [0, 2, 0]
		mass = 2
		stiffness = 300
		bending = 0.5
		thickness = 0.25
		damping = 0
		drag = 3
		material = { friction = 1 }
		filter = { groups = "ropes" }
		collide_pinned = true
		sleep = false
		asleep = true
		pins = [{ point = -1, body = "post", at = [0, 2, 0] }]`: full,
	} {
		wantEqual(t, parse(t, "groups = ['ropes']\n"+aSoft+"type = "+text).Softs, []physics.SoftDef{want})
	}
}

func TestSoftFaultsNameLineAndCause(t *testing.T) {
	const box = aSoft + "type = 'box'\nsize = [1, 1, 1]\n"
	for text, wants := range map[string][2]string{
		aSoft + "type = 'jelly'":                      {":3:", "rope"},
		aSoft + "type = 'rope'\nfrom = [0, 0, 0]":     {":2:", "to"},
		box + "points = 1":                            {":5:", "points"},
		box + "points = 99\npins = [{ row = 0 }]":     {":2:", "the limit is 16384"},
		box + "pins = [{ point = 125 }]":              {":5:", "124"},
		box + "pins = [{ point = 1, body = 'pots' }]": {":5:", "post"},
		box + "pins = [{ point = 1 }, { row = 0 }]":   {":2:", "point 1 is pinned twice"},
		box + "damping = 7":                           {":2:", "damping is 7"},
	} {
		if _, err := Parse("soft.toml", []byte(text)); err == nil || !strings.Contains(err.Error(), wants[0]) || !strings.Contains(err.Error(), wants[1]) {
			t.Errorf("the error is %v, want one with %q, for:\n%s", err, wants, text)
		}
	}
}
