package physics_test

import (
	"encoding/binary"
	"fmt"
	"hash/fnv"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/entrain/entrain/internal/limits"
	"github.com/entrain/entrain/internal/test/meshes"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

var solids = []*shape.Shape{
	cube, ball, pill, shape.Box(vec.XYZ(2.5, 0.3, 0.6)), shape.Sphere(0.1),
	shape.Cylinder(0.4, 0.3), shape.Cone(0.4, 0.4), shape.TaperedCapsule(0.4, 0.2, 0.3),
	shape.Hull([]vec.Vec3{{}, {X: 0.9}, {Y: 0.7}, {Z: 0.8}, {X: 0.6, Y: 0.6, Z: 0.6}}),
	shape.Compound(
		shape.Part{Shape: pill, Material: &shape.Material{Friction: 1}},
		shape.Part{Shape: ball, Position: vec.XYZ(0.8, 0, 0), Filter: &shape.Filter{Groups: 2}}),
}

var surfaces = []*shape.Shape{
	shape.HeightField([]float32{0, 0.1, 0, 0.2, -0.3, 0.1, 0, 0.2, 0}, 3, 1.5, 1.5),
	sheet(3, 2),
}

var concave = []*shape.Shape{meshOf(meshes.Cup(4), 1), meshOf(meshes.Trough(), 0.5)}

// sheet is a level, square mesh about the origin.
func sheet(size float32, cells uint32) *shape.Shape {
	var vertices []vec.Vec3
	var indices []uint32
	side := cells + 1
	for i := range side * side {
		vertices = append(vertices, vec.XYZ(float32(i%side)/float32(cells)-0.5, 0, float32(i/side)/float32(cells)-0.5).Scale(size))
		if i%side < cells && i/side < cells {
			indices = append(indices, i, i+side, i+1, i+1, i+side, i+side+1)
		}
	}
	return shape.Mesh(vertices, indices)
}

// randomScene does everything that the API allows to a world, as a function of a seed and the tick.
type randomScene struct {
	tb   testing.TB
	seed uint64
}

func scatter(random *rand.Rand, limit float32) vec.Vec3 {
	return vec.XYZ(random.Float32()-0.5, random.Float32()-0.5, random.Float32()-0.5).Scale(2 * limit)
}

func randomPose(random *rand.Rand) vec.Pose {
	pose := vec.At(scatter(random, 1).Mul(vec.XYZ(4, 0.5, 4)).Add(vec.XYZ(0, 1, 0)))
	if random.IntN(2) == 0 {
		pose.Rotation = vec.AxisAngle(scatter(random, 1), 6*random.Float32())
	}
	return pose
}

func randomDef(random *rand.Rand) physics.BodyDef {
	pose := randomPose(random)
	def := physics.BodyDef{Shape: solids[random.IntN(len(solids))], Position: pose.Position, Rotation: pose.Rotation, LinearDamping: 2, AngularDamping: 4}
	for range random.IntN(4) {
		mutate(random, &def)
	}
	return def
}

func randomForce(random *rand.Rand, now physics.Tick) physics.Force {
	f := physics.Force{Name: fmt.Sprint("force ", random.IntN(2)), Vector: scatter(random, 20), Local: random.IntN(2) == 0}
	if random.IntN(2) == 0 {
		f.Vector, f.Direction, f.Magnitude = vec.Vec3{}, f.Vector, 30
		f.At, f.Torque, f.Until = new(scatter(random, 0.1)), scatter(random, 1), now+physics.Tick(random.IntN(30))
	}
	return f
}

func mutate(random *rand.Rand, d *physics.BodyDef) {
	changes := []func(){
		func() { d.Name = fmt.Sprint("name ", random.IntN(3)) },
		func() { d.Kind, d.Look = "kind", physics.Look{Color: random.Uint32N(1 << 24), Model: "model"} },
		func() { d.Owner = physics.PlayerID(random.IntN(3) * 30000) },
		func() { d.Motion = physics.Motion(random.IntN(3)) },
		func() { d.Motion = physics.Kinematic },
		func() { d.Shape = solids[random.IntN(len(solids))] },
		func() { d.Mass = []float32{0, 50, float32(math.Inf(1))}[random.IntN(3)] },
		func() { d.Density, d.CenterOfMass = 300, new(scatter(random, 0.1)) },
		func() {
			d.Inertia, d.InertiaRotation = vec.XYZ(90, float32(math.Inf(1)), 200), randomPose(random).Rotation
		},
		func() {
			d.Material = &shape.Material{Friction: 0.3, StaticFriction: 0.8, RollingResistance: 0.1, Restitution: random.Float32()}
		},
		func() { d.Filter = shape.Filter{Groups: random.Uint32N(4), Ignore: 2 * random.Uint32N(2)} },
		func() { d.Shape, d.Motion = surfaces[random.IntN(len(surfaces))], physics.Motion(1+random.IntN(2)) },
		func() { d.Shape = concave[random.IntN(len(concave))] },
		func() { d.Sensor = !d.Sensor },
		func() { d.Sensor, d.Motion = true, physics.Motion(1+random.IntN(2)) },
		func() { d.GravityScale, d.NoGyroscopic = new(random.Float32()), true },
		func() { d.Locked = physics.Axes(random.IntN(64)) },
		func() { d.Forces = []physics.Force{randomForce(random, 0)} },
		func() {
			d.Shape, d.Motion = shape.Box(vec.XYZ(5, 1.5, 5)), physics.Motion(1+random.IntN(2))
			d.Liquid = &physics.Liquid{Density: 1500, Viscosity: 20, Current: scatter(random, float32(random.IntN(2)))}
		},
		func() { d.Shape, d.Avatar, d.Vehicle = pill, &physics.AvatarDef{AirControl: random.Float32()}, nil },
		func() { d.Avatar, d.Vehicle = nil, car(0, 0, 0).Vehicle },
		func() { d.Climbable = !d.Climbable },
		func() { d.SurfaceVelocity = scatter(random, float32(random.IntN(3))) },
		func() { d.OneWay = []vec.Vec3{{}, {Y: 1}, scatter(random, 1)}[random.IntN(3)] },
		func() { d.Asleep, d.NoSleep = true, random.IntN(4) == 0 },
	}
	changes[random.IntN(len(changes))]()
	if d.Motion == physics.Dynamic && d.Shape.Kind() == shape.KindHeightField {
		d.Shape = cube
	}
	if d.Motion == physics.Dynamic || d.Shape.Kind() != shape.KindBox {
		d.Liquid = nil
	}
	if d.Shape.Kind() != shape.KindCapsule {
		d.Avatar = nil
	}
	if d.Mass > limits.MaxMass {
		d.Avatar, d.Vehicle = nil, nil
	}
}

func (c randomScene) world() *physics.World {
	random := rand.New(rand.NewPCG(c.seed, math.MaxUint64))
	w := newWorld(c.tb, physics.Settings{TickRate: []int{20, 30, 60}[c.seed%3]}, onFloor(stack(0, 0, 3)...)...)
	if c.seed%2 == 1 {
		must(c.tb, w.Edit(1, func(d *physics.BodyDef) { d.Shape, d.Position = shape.Plane(), vec.Vec3{} }))
	}
	for range 12 {
		add(c.tb, w, randomDef(random))
	}
	c.randomSoftEdit(w)
	return w
}

func (c randomScene) advance(w *physics.World) {
	w.Step()
	c.randomEdit(w)
	c.randomSoftEdit(w)
}

// randomEdit acts in bursts, so that bodies fall asleep in between.
func (c randomScene) randomEdit(w *physics.World) {
	random := rand.New(rand.NewPCG(c.seed, uint64(w.Tick())))
	for w.Tick()/20%3 == 0 && random.IntN(3) > 0 || random.IntN(12) == 0 {
		bodies := slices.Collect(w.Bodies())
		b := bodies[random.IntN(len(bodies))]
		if b.ID == 1 || len(bodies) < 12 {
			add(c.tb, w, randomDef(random))
			continue
		}
		push, speed := scatter(random, 2*b.Mass), float32(random.IntN(2))
		if b.Motion == physics.Static {
			speed = 0
		}
		actions := []func() error{
			func() error { return w.Remove(b.ID) },
			func() error { return w.Teleport(b.ID, randomPose(random)) },
			func() error { return w.Edit(b.ID, func(d *physics.BodyDef) { mutate(random, d) }) },
			func() error { return w.Edit(b.ID, func(d *physics.BodyDef) { mutate(random, d) }) },
			func() error { return w.ApplyForceAt(b.ID, push, b.Position.Add(scatter(random, 0.2))) },
			func() error { return w.ApplyImpulseAt(b.ID, push, b.Position.Add(scatter(random, 0.2))) },
			func() error { return w.SetVelocity(b.ID, scatter(random, speed*[]float32{1, 1, 40}[random.IntN(3)])) },
			func() error { return w.SetAngularVelocity(b.ID, scatter(random, speed)) },
			func() error { return w.Wake(b.ID) },
			func() error { return w.SetForce(b.ID, randomForce(random, w.Tick())) },
			func() error { return w.RemoveForce(b.ID, "force 0") },
			func() error { return addRandomJoint(w, b, bodies[random.IntN(len(bodies))]) },
			func() error { _, err := w.Add(randomDef(random)); return err },
		}
		must(c.tb, actions[random.IntN(len(actions))]())
	}
	if w.Tick()/20%3 == 0 {
		steerAll(c.tb, w, random)
	}
}

// addRandomJoint joins two bodies, until that takes a hard pull.
func addRandomJoint(w *physics.World, a, b physics.Body) error {
	if a.ID == b.ID {
		return nil
	}
	def := physics.DistanceJoint(a.ID, b.ID, a.Position, b.Position, 0, 1+a.Position.Sub(b.Position).Len())
	def.BreakForce = 1e5
	if (a.ID+b.ID)%4 == 0 {
		def = physics.FilterJoint(a.ID, b.ID)
	}
	if middle := a.Position.Lerp(b.Position, 0.5); (a.ID+b.ID)%4 == 1 { // with another joint, a weld is solved directly
		def = physics.FixedJoint(a.ID, b.ID, middle)
		def.BreakForce = 1e5
	}
	_, err := w.AddJoint(def)
	return err
}

// describe gives all that the API shows of a world's state, with each body's numbers as a checksum.
func describe(w *physics.World) string {
	var text strings.Builder
	fmt.Fprintf(&text, "tick %d hash %x\n", w.Tick(), w.Hash())
	for b := range w.Bodies() {
		var numbers []byte
		put := func(vectors ...vec.Vec3) {
			for _, v := range vectors {
				for _, x := range [...]float32{v.X, v.Y, v.Z} {
					numbers = binary.LittleEndian.AppendUint32(numbers, math.Float32bits(x))
				}
			}
		}
		put(b.Position, b.Rotation.Rotate(vec.XYZ(1, 2, 3)), b.Velocity, b.AngularVelocity)
		others := slices.Collect(w.Sensed(b.ID))
		for contact := range w.Contacts(b.ID) {
			put(contact.Point, contact.Normal)
			others = append(others, contact.Other)
		}
		sum := fnv.New32()
		sum.Write(numbers)
		named, _ := w.Find(b.Name)
		fmt.Fprintln(&text, b.ID, b.Name, named, b.Kind, b.Look.Color, b.Owner, b.Motion, b.Asleep, b.Teleports, others, sum.Sum32())
	}
	describeSofts(&text, w)
	return text.String()
}

func observe(w *physics.World) string {
	return fmt.Sprint(describe(w), w.ContactEvents(), w.SensorEvents())
}
