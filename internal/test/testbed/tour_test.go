package testbed_test

import (
	"testing"
	"time"

	"github.com/entrain/entrain/client"
	"github.com/entrain/entrain/control"
	"github.com/entrain/entrain/game"
	"github.com/entrain/entrain/internal/test/testbed"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/vec"
)

const frame = time.Second / 60

// walker plays the harbour over a link of 100 ms, and steers by what the client draws.
type walker struct {
	*rig
	node *testbed.Node
}

func visit(t *testing.T, mode scene.Mode, start vec.Vec3) walker {
	sc := builtIn("harbour", mode)
	sc.Spawns = []vec.Pose{{Position: start, Rotation: vec.Quat{Y: 1}}}
	r := newRig(t, sc)
	p := walker{r, r.joinAs(client.Config{}, roundTrip(100*ms))}
	r.await("a body", time.Second, func() bool { return len(p.node.Controls()) == 1 })
	return p
}

func (p walker) world() *physics.World { return p.Sector.Match().World() }

// body returns a body as the server has it.
func (p walker) body(name string) physics.Body {
	id, _ := p.world().Find(name)
	b, _ := p.world().Body(id)
	return b
}

func (p walker) self() physics.BodyID {
	if controls := p.node.Controls(); len(controls) > 0 {
		return controls[0].Body
	}
	return 0
}

func (p walker) place() vec.Vec3 {
	pose, _ := p.node.Drawn(p.self())
	return pose.Position
}

func (p walker) hold(frames int, stick control.Stick) {
	for range frames {
		if p.self() != 0 {
			p.must(p.node.SetInput(p.self(), stick))
		}
		p.run(frame)
		p.node.Frame()
	}
}

// head makes for a place until something is so.
func (p walker) head(what string, x, z float32, done func() bool) {
	p.t.Helper()
	for range 900 {
		if done() {
			return
		}
		way := vec.XYZ(x-p.place().X, 0, z-p.place().Z).ClampLen(1)
		p.hold(1, control.Stick{X: game.Axis(way.X), Z: game.Axis(way.Z)})
	}
	p.t.Fatalf("waiting to %s, the player is drawn at %v, and is at %v", what, p.place(), p.position(p.self()))
}

func (p walker) goTo(x, z float32) {
	p.t.Helper()
	p.head("arrive", x, z, func() bool { return vec.XYZ(x-p.place().X, 0, z-p.place().Z).Len() < 0.15 })
}

func (p walker) wait(what string, done func() bool) {
	p.t.Helper()
	for range 900 {
		p.hold(1, control.Stick{})
		if done() {
			return
		}
	}
	p.t.Fatalf("waiting to %s, the player is drawn at %v, and is at %v", what, p.place(), p.position(p.self()))
}

// standsOn asks the server, whose rules must know what an avatar is doing in every mode.
func (p walker) standsOn(name string) func() bool {
	return func() bool {
		a, _ := p.world().Avatar(p.self())
		return a.Ground == p.body(name).ID
	}
}

func (p walker) swims() bool {
	a, _ := p.world().Avatar(p.self())
	return a.Swimming
}

func (p walker) climbs() bool {
	a, _ := p.world().Avatar(p.self())
	return a.Climbing
}

func (p walker) pressUse() {
	p.hold(3, control.Stick{Use: true})
	p.hold(1, control.Stick{})
}

func (p walker) middleOf(soft string) (middle vec.Vec3) {
	id, _ := p.world().FindSoft(soft)
	points := p.node.AppendDrawnPoints(nil, id)
	for _, point := range points {
		middle = middle.AddScaled(point, 1/float32(len(points)))
	}
	return middle
}

var features = []struct {
	name  string
	start vec.Vec3
	see   func(p walker)
}{
	{"ladder", vec.XYZ(-10.4, 0.9, 6), func(p walker) {
		p.head("climb", -10.4, 0, p.climbs)
		p.head("reach the roof", -10.4, 0, p.standsOn("tower"))
		p.head("reach the board", -10.1, -2, p.standsOn("diving board"))
		p.head("dive", -10, -9, p.swims)
		p.goTo(-6, -3)
		p.head("climb out", -6, 2, p.standsOn("quay"))
	}},
	{"lift", vec.XYZ(-7.5, 1, 2.5), func(p walker) {
		lift, worst := p.body("lift").ID, float32(0)
		p.hold(30, control.Stick{})
		p.wait("ride up and down", func() bool {
			deck, _ := p.node.Drawn(lift)
			worst = max(worst, vec.Abs(p.place().Y-deck.Position.Y-3.4))
			return p.world().Tick() > 13*60
		})
		if worst > 0.35 { // it starts at 1.6 m/s, without warning
			p.t.Errorf("the rider is drawn %v m off the deck", worst)
		}
	}},
	{"carousel", vec.XYZ(-13.2, 1.2, 14.2), func(p walker) {
		p.hold(60, control.Stick{})
		before := p.body("carousel").Pose().Unapply(p.position(p.self()))
		p.hold(300, control.Stick{})
		if drift := p.body("carousel").Pose().Unapply(p.position(p.self())).Sub(before).Len(); drift > 0.03 {
			p.t.Errorf("the rider drifts by %v m", drift)
		}
	}},
	{"curtain", vec.XYZ(0.6, 0.9, 9), func(p walker) {
		hanging := p.middleOf("curtain1")
		p.head("swing the curtain", 0.6, 4, func() bool { return p.middleOf("curtain1").Sub(hanging).Len() > 0.2 })
		p.goTo(0.6, 4)
		p.wait("see it fall back", func() bool { return p.middleOf("curtain1").Sub(hanging).Len() < 0.05 })
	}},
	{"raft", vec.XYZ(0, -0.9, -8), func(p walker) {
		p.hold(180, control.Stick{X: -1})
		if x := p.body("raft").Position.X; x > -5.5 {
			p.t.Errorf("the raft was pushed only to %v", x)
		}
		p.hold(30, control.Stick{X: -1, Jump: true})
		p.head("board the raft", p.body("raft").Position.X, -8, p.standsOn("raft"))
		p.hold(300, control.Stick{})
		if !p.standsOn("raft")() {
			p.t.Errorf("the player has left the raft, for %v", p.place())
		}
	}},
	{"car", vec.XYZ(5.2, 0.9, 12), func(p walker) {
		p.pressUse()
		p.wait("get in", func() bool { return p.self() == p.body("car0").ID })
		p.head("drive into the cargo", 8, -20, func() bool { return p.place().Z < 4 })
		p.head("back away", 7, 30, func() bool { return p.place().Z > 8 })
		p.wait("see it fall", func() bool { return p.body("crate2.0").Position.Y < 1.5 })
		p.head("drive off the quay", 16, -20, func() bool { return p.place().Y < 0.2 })
		p.head("be fished out", 16, -20, func() bool { return p.body("car0").Teleports == 1 })
		p.wait("park", func() bool { return p.body("car0").Asleep })
		p.pressUse()
		p.wait("stand again", p.standsOn("quay"))
	}},
	{"rocket", vec.XYZ(8, 0.9, 7.5), func(p walker) {
		p.pressUse()
		p.wait("see the cargo fly", func() bool { return p.body("crate2.0").Position.Sub(vec.XYZ(8, 2.25, 2.5)).Len() > 2 })
	}},
	{"blast", vec.XYZ(-12.2, 0.9, 6), func(p walker) {
		p.pressUse()
		p.wait("be thrown back", func() bool { return p.place().Y > 1.2 })
	}},
	{"jelly", vec.XYZ(-4.5, 0.9, 12.5), func(p walker) {
		home := p.middleOf("jelly")
		p.hold(45, control.Stick{Z: -1})
		p.hold(12, control.Stick{})
		if shoved := p.middleOf("jelly"); home.Z-shoved.Z < 0.5 || shoved.Z > p.place().Z {
			p.t.Errorf("the jelly went from %v to %v, and the player to %v", home, shoved, p.place())
		}
		p.head("catch up", -4.5, 0, func() bool { return p.place().Sub(p.middleOf("jelly")).Len() < 1.5 })
		p.pressUse()
		p.wait("see it fly", func() bool { return p.middleOf("jelly").Y > 1.2 })
	}},
	{"jelly top", vec.XYZ(-4.5, 2.3, 10), func(p walker) {
		p.hold(90, control.Stick{})
		if p.place().Y < 1.9 {
			p.t.Errorf("the player has sunk through the jelly, to %v", p.place())
		}
	}},
}

func TestHarbourPlaysInEveryMode(t *testing.T) {
	for _, feature := range features {
		for _, mode := range append([]scene.Mode{scene.Rollback}, stateModes...) {
			t.Run(feature.name+"/"+string(mode), func(t *testing.T) {
				p := visit(t, mode, feature.start)
				feature.see(p)
				p.converge()
			})
		}
	}
}
