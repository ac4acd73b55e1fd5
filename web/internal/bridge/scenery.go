package bridge

import (
	"slices"
	"strconv"

	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/vec"
)

// The lists of floats in a frame. See strides in page/src/client/model.ts.
const (
	poseList = iota
	ropeList
	wheelList
	thrusterList
	softPointList
	listCount
)

// picture says where things are drawn. A client is one.
type picture interface {
	Drawn(physics.BodyID) (vec.Pose, bool)
}

type body struct {
	ID      string    `json:"id"`
	Name    string    `json:"name"`
	Kind    string    `json:"kind"`
	Color   uint32    `json:"color"`
	Model   string    `json:"model"`
	Shape   string    `json:"shape"`
	Motion  string    `json:"motion"`
	Sensor  bool      `json:"sensor"`
	Avatar  bool      `json:"avatar"`
	Current []float32 `json:"current"`
	Top     float32   `json:"top"`
}

var motions = map[physics.Motion]string{physics.Dynamic: "dynamic", physics.Kinematic: "kinematic", physics.Static: "static"}

// appearance is what is cheap to compare of a body's description, in every frame.
type appearance struct {
	id             physics.BodyID
	name, kind     string
	look           physics.Look
	shape          uint64 // by content: a rollback may make a spawned body's shape anew
	motion         physics.Motion
	sensor, liquid bool
}

// scenery follows what there is to draw.
type scenery struct {
	bodies, before []appearance
	known          map[uint64]bool // the shapes that the page has
	softs          softScenery

	lists  [listCount][]float32
	floats []float32
	wheels []physics.Wheel
}

// survey refills the lists, and puts into the news whatever has come, gone or changed its looks.
func (s *scenery) survey(w *physics.World, shown picture, n *news) {
	for i := range s.lists {
		s.lists[i] = s.lists[i][:0]
	}
	s.bodies, s.before = s.before[:0], s.bodies
	for b := range w.Bodies() {
		s.bodies = append(s.bodies, appearance{b.ID, b.Name, b.Kind, b.Look, b.Shape.Hash(), b.Motion, b.Sensor, b.Liquid})
		pose, _ := shown.Drawn(b.ID)
		s.wheels = w.AppendWheels(s.wheels[:0], b.ID)
		s.lists[poseList] = appendPose(s.lists[poseList], pose)
		s.lists[wheelList] = appendWheels(s.lists[wheelList], s.wheels, pose)
		s.lists[thrusterList] = appendThrusters(s.lists[thrusterList], w, &b, pose)
	}
	s.lists[ropeList] = appendRopes(s.lists[ropeList], w, shown.Drawn)
	s.lists[softPointList] = s.softs.survey(s.lists[softPointList], w, n)
	if !slices.Equal(s.bodies, s.before) {
		n.Bodies, n.Shapes = s.describe(w)
	}
}

// frame returns the lists in one buffer, each after its length.
func (s *scenery) frame() []float32 {
	s.floats = s.floats[:0]
	for _, list := range s.lists {
		s.floats = append(append(s.floats, float32(len(list))), list...)
	}
	return s.floats
}

// describe returns every body, and the shapes that the description before did not use.
func (s *scenery) describe(w *physics.World) ([]body, map[string]shapeView) {
	bodies, shapes, used := make([]body, len(s.bodies)), map[string]shapeView{}, map[uint64]bool{}
	for i, a := range s.bodies {
		def, _ := w.Def(a.id)
		_, high := def.Shape.Bounds()
		bodies[i] = body{
			ID: idText(a.id), Name: a.name, Kind: a.kind, Color: a.look.Color, Model: a.look.Model,
			Shape: strconv.FormatUint(a.shape, 36), Motion: motions[a.motion], Sensor: a.sensor, Avatar: def.Avatar != nil, Top: high.Y,
		}
		if def.Liquid != nil {
			bodies[i].Current = xyz(def.Liquid.Current)
		}
		if !s.known[a.shape] && !used[a.shape] {
			shapes[bodies[i].Shape] = describeShape(def.Shape)
		}
		used[a.shape] = true
	}
	s.known = used
	return bodies, shapes
}
