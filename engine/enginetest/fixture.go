package enginetest

import (
	"fmt"

	"github.com/entrain/entrain/engine"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

const gravity = 9.81

var (
	east, up, south = vec.XYZ(1, 0, 0), vec.XYZ(0, 1, 0), vec.XYZ(0, 0, 1)
	ball, cube      = shape.Sphere(0.5), shape.Box(vec.XYZ(1, 1, 1))
)

// fixture is a world on the engine under test.
type fixture struct {
	*physics.World
	name   string
	info   engine.Info
	events []physics.ContactEvent // of every step so far
}

// failure ends a check, as a panic.
type failure struct{ error }

func newFixture(name string, info engine.Info) *fixture {
	r := &fixture{name: name, info: info}
	r.start(physics.Settings{})
	return r
}

// start replaces the world with an empty one.
func (r *fixture) start(s physics.Settings) {
	w, err := physics.NewWorld(s)
	r.must(err)
	r.must(engine.Use(w, r.name))
	r.World, r.events = w, nil
}

func (r *fixture) weightless() { r.start(physics.Settings{Gravity: &vec.Vec3{}}) }

func (*fixture) must(err error) {
	if err != nil {
		panic(failure{err})
	}
}

func (r *fixture) expect(holds bool, format string, args ...any) {
	if !holds {
		r.must(fmt.Errorf(format, args...))
	}
}

func (r *fixture) near(what string, got, want, within float32) {
	r.expect(vec.Abs(got-want) <= within, "%s is %v, want %v within %v", what, got, want, within)
}

func (r *fixture) nearVector(what string, got, want vec.Vec3, within float32) {
	r.expect(got.Sub(want).Len() <= within, "%s is %v, want %v within %v", what, got, want, within)
}

// add adds a body, by default a ball of 10 kg.
func (r *fixture) add(def physics.BodyDef) physics.BodyID {
	if def.Shape == nil {
		def.Shape = ball
	}
	if def.Mass == 0 {
		def.Mass = 10
	}
	id, err := r.Add(def)
	r.must(err)
	return id
}

// block adds a static box.
func (r *fixture) block(size, at vec.Vec3) physics.BodyID {
	return r.add(physics.BodyDef{Motion: physics.Static, Shape: shape.Box(size), Position: at})
}

// floor adds ground whose top is at y = 0.
func (r *fixture) floor() physics.BodyID { return r.block(vec.XYZ(60, 2, 60), up.Neg()) }

func (r *fixture) join(def physics.JointDef) physics.JointID {
	id, err := r.AddJoint(def)
	r.must(err)
	return id
}

func (r *fixture) body(id physics.BodyID) physics.Body {
	b, found := r.Body(id)
	r.expect(found, "body %d has gone", id)
	return b
}

func (r *fixture) joint(id physics.JointID) physics.Joint {
	j, found := r.Joint(id)
	r.expect(found, "joint %d has gone", id)
	return j
}

// run steps for a time, and calls functions before each step.
func (r *fixture) run(seconds float32, before ...func()) {
	for range int(vec.Round(seconds / r.TimeStep())) {
		for _, call := range before {
			call()
		}
		r.Step()
		r.events = append(r.events, r.ContactEvents()...)
	}
}
