package bridge

import (
	"cmp"
	"slices"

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
	ghostList
	listCount
)

// ghostGap is how far, in metres, a body must be drawn from the server's last word to have a ghost.
const ghostGap = 0.02

// picture says where things are drawn. A client is one.
type picture interface {
	Drawn(physics.BodyID) (vec.Pose, bool)
	AppendDrawnPoints([]vec.Vec3, physics.SoftID) []vec.Vec3
	Reported(physics.BodyID) (vec.Pose, bool)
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
	ghosts bool // the page wants them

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
		if s.ghosts && b.Motion != physics.Static {
			if reported, ok := shown.Reported(b.ID); ok && reported.Position.Sub(pose.Position).Len() > ghostGap {
				s.lists[ghostList] = appendPose(append(s.lists[ghostList], float32(len(s.bodies)-1)), reported)
			}
		}
	}
	s.lists[ropeList] = appendRopes(s.lists[ropeList], w, shown.Drawn)
	s.lists[softPointList] = s.softs.survey(s.lists[softPointList], w, shown, n)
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

// describe returns the bodies, and the shapes that the list before did not use. Bodies come
// and go all the time where a sector sends state, so one that was in that list is only its index there.
func (s *scenery) describe(w *physics.World) ([]any, map[string]shapeView) {
	bodies, shapes, used := make([]any, len(s.bodies)), map[string]shapeView{}, map[uint64]bool{}
	for i, a := range s.bodies {
		old, found := slices.BinarySearchFunc(s.before, a.id, func(b appearance, id physics.BodyID) int { return cmp.Compare(b.id, id) })
		bodies[i] = old
		if !found || s.before[old] != a {
			def, _ := w.Def(a.id)
			bodies[i] = describeBody(a.id, &def)
			if !s.known[a.shape] && !used[a.shape] {
				shapes[shapeKey(def.Shape)] = describeShape(def.Shape)
			}
		}
		used[a.shape] = true
	}
	s.known = used
	return bodies, shapes
}

func describeBody(id physics.BodyID, def *physics.BodyDef) body {
	_, high := def.Shape.Bounds()
	b := body{
		ID: idText(id), Name: def.Name, Kind: def.Kind, Color: def.Look.Color, Model: def.Look.Model,
		Shape: shapeKey(def.Shape), Motion: motions[def.Motion], Sensor: def.Sensor, Avatar: def.Avatar != nil, Top: high.Y,
	}
	if def.Liquid != nil {
		b.Current = xyz(def.Liquid.Current)
	}
	return b
}
