package control

import (
	"slices"

	"github.com/entrain/entrain/game"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

var (
	personShape = shape.Capsule(0.35, 0.55)
	ballShape   = shape.Sphere(0.5)
	carShape    = shape.Compound(
		shape.Part{Shape: shape.Box(vec.XYZ(1.6, 0.5, 3.4)), Position: vec.XYZ(0, 0.1, 0)},
		shape.Part{Shape: shape.Box(vec.XYZ(1.4, 0.5, 1.6)), Position: vec.XYZ(0, 0.6, -0.3)},
	)
	playerColors = [...]uint32{0xff5a4e, 0x2f9bff, 0xffc629, 0x35c96b, 0xb56cff, 0xff8a2a, 0x1fd0c4, 0xff6fb5}
)

// Person returns an avatar of 80 kg, whose origin is 0.9 m above its feet.
func Person() physics.BodyDef {
	return physics.BodyDef{Kind: "avatar", Shape: personShape, Mass: 80, Avatar: &physics.AvatarDef{AirControl: 0.3}}
}

// Car returns a small car that is hard to overturn, whose origin rests 0.54 m above the ground.
func Car() physics.BodyDef {
	v := &physics.VehicleDef{MaxSpeed: 14, Acceleration: 8, Coasting: 3}
	for _, hub := range [...]vec.Vec3{{X: 0.85, Z: 1.15}, {X: -0.85, Z: 1.15}, {X: 0.85, Z: -1.15}, {X: -0.85, Z: -1.15}} {
		v.Wheels = append(v.Wheels, physics.WheelDef{Position: hub, Radius: 0.35, Steers: hub.Z > 0, Drives: true})
	}
	return physics.BodyDef{Kind: "car", Shape: carShape, Mass: 800, CenterOfMass: &vec.Vec3{Y: -0.2}, Vehicle: v}
}

// playerBody returns the body that the scene gives a player, at a pose.
func playerBody(m *game.Match, player game.PlayerID, pose vec.Pose) physics.BodyDef {
	var def physics.BodyDef
	switch play := m.Play(); {
	case play.Body != nil:
		def = *play.Body
		def.Forces = slices.Clone(def.Forces)
		for i := range def.Forces {
			if f := &def.Forces[i]; f.Until != 0 { // it counts from the match's start, as on any body of the scene
				f.Until += max(began.Get(m)-1, 0)
			}
		}
	case play.Control == "driving":
		def = Car()
	case play.Control == "forces":
		def = physics.BodyDef{Kind: "ball", Shape: ballShape, Mass: 20, AngularDamping: 1}
	default:
		def = Person()
	}
	if def.Kind == "" && def.Avatar != nil {
		def.Kind = "avatar"
	}
	if def.Look.Color == 0 {
		def.Look.Color = playerColors[int(player-1)%len(playerColors)]
	}
	def.Owner = player
	def.Position = pose.Position
	def.Rotation = pose.Rotation
	return def
}

// giveBody adds a player's body, under the scene's scheme.
func giveBody(m *game.Match, player game.PlayerID, def physics.BodyDef) (physics.BodyID, error) {
	body, err := m.World().Add(def)
	if err != nil {
		return 0, err
	}
	give := IntendedVelocity.Give
	switch m.Play().Control {
	case "intended-position":
		give = IntendedPosition.Give
	case "direct-velocity":
		give = DirectVelocity.Give
	case "direct-position":
		give = DirectPosition.Give
	case "buttons":
		give = Buttons.Give
	case "forces":
		give = Forces.Give
	case "driving":
		give = Driving.Give
	}
	return body, give(m, player, body)
}
