package bridge

import (
	"slices"
	"strconv"

	"github.com/entrain/entrain/client"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/shape"
)

type body struct {
	ID     string `json:"id"`
	Name   string `json:"name"`
	Kind   string `json:"kind"`
	Color  uint32 `json:"color"`
	Model  string `json:"model"`
	Shape  string `json:"shape"`
	Motion string `json:"motion"`
	Sensor bool   `json:"sensor"`
}

var motions = map[physics.Motion]string{physics.Dynamic: "dynamic", physics.Kinematic: "kinematic", physics.Static: "static"}

// appearance is all that the page knows of a body, apart from its pose.
type appearance struct {
	id         physics.BodyID
	name, kind string
	look       physics.Look
	shape      uint64 // by content: a rollback may make a spawned body's shape anew
	motion     physics.Motion
	sensor     bool
}

// scenery follows what there is to draw. It allocates only when that changes.
type scenery struct {
	bodies, before []appearance
	shapes         []*shape.Shape  // of each body
	known          map[uint64]bool // the shapes that the page has
	floats         []float32
	ropeFloats     int // at the end of floats
}

// survey refills floats, and reports whether the bodies differ from the last survey's.
func (s *scenery) survey(c *client.Client) bool {
	s.bodies, s.before = s.before[:0], s.bodies
	s.shapes, s.floats = s.shapes[:0], s.floats[:0]
	for b := range c.Match().World().Bodies() {
		s.bodies = append(s.bodies, appearance{b.ID, b.Name, b.Kind, b.Look, b.Shape.Hash(), b.Motion, b.Sensor})
		s.shapes = append(s.shapes, b.Shape)
		pose, _ := c.Drawn(b.ID)
		p, q := pose.Position, pose.Rotation
		s.floats = append(s.floats, p.X, p.Y, p.Z, q.X, q.Y, q.Z, q.W)
	}
	poseFloats := len(s.floats)
	s.floats = appendRopes(s.floats, c.Match().World(), c.Drawn)
	s.ropeFloats = len(s.floats) - poseFloats
	return !slices.Equal(s.bodies, s.before)
}

// describe returns every body, and the shapes that the description before did not use.
func (s *scenery) describe() ([]body, map[string]shapeView) {
	bodies, shapes, used := make([]body, len(s.bodies)), map[string]shapeView{}, map[uint64]bool{}
	for i, a := range s.bodies {
		key := strconv.FormatUint(a.shape, 36)
		bodies[i] = body{idText(a.id), a.name, a.kind, a.look.Color, a.look.Model, key, motions[a.motion], a.sensor}
		if !s.known[a.shape] && !used[a.shape] {
			shapes[key] = describeShape(s.shapes[i])
		}
		used[a.shape] = true
	}
	s.known = used
	return bodies, shapes
}
