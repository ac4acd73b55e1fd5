package testbed_test

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/entrain/entrain/client"
	"github.com/entrain/entrain/examples/arena"
	"github.com/entrain/entrain/internal/cli/bot"
	"github.com/entrain/entrain/internal/match"
	"github.com/entrain/entrain/internal/net/netsim"
	"github.com/entrain/entrain/internal/test/testbed"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/sector"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

const ms = time.Millisecond

// pen is a small arena: a stack of three crates, with spawns on each side of it.
// No client has it built in, so each downloads it.
func pen() *scene.Scene {
	s := &scene.Scene{Name: "pen", Game: arena.Game.Name(), Physics: physics.Settings{TickRate: 200}}
	s.Add(physics.BodyDef{Motion: physics.Static, Shape: shape.Box(vec.XYZ(400, 2, 400)), Position: vec.XYZ(0, -1, 0)})
	for i := range 3 {
		s.Add(physics.BodyDef{Shape: shape.Box(vec.XYZ(1, 1, 1)), Position: vec.XYZ(0, 0.5+float32(i), 0), Mass: 12})
	}
	for _, at := range []vec.Vec3{{X: -3}, {X: 3}, {Z: -3}, {Z: 3}} {
		s.Spawns = append(s.Spawns, vec.At(at.Add(vec.XYZ(0, 0.5, 0))))
	}
	return s
}

// inEachMode runs a test on a pen in each of some modes, or in all three.
func inEachMode(t *testing.T, test func(t *testing.T, sc *scene.Scene), modes ...scene.Mode) {
	if len(modes) == 0 {
		modes = []scene.Mode{scene.Rollback, scene.Authoritative, scene.Relay}
	}
	for _, mode := range modes {
		t.Run(string(mode), func(t *testing.T) {
			t.Parallel()
			sc := pen()
			sc.Mode = mode
			test(t, sc)
		})
	}
}

var stateModes = []scene.Mode{scene.Authoritative, scene.Relay}

// penIn is a pen in one mode, at 60 Hz, for the puppet game.
func penIn(mode scene.Mode) *scene.Scene {
	sc := pen()
	sc.Mode, sc.Game, sc.Physics.TickRate = mode, puppet.Name(), 60
	return sc
}

const topCrate physics.BodyID = 4

func roundTrip(d time.Duration) netsim.Conditions { return netsim.Conditions{Delay: d / 2} }

var cut = netsim.Conditions{Loss: 1}

// rig is a testbed whose errors fail a test.
type rig struct {
	*testbed.Bed
	t      *testing.T
	events []sector.Event
}

func newRig(t *testing.T, sc *scene.Scene) *rig { return newRigWith(t, sc, sector.Config{}, 1) }

func newRigWith(t *testing.T, sc *scene.Scene, config sector.Config, seed uint64) *rig {
	t.Helper()
	bed, err := testbed.New(sc, config, seed)
	if err != nil {
		t.Fatal(err)
	}
	r := &rig{Bed: bed, t: t}
	bed.OnEvent = func(e sector.Event) { r.events = append(r.events, e) }
	return r
}

func (r *rig) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) add(config client.Config, link netsim.Conditions) *testbed.Node {
	r.t.Helper()
	n, err := r.Add(config, link)
	r.must(err)
	return n
}

// join adds a client, and waits until it plays.
func (r *rig) join(link netsim.Conditions) *testbed.Node {
	r.t.Helper()
	return r.joinAs(client.Config{}, link)
}

func (r *rig) joinAs(config client.Config, link netsim.Conditions) *testbed.Node {
	r.t.Helper()
	n := r.add(config, link)
	r.await("the client to play", 20*time.Second, func() bool { return n.Status() == client.Playing || n.Err() != nil })
	r.must(n.Err())
	if r.Sector.Info().Mode != scene.Rollback {
		r.run(n.Stats().RoundTrip + 100*ms) // for its bodies to be handed over
	}
	return n
}

// wanderer joins a client that a bot plays.
func (r *rig) wanderer(link netsim.Conditions) *testbed.Node {
	r.t.Helper()
	n := r.join(link)
	n.Bot = bot.New(uint64(len(r.Nodes)), 5)
	return n
}

func (r *rig) run(span time.Duration) {
	r.t.Helper()
	r.must(r.Run(span))
}

func (r *rig) await(what string, limit time.Duration, done func() bool) {
	r.t.Helper()
	if !r.RunUntil(limit, done) {
		r.t.Fatalf("waited %v for %s", limit, what)
	}
}

// converge requires every client to end in step, with no alarm on the way.
func (r *rig) converge() {
	r.t.Helper()
	r.must(r.Converge())
	for _, n := range r.Nodes {
		if n.Stats().Desyncs > 0 || n.Err() != nil && !errors.Is(n.Err(), client.ErrClosed) {
			r.t.Errorf("player %d: %d desyncs, error %v", n.Player(), n.Stats().Desyncs, n.Err())
		}
	}
	for _, e := range r.kind(sector.RulesFailed) {
		r.t.Error(e.Reason)
	}
}

func (r *rig) kind(kind sector.EventKind) []sector.Event {
	return slices.DeleteFunc(slices.Clone(r.events), func(e sector.Event) bool { return e.Kind != kind })
}

// inputs returns a player's confirmed inputs.
func (r *rig) inputs(n *testbed.Node) []match.Entry {
	return slices.DeleteFunc(slices.Clone(r.Journal()), func(e match.Entry) bool {
		return e.Kind != match.Input || e.Player != uint16(n.Player())
	})
}

func (r *rig) ball(n *testbed.Node) physics.BodyID {
	r.t.Helper()
	controls := n.Controls()
	if len(controls) != 1 {
		r.t.Fatalf("player %d controls %d bodies, want 1", n.Player(), len(controls))
	}
	return controls[0].Body
}

// steer sets an input, sends it, and returns the tick that the client gave it.
func (r *rig) steer(n *testbed.Node, input arena.Input) physics.Tick {
	r.t.Helper()
	r.must(n.SetInput(r.ball(n), input))
	n.Frame()
	return n.Stats().Tick - 1
}

func (r *rig) position(body physics.BodyID) vec.Vec3 {
	pose, _ := r.Sector.Match().World().Pose(body)
	return pose.Position
}
