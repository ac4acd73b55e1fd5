package traffic

import (
	"errors"
	"testing"
	"time"

	"github.com/entrain/entrain/client"
	"github.com/entrain/entrain/examples/arena"
	"github.com/entrain/entrain/game"
	"github.com/entrain/entrain/internal/cli/bot"
	"github.com/entrain/entrain/internal/net/netsim"
	"github.com/entrain/entrain/internal/test/testbed"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/sector"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

// activity is what the rules of the yard do to its balls in every tick.
type activity uint8

const (
	calm activity = iota
	setVelocities
	nudge // each ball in every tenth tick
	setPoses
	recolour
	editMotors
	spawnBriefly
	spawnMany
)

type yardState struct{ Activity activity }

type order struct {
	Activity activity
	Add      int32 // balls
}

var (
	orders    = game.NewFeed[order]("order")
	yardNow   = game.NewShared[yardState]("yard")
	yardRules = game.Register(game.Rules{Name: "yard", Version: 1, Tick: yardTick, Uses: append([]game.Part{orders, yardNow}, arena.Parts...)})
	ball      = shape.Sphere(0.25)
)

func yardTick(m *game.Match) error {
	err, w, state := arena.Play(m), m.World(), yardNow.Get(m)
	for o := range orders.Arrived(m) {
		state.Activity = o.Activity
		yardNow.Set(m, state)
		for i := range int(o.Add) {
			_, failed := w.Add(physics.BodyDef{Kind: "prop", Shape: ball, Position: place(i)})
			err = errors.Join(err, failed)
		}
	}
	tick := int(w.Tick())
	var balls, sparks []physics.BodyID
	for body := range w.Bodies() {
		switch body.Kind {
		case "prop":
			balls = append(balls, body.ID)
		case "spark":
			sparks = append(sparks, body.ID)
		}
	}
	for i, id := range balls {
		sway := vec.AxisAngle(vec.XYZ(0, 1, 0), float32(tick+i)/10).Rotate(vec.XYZ(0.3, 0, 0))
		switch state.Activity {
		case setVelocities:
			err = errors.Join(err, w.SetVelocity(id, sway))
		case nudge:
			if (tick+i)%10 == 0 {
				err = errors.Join(err, w.SetVelocity(id, sway))
			}
		case setPoses:
			err = errors.Join(err, w.Teleport(id, vec.At(place(i).Add(sway))))
		case recolour:
			err = errors.Join(err, w.Edit(id, func(def *physics.BodyDef) { def.Look.Color = uint32(1 + tick + i) }))
		}
	}
	if state.Activity == editMotors {
		var joints []physics.JointID
		for joint := range w.Joints() {
			joints = append(joints, joint.ID)
		}
		for i, id := range joints {
			err = errors.Join(err, w.EditJoint(id, func(def *physics.JointDef) { def.Drives[0].Velocity = 1 + float32((tick+i)%50)/70 }))
		}
	}
	perTick, kept := 0, 0
	switch state.Activity {
	case spawnBriefly:
		perTick, kept = 8, 16
	case spawnMany:
		perTick, kept = 4, 200
	}
	for _, id := range sparks[:max(len(sparks)-kept, 0)] {
		err = errors.Join(err, w.Remove(id))
	}
	for i := range perTick {
		_, failed := w.Add(physics.BodyDef{Kind: "spark", Shape: ball, Position: place((tick*perTick + i) % 400).Add(vec.XYZ(10, 30, 0))})
		err = errors.Join(err, failed)
	}
	return err
}

// place returns where a ball starts. The later ones are in rows farther from the player.
func place(i int) vec.Vec3 { return vec.XYZ(2+2*float32(i/10), 0.25, 2*float32(i%10)) }

const firstBall physics.BodyID = 2

// yard has a player's ball beside rows of others, none of which touch.
func yard(balls int) *scene.Scene {
	sc := &scene.Scene{Name: "yard", Game: yardRules.Name(), Mode: scene.Authoritative, Spawns: []vec.Pose{vec.At(vec.XYZ(0, 0.5, 0))}}
	sc.Updates.Rate = 20
	sc.Add(physics.BodyDef{Motion: physics.Static, Shape: shape.Box(vec.XYZ(4000, 2, 4000)), Position: vec.XYZ(0, -1, 0)})
	for i := range balls {
		sc.Add(physics.BodyDef{Kind: "prop", Shape: ball, Position: place(i)})
	}
	return sc
}

// bed is a testbed whose errors fail a test.
type bed struct {
	*testbed.Bed
	t *testing.T
}

func newBed(t *testing.T, sc *scene.Scene) bed {
	t.Helper()
	inner, err := testbed.New(sc, sector.Config{}, 1)
	b := bed{inner, t}
	b.must(err)
	inner.OnEvent = func(e sector.Event) {
		if e.Kind == sector.RulesFailed {
			t.Fatal(e.Reason)
		}
	}
	return b
}

func (b bed) must(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatal(err)
	}
}

func (b bed) add(config client.Config, link netsim.Conditions) *testbed.Node {
	b.t.Helper()
	n, err := b.Add(config, link)
	b.must(err)
	return n
}

func (b bed) wander(n *testbed.Node) { n.Bot = bot.New(1, 5) }

func (b bed) run(span time.Duration) {
	b.t.Helper()
	b.must(b.Run(span))
}

func (b bed) order(a activity) { b.must(b.Sector.Feed(order{Activity: a})) }

// converge requires every client to end in step, with no alarm on the way.
func (b bed) converge() {
	b.t.Helper()
	b.must(b.Converge())
	for _, n := range b.Nodes {
		if stats := n.Stats(); stats.Desyncs > 0 || stats.Disconnects > 0 {
			b.t.Errorf("%d desyncs, %d disconnects", stats.Desyncs, stats.Disconnects)
		}
	}
}

func ownIsExact(n *testbed.Node) bool { return len(n.Controls()) == 1 && n.Exact(n.Controls()[0].Body) }

func countExact(n *testbed.Node, balls int) (count int) {
	for i := range physics.BodyID(balls) {
		if n.Exact(firstBall + i) {
			count++
		}
	}
	return count
}

// watcher follows a client from frame to frame.
type watcher struct {
	handovers  int           // of balls, between exact and streamed
	ownInexact int           // frames
	longestLag time.Duration // of the confirmed tick behind the server's
}

func (b bed) watch(n *testbed.Node, balls int) *watcher {
	w, was := new(watcher), map[physics.BodyID]bool{}
	n.OnFrame = func() {
		if n.Status() != client.Playing {
			return
		}
		for id := firstBall; id < firstBall+physics.BodyID(balls); id += 3 {
			if exact, seen := was[id]; !seen || exact != n.Exact(id) {
				was[id] = n.Exact(id)
				if seen {
					w.handovers++
				}
			}
		}
		if !ownIsExact(n) {
			w.ownInexact++
		}
		w.longestLag = max(w.longestLag, time.Duration(b.Sector.Match().World().Tick()-n.Stats().Confirmed)*time.Second/60)
	}
	return w
}
