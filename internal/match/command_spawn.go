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

func (m *Match) spawnShape(cmd *Command) error {
	size := cmp.Or(cmd.Request.Size, vec.XYZ(1, 1, 1))
	radius, halfHeight := float32(size.X/2), float32(size.Y/2)
	def := physics.BodyDef{Density: spawnedDensity}
	switch cmd.Request.Shape {
	case "", "box":
		def.Shape = shape.Box(size)
		def.Kind = "crate"
	case "sphere":
		def.Shape = shape.Sphere(radius)
		def.Kind = "ball"
	case "cylinder":
		def.Shape = shape.Cylinder(radius, halfHeight)
	case "capsule":
		def.Shape = shape.Capsule(radius, halfHeight-radius)
	default:
		return fmt.Errorf("the shape %q is not box, sphere, capsule or cylinder", cmd.Request.Shape)
	}
	return m.spawn(cmd, def)
}

func (m *Match) spawnCopy(cmd *Command, def physics.BodyDef) error {
	if def.Motion != physics.Dynamic {
		return fmt.Errorf("the body is %v; only a dynamic one can be copied", def.Motion)
	}
	def.Velocity = vec.Vec3{}
	def.AngularVelocity = vec.Vec3{}
	def.Asleep = false
	def.Forces = nil
	return m.spawn(cmd, def)
}

// spawn adds a body within the quota, and puts its id in the command.
func (m *Match) spawn(cmd *Command, def physics.BodyDef) error {
	r := &cmd.Request
	if err := m.checkSpawnQuota(cmd); err != nil {
		return err
	}
	if _, taken := m.world.Find(r.Name); taken && r.Name != "" && !cmd.ShareName {
		return fmt.Errorf("there is already a body named %q", r.Name)
	}
	def.Name = r.Name
	def.Owner = physics.PlayerID(cmd.Player)
	def.Position = r.Position
	def.Rotation = r.Rotation
	if r.Mass > 0 {
		def.Mass = r.Mass
		def.Density = 0
		def.Inertia = vec.Vec3{}
		def.InertiaRotation = vec.Quat{}
	}
	if err := m.checkSmallLimit(cmd, def.Shape); err != nil {
		return err
	}
	if err := m.claimSpace(cmd, &def, 0); err != nil {
		return err
	}
	body, err := m.world.Add(def)
	if err != nil {
		return err
	}
	r.Body = body
	m.addSpawned(cmd, body)
	return nil
}
