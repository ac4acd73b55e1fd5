package physics_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/entrain/entrain/internal/geom"
	"github.com/entrain/entrain/internal/limits"
	"github.com/entrain/entrain/internal/worldsync"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

// randomSoft is small, and quick to come to rest.
func randomSoft(random *rand.Rand) physics.SoftDef {
	at := randomPose(random).Position
	def := []physics.SoftDef{
		physics.Rope(at, at.Add(vec.XYZ(1, 0.3, 0)), 5), physics.Cloth(at, vec.XYZ(1, 0, 0), vec.XYZ(0, 0.2, 1), 3, 4),
		physics.SoftBox(at, vec.XYZ(0.6, 0.5, 0.7), 2), physics.SoftBall(at, 0.4, 3),
	}[random.IntN(4)]
	def.Drag, def.Asleep, def.Owner = new(float32(6)), random.IntN(3) == 0, physics.PlayerID(random.IntN(2))
	if random.IntN(2) == 0 {
		def.Name, def.Mass, def.Stiffness, def.Thickness, def.CollidePinned = "odd", 9, 3000, 0.1, true
		def.Damping, def.Material, def.Filter.Groups, def.Velocity = new(float32(0.02)), &shape.Material{Friction: 1}, 2, scatter(random, 1)
	}
	return def.WithPins(0, []int{0, 3}[:random.IntN(3)]...)
}

// randomSoftEdit does all that the API allows to the soft bodies of every other seed.
func (c randomScene) randomSoftEdit(w *physics.World) {
	random := rand.New(rand.NewPCG(c.seed+1<<32, uint64(w.Tick())))
	if c.seed/2%2 == 1 || w.Tick()/20%3 != 0 || w.Tick() > 0 && random.IntN(3) > 0 {
		return
	}
	softs, bodies := slices.Collect(w.Softs()), slices.Collect(w.Bodies())
	if len(softs) < 3 {
		addSoft(c.tb, w, randomSoft(random))
		addSoft(c.tb, w, randomSoft(random))
		return
	}
	s, holder, point := softs[random.IntN(len(softs))], bodies[random.IntN(len(bodies))], random.IntN(5)
	actions := []func() error{
		func() error { return w.RemoveSoft(s.ID) },
		func() error { return w.PinSoft(s.ID, physics.SoftPin{Point: point, Body: holder.ID}) },
		func() error {
			return w.PinSoft(s.ID, physics.SoftPin{Point: point, At: new(randomPose(random).Position)})
		},
		func() error { return w.UnpinSoft(s.ID, 0, point) },
		func() error { return w.ApplySoftImpulse(s.ID, scatter(random, s.Mass)) },
	}
	must(c.tb, actions[random.IntN(len(actions))]())
}

func describeSofts(text *strings.Builder, w *physics.World) {
	for s := range w.Softs() {
		var sum uint32
		for _, p := range w.AppendSoftPoints(nil, s.ID) {
			sum = sum*31 + math.Float32bits(p.X) + 3*math.Float32bits(p.Y) + 7*math.Float32bits(p.Z)
		}
		fmt.Fprintln(text, s.ID, s.Name, s.Form, s.Asleep, sum)
	}
}

func TestNoAcceptedSoftBodyReachesNaN(t *testing.T) {
	shapes := append([]*shape.Shape{shape.Sphere(geom.MinSize), shape.Box(vec.XYZ(1e5, 1, 1e5))}, solids...)
	for seed := range uint64(300) {
		r := rand.New(rand.NewPCG(seed, 2))
		pick := func(values ...float32) float32 { return values[r.IntN(len(values))] }
		settings := physics.Settings{TickRate: int(pick(10, 60, 60, limits.MaxTickRate)), Gravity: new(scatter(r, pick(0, 10, limits.MaxGravity)))}
		origin, def := scatter(r, pick(0, 0, 0.99*limits.MaxCoordinate)), randomSoft(r)
		w := newWorld(t, settings, physics.BodyDef{Shape: surfaces[r.IntN(2)], Motion: physics.Static, Position: origin})
		for range 2 {
			add(t, w, physics.BodyDef{
				Shape: shapes[r.IntN(len(shapes))], Position: origin.Add(scatter(r, 1)), Mass: pick(limits.MinMass, 1, limits.MaxMass),
				Velocity: scatter(r, pick(0, limits.MaxSpeed)), AngularVelocity: scatter(r, pick(0, limits.MaxAngularSpeed)),
				Motion: physics.Motion(pick(0, 0, 1)), Locked: physics.Axes(pick(0, 0, 5, 56, 63)),
			})
		}
		if r.IntN(3) == 0 {
			liquid := sea(physics.Liquid{Density: pick(1e-30, limits.MaxLiquidDensity), Viscosity: pick(0, limits.MaxViscosity), Current: scatter(r, limits.MaxSpeed)})
			liquid.Position = origin
			add(t, w, liquid)
		}
		size := pick(0.01, 1, 900)
		for i := range def.Edges {
			def.Edges[i] = def.Edges[i].Scale(size)
		}
		def.Origin, def.Velocity, def.Asleep = origin, scatter(r, pick(0, limits.MaxSoftSpeed)), false
		def.Mass, def.Stiffness, def.Thickness = pick(0, 1e-6, 1e12), pick(0, 1e-3, 1e12), pick(0, 1e-3, 10)
		def.Damping, def.Drag = new(pick(0, 1)), new(pick(0, limits.MaxDamping))
		def.Material = &shape.Material{Friction: pick(0, 1000)}
		if def.Form <= physics.ClothForm {
			def.Bending = pick(0, 1e-30, 1)
		}
		def.Pins = append(def.Pins, []physics.SoftPin{
			{Point: 1, Body: 2, At: &origin}, {Point: 2, Body: 2, At: &origin}, {Point: 4, Body: 3, At: new(scatter(r, limits.MaxCoordinate))},
		}[:r.IntN(4)]...)
		id := addSoft(t, w, def)
		for range 12 {
			w.Step()
			if slices.ContainsFunc(w.AppendSoftPoints(nil, id), func(p vec.Vec3) bool { return !p.Finite() }) {
				t.Fatalf("seed %d: a point is not finite", seed)
			}
			for b := range w.Bodies() {
				if !b.Pose().Finite() || !b.Velocity.Finite() || !b.AngularVelocity.Finite() {
					t.Fatalf("seed %d: a body is %+v", seed, b)
				}
			}
		}
		w.Rebase()
		if loaded, err := physics.LoadKeyframe(w.AppendKeyframe(nil, nil), nil); err != nil || loaded.Hash() != w.Hash() {
			t.Fatalf("seed %d: its keyframe gives another world, or the error %v", seed, err)
		}
	}
}

func TestBadSoftBodiesAreRefused(t *testing.T) {
	nan := float32(math.NaN())
	w := newWorld(t, physics.Settings{}, floor)
	id := addSoft(t, w, curtain(4))
	hash := w.Hash()
	adding := func(change func(*physics.SoftDef)) error {
		def := jelly()
		change(&def)
		_, err := w.AddSoft(def)
		return err
	}
	for want, err := range map[string]error{
		"form 0 is not a rope":      adding(func(d *physics.SoftDef) { *d = physics.SoftDef{} }),
		"a cloth has no edge 2":     adding(func(d *physics.SoftDef) { d.Form = physics.ClothForm }),
		"each needs at least 2":     adding(func(d *physics.SoftDef) { d.Points[1] = 1 }),
		"the limit is 16384 in all": adding(func(d *physics.SoftDef) { d.Points = [3]int{4, math.MaxInt, 4} }),
		"edge 0 is 0 m long":        adding(func(d *physics.SoftDef) { *d = physics.Rope(vec.Vec3{}, vec.Vec3{}, 5) }),
		"edge 1 is NaN m long":      adding(func(d *physics.SoftDef) { d.Edges[1].X = nan }),
		"nearly parallel":           adding(func(d *physics.SoftDef) { d.Edges[2] = vec.XYZ(1, 1, 0) }),
		"a corner is":               adding(func(d *physics.SoftDef) { d.Origin.X = 2e6 }),
		"velocity is":               adding(func(d *physics.SoftDef) { d.Velocity.X = 301 }),
		`"wobbly": mass is -1`:      adding(func(d *physics.SoftDef) { d.Name, d.Mass = "wobbly", -1 }),
		"stiffness is NaN":          adding(func(d *physics.SoftDef) { d.Stiffness = nan }),
		"bending is for ropes":      adding(func(d *physics.SoftDef) { d.Bending = 0.5 }),
		"damping is 2":              adding(func(d *physics.SoftDef) { d.Damping = new(float32(2)) }),
		"drag is -1":                adding(func(d *physics.SoftDef) { d.Drag = new(float32(-1)) }),
		"thickness is 11":           adding(func(d *physics.SoftDef) { d.Thickness = 11 }),
		"friction is -1":            adding(func(d *physics.SoftDef) { d.Material = &shape.Material{Friction: -1} }),
		"kind is 300 bytes":         adding(func(d *physics.SoftDef) { d.Kind = strings.Repeat("k", 300) }),
		"point 3 is pinned twice":   adding(func(d *physics.SoftDef) { *d = d.WithPins(0, 3, 3) }),
		"no point 125 to pin":       adding(func(d *physics.SoftDef) { *d = d.WithPins(0, 125) }),
		"body 7: no such body":      adding(func(d *physics.SoftDef) { *d = d.WithPins(7, 0) }),
		"the place of a pin":        w.PinSoft(id, physics.SoftPin{Point: 5}, physics.SoftPin{At: &vec.Vec3{X: nan}}),
		"no point -1":               w.UnpinSoft(id, 0, -1),
		"impulse is":                w.ApplySoftImpulse(id, vec.Vec3{X: nan}),
		"soft body 9: no such soft": w.RemoveSoft(9),
		"it has 16 points, not 0":   worldsync.Of(w).SetPoints(worldsync.SoftBody.ID(uint64(id)), nil),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("the error is %v, want one that says %q", err, want)
		}
	}
	if w.Hash() != hash {
		t.Error("a refusal changed the world")
	}
	long := physics.Rope(vec.Vec3{}, vec.XYZ(100, 0, 0), limits.MaxSoftPoints)
	for range limits.MaxWorldSoftPoints/limits.MaxSoftPoints - 1 {
		addSoft(t, w, long)
	}
	if _, err := w.AddSoft(long); err == nil || !strings.Contains(err.Error(), "the limit is 131072") {
		t.Errorf("with too many points in the world, the error is %v", err)
	}
}

// softScene has a walker, body 2, who is about to pass a curtain, a rope and a jelly.
func softScene(tb testing.TB, s physics.Settings) *physics.World {
	tb.Helper()
	w := newWorld(tb, s, floor)
	addWalker(tb, w, -1)
	wobbler := jelly()
	wobbler.Origin.X, wobbler.Mass = 1, 30
	for _, def := range []physics.SoftDef{curtain(16), wobbler, physics.Rope(vec.XYZ(0.5, 3, 0), vec.XYZ(0.5, 1.2, 0), 12).WithPins(0, 0)} {
		def.Asleep = true
		addSoft(tb, w, def)
	}
	return w
}

func TestSoftRollbackDoesNotAllocate(t *testing.T) {
	w := softScene(t, physics.Settings{NoSleep: true})
	add(t, w, sea(physics.Liquid{}))
	must(t, w.SetVelocity(2, vec.XYZ(5, 0, 0)))
	var start, now physics.Snapshot
	var points []vec.Vec3
	w.Save(&start)
	replay := func() {
		w.Restore(&start)
		for range 30 {
			w.Step()
			w.Save(&now)
			w.Hash()
			for s := range w.Softs() {
				points = w.AppendSoftPoints(points[:0], s.ID)
			}
		}
	}
	replay()
	if allocations := testing.AllocsPerRun(1, replay); allocations > 0 {
		t.Errorf("%v allocations", allocations)
	}
}

func TestSoftKeyframesAreSmall(t *testing.T) {
	base, w, bare := softScene(t, physics.Settings{}), softScene(t, physics.Settings{}), newWorld(t, physics.Settings{}, floor)
	size := func(what string, points, limit int) {
		w.Rebase()
		got := len(w.AppendKeyframe(nil, base))
		t.Logf("%s: %d bytes, %.1f for each point", what, got, float32(got)/float32(points))
		if got > limit {
			t.Errorf("%s: the keyframe takes %d bytes, over %d", what, got, limit)
		}
	}
	const points = 256 + 125 + 12
	size("untouched", points, len(bare.AppendKeyframe(nil, bare))+4)
	for range 60 {
		walk(t, w, 2, 3)
	}
	size("moving", points, 7*points)
	must(t, w.Remove(2))
	run(w, 30)
	size("asleep", points, 3*points)
	var s physics.Snapshot
	w.Save(&s)
	if s.Size() != 0 {
		t.Errorf("asleep, they take %d bytes of a snapshot", s.Size())
	}
	w.Reset(base)
	if !slices.Equal(w.AppendSoftPoints(nil, 2), base.AppendSoftPoints(nil, 2)) {
		t.Error("a reset left the jelly where it was")
	}
}

func TestSoftBodiesSleepThoughRebasedEverySecond(t *testing.T) {
	w := softScene(t, physics.Settings{})
	for s := range w.Softs() {
		must(t, w.ApplySoftImpulse(s.ID, vec.XYZ(0.2*s.Mass, 0, 0)))
	}
	for range 10 {
		run(w, 1)
		w.Rebase()
	}
	for s := range w.Softs() {
		if !s.Asleep {
			t.Errorf("the %v is awake", s.Form)
		}
	}
}

func TestASoftIslandIgnoresOthers(t *testing.T) {
	alone, crowded := softScene(t, physics.Settings{}), softScene(t, physics.Settings{})
	other := jelly()
	other.Origin.Z = 30
	addSoft(t, crowded, other)
	add(t, crowded, at(ball, 0, 2, 30.5))
	for range 60 {
		walk(t, alone, 2, 3)
		walk(t, crowded, 2, 3)
	}
	for s := range alone.Softs() {
		if !slices.Equal(alone.AppendSoftPoints(nil, s.ID), crowded.AppendSoftPoints(nil, s.ID)) {
			t.Errorf("the %v differs", s.Form)
		}
	}
}

func TestASoftFollowerGoesOnlyWhereItIsPlaced(t *testing.T) {
	w := softScene(t, physics.Settings{})
	m, id := worldsync.Of(w), worldsync.SoftBody.ID(2)
	points := m.AppendPoints(nil, id)
	for i := range points {
		points[i].Y++
	}
	m.SetMode(id, worldsync.Follows)
	must(t, m.SetPoints(id, points))
	for range 60 {
		walk(t, w, 2, 3)
	}
	if !slices.Equal(m.AppendPoints(nil, id), points) {
		t.Error("the follower moved")
	}
	must(t, w.Remove(2))
	m.SetMode(id, worldsync.Simulated)
	run(w, 1)
	if softCenter(w, 2).Y > 1 {
		t.Errorf("simulated again, it stays at %v", softCenter(w, 2))
	}
}
