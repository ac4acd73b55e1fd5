package builtin

import (
	"fmt"

	"github.com/entrain/entrain/control"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

const (
	countyCells  = 128 // along a side of the terrain
	countyCell   = 16  // m
	countyProps  = 20_000
	villageSide  = 8 // villages along a side
	villages     = villageSide * villageSide
	villagePitch = countyCells / villageSide // cells
	villageCells = 6                         // along a side of its level ground
	villagers    = 16                        // players who start in each
)

// county is 2 km of hills, with 64 villages and 20,000 props at rest: a test of a large sector.
func county() *scene.Scene {
	s := &scene.Scene{
		Game: control.Game.Name(), Mode: scene.Authoritative, MaxPlayers: villages * villagers, Access: sandbox(),
		Updates: scene.Updates{Rate: 20, InterestRadius: 60}, Spawns: make([]vec.Pose, villages*villagers),
	}
	land := newCountyLand()
	s.Add(physics.BodyDef{Name: "land", Kind: "terrain", Look: hue(green), Motion: physics.Static, Shape: land.shape()})
	kit := newVillageKit()
	for village := range villages {
		middle := vec.XYZ(centred(village%villageSide, villageSide, villagePitch*countyCell), 0, centred(village/villageSide, villageSide, villagePitch*countyCell))
		kit.build(placer{s, middle}, village)
		// Players join four to a village, so that a few of them meet.
		for i := range villagers {
			at := middle.Add(vec.XYZ(centred(i%4, 4, 3), 0.9, centred(i/4, 4, 3)))
			s.Spawns[i/4*4*villages+4*village+i%4] = vec.Pose{Position: at, Rotation: faceNorth}
		}
	}
	land.addBales(s, countyProps-villages*villageProps)
	return s
}

// countyLand is terrain whose height is the sum of one profile along X and another along Z. So each cell is
// a plane, on which a box can lie flat. Both profiles are 0 across the villages.
type countyLand struct{ alongX, alongZ [countyCells + 1]float32 }

func newCountyLand() *countyLand {
	var l countyLand
	for i := range l.alongX {
		l.alongX[i] = ridgeHeight(i, 3)
		l.alongZ[i] = ridgeHeight(i, 4)
	}
	return &l
}

// ridgeHeight returns the height at a grid line of the ridges between villages. Those are from 2 to 8 m high, in an order that a stride picks.
func ridgeHeight(line, stride int) float32 {
	const ridgeCells = villagePitch - villageCells
	shifted := line + ridgeCells/2
	ridge, across := shifted/villagePitch, shifted%villagePitch
	if across == 0 || across >= ridgeCells {
		return 0
	}
	rise := vec.Sin(float32(float32(across) * (vec.Pi / ridgeCells)))
	return float32(float32(rise*rise) * float32(2+ridge*stride%7))
}

func (l *countyLand) shape() *shape.Shape {
	heights := make([]float32, 0, len(l.alongX)*len(l.alongZ))
	for _, z := range l.alongZ {
		for _, x := range l.alongX {
			heights = append(heights, x+z)
		}
	}
	return shape.HeightField(heights, len(l.alongX), countyCell, countyCell)
}

// addBales spreads bales of hay evenly over the cells that are outside the villages, one to a cell.
func (l *countyLand) addBales(s *scene.Scene, count int) {
	const fields = countyCells*countyCells - villages*villageCells*villageCells
	level := func(profile *[countyCells + 1]float32, cell int) bool {
		return profile[cell] == 0 && profile[cell+1] == 0
	}
	bale, field := box(1.2, 0.8, 0.8), 0
	for cell := range countyCells * countyCells {
		x, z := cell%countyCells, cell/countyCells
		if level(&l.alongX, x) && level(&l.alongZ, z) {
			continue
		}
		field++
		if field*count/fields == (field-1)*count/fields {
			continue
		}
		slopeX := float32((l.alongX[x+1] - l.alongX[x]) / countyCell)
		slopeZ := float32((l.alongZ[z+1] - l.alongZ[z]) / countyCell)
		normal := vec.XYZ(-slopeX, 1, -slopeZ).Unit()
		inX, inZ := float32(2+cell*7%13), float32(2+cell*5%11) // m from the cell's corner
		ground := vec.XYZ(
			float32((x-countyCells/2)*countyCell)+inX,
			l.alongX[x]+l.alongZ[z]+float32(slopeX*inX)+float32(slopeZ*inZ),
			float32((z-countyCells/2)*countyCell)+inZ)
		s.Add(physics.BodyDef{
			Kind: "bale", Look: hue(yellow), Shape: bale, Mass: 25, Asleep: true,
			Position: ground.AddScaled(normal, 0.4), Rotation: vec.Between(up, normal).Mul(vec.AxisAngle(up, float32(cell%6))),
		})
	}
}

// villageProps is how many crates and barrels stand round a village's square.
const villageProps = 96

// villageKit holds the shapes that all villages share.
type villageKit struct {
	house, crate, barrel *shape.Shape
	car                  physics.BodyDef
}

func newVillageKit() villageKit {
	roof := shape.Hull([]vec.Vec3{{X: -4, Z: -3}, {X: 4, Z: -3}, {X: -4, Z: 3}, {X: 4, Z: 3}, {X: -4, Y: 2}, {X: 4, Y: 2}})
	return villageKit{
		house: shape.Compound(shape.Part{Shape: box(7, 3, 5), Position: up.Scale(1.5)}, shape.Part{Shape: roof, Position: up.Scale(3)}),
		crate: cube(0.8), barrel: shape.Cylinder(0.35, 0.45), car: control.Car(),
	}
}

// build adds a village: a square with two cars, twelve yards of props round it, and a house behind each.
func (k villageKit) build(s placer, village int) {
	const yards = 12
	for i := range 2 {
		car := k.car
		car.Name = fmt.Sprint("village", village, ".car", i)
		car.Look = hue(village + 4*i)
		car.Position = s.at(centred(i, 2, 18), 0.54, 0)
		car.Rotation = faceNorth
		car.Asleep = true
		s.scene.Add(car)
	}
	for yard := range yards {
		facing := vec.AxisAngle(up, float32(float32(yard)*(2*vec.Pi/yards)))
		place := func(x, y, z float32) vec.Vec3 { return s.origin.Add(facing.Rotate(vec.XYZ(x, y, z))) }
		s.static("", hue(village+yard), k.house, place(0, 0, 32))
		s.last().Kind = "house"
		s.last().Rotation = facing
		for i := range villageProps / yards {
			prop := physics.BodyDef{Kind: "crate", Look: timber, Shape: k.crate, Mass: 15, Rotation: facing, Asleep: true}
			height := float32(0.4)
			if i == 0 {
				prop.Kind = "barrel"
				prop.Look = hue(red)
				prop.Shape = k.barrel
				prop.Material = new(toyMaterial)
				height = 0.45
			}
			prop.Position = place(centred(i%4, 4, 1.6), height, float32(20+i/4*2))
			s.scene.Add(prop)
		}
	}
}
