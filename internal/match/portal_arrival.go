package match

import (
	"cmp"
	"encoding/json"
	"errors"

	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/vec"
)

// Arrival is what a player's body brings through a portal. Like a command, it travels as JSON.
type Arrival struct {
	Position *vec.Vec3 `json:"position,omitzero"` // nil: where the rules put the body
	Velocity vec.Vec3  `json:"velocity"`
	Color    uint32    `json:"color,omitzero"`
	// Rotation and AngularVelocity pass only to a body of the same kind.
	Kind            string   `json:"kind,omitzero"`
	Rotation        vec.Quat `json:"rotation"`
	AngularVelocity vec.Vec3 `json:"spin"`
}

// ArrivalOf encodes what a body would bring.
func ArrivalOf(def *physics.BodyDef, at *vec.Vec3) string {
	a := Arrival{at, def.Velocity, def.Look.Color, def.Kind, def.Rotation, def.AngularVelocity}
	if len(a.Kind) > MaxNameSize { // so that the entry fits
		a.Kind = ""
		a.Rotation = vec.Quat{}
	}
	data, _ := json.Marshal(a) // a body's numbers are finite
	return string(data)
}

// applyArrivals runs after the game's Tick, which has given each new player a body.
func (m *Match) applyArrivals() {
	for _, e := range m.entries {
		if e.Kind != Arrive {
			continue
		}
		var newest physics.BodyID
		for _, controller := range m.controllers {
			if controller.Player == e.Player {
				newest = controller.Body
			}
		}
		if a := (Arrival{}); m.exists(newest) && json.Unmarshal([]byte(e.Data), &a) == nil {
			m.Fail(a.applyTo(m.world, newest))
		}
	}
}

func (a *Arrival) applyTo(w *physics.World, body physics.BodyID) error {
	def, _ := w.Def(body)
	pose := vec.Pose{Position: *cmp.Or(a.Position, &def.Position), Rotation: def.Rotation}
	if a.Kind == def.Kind {
		pose.Rotation = cmp.Or(a.Rotation, def.Rotation)
		def.AngularVelocity = a.AngularVelocity
	}
	return errors.Join(w.Teleport(body, pose), w.Edit(body, func(d *physics.BodyDef) {
		d.Velocity = a.Velocity
		d.AngularVelocity = def.AngularVelocity
		d.Look.Color = cmp.Or(a.Color, d.Look.Color)
	}))
}
