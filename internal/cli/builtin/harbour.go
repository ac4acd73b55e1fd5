package builtin

import (
	"fmt"
	"time"

	"github.com/entrain/entrain/control"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

// Heights in the harbour, whose quay is at 0.
const (
	seaLevel = -0.6
	seabed   = -4
	towerTop = 5
)

var (
	timber    = physics.Look{Color: 0xc8955c}
	sandstone = physics.Look{Color: 0xe9dcc0}
	faceNorth = vec.Quat{Y: 1}
)

// harbour is an island for avatars, with something of every feature. Players
// start in the south, facing the curtain and the sea beyond it.
func harbour() *scene.Scene {
	const players = 16
	s := &scene.Scene{Game: harbourRules, MaxPlayers: players, Access: sandbox()}
	for i := range players {
		x := float32(float32((i%8+1)/2) * 1.2) // outward from the middle, on alternate sides
		if i%2 == 1 {
			x = -x
		}
		s.Spawns = append(s.Spawns, vec.Pose{Position: vec.XYZ(x, 0.9, float32(16+i/8*2)), Rotation: faceNorth})
	}
	addQuay(placer{s, vec.Vec3{}})
	addLighthouse(placer{s, vec.XYZ(-11, 0, 2)})
	addBoats(placer{s, vec.XYZ(0, seaLevel, 0)})
	addArch(placer{s, vec.XYZ(0, 0, 7)})
	addCargo(placer{s, vec.XYZ(8, 0, 2.5)})
	addCars(placer{s, vec.XYZ(15, 0, 0)})
	addCarousel(placer{s, vec.XYZ(-12, 0, 13)})
	s.Softs = append(s.Softs, jelly())
	return s
}

// upright returns a box that stands between two heights.
func upright(x, z, width, depth, bottom, top float32) (*shape.Shape, vec.Vec3) {
	return box(width, top-bottom, depth), vec.XYZ(x, float32((bottom+top)/2), z)
}

// block adds a static box that stands between two heights.
func (s placer) block(name string, look physics.Look, x, z, width, depth, bottom, top float32) {
	bodyShape, at := upright(x, z, width, depth, bottom, top)
	s.static(name, look, bodyShape, s.origin.Add(at))
}

// ladder adds one that faces north and south.
func (s placer) ladder(name string, x, z, bottom, top float32) {
	s.block(name, hue(yellow), x, z, 1.1, 0.12, bottom, top)
	s.last().Kind = "ladder"
	s.last().Climbable = true
}

func addQuay(s placer) {
	s.block("seabed", physics.Look{Color: 0xd9c58f}, 0, 0, 400, 400, seabed-2, seabed)
	s.last().Kind = "floor"
	s.block("sea", physics.Look{Color: 0x2aa5c9}, 0, 0, 400, 400, seabed-1, seaLevel)
	s.last().Kind = "water"
	s.last().Liquid = &physics.Liquid{}
	s.block("quay", sandstone, 1, 14, 42, 28, seabed, 0)
	s.last().Kind = "floor"
	s.block("south wall", ivory, 1, 27.7, 42, 0.6, 0, 0.9)
	s.block("west wall", ivory, -19.7, 13.7, 0.6, 27.4, 0, 0.9)
	s.block("east wall", ivory, 21.7, 13.7, 0.6, 27.4, 0, 0.9)
	for i := range 8 {
		s.block(fmt.Sprint("step", i), sandstone, 0, -0.25-float32(float32(i)*0.5), 5, 0.5, seabed, float32(float32(i+1)*-0.25))
	}
	s.ladder("quay ladder", -6, -0.06, -2.4, 0)
	s.block("pier", timber, 7, -6, 2.6, 12, -0.25, 0)
	post := shape.Cylinder(0.16, 2.3)
	for i := range 6 {
		s.static(fmt.Sprint("pile", i), physics.Look{Color: 0x8a6238}, post, s.at(7+centred(i%2, 2, 2.9), seabed+2.3, float32(-3-i/2*4)))
	}
}

func addLighthouse(s placer) {
	s.block("tower", hue(red), 0, 0, 4, 4, 0, towerTop)
	for i, look := range []physics.Look{ivory, hue(red), ivory} {
		s.static(fmt.Sprint("stripe", i), look, shape.Cylinder(0.7, 0.5), s.at(-1.1, towerTop+0.5+float32(i), -1.1))
	}
	s.static("lantern", hue(yellow), shape.Sphere(0.55), s.at(-1.1, towerTop+3.4, -1.1))
	s.static("cap", hue(red), shape.Cone(0.9, 0.35), s.at(-1.1, towerTop+4.2, -1.1))
	s.block("diving board", hue(teal), 0.9, -3.5, 1.1, 3, towerTop-0.15, towerTop)
	s.ladder("ladder", 0.6, 2.06, 0, towerTop)

	// The lift is a piston that sinks into the quay, so nobody can be caught under it.
	bodyShape, at := upright(3.52, 0.5, 3, 3, 0.1-towerTop, 0.1)
	from := s.origin.Add(at)
	lift := s.scene.Add(physics.BodyDef{Name: "lift", Kind: "lift", Look: hue(blue), Motion: physics.Kinematic, Shape: bodyShape, Position: from})
	s.scene.Play.Lifts = []scene.Lift{{Body: lift, From: from, To: from.AddScaled(up, towerTop-0.1), Time: 3 * time.Second, Pause: 3 * time.Second}}
}

// addBoats floats each body at its waterline, so that it is soon asleep.
func addBoats(s placer) {
	log := shape.Box(vec.XYZ(3, 0.45, 3.6))
	s.dynamic("raft", hue(orange), shape.Compound(
		shape.Part{Shape: log},
		shape.Part{Shape: shape.Cylinder(0.06, 1.2), Position: vec.XYZ(0, 1.42, -0.9)},
		shape.Part{Shape: shape.Hull([]vec.Vec3{{Z: 0.02}, {Z: -0.02}, {X: 1.3}, {Y: 1.7}}), Position: vec.XYZ(0.06, 0.9, -0.9)},
	), 700, s.at(-3.5, 0.16, -8))
	s.last().Kind = "raft"
	s.last().CenterOfMass = &vec.Vec3{}
	for i, at := range []vec.Vec3{{X: 2.5, Z: -10}, {X: -10, Z: -12}, {X: 12, Z: -7}} {
		s.dynamic(fmt.Sprint("buoy", i), hue(3*i), shape.Sphere(0.5), 82, s.origin.AddScaled(up, 0.25).Add(at))
		s.last().Kind = "ball"
	}
}

func addArch(s placer) {
	const width, height = 3.2, 2.8
	for i := range 2 {
		s.block(fmt.Sprint("arch post", i), ivory, centred(i, 2, width+0.6), 0, 0.4, 0.4, 0, height+0.1)
		curtain := physics.Cloth(s.at(centred(i, 2, width/2+0.04)-width/4, height, 0), east.Scale(width/2), up.Scale(0.3-height), 6, 9)
		curtain.Name = fmt.Sprint("curtain", i)
		curtain.Kind = "curtain"
		curtain.Look = hue(violet + i)
		curtain.Asleep = true
		curtain.Drag = new(float32(2.5))
		s.scene.Softs = append(s.scene.Softs, curtain.WithPins(0, curtain.Row(0)...))
	}
	// The cord hangs where players brush it on their way to the curtain.
	cord := physics.Rope(s.at(0, height, 0.2), s.at(0, 1, 0.2), 8)
	cord.Name = "cord"
	cord.Kind = "rope"
	cord.Look = hue(yellow)
	cord.Thickness = 0.05
	cord.Asleep = true
	cord.Drag = new(float32(2.5))
	s.scene.Softs = append(s.scene.Softs, cord.WithPins(0, 0))
	s.block("arch", hue(indigo), 0, 0, width+1.4, 0.5, height+0.1, height+0.5)
}

func jelly() physics.SoftDef {
	def := physics.SoftBox(vec.XYZ(-4.5, 0.615, 10), vec.XYZ(1.2, 1.2, 1.2), 4)
	def.Name = "jelly"
	def.Kind = "jelly"
	def.Look = physics.Look{Color: 0x5be07a}
	def.Mass = 30
	def.Stiffness = 4000
	def.Asleep = true
	return def
}

func addCargo(s placer) {
	crate := cube(0.9)
	for row := range 3 {
		for i := range 3 - row {
			s.dynamic(fmt.Sprintf("crate%d.%d", row, i), hue(orange+row), crate, 15, s.at(centred(i, 3-row, 1), 0.45+float32(float32(row)*0.9), 0))
			s.last().Kind = "crate"
		}
	}
}

func addCars(s placer) {
	for i := range 2 {
		car := control.Car()
		car.Name = fmt.Sprint("car", i)
		car.Look = hue(5 * i)
		car.Position = s.at(float32(-8+3*i), 0.54, float32(12+i))
		car.Rotation = faceNorth
		s.scene.Add(car)
	}
	s.static("ramp", hue(yellow), wedge(4, 1.2, 6), s.at(1.5, 0, 5))
	cone := shape.Cone(0.3, 0.4)
	for i := range 4 {
		s.dynamic(fmt.Sprint("cone", i), hue(orange), cone, 3, s.at(1.5, 0.4, float32(13+3*i)))
	}
}

func addCarousel(s placer) {
	parts := []shape.Part{{Shape: shape.Cylinder(3, 0.125)}, {Shape: shape.TaperedCylinder(0.4, 0.15, 0.6), Position: vec.XYZ(0, 0.7, 0)}}
	for _, at := range []vec.Vec3{{X: 2.4}, {X: -2.4}, {Z: 2.4}, {Z: -2.4}} {
		parts = append(parts, shape.Part{Shape: cube(0.4), Position: at.AddScaled(up, 0.325)})
	}
	s.scene.Add(physics.BodyDef{
		Name: "carousel", Kind: "lift", Look: hue(teal), Motion: physics.Kinematic,
		Shape: shape.Compound(parts...), Position: s.at(0, 0.125, 0), AngularVelocity: up.Scale(0.7),
	})
}
