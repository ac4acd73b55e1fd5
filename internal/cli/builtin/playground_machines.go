package builtin

import (
	"fmt"

	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

// addBridge hangs planks between two towers, each with a ramp from the south.
func addBridge(s placer) {
	const planks, span, height, sag = 14, 14.0, 3, 1
	for i, side := range []string{"west", "east"} {
		x := centred(i, 2, span+5)
		s.static(side+" tower", hue(indigo), box(5, height, 5), s.at(x, height/2.0, 0))
		s.static(side+" ramp", hue(violet), wedge(4, height, 11), s.at(x, 0, 8))
		s.static(side+" rail", ivory, box(5, 0.8, 0.3), s.at(x, height+0.4, -2.35))
	}
	knot := func(i int) vec.Vec3 {
		along := centred(i, planks+1, 2.0/planks) // from -1 to 1
		return s.at(float32(along*(span/2)), height-0.1-float32(sag*(1-float32(along*along))), 0)
	}
	var previous physics.BodyID // the world
	for i := range planks {
		from, to := knot(i), knot(i+1)
		plank := s.dynamic(fmt.Sprint("plank", i), hue(i), box(0.85, 0.16, 3), 25, from.Lerp(to, 0.5))
		s.last().Rotation = vec.Between(east, to.Sub(from))
		s.last().LinearDamping = 3
		s.last().AngularDamping = 10 // so that it soon sleeps
		s.addJoint("", physics.HingeJoint(previous, plank, from, south))
		previous = plank
	}
	s.addJoint("", physics.HingeJoint(0, previous, knot(planks), south))
}

// addSeesaw adds a board whose south end is the heavier, so that it waits on the floor.
func addSeesaw(s placer) {
	const height, length, thickness = 1, 9, 0.16
	fulcrum := s.static("fulcrum", hue(red), shape.Cylinder(0.45, 1.2), s.at(0, 0.45, 0))
	s.last().Rotation = vec.Between(up, east)
	board := s.dynamic("seesaw", hue(yellow), box(2.6, thickness, length), 50, s.at(0, height, 0))
	s.last().Rotation = vec.AxisAngle(east, vec.Asin((height-thickness/2)/(length/2.0)))
	s.last().CenterOfMass = &vec.Vec3{Z: 0.4}
	s.addJoint("seesaw", physics.HingeJoint(fulcrum, board, s.at(0, height, 0), east))
}

// addPanes welds panes into an arch. A push leaves them there; a blow breaks them out.
func addPanes(s placer) {
	post := shape.Cylinder(0.2, 1.3)
	s.static("arch", ivory, shape.Compound(
		shape.Part{Shape: post, Position: vec.XYZ(-2.7, 1.3, 0)},
		shape.Part{Shape: post, Position: vec.XYZ(2.7, 1.3, 0)},
		shape.Part{Shape: shape.Capsule(0.25, 2.7), Position: vec.XYZ(0, 2.6, 0), Rotation: vec.Between(up, east)},
	), s.origin)
	for i := range 3 {
		name := fmt.Sprint("pane", i)
		x := centred(i, 3, 1.62)
		weld := physics.FixedJoint(0, s.dynamic(name, hue(green+i), box(1.55, 2.2, 0.12), 10, s.at(x, 1.2, 0)), s.at(x, 2.3, 0))
		weld.BreakForce = 6000
		s.addJoint(name, weld)
	}
}

// addRoundabout adds a low disc that never stops turning.
func addRoundabout(s placer) {
	s.scene.Add(physics.BodyDef{
		Name: "roundabout", Kind: "toy", Look: hue(orange), Motion: physics.Kinematic, Position: s.at(0, 0.1, 0), AngularVelocity: up.Scale(1.5),
		Shape: shape.Compound(
			shape.Part{Shape: shape.TaperedCylinder(3.2, 2.8, 0.1)},
			shape.Part{Shape: shape.Capsule(0.25, 2.3), Position: vec.XYZ(0, 0.35, 0), Rotation: vec.Between(up, east)},
		),
	})
}

// addVault walls in some gems, behind a door that a motor lifts for players.
func addVault(s placer) {
	const height = 2.6
	for i, side := range []string{"west", "east"} {
		s.static("vault "+side, hue(teal), shape.Compound(
			shape.Part{Shape: box(0.5, height, 7), Position: vec.XYZ(centred(i, 2, 11.5), 0, -3.5)},
			shape.Part{Shape: box(4, height, 0.5), Position: vec.XYZ(centred(i, 2, 8), 0, 0.25)},
		), s.at(0, height/2, 0))
	}
	middle := s.at(0, height/2, 0.25)
	door := s.dynamic("door", hue(red), box(3.9, height-0.1, 0.3), 80, middle)
	s.addJoint("doorway", physics.SliderJoint(0, door, middle, up).WithLimit(physics.LinearX, 0, 2.4).WithMotor(physics.LinearX, -4, 3000))
	s.static("doorway", hue(yellow), box(5, 1.6, 8), s.at(0, 0.8, 1.5))
	s.last().Kind = "sensor"
	s.last().Sensor = true

	var corners []vec.Vec3
	for i := range 7 {
		sin, cos := vec.SinCos(float32(float32(i) * (2 * vec.Pi / 7)))
		corners = append(corners, vec.XYZ(sin, -1.2, cos).Scale(0.3), vec.XYZ(sin, 0.2, cos).Scale(0.6), vec.XYZ(sin, 1, cos).Scale(0.38))
	}
	gem := shape.Hull(corners)
	for i := range 6 {
		s.dynamic(fmt.Sprint("gem", i), hue(violet+i), gem, 6, s.at(centred(i, 6, 1.7), 0.36, -5.5))
	}
	s.dynamic("beach ball", hue(yellow), shape.Sphere(0.9), 3, s.at(-3.8, 0.9, -2))
	s.last().Kind = "ball"
	s.last().Material.Restitution = 0.8
}
