package builtin

import (
	"fmt"

	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

// playground has every sort of shape and most joints, for a ball to roll through.
// Players start in the south, facing the skittles.
func playground() *scene.Scene {
	const players = 16
	s := &scene.Scene{Game: playgroundGame.Name(), MaxPlayers: players, Access: sandbox()}
	for i := range players {
		x := float32(i%8/2*2) + 1 // outward from the middle, on alternate sides
		if i%2 == 1 {
			x = -x
		}
		s.Spawns = append(s.Spawns, vec.At(vec.XYZ(x, 0.5, float32(20+i/8*3))))
	}
	addGrounds(s)
	addHills(placer{s, vec.XYZ(20, 0, 15)})
	addHalfPipe(placer{s, vec.XYZ(-21, 0, -15)})
	addBridge(placer{s, vec.XYZ(0, 0, -11)})
	addVault(placer{s, vec.XYZ(0, 0, -21)})
	addSkittles(placer{s, vec.XYZ(0, 0, 10)})
	addSeesaw(placer{s, vec.XYZ(-12, 0, 13)})
	addPanes(placer{s, vec.XYZ(0, 0, -3)})
	addSlalom(placer{s, vec.XYZ(-21, 0, 14)})
	addJump(placer{s, vec.XYZ(20, 0, -6)})
	addRoundabout(placer{s, vec.XYZ(9, 0, 11)})
	addRagdoll(placer{s, vec.XYZ(-4.5, 0, 4)}, "Blue", hue(blue))
	addRagdoll(placer{s, vec.XYZ(4.5, 0, 4)}, "Red", hue(red))
	return s
}

// placer adds bodies and joints to a scene, at positions relative to an origin.
type placer struct {
	scene  *scene.Scene
	origin vec.Vec3
}

func (s placer) at(x, y, z float32) vec.Vec3 { return s.origin.Add(vec.XYZ(x, y, z)) }

// static adds a static body.
func (s placer) static(name string, look physics.Look, bodyShape *shape.Shape, at vec.Vec3) physics.BodyID {
	return s.scene.Add(physics.BodyDef{Name: name, Kind: "wall", Look: look, Motion: physics.Static, Shape: bodyShape, Position: at})
}

// toyMaterial stops what rolls, so that it falls asleep.
var toyMaterial = shape.Material{Friction: 0.6, RollingResistance: 0.05, Restitution: 0.1}

// dynamic adds a dynamic body.
func (s placer) dynamic(name string, look physics.Look, bodyShape *shape.Shape, mass float32, at vec.Vec3) physics.BodyID {
	return s.scene.Add(physics.BodyDef{
		Name: name, Kind: "toy", Look: look, Shape: bodyShape, Mass: mass, Position: at,
		Material: new(toyMaterial), LinearDamping: 0.05, AngularDamping: 0.3,
	})
}

// last returns the newest body, to be adjusted.
func (s placer) last() *physics.BodyDef { return &s.scene.Bodies[len(s.scene.Bodies)-1] }

func (s placer) addJoint(name string, joint physics.JointDef) {
	joint.Name = name
	s.scene.Joints = append(s.scene.Joints, joint)
}

func addSkittles(s placer) {
	pin := shape.Compound(
		shape.Part{Shape: shape.TaperedCylinder(0.28, 0.13, 0.55)},
		shape.Part{Shape: shape.Sphere(0.2), Position: vec.XYZ(0, 0.68, 0)},
	)
	for row := range 4 {
		for i := range row + 1 {
			s.dynamic(fmt.Sprintf("skittle%d.%d", row, i), hue(2*row), pin, 4, s.at(centred(i, row+1, 1), 0.55, float32(float32(row)*-0.9)))
		}
	}
}

func addSlalom(s placer) {
	cone := shape.Cone(0.45, 0.55)
	barrel := shape.Cylinder(0.5, 0.6)
	for i := range 6 {
		s.dynamic(fmt.Sprint("cone", i), hue(orange), cone, 3, s.at(centred(i%2, 2, 1.5), 0.55, float32(8-2*i)))
	}
	for row := range 3 {
		for i := range 3 - row {
			s.dynamic(fmt.Sprintf("barrel%d.%d", row, i), hue(teal+row), barrel, 10, s.at(centred(i, 3-row, 1.1), 0.6+float32(float32(row)*1.2), -8))
		}
	}
}

// addJump aims a ramp at a trampoline, with a wall of crates behind.
func addJump(s placer) {
	s.static("jump", hue(red), wedge(4, 1.5, 5), s.at(0, 0, 0))
	s.static("trampoline", hue(violet), shape.TaperedCylinder(3.6, 3, 0.1), s.at(0, 0.1, -9))
	s.last().Material = &shape.Material{Friction: 0.5, Restitution: 0.95, RestitutionCombine: shape.CombineMaximum}
	for row := range 3 {
		for i := range 4 - row {
			s.dynamic(fmt.Sprintf("crate%d.%d", row, i), hue(yellow-row), cube(1), 8, s.at(centred(i, 4-row, 1.1), 0.5+float32(row), -16))
			s.last().Kind = "crate"
		}
	}
}
