package physics_test

import (
	"math/rand/v2"
	"testing"

	"github.com/entrain/entrain/internal/test/meshes"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

func meshOf(m meshes.Mesh, size float32) *shape.Shape {
	return shape.Mesh(m.Scaled(vec.XYZ(size, size, size)).Data())
}

func TestAMovingCupHoldsABall(t *testing.T) {
	eachSurfaceSeed(t, *surfaceSeeds/2, func(t *testing.T, random *rand.Rand, size float32, s physics.Settings) {
		size = max(size, 0.05) // so that the ball is 1 cm across
		sides, radius := 4+random.IntN(13), size/10
		form, floorTop := meshes.Cup(sides), 0.05*size
		if random.IntN(2) == 0 {
			form, floorTop = meshes.Bucket(sides), 0.001*size
		}
		dropped := at(shape.Sphere(radius), 0, 1.5*size, 0)
		dropped.Velocity.Y = -30 * random.Float32() * random.Float32()
		ground := floor
		if random.IntN(2) == 0 {
			ground.Shape, ground.Position = sheet(50, 2), vec.Vec3{}
		}
		w := newWorld(t, s, ground, at(meshOf(form, size), 0, 0.001*size, 0), dropped)
		run(w, 1+vec.Sqrt(size))
		cup, inside := body(t, w, 2), body(t, w, 3)
		tolerance := 0.002 + 0.005*size
		near(t, "the cup", cup.Position, vec.Vec3{}, 2*tolerance)
		if y := inside.Position.Y; vec.Abs(y-floorTop-radius) > tolerance {
			t.Errorf("the ball rests at %v, not %v", y, floorTop+radius)
		}
	})
}

func TestACupCarriesItsBallAndSleeps(t *testing.T) {
	for name, form := range map[string]meshes.Mesh{"closed": meshes.Cup(16), "open": meshes.Bucket(16)} {
		ballDef := at(shape.Sphere(0.1), 0, 0.3, 0)
		ballDef.Material = &shape.Material{Friction: 0.5, RollingResistance: 0.1}
		w := newWorld(t, physics.Settings{}, floor, at(meshOf(form, 1), 0, 0, 0), ballDef)
		run(w, 0.5)
		must(t, w.SetVelocity(2, vec.Vec3{X: 5}))
		run(w, 5)
		cup := body(t, w, 2)
		if off := body(t, w, 3).Position.Sub(cup.Position); off.Len() > 0.5 || cup.Position.X < 1.7 || awake(w) > 0 {
			t.Errorf("%s: the cup slid to %v, the ball is %v from it, and %d are awake", name, cup.Position, off, awake(w))
		}
	}
}

func TestARockingBowlComesToRest(t *testing.T) {
	def := at(meshOf(meshes.Bowl(24), 1), 0, 0.2, 0)
	def.Rotation = vec.AxisAngle(vec.XYZ(1, 0, 0.3).Unit(), 0.7)
	w := newWorld(t, physics.Settings{}, floor, def)
	run(w, 14)
	if awake(w) > 0 {
		t.Errorf("it still turns at %v", body(t, w, 2).AngularVelocity)
	}
}

func TestABallRestsInAnOpenTrough(t *testing.T) {
	trough := physics.BodyDef{Shape: meshOf(meshes.Trough(), 1), Mass: 1000, Locked: physics.LinearAxes | physics.AngularAxes}
	w := newWorld(t, physics.Settings{}, trough, at(shape.Sphere(0.1), 0, 2, 0))
	run(w, 3)
	near(t, "the ball", body(t, w, 2).Position, vec.Vec3{Y: 0.1414}, 0.003)
}

func TestFallingBallsTurnAPaddleWheel(t *testing.T) {
	w := newWorld(t, physics.Settings{}, physics.BodyDef{Shape: meshOf(meshes.Wheel(), 1), Density: 100})
	_, err := w.AddJoint(physics.HingeJoint(0, 1, vec.Vec3{}, vec.Vec3{Z: 1}))
	must(t, err)
	// It starts between two paddles, well inside the wheel's hull.
	id := add(t, w, at(shape.Sphere(0.1), 0.7, 0.14, 0))
	run(w, 0.3)
	wheel, load := body(t, w, 1), body(t, w, id)
	want := -load.Mass * 9.81 * 0.7 * 0.3 / (9.1 + load.Mass*0.49) // the wheel's moment is 9.1 kg·m²
	near(t, "the angular velocity", wheel.AngularVelocity, vec.Vec3{Z: want}, -0.1*want)
}

func TestMeshesFloatByWhatTheyDisplace(t *testing.T) {
	sea := physics.BodyDef{Motion: physics.Static, Shape: shape.Plane(), Liquid: &physics.Liquid{}}
	wide := vec.XYZ(4, 1, 4) // a square of 8 m², 1 m high
	for name, c := range map[string]struct {
		form          meshes.Mesh
		mass, draught float32 // a draught of 0 sinks
	}{
		"a solid block":      {meshes.Block(vec.XYZ(2, 1, 4)), 2000, -0.25},
		"an open boat":       {meshes.Bucket(4).Scaled(wide), 4000, 0.475},
		"a steel boat":       {meshes.Cup(4).Scaled(wide), 4000, 0.5},
		"an overloaded boat": {meshes.Cup(4).Scaled(wide), 9000, 0},
		"a tube":             {meshes.Lathe(4, vec.Vec3{X: 2}, vec.XYZ(2, 1, 0)), 4000, 0},
	} {
		w := newWorld(t, physics.Settings{}, sea, physics.BodyDef{Shape: shape.Mesh(c.form.Data()), Mass: c.mass, Position: vec.Vec3{Y: -c.draught * 0.8}})
		run(w, 6)
		switch y := body(t, w, 2).Position.Y; {
		case c.draught == 0 && y > -2, c.draught != 0 && vec.Abs(y+c.draught) > 0.025:
			t.Errorf("%s is at %v, and its draught should be %v", name, y, c.draught)
		}
	}
}

func TestAMovingMeshKeepsItsShapeAndParts(t *testing.T) {
	cup := meshOf(meshes.Cup(6), 1)
	both := shape.Compound(shape.Part{Shape: cup}, shape.Part{Shape: ball, Position: vec.Vec3{X: 3}})
	w := newWorld(t, weightless, physics.BodyDef{Shape: both}, physics.BodyDef{Shape: both, Motion: physics.Static, Position: vec.Vec3{Z: 9}})
	loaded, err := physics.LoadKeyframe(w.AppendKeyframe(nil, nil), nil)
	must(t, err)
	for b := range loaded.Bodies() {
		if parts := b.Shape.Parts(); len(parts) != 2 || parts[0].Shape.Kind() != shape.KindMesh || loaded.Hash() != w.Hash() {
			t.Errorf("after a keyframe, body %d has %d parts, or the hash differs", b.ID, len(parts))
		}
	}
	for part, x := range []float32{0, 3} {
		hit, err := loaded.CastRay(vec.XYZ(x, 2, 0), vec.Vec3{Y: -3}, physics.Query{})
		must(t, err)
		if want := []float32{0.05, 0.5}[part]; hit.Part != part || vec.Abs(hit.Point.Y-want) > 0.005 {
			t.Errorf("a ray at part %d gives %+v", part, hit)
		}
	}
	found, err := w.AppendOverlaps(nil, cup, vec.At(vec.XYZ(3, 0.4, 0)), physics.Query{})
	if err != nil || len(found) != 1 {
		t.Errorf("a mesh as a query finds %v, %v", found, err)
	}
}
