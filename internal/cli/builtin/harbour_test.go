package builtin

import (
	"math/rand/v2"
	"testing"

	"github.com/entrain/entrain/control"
	"github.com/entrain/entrain/game"
	"github.com/entrain/entrain/internal/match"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/vec"
)

// walker is the only player in a harbour, and acts by inputs alone.
type walker struct{ roller }

func arrive(t *testing.T) walker {
	v := roller{t, must(match.Start(must(match.OpenStage(harbour()))(t)))(t)}
	v.step(match.Entry{Kind: match.Join, Player: 1, Data: "tourist"})
	return walker{v}
}

func (p walker) self() (physics.Body, physics.Avatar) {
	id := p.match.Controllers()[0].Body
	b, _ := p.match.World().Body(id)
	a, _ := p.match.World().Avatar(id)
	return b, a
}

func (p walker) place() vec.Vec3 {
	b, _ := p.self()
	return b.Position
}

func (p walker) hold(ticks int, stick control.Stick) {
	for range ticks {
		p.step(inputEntry(p.T, p.match, p.match.Controllers()[0], stick))
	}
}

// until holds an input until something is so, for at most 15 s.
func (p walker) until(what string, stick func() control.Stick, done func(physics.Body, physics.Avatar) bool) {
	p.Helper()
	for range 900 {
		if done(p.self()) {
			return
		}
		p.hold(1, stick())
	}
	b, a := p.self()
	p.Fatalf("waiting to %s, the player is at %v with %+v", what, b.Position, a)
}

func (p walker) toward(x, z float32) func() control.Stick {
	return func() control.Stick {
		way := vec.XYZ(x-p.place().X, 0, z-p.place().Z).ClampLen(1)
		return control.Stick{X: game.Axis(way.X), Z: game.Axis(way.Z)}
	}
}

func (p walker) goTo(x, z float32) {
	p.Helper()
	p.until("arrive", p.toward(x, z), func(b physics.Body, _ physics.Avatar) bool {
		return vec.XYZ(x-b.Position.X, 0, z-b.Position.Z).Len() < 0.15
	})
}

func (p walker) standsOn(name string) func(physics.Body, physics.Avatar) bool {
	return func(_ physics.Body, a physics.Avatar) bool { return a.Ground == p.body(name).ID }
}

func (p walker) pressUse() {
	p.hold(3, control.Stick{Use: true})
	p.hold(1, control.Stick{})
}

func idle() control.Stick { return control.Stick{} }

func swims(_ physics.Body, a physics.Avatar) bool { return a.Swimming }

func TestHarbourRestsWhenLeftAlone(t *testing.T) {
	m, built := start(t, "harbour"), harbour()
	step(t, m, 300)
	for body := range m.World().Bodies() {
		if moved := body.Position.Sub(built.Bodies[body.ID-1].Position).Len(); body.Motion == physics.Dynamic && (!body.Asleep || moved > 0.1) {
			t.Errorf("%s has moved %v m; asleep: %v", body.Name, moved, body.Asleep)
		}
	}
	for soft := range m.World().Softs() {
		if !soft.Asleep {
			t.Errorf("%s is awake", soft.Name)
		}
	}
}

func TestHarbourLadderDiveAndSteps(t *testing.T) {
	p := arrive(t)
	p.hold(30, control.Stick{Jump: true})
	if y := p.place().Y; y < 2.1 {
		t.Errorf("a jump reaches %v", y)
	}
	p.goTo(-7, 13)
	p.goTo(-10.4, 6)
	p.until("climb", p.toward(-10.4, 0), func(b physics.Body, a physics.Avatar) bool { return a.Climbing && b.Position.Y > 3 })
	p.until("reach the roof", p.toward(-10.4, 0), p.standsOn("tower"))
	p.until("reach the board", p.toward(-10.1, -2), p.standsOn("diving board"))
	p.until("dive", p.toward(-10, -9), swims)
	p.goTo(-6, -3)
	p.until("climb out", p.toward(-6, 2), p.standsOn("quay"))
	p.until("jump in", p.toward(-5, -4), swims)
	p.goTo(0, -5)
	p.until("walk out", p.toward(0, 2), p.standsOn("quay"))
}

func TestHarbourLiftAndCarousel(t *testing.T) {
	p := arrive(t)
	p.until("board the carousel", p.toward(-12, 14), p.standsOn("carousel"))
	p.hold(15, control.Stick{X: -1})
	p.hold(30, control.Stick{})
	before := p.body("carousel").Pose().Unapply(p.place())
	p.hold(240, control.Stick{})
	if drift := p.body("carousel").Pose().Unapply(p.place()).Sub(before).Len(); drift > 0.005 {
		t.Errorf("the rider drifts by %v m", drift)
	}
	p.goTo(-7.5, 6)
	p.until("see the lift come down", idle, func(physics.Body, physics.Avatar) bool { return p.body("lift").Position.Y < -2.39 })
	p.goTo(-7.5, 2.5)
	p.until("ride up", idle, func(b physics.Body, _ physics.Avatar) bool { return b.Position.Y > towerTop+0.89 })
	p.until("step off", p.toward(-11, 3), p.standsOn("tower"))
}

func TestHarbourCurtainAndRaft(t *testing.T) {
	p := arrive(t)
	w := p.match.World()
	curtain, _ := w.FindSoft("curtain1")
	hanging := middleOf(w, curtain)
	p.until("pass the curtain", p.toward(0.6, 0), func(b physics.Body, _ physics.Avatar) bool { return b.Position.Z < 6.2 })
	if swing := middleOf(w, curtain).Sub(hanging).Len(); swing < 0.2 {
		t.Errorf("the curtain swings by %v m", swing)
	}
	p.until("swim", p.toward(0, -5), swims)
	p.goTo(0, -8)
	p.hold(180, control.Stick{X: -1})
	if x := p.body("raft").Position.X; x > -6 {
		t.Errorf("the raft was pushed only to %v", x)
	}
	p.hold(30, control.Stick{X: -1, Jump: true})
	p.until("board the raft", func() control.Stick { return p.toward(p.body("raft").Position.X, p.body("raft").Position.Z)() }, p.standsOn("raft"))
	p.until("see the curtain settle", idle, func(physics.Body, physics.Avatar) bool {
		soft, _ := w.Soft(curtain)
		return soft.Asleep
	})
}

func TestHarbourCar(t *testing.T) {
	p := arrive(t)
	p.goTo(5.2, 12)
	p.pressUse()
	if b, _ := p.self(); b.Name != "car0" {
		t.Fatalf("the player has %+v", b)
	}
	p.until("drive into the cargo", p.toward(8, -20), func(b physics.Body, _ physics.Avatar) bool { return b.Position.Z < 4 })
	p.until("back away", p.toward(7, 30), func(b physics.Body, _ physics.Avatar) bool { return b.Position.Z > 8 })
	p.until("see it fall", idle, func(physics.Body, physics.Avatar) bool { return p.body("crate2.0").Position.Y < 1.5 })
	p.until("drive off the quay", p.toward(16, -20), func(b physics.Body, _ physics.Avatar) bool { return b.Position.Y < 0.1 })
	p.until("be fished out", p.toward(16, -20), func(b physics.Body, _ physics.Avatar) bool { return b.Teleports == 1 })
	p.until("park", idle, func(b physics.Body, _ physics.Avatar) bool { return b.Asleep })
	p.pressUse()
	p.until("stand again", idle, p.standsOn("quay"))
}

func TestHarbourRocket(t *testing.T) {
	p := arrive(t)
	p.goTo(4, 9)
	p.goTo(8, 7.5)
	p.hold(15, control.Stick{Z: -0.3})
	bodies, _ := p.match.World().Count()
	p.pressUse()
	fired := rockets.Get((*game.Match)(p.match), 1).Body
	before, _ := p.match.World().Body(fired)
	p.hold(15, control.Stick{})
	after, _ := p.match.World().Body(fired)
	if gain := after.Velocity.Sub(before.Velocity).Len(); vec.Abs(gain-0.25*rocketThrust/rocketMass) > 0.1 {
		t.Errorf("in a quarter of a second the rocket gains %v m/s", gain)
	}
	p.hold(90, control.Stick{})
	if left, _ := p.match.World().Count(); left != bodies || p.body("crate2.0").Position.Sub(vec.XYZ(8, 2.25, 2.5)).Len() < 2 {
		t.Errorf("%d bodies have become %d, and the top crate is at %v", bodies, left, p.body("crate2.0").Position)
	}
}

func TestHarbourJelly(t *testing.T) {
	p := arrive(t)
	w := p.match.World()
	_, home, _ := findJelly(w)
	p.goTo(-4.5, 12.5)
	p.hold(45, control.Stick{Z: -1})
	p.hold(1, control.Stick{})
	_, shoved, _ := findJelly(w)
	p.pressUse()
	p.hold(20, control.Stick{})
	first, kicked, _ := findJelly(w)
	if home.Z-shoved.Z < 0.5 || kicked.Y < 1.2 || shoved.Z-kicked.Z < 1 {
		t.Errorf("the jelly went from %v to %v when shoved, and to %v when kicked", home, shoved, kicked)
	}
	if err := w.ApplySoftImpulse(first.ID, vec.XYZ(0, 200, -300)); err != nil {
		t.Fatal(err)
	}
	p.goTo(-4, 15)
	p.until("see a new jelly at rest", idle, func(physics.Body, physics.Avatar) bool {
		soft, _, _ := findJelly(w)
		return soft.ID != first.ID && soft.Asleep
	})
}

// tour is a scripted player's destination, and whether they press buttons on the way.
type tour struct {
	x, z    float32
	fidgets bool
}

// harbourTours lead to the ladder, the sea beyond the curtain, the jelly, a car, the carousel and the lift.
var harbourTours = []tour{{-10.4, 2, false}, {-1, -9, false}, {-4.5, 9, true}, {7, 9, true}, {-12, 14, true}, {-7.5, 2.5, false}}

func (to tour) stick(from vec.Vec3, random *rand.Rand) control.Stick {
	way := vec.XYZ(to.x-from.X, 0, to.z-from.Z).Unit()
	return control.Stick{
		X: game.Axis(way.X), Z: game.Axis(way.Z), Boost: random.IntN(2) == 0,
		Jump: to.fidgets && random.IntN(8) == 0, Use: to.fidgets && random.IntN(3) == 0,
		Crouch: to.fidgets && way.X > 0.9,
	}
}

// The golden run is worth only what it reaches.
func TestHarbourGoldenRunCoversEveryFeature(t *testing.T) {
	run, seen := goldenRuns["harbour"], map[string]bool{}
	m, random := must(match.Start(must(match.OpenStage(harbour()))(t)))(t), rand.New(rand.NewPCG(1, 2))
	for range run.ticks {
		if err := m.Step(run.script(t, m, random)); err != nil {
			t.Fatal(err)
		}
		note := func(what string, so bool) { seen[what] = seen[what] || so }
		for b := range m.World().Bodies() {
			a, _ := m.World().Avatar(b.ID)
			ground, _ := m.World().Body(a.Ground)
			note("climbing", a.Climbing)
			note("crouching", a.Crouching)
			note("swimming", a.Swimming)
			note("riding", ground.Motion == physics.Kinematic)
			note("driving", b.Kind == "car" && b.Velocity.Len() > 3)
			note("a rocket", b.Kind == "rocket")
		}
		for soft := range m.World().Softs() {
			note("a moving "+soft.Kind, !soft.Asleep)
		}
	}
	for what, so := range seen {
		if !so {
			t.Errorf("the run never has %s", what)
		}
	}
}

// BenchmarkHarbour times the golden run, in which every feature is busy, and the scene left alone.
func BenchmarkHarbour(b *testing.B) {
	stage := must(match.OpenStage(harbour()))(b)
	for name, run := range map[string]goldenRun{"busy": goldenRuns["harbour"], "alone": {ticks: 600}} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				m, random := must(match.Start(stage))(b), rand.New(rand.NewPCG(1, 2))
				for range run.ticks {
					if err := m.Step(run.script(b, m, random)); err != nil {
						b.Fatal(err)
					}
				}
			}
			b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*run.ticks), "µs/tick")
		})
	}
}
