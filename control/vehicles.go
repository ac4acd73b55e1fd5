package control

import (
	"errors"
	"time"

	"github.com/entrain/entrain/game"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

// useCooldown is how long Use is ignored after getting in or out.
const useCooldown = 600 * time.Millisecond

// reach is the shape, centred on an avatar, that a vehicle must overlap to be entered.
var reach = shape.Sphere(1.8)

// spawnBody gives a player a body of their own.
func (k *walker) spawnBody(m *game.Match, player game.PlayerID, def physics.BodyDef) error {
	body, err := giveBody(m, player, def)
	k.Body = body
	k.Aboard = false
	return err
}

// enterVehicle swaps a player's avatar for the nearest free vehicle, if one is within reach.
func (k *walker) enterVehicle(m *game.Match, player game.PlayerID) error {
	w := m.World()
	self, _ := w.Def(k.Body)
	near, err := w.AppendOverlaps(nil, reach, vec.At(self.Position), physics.Query{})
	var vehicle physics.BodyID
	var least float32
	for _, id := range near {
		def, _ := w.Def(id)
		_, taken := m.Controller(id)
		if distance := def.Position.Sub(self.Position).Len(); def.Vehicle != nil && !taken && (vehicle == 0 || distance < least) {
			vehicle = id
			least = distance
		}
	}
	k.Used = vehicle == 0 || self.Avatar == nil
	if k.Used {
		return err
	}
	err = errors.Join(w.Remove(k.Body), Driving.Give(m, player, vehicle))
	k.Body = vehicle
	k.Aboard = true
	k.Deaf = w.Tick() + ticks(w, useCooldown)
	return err
}

// exitVehicle puts a driver beside the vehicle, or where there is room. With none, they stay in.
func (k *walker) exitVehicle(m *game.Match, player game.PlayerID) error {
	w := m.World()
	vehicle, _ := w.Body(k.Body)
	def := playerBody(m, player, vehicle.Pose())
	def.Velocity = vehicle.Velocity
	forward := vehicle.Rotation.Rotate(vec.XYZ(0, 0, 1))
	def.Rotation = vec.AxisAngle(vec.XYZ(0, 1, 0), vec.Atan2(forward.X, forward.Z))
	for distance := float32(1.5); distance < 13; distance += distance {
		for _, way := range [...]vec.Vec3{{X: 1}, {X: -1}, {Y: 1}, {Z: -1}, {Z: 1}} {
			offset := def.Rotation.Rotate(way).Scale(distance).Add(vec.XYZ(0, 0.6, 0))
			def.Position = vehicle.Position.Add(offset)
			wall, _ := w.CastRay(vehicle.Position, offset, physics.Query{Filter: def.Filter, Ignore: k.Body})
			taken, err := w.AppendOverlaps(nil, def.Shape, vec.At(def.Position), physics.Query{Filter: def.Filter})
			if err == nil && wall.Body == 0 && len(taken) == 0 {
				m.Release(k.Body)
				k.Deaf = w.Tick() + ticks(w, useCooldown)
				return k.spawnBody(m, player, def)
			}
		}
	}
	return nil
}
