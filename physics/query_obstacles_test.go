package physics_test

import (
	"slices"
	"testing"

	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

func TestObstacles(t *testing.T) {
	with := func(def physics.BodyDef, change func(*physics.BodyDef)) physics.BodyDef {
		change(&def)
		return def
	}
	var (
		ghostly   = shape.Filter{Groups: 2, Ignore: 1}
		speck     = shape.Sphere(0.005)
		drum      = shape.Cylinder(0.5, 0.5)
		sheet     = shape.Mesh([]vec.Vec3{{X: -9, Z: -9}, {Z: 9}, {X: 9, Z: -9}}, []uint32{0, 1, 2})
		dumbbell  = shape.Compound(shape.Part{Shape: cube, Position: vec.XYZ(-2, 0, 0), Filter: &ghostly}, shape.Part{Shape: cube, Position: vec.XYZ(2, 0, 0)})
		static    = func(d *physics.BodyDef) { d.Motion = physics.Static }
		kinematic = func(d *physics.BodyDef) { d.Motion = physics.Kinematic }
		sensor    = func(d *physics.BodyDef) { d.Sensor = true }
		middle    = at(cube, 0, 0, 0)
	)
	for name, c := range map[string]struct {
		there, placed physics.BodyDef
		inTheWay      bool
	}{
		"the same place":         {middle, middle, true},
		"resting":                {middle, at(cube, 0, 0.99, 0), false},
		"sunk":                   {middle, at(cube, 0, 0.97, 0), true},
		"by a corner":            {middle, at(cube, 0.9, 0.9, 0.9), true},
		"only bounds overlap":    {at(ball, 0, 0, 0), at(ball, 0.7, 0.7, 0.7), false},
		"drums":                  {at(drum, 0, 0, 0), at(drum, 0.5, 0.9, 0), true},
		"specks":                 {at(speck, 0, 0, 0), at(speck, 0.005, 0, 0), true},
		"specks that touch":      {at(speck, 0, 0, 0), at(speck, 0.0099, 0, 0), false},
		"a speck within":         {middle, at(speck, 0.1, 0, 0), true},
		"asleep":                 {with(middle, func(d *physics.BodyDef) { d.Asleep = true }), middle, true},
		"under a plane":          {with(at(shape.Plane(), 0, 0, 0), static), at(cube, 0, -30, 0), true},
		"on a plane":             {with(at(shape.Plane(), 0, 0, 0), static), at(cube, 0, 0.5, 0), false},
		"across a mesh":          {with(at(sheet, 0, 0, 0), static), at(cube, 0, 0.2, 0), true},
		"on a mesh":              {with(at(sheet, 0, 0, 0), static), at(cube, 0, 0.499, 0), false},
		"a mesh across a body":   {middle, with(at(sheet, 0, 0, 0), static), true},
		"between parts":          {at(dumbbell, 0, 0, 0), middle, false},
		"in a part":              {at(dumbbell, 0, 0, 0), at(cube, 2, 0, 0), true},
		"in a part that ignores": {at(dumbbell, 0, 0, 0), at(cube, -2, 0, 0), false},
		"filtered":               {middle, with(middle, func(d *physics.BodyDef) { d.Filter = ghostly }), false},
		"in a sensor":            {with(middle, sensor), middle, false},
		"a sensor":               {middle, with(middle, sensor), false},
		"in a liquid":            {with(with(middle, static), func(d *physics.BodyDef) { d.Liquid = &physics.Liquid{} }), middle, false},
		"neither is dynamic":     {with(middle, static), with(middle, kinematic), false},
	} {
		found, err := newWorld(t, weightless, c.there).AppendObstacles(nil, c.placed, 0, 9)
		if err != nil || len(found) > 0 != c.inTheWay {
			t.Errorf("%s: got %v, %v", name, found, err)
		}
	}

	w := newWorld(t, weightless, middle, middle, middle, middle, middle)
	_, err := w.AddJoint(physics.JointDef{A: 1, B: 2})
	must(t, err)
	if found, _ := w.AppendObstacles(nil, middle, 1, 2); !slices.Equal(found, []physics.BodyID{3, 4}) {
		t.Errorf("got %v; want the first two that are neither the body nor joined to it", found)
	}
	if _, err := w.AppendObstacles(nil, physics.BodyDef{}, 0, 1); err == nil {
		t.Error("a definition with no shape gave no error")
	}
}
