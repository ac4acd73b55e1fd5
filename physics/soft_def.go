package physics

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/entrain/entrain/internal/limits"
	"github.com/entrain/entrain/physics/internal/soft"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

const (
	minSoftSpacing, maxSoftEdge        = 1e-3, 1e3 // m
	minSoftMass, maxSoftMass           = 1e-6, 1e12
	minSoftStiffness, maxSoftStiffness = 1e-3, 1e12
)

// SoftForm is the shape of a soft body's lattice.
type SoftForm uint8

// The forms of soft body.
const (
	RopeForm  SoftForm = iota + 1 // a line of points
	ClothForm                     // a sheet
	BoxForm                       // a block that keeps its shape and volume
	BallForm                      // the ellipsoid that fits in such a block
)

// String returns the form's name in lower case.
func (f SoftForm) String() string {
	if f < RopeForm || f > BallForm {
		return fmt.Sprintf("form %d", uint8(f))
	}
	return [...]string{"rope", "cloth", "box", "ball"}[f-RopeForm]
}

func (f SoftForm) dimensions() int { return min(int(f), 3) }

// SoftDef describes a soft body. Start from [Rope], [Cloth], [SoftBox] or [SoftBall].
type SoftDef struct {
	Name  string // for [World.FindSoft]; need not be unique
	Kind  string // what it is to the game, such as "curtain"
	Look  Look
	Owner PlayerID

	// At rest it is a lattice that spans Edges from Origin, with Points along each.
	// A rope has one edge and a cloth two; leave the others zero. Point (i, j, k)
	// has the number i + Points[0]·(j + Points[1]·k).
	Form     SoftForm
	Origin   vec.Vec3
	Edges    [3]vec.Vec3
	Points   [3]int
	Velocity vec.Vec3
	Pins     []SoftPin

	Mass float32 // of the whole; 0: 0.3 kg/m of rope, 0.5 kg/m² of cloth, 200 kg/m³ of volume
	// Stiffness is the load that would double its length. 0: 100,000 N for a rope,
	// 5,000 N for each metre of a cloth's width, 20,000 Pa for a volume.
	Stiffness float32
	Bending   float32  // how a rope or a cloth resists folding, from 0 to 1
	Damping   *float32 // s: internal friction, per unit of stiffness; nil: 0.01 for a rope, 0 for cloth, 0.04 for a volume
	Drag      *float32 // 1/s, from the air; nil: 0.5 for a rope, 1 for cloth, 0 for a volume
	Thickness float32  // it keeps half of this from what it touches; 0: 0.03 m

	Material      *shape.Material // only its friction counts; nil: 0.5
	Filter        shape.Filter
	CollidePinned bool // collide with the bodies that it is pinned to; static ones always do
	NoSleep       bool
	Asleep        bool // starts it asleep, if it has no velocity
}

// SoftPin holds one point of a soft body to the world, or to a body.
type SoftPin struct {
	Point int
	Body  BodyID    // 0: the world
	At    *vec.Vec3 // a place in the world, which the point is drawn to at 5 m/s; nil: where it is
}

// Rope returns a straight rope with a number of points, from point 0 to the last.
func Rope(from, to vec.Vec3, points int) SoftDef {
	return SoftDef{Form: RopeForm, Origin: from, Edges: [3]vec.Vec3{to.Sub(from)}, Points: [3]int{points}}
}

// Cloth returns a flat cloth with point 0 at a corner. Its first row runs from there along across.
func Cloth(corner, across, down vec.Vec3, columns, rows int) SoftDef {
	return SoftDef{Form: ClothForm, Origin: corner, Edges: [3]vec.Vec3{across, down}, Points: [3]int{columns, rows}}
}

// SoftBox returns a box of a whole size, with a number of points along each edge. 4 to 6 suit most uses.
func SoftBox(center, size vec.Vec3, points int) SoftDef {
	return SoftDef{
		Form: BoxForm, Origin: center.AddScaled(size, -0.5),
		Edges: [3]vec.Vec3{{X: size.X}, {Y: size.Y}, {Z: size.Z}}, Points: [3]int{points, points, points},
	}
}

// SoftBall returns a ball, with a number of points along each diameter. 5 to 7 suit most uses.
func SoftBall(center vec.Vec3, radius float32, points int) SoftDef {
	def := SoftBox(center, vec.XYZ(radius, radius, radius).Scale(2), points)
	def.Form = BallForm
	return def
}

// WithPins returns the definition with some more points pinned, where they are, to a body or to the world.
func (d SoftDef) WithPins(body BodyID, points ...int) SoftDef {
	d.Pins = slices.Clip(d.Pins)
	for _, point := range points {
		d.Pins = append(d.Pins, SoftPin{Point: point, Body: body})
	}
	return d
}

// Row returns the points that are a number of steps along the second edge: a
// cloth's row, or a level layer of a [SoftBox], from the bottom.
func (d SoftDef) Row(row int) []int {
	if d.checkLattice() != nil {
		return nil
	}
	var points []int
	counts := d.counts()
	for layer := range counts[2] {
		for column := range counts[0] {
			points = append(points, column+counts[0]*(row+counts[1]*layer))
		}
	}
	return points
}

func (d *SoftDef) counts() [3]int {
	return [3]int{max(d.Points[0], 1), max(d.Points[1], 1), max(d.Points[2], 1)}
}

func (d *SoftDef) pointCount() int {
	counts := d.counts()
	return counts[0] * counts[1] * counts[2]
}

// Check returns the error that adding the soft body would give, in a world that has room and the bodies that it is pinned to.
func (d SoftDef) Check() error {
	_, badLabel := newLabel(d.label())
	if err := cmp.Or(d.checkLattice(), d.checkParameters(), badLabel); err != nil {
		return err
	}
	pinned := make([]bool, d.pointCount())
	for _, pin := range d.Pins {
		if err := pin.check(len(pinned)); err != nil {
			return err
		}
		if pinned[pin.Point] {
			return fmt.Errorf("point %d is pinned twice", pin.Point)
		}
		pinned[pin.Point] = true
	}
	return nil
}

func (d *SoftDef) label() label {
	return label{name: d.Name, kind: d.Kind, look: d.Look, owner: d.Owner}
}

func (p *SoftPin) check(points int) error {
	if p.Point < 0 || p.Point >= points {
		return fmt.Errorf("there is no point %d to pin; they are numbered from 0 to %d", p.Point, points-1)
	}
	return checkVector("the place of a pin", orDefault(p.At, vec.Vec3{}), limits.MaxCoordinate)
}

func (d *SoftDef) checkLattice() error {
	if d.Form < RopeForm || d.Form > BallForm {
		return fmt.Errorf("%v is not a rope, a cloth, a box or a ball", d.Form)
	}
	total, low, high := 1, d.Origin, d.Origin
	for axis, edge := range d.Edges {
		count := d.Points[axis]
		if axis >= d.Form.dimensions() {
			if count != 0 || !isZero(edge) {
				return fmt.Errorf("a %v has no edge %d; leave it and its points zero", d.Form, axis)
			}
			continue
		}
		if count < 2 || count > limits.MaxSoftPoints/total {
			return fmt.Errorf("it has %v points along its edges; each needs at least 2, and the limit is %d in all", d.Points[:d.Form.dimensions()], limits.MaxSoftPoints)
		}
		if length := edge.Len(); !(length >= float32(minSoftSpacing*float32(count-1)) && length <= maxSoftEdge) {
			return fmt.Errorf("edge %d is %v m long; it must be at most %v m, with its %d points at least %v m apart", axis, length, maxSoftEdge, count, minSoftSpacing)
		}
		total, low, high = total*count, low.Add(edge.Min(vec.Vec3{})), high.Add(edge.Max(vec.Vec3{}))
	}
	normal := d.Edges[0].Unit().Cross(d.Edges[1].Unit())
	if d.Form >= ClothForm && normal.Len() < 0.1 || d.Form >= BoxForm && vec.Abs(normal.Dot(d.Edges[2].Unit())) < 0.1 {
		return errors.New("its edges are nearly parallel, so it has no area or volume")
	}
	return cmp.Or(checkVector("a corner", low, limits.MaxCoordinate), checkVector("a corner", high, limits.MaxCoordinate))
}

func (d *SoftDef) checkParameters() error {
	if d.Form >= BoxForm && d.Bending != 0 {
		return fmt.Errorf("bending is for ropes and cloth, not for a %v", d.Form)
	}
	return cmp.Or(
		checkVector("velocity", d.Velocity, limits.MaxSoftSpeed),
		checkRange("mass", cmp.Or(d.Mass, 1), minSoftMass, maxSoftMass),
		checkRange("stiffness", cmp.Or(d.Stiffness, 1), minSoftStiffness, maxSoftStiffness),
		checkRange("bending", d.Bending, 0, 1),
		checkRange("damping", orDefault(d.Damping, 0), 0, 1),
		checkRange("drag", orDefault(d.Drag, 0), 0, limits.MaxDamping),
		checkRange("thickness", cmp.Or(d.Thickness, 1), minSoftSpacing, 10),
		orDefault(d.Material, shape.Material{}).Check(),
	)
}

// softParams is what a step needs of a checked definition, with the defaults filled in. It is immutable.
type softParams struct {
	SoftDef // as given, less its pins and Asleep

	model                       *soft.Model
	material                    shape.Material
	mass, radius, damping, drag float32
}

func newSoftParams(d SoftDef) *softParams {
	d.Pins = nil
	d.Asleep = false
	d.Damping, d.Drag, d.Material = clone(d.Damping), clone(d.Drag), clone(d.Material)
	usual := [...]struct{ density, stiffness, damping, drag float32 }{
		{0.3, 1e5, 0.01, 0.5}, {0.5, 5e3, 0, 1}, {200, 2e4, 0.04, 0},
	}[d.Form.dimensions()-1]
	model := soft.NewModel(soft.Lattice{
		Origin: d.Origin, Edges: d.Edges, Counts: d.counts(), Round: d.Form == BallForm,
		Stiffness: cmp.Or(d.Stiffness, usual.stiffness), Bending: d.Bending,
	})
	return &softParams{
		SoftDef: d, model: model, material: orDefault(d.Material, shape.Material{Friction: 0.5}),
		mass: cmp.Or(d.Mass, float32(usual.density*float32(model.Extent))), radius: float32(cmp.Or(d.Thickness, 0.03) * 0.5),
		damping: orDefault(d.Damping, usual.damping), drag: orDefault(d.Drag, usual.drag),
	}
}

// startingPoint returns the state in which a point is added.
func (m *softParams) startingPoint(i int) soft.Point {
	return soft.Point{Position: soft.Widen(clampComponents(m.model.Rest[i], limits.MaxCoordinate)), Velocity: soft.Widen(m.Velocity)}
}

func (m *softParams) startingPoints() []soft.Point {
	points := make([]soft.Point, len(m.model.Rest))
	for i := range points {
		points[i] = m.startingPoint(i)
	}
	return points
}
