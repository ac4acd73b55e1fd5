package physics_test

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/entrain/entrain/internal/worldsync"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

var stackSeeds = flag.Uint64("stack-seeds", 12, "the seeds of the tests of small bodies, heavy loads and blows along a row")

// stackTrial is one seed of a property test.
type stackTrial struct {
	*rand.Rand
	settings physics.Settings
}

func eachStackTrial(t *testing.T, try func(t *testing.T, r stackTrial)) {
	for seed := range *stackSeeds {
		random := rand.New(rand.NewPCG(seed, 18))
		rate := []int{30, 60, 60, 120, 200}[random.IntN(5)]
		t.Run(fmt.Sprint(seed), func(t *testing.T) { try(t, stackTrial{random, physics.Settings{TickRate: rate}}) })
	}
}

// spread is uniform in the logarithm.
func (r stackTrial) spread(least, most float32) float32 {
	return least * float32(math.Pow(float64(most/least), r.Float64()))
}

func (r stackTrial) ground() physics.BodyDef {
	if s := []*shape.Shape{nil, shape.Plane(), sheet(200, 3)}[r.IntN(3)]; s != nil {
		return physics.BodyDef{Motion: physics.Static, Shape: s}
	}
	return floor
}

// tile is a box, a disc or a hexagonal prism.
func (r stackTrial) tile(width, thickness float32) *shape.Shape {
	var hexagon []vec.Vec3
	for i := range 12 {
		angle := float32(i/2) * vec.Pi / 3
		hexagon = append(hexagon, vec.XYZ(vec.Cos(angle)*width, float32(i%2*2-1)*thickness, vec.Sin(angle)*width).Scale(0.5))
	}
	return []*shape.Shape{shape.Box(vec.XYZ(width, thickness, width)), shape.Cylinder(width/2, thickness/2), shape.Hull(hexagon)}[r.IntN(3)]
}

func requireSleepWithin(t *testing.T, w *physics.World, seconds float32) {
	t.Helper()
	for range int(seconds / w.TimeStep()) {
		if w.Step(); awake(w) == 0 {
			return
		}
	}
	t.Fatalf("%d bodies are awake after %v s", awake(w), seconds)
}

var coin, chip = shape.Cylinder(0.012, 0.001), shape.Cylinder(0.02, 0.0017)

func column(s *shape.Shape, count int) []physics.BodyDef {
	defs := make([]physics.BodyDef, count)
	for i := range defs {
		defs[i] = at(s, 0, s.Size().Y*(0.5+float32(i)), 0)
	}
	return defs
}

func TestClosedFormCoinSettles(t *testing.T) {
	var worst float32
	for degrees := float32(2); degrees < 80; degrees += 8 {
		def := at(coin, 0, 0.3, 0)
		def.Density, def.Rotation = 8000, vec.AxisAngle(xAxis, degrees*vec.Pi/180)
		w := newWorld(t, physics.Settings{}, floor, def)
		requireSleepWithin(t, w, 2)
		worst = max(worst, vec.Abs(body(t, w, 2).Position.Y-0.001))
	}
	offBy(t, "the height at which a coin rests", 1000*worst, 0.1, "mm")
}

func TestClosedFormChipsStack(t *testing.T) {
	defs := column(chip, 5)
	w := newWorld(t, physics.Settings{}, onFloor(defs...)...)
	requireSleepWithin(t, w, 1)
	offByMillimetres(t, "the top of five chips", body(t, w, 6).Position, defs[4].Position, 0.2)
}

func TestUntidyChipsStayStill(t *testing.T) {
	random, defs := rand.New(rand.NewPCG(1, 20)), column(chip, 20)
	for i := range defs {
		defs[i].Position.X = 0.004 * (random.Float32() - 0.5)
		defs[i].Position.Z = 0.004 * (random.Float32() - 0.5)
		defs[i].Rotation = vec.AxisAngle(yAxis, 6*random.Float32())
	}
	w := newWorld(t, physics.Settings{}, onFloor(defs...)...)
	requireSleepWithin(t, w, 0.6)
	near(t, "the top chip", body(t, w, 21).Position, defs[19].Position, 0.0003)
}

func TestClosedFormBlockTowerStands(t *testing.T) {
	defs := onFloor()
	for i := range 54 {
		layer, across := i/3, float32(i%3-1)*0.0255
		block := at(shape.Box(vec.XYZ(0.025, 0.015, 0.075)), across, 0.0075+0.015*float32(layer), 0)
		if layer%2 == 1 {
			block = at(shape.Box(vec.XYZ(0.075, 0.015, 0.025)), 0, block.Position.Y, across)
		}
		block.Density = 600
		defs = append(defs, block)
	}
	w := newWorld(t, physics.Settings{NoSleep: true}, defs...)
	run(w, 2.5)
	offByMillimetres(t, "the top of a tower of 54 blocks", body(t, w, 55).Position, defs[54].Position, 0.5)
	requireSleepWithin(t, newWorld(t, physics.Settings{}, defs...), 1)
}

func TestColumnsOfAnySizeStand(t *testing.T) {
	eachStackTrial(t, func(t *testing.T, r stackTrial) {
		width := r.spread(0.01, 10)
		thickness := r.spread(max(0.001, width/60), width)
		defs := column(r.tile(width, thickness), min(2+r.IntN(9), int(5*width/thickness)))
		fall := float32(r.IntN(2)) * min(thickness, 0.02)
		want := defs[len(defs)-1].Position.Y
		for i := range defs {
			defs[i].Position = defs[i].Position.Add(scatter(r.Rand, 0.04*width).Mul(vec.XYZ(1, 0, 1)))
			defs[i].Position.Y += fall * float32(i+1)
			defs[i].Rotation = vec.AxisAngle(yAxis, 6*r.Float32())
		}
		w := newWorld(t, r.settings, append([]physics.BodyDef{r.ground()}, defs...)...)
		t.Logf("%d of %v %v at %d Hz, %v apart", len(defs), defs[0].Shape.Kind(), defs[0].Shape.Size(), r.settings.TickRate, fall)
		run(w, 0.3)
		w.Rebase()
		requireSleepWithin(t, w, 3)
		top := body(t, w, physics.BodyID(len(defs)+1)).Position
		offBy(t, "the top's height", vec.Abs(top.Y-want)/thickness, 0.15, "of a thickness")
		offBy(t, "the top's place", top.Sub(defs[len(defs)-1].Position).Mul(vec.XYZ(1, 0, 1)).Len()/width, 0.1, "of a width")
	})
}

func TestThrownTilesOfAnySizeSettle(t *testing.T) {
	eachStackTrial(t, func(t *testing.T, r stackTrial) {
		width := r.spread(0.01, 10)
		thickness := r.spread(max(0.001, width/60), width)
		def := physics.BodyDef{
			Shape: r.tile(width, thickness), Position: yAxis.Scale(width + 0.3), Rotation: vec.AxisAngle(scatter(r.Rand, 1), 6*r.Float32()),
			Velocity: scatter(r.Rand, 1).Sub(yAxis.Scale(r.spread(0.1, 30))), AngularVelocity: scatter(r.Rand, 1/vec.Sqrt(width)),
			Material: &shape.Material{Friction: 0.5, Restitution: 0.4 * float32(r.IntN(2)), RollingResistance: 0.05}, // a disc may land on its rim
		}
		w := newWorld(t, r.settings, r.ground(), def)
		t.Logf("%v %v at %d Hz, on a %v, %v %v", def.Shape.Kind(), def.Shape.Size(), r.settings.TickRate, body(t, w, 1).Shape.Kind(), def.Velocity, def.Material)
		requireSleepWithin(t, w, 30)
		b := body(t, w, 2)
		lifted := vec.Pose{Position: b.Position.Add(yAxis.Scale(thickness)), Rotation: b.Rotation}
		hit, err := w.CastShape(def.Shape, lifted, yAxis.Scale(-2*thickness), physics.Query{Ignore: 2})
		must(t, err)
		offBy(t, "its depth in the ground", vec.Abs(1-2*hit.Fraction), 0.1, "of a thickness")
	})
}

func TestHeavyBodiesRestOnLightOnes(t *testing.T) {
	eachStackTrial(t, func(t *testing.T, r stackTrial) {
		size, ratio := r.spread(0.01, 10), r.spread(1, 100)
		defs := column(r.tile(size, size), 2)
		defs[0].Mass = 500 * size * size * size
		defs[1].Mass = ratio * defs[0].Mass
		defs[1].Position.Y += float32(r.IntN(2)) * min(size, 1)
		w := newWorld(t, r.settings, r.ground(), defs[0], defs[1])
		t.Logf("%v of %v m at %v to 1 and %d Hz, from %v", defs[0].Shape.Kind(), size, ratio, r.settings.TickRate, defs[1].Position.Y/size)
		requireSleepWithin(t, w, 4)
		offBy(t, "the heavy one's height", 1000*vec.Abs(body(t, w, 3).Position.Y-1.5*size), min(5, 100*size), "mm")
	})
}

func TestPalletsBearManyCrates(t *testing.T) {
	defs := onFloor(column(shape.Box(vec.XYZ(5, 0.5, 5)), 2)...)
	defs[1].Mass, defs[2].Mass = 100, 100
	for i := range 16 {
		defs = append(defs, at(cube, float32(i%4)*1.2-1.8, 1.5, float32(i/4)*1.2-1.8))
	}
	w := newWorld(t, physics.Settings{}, defs...)
	run(w, 1)
	near(t, "the upper pallet", body(t, w, 3).Position, defs[2].Position, 0.005)
}

func TestLoadedSlabsOfAnySizeSleep(t *testing.T) {
	eachStackTrial(t, func(t *testing.T, r stackTrial) {
		size, side, ratio := r.spread(0.05, 10), 2+r.IntN(3), r.spread(0.5, 20)
		width, thickness := 1.25*size*float32(side), r.spread(0.1, 0.5)*size
		slab := at(shape.Box(vec.XYZ(width, thickness, width)), 0, thickness/2, 0)
		slab.Mass = 1000 * size * size * size / ratio
		defs := []physics.BodyDef{{Motion: physics.Static, Shape: shape.Plane()}, slab}
		place := func(i int) float32 { return 1.2 * size * (float32(i) - float32(side-1)/2) }
		for i := range side * side {
			defs = append(defs, at(shape.Box(vec.XYZ(size, size, size)), place(i%side)+0.02*size, thickness+size/2, place(i/side)))
		}
		w := newWorld(t, r.settings, defs...)
		t.Logf("%d crates of %v m, each at %v to 1, at %d Hz", side*side, size, ratio, r.settings.TickRate)
		requireSleepWithin(t, w, 2)
		near(t, "a crate", body(t, w, 3).Position, defs[2].Position, min(0.01, size/20))
	})
}

func TestTilesThatFallTogetherKeepTheirOrder(t *testing.T) {
	for _, thickness := range []float32{0.004, 0.04} {
		for _, gap := range []float32{0.005, 0.02, 0.04} {
			for _, topFirst := range []bool{false, true} {
				rest := column(shape.Box(vec.XYZ(20, 1, 20).Scale(thickness)), 6)
				defs := slices.Clone(rest)
				for i := range defs {
					defs[i].Position.Y += 2 + gap*float32(i)
				}
				if topFirst {
					slices.Reverse(rest)
					slices.Reverse(defs)
				}
				w := newWorld(t, physics.Settings{TickRate: 30}, onFloor(defs...)...)
				requireSleepWithin(t, w, 3)
				for i := range rest {
					what := fmt.Sprintf("tile %d of %v m, %v apart, top first %v", i, thickness, gap, topFirst)
					near(t, what, body(t, w, physics.BodyID(i+2)).Position.Mul(yAxis), rest[i].Position, 0.3*thickness)
				}
			}
		}
	}
}

func TestCoinThatLeansOnAnotherRests(t *testing.T) {
	for _, scale := range []float32{0.5, 1, 10, 100} {
		for _, rate := range []int{30, 60, 200} {
			disc := shape.Cylinder(0.012*scale, 0.001*scale)
			leaning := at(disc, 0.018*scale, 0.004*scale, 0.002*scale)
			leaning.Rotation = vec.AxisAngle(vec.XYZ(0.3, 0, -1), 0.2)
			w := newWorld(t, physics.Settings{TickRate: rate}, floor, at(disc, 0, 0.001*scale, 0), leaning)
			t.Logf("%v times a coin, at %d Hz", scale, rate)
			requireSleepWithin(t, w, 1+vec.Sqrt(scale))
		}
	}
}

func TestSlowMarbleRollsOn(t *testing.T) {
	staysAwake(t, newWorld(t, physics.Settings{}, rollingUp(shape.Plane(), shape.Sphere(0.005), 0.005, 0, 0.02)...), 2, 60)
}

func TestThinBodiesTouchOnlyTheirNeighbours(t *testing.T) {
	w := newWorld(t, physics.Settings{}, onFloor(column(shape.Cylinder(0.01, 0.0005), 4)...)...)
	for range 10 {
		w.Step()
		for _, e := range w.ContactEvents() {
			if !e.Began || e.B != e.A+1 || w.Tick() > 1 {
				t.Errorf("on tick %d: %+v", w.Tick(), e)
			}
		}
	}
}

func TestPouredCoinsFallAsleep(t *testing.T) {
	random, defs := rand.New(rand.NewPCG(1, 1)), onFloor()
	for i := range 16 {
		def := at(coin, float32(i%2)*0.01, 0.03*float32(i+1), 0)
		def.Rotation, def.Material = vec.AxisAngle(scatter(random, 1), 6*random.Float32()), &shape.Material{Friction: 0.5, RollingResistance: 0.05}
		defs = append(defs, def)
	}
	w := newWorld(t, physics.Settings{}, defs...)
	requireSleepWithin(t, w, 8)
	for b := range w.Bodies() {
		if b.ID > 1 && b.Position.Y < 0.0009 {
			t.Errorf("coin %d rests at %v", b.ID, b.Position)
		}
	}
}

func TestChipsRideAPlatformBesideACrate(t *testing.T) {
	platform := physics.BodyDef{Motion: physics.Kinematic, Shape: shape.Box(vec.XYZ(6, 1, 6)), Position: vec.XYZ(0, -0.5, 0), Velocity: vec.XYZ(0.5, 0.2, 0)}
	riders := append(column(chip, 5), at(cube, 2, 0.5, 0))
	for i := range riders {
		riders[i].Velocity = platform.Velocity
	}
	w := newWorld(t, physics.Settings{}, append([]physics.BodyDef{platform}, riders...)...)
	without := newWorld(t, physics.Settings{}, platform, riders[5])
	run(w, 1)
	run(without, 1)
	near(t, "the top chip", body(t, w, 6).Position, riders[4].Position.Add(platform.Velocity), 0.0003)
	near(t, "the platform", body(t, w, 1).Position, body(t, without, 1).Position, 0)
	near(t, "the crate", body(t, w, 7).Position, body(t, without, 2).Position, 0)
}

func TestExtraSubstepsAreChargedToTheirCause(t *testing.T) {
	costs := func(top physics.BodyDef) map[uint64]int {
		w := newWorld(t, physics.Settings{}, onFloor(append(stack(0, 0, 3), top, at(cube, 9, 0.5, 0))...)...)
		run(w, 0.1)
		own := map[uint64]int{}
		worldsync.Of(w).EachCost(func(a, b uint64, cost int) {
			if b == 0 {
				own[a] += cost
			}
		})
		return own
	}
	if own := costs(at(cube, 0, 3.5, 0)); len(own) > 0 {
		t.Errorf("ordinary crates cost %v", own)
	}
	if own := costs(at(coin, 0, 3.001, 0)); own[5] == 0 || own[2] > 0 || own[6] > 0 {
		t.Errorf("with a coin, body 5, on a stack the costs are %v", own)
	}
}
