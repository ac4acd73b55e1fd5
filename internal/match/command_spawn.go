package match

import (
	"cmp"
	"fmt"

	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

// spawnedDensity, in kg/m³, is that of a wooden crate: light enough to throw within the usual quota.
const spawnedDensity = 50

func (m *Match) spawnShape(o *Command) error {
	size := cmp.Or(o.Request.Size, vec.XYZ(1, 1, 1))
	radius, halfHeight := float32(size.X/2), float32(size.Y/2)
	def := physics.BodyDef{Density: spawnedDensity}
	switch o.Request.Shape {
	case "", "box":
		def.Shape, def.Kind = shape.Box(size), "crate"
	case "sphere":
		def.Shape, def.Kind = shape.Sphere(radius), "ball"
	case "cylinder":
		def.Shape = shape.Cylinder(radius, halfHeight)
	case "capsule":
		def.Shape = shape.Capsule(radius, halfHeight-radius)
	default:
		return fmt.Errorf("the shape %q is not box, sphere, capsule or cylinder", o.Request.Shape)
	}
	return m.spawn(o, def)
}

func (m *Match) spawnCopy(o *Command, def physics.BodyDef) error {
	if def.Motion != physics.Dynamic {
		return fmt.Errorf("the body is %v; only a dynamic one can be copied", def.Motion)
	}
	def.Velocity, def.AngularVelocity, def.Asleep, def.Forces = vec.Vec3{}, vec.Vec3{}, false, nil
	return m.spawn(o, def)
}

// spawn adds a body within the quota, and puts its id in the order.
func (m *Match) spawn(o *Command, def physics.BodyDef) error {
	r := &o.Request
	if err := m.checkSpawnQuota(o); err != nil {
		return err
	}
	if _, taken := m.world.Find(r.Name); taken && r.Name != "" && !o.ShareName {
		return fmt.Errorf("there is already a body named %q", r.Name)
	}
	def.Name, def.Owner, def.Position, def.Rotation = r.Name, physics.PlayerID(o.Player), r.Position, r.Rotation
	if r.Mass > 0 {
		def.Mass, def.Density, def.Inertia, def.InertiaRotation = r.Mass, 0, vec.Vec3{}, vec.Quat{}
	}
	if err := m.checkSmallLimit(o, def.Shape); err != nil {
		return err
	}
	if err := m.claimSpace(o, &def, 0); err != nil {
		return err
	}
	body, err := m.world.Add(def)
	if err != nil {
		return err
	}
	r.Body = body
	m.addSpawned(o, body)
	return nil
}
