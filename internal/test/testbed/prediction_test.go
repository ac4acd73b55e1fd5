package testbed_test

import (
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
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

func addAvatar(sc *scene.Scene, feet vec.Vec3) physics.BodyID {
	return sc.Add(physics.BodyDef{Shape: shape.Capsule(0.3, 0.6), Position: feet.Add(vec.XYZ(0, 0.9, 0)), Mass: 70, Avatar: &physics.AvatarDef{}})
}

// embodied joins a client, and puts it in an avatar in place of its ball.
func (r *rig) embodied(avatar physics.BodyID, config client.Config, link netsim.Conditions) *testbed.Node {
	n := r.joinAs(config, link)
	r.must(r.Sector.Feed(puppetCommand{Verb: embody, Player: n.Player(), Body: avatar}))
	r.run(2 * time.Second)
	return n
}

// walkAbout has a bot walk and jump over steps and a ramp. It returns the client,
// and the number of ticks in which its first prediction was not the server's pose.
func walkAbout(t *testing.T, config client.Config, seed uint64) (n *testbed.Node, wrong int) {
	sc := penIn(scene.Authoritative)
	sc.Bodies = sc.Bodies[:1]
	for i := range 8 {
		sc.Add(physics.BodyDef{
			Motion: physics.Static, Shape: shape.Box(vec.XYZ(3, 0.5, 3)), Position: vec.XYZ(float32(i%3*5-5), 0, float32(i/3*5-5)),
			Rotation: vec.AxisAngle(vec.XYZ(1, 0, 0), float32(i%2)/5),
		})
	}
	avatar := addAvatar(sc, vec.XYZ(2.5, 0, 2.5))
	r := newRig(t, sc)
	n = r.embodied(avatar, config, netsim.Conditions{Delay: 75 * ms, Jitter: 5 * ms, Loss: 0.02})
	wanderer := bot.New(seed, 5)
	predicted, compared, highest := map[physics.Tick]vec.Pose{}, 0, float32(0)
	r.OnTick = func() {
		tick := r.Sector.Info().Tick
		server, _ := r.Sector.Match().World().Pose(avatar)
		if pose, ok := predicted[tick]; ok {
			compared++
			if pose != server {
				wrong++
			}
		}
		highest = max(highest, server.Position.Y)
	}
	for end := r.Now + 30*time.Second; r.Now < end; {
		r.run(2 * ms)
		r.must(wanderer.Step(r.Now, n.Client))
		n.Frame()
		predicted[n.Stats().Tick], _ = n.Match().World().Pose(avatar)
	}
	r.OnTick = nil
	if compared < 1700 || highest < 2 {
		t.Fatalf("%d ticks were compared, and the avatar reached %v m", compared, highest)
	}
	r.converge()
	return n, wrong
}

func TestWithClockLeadAnAvatarIsNeverCorrected(t *testing.T) {
	t.Parallel()
	for seed := range uint64(2) {
		if n, wrong := walkAbout(t, client.Config{}, seed); n.Stats().Corrections > 0 || wrong > 0 {
			t.Errorf("%d corrections, and %d ticks off the server's path", n.Stats().Corrections, wrong)
		}
	}
}

func TestWithoutClockLeadItIsCorrectedUnlessTolerated(t *testing.T) {
	t.Parallel()
	strict, _ := walkAbout(t, client.Config{NoClockLead: true}, 0)
	lax, _ := walkAbout(t, client.Config{NoClockLead: true, Tolerance: 1}, 0)
	t.Logf("%d input changes: %d corrections, or %d at a tolerance of 1 m", strict.Stats().InputChanges, strict.Stats().Corrections, lax.Stats().Corrections)
	if strict.Stats().Corrections < 100 || lax.Stats().Corrections > strict.Stats().Corrections/4 {
		t.Error("want many corrections, and far fewer with the tolerance")
	}
}

func TestWidenedPredictionPushesAStackUncorrected(t *testing.T) {
	corrections := func(prediction client.Prediction) int {
		r := newRig(t, penIn(scene.Authoritative))
		n := r.joinAs(client.Config{Prediction: prediction, Tolerance: 0.01}, roundTrip(100*ms))
		r.run(2 * time.Second)
		r.steer(n, arena.Input{X: 1})
		r.run(4 * time.Second)
		r.steer(n, arena.Input{})
		r.converge()
		if r.position(topCrate).Y > 2 {
			t.Error("the stack did not fall")
		}
		return n.Stats().Corrections
	}
	if widened, narrow := corrections(client.PredictTouched), corrections(client.PredictAvatar); widened > 0 || narrow == 0 {
		t.Errorf("%d corrections when widened, and %d when not", widened, narrow)
	}
}

func TestAnAvatarDoesNotDriftOnATurningPlatform(t *testing.T) {
	for name, jointed := range map[string]bool{"kinematic": false, "hinged": true} {
		t.Run(name, func(t *testing.T) {
			inEachMode(t, func(t *testing.T, sc *scene.Scene) {
				sc = penIn(sc.Mode)
				middle := vec.XYZ(20, 1, 0)
				def := physics.BodyDef{Motion: physics.Kinematic, Shape: shape.Box(vec.XYZ(8, 0.4, 8)), Position: middle, AngularVelocity: vec.XYZ(0, 1, 0)}
				if jointed {
					def.Motion = physics.Dynamic
				}
				platform, avatar := sc.Add(def), addAvatar(sc, vec.XYZ(22.5, 1.2, 0))
				if jointed {
					sc.Joints = append(sc.Joints, physics.HingeJoint(0, platform, middle, vec.XYZ(0, 1, 0)).WithMotor(physics.Twist, 1, 1e6))
				}
				r := newRig(t, sc)
				n := r.embodied(avatar, client.Config{}, roundTrip(150*ms))
				var first vec.Vec3
				var drift, apart float32
				for frame := range 700 {
					r.run(14 * ms)
					n.Frame()
					on, _ := n.Drawn(platform)
					rider, _ := n.Drawn(avatar)
					serverOn, _ := r.Sector.Match().World().Pose(platform)
					if at := on.Unapply(rider.Position); frame <= 50 {
						first = at
					} else {
						drift, apart = max(drift, at.Sub(first).Len()), max(apart, at.Sub(serverOn.Unapply(r.position(avatar))).Len())
					}
				}
				t.Logf("drifted %.1f mm in 9 s; at most %.1f mm from the server's place", 1000*drift, 1000*apart)
				if drift > 0.03 || apart > 0.03 || !n.Simulates(avatar) {
					t.Errorf("it did not keep its place, or is not predicted: %v", n.Simulates(avatar))
				}
			})
		})
	}
}

func TestPredictionIsOffWhenAskedFastOrJoined(t *testing.T) {
	r := newRig(t, penIn(scene.Authoritative))
	r.must(r.Sector.Feed(puppetCommand{Verb: gadgets}))
	n := r.joinAs(client.Config{PredictAbove: 40 * ms}, roundTrip(100*ms))
	ball := r.ball(n)
	for _, step := range []struct {
		what      string
		do        func()
		predicted bool
	}{
		{"on a slow link", func() {}, true},
		{"on a fast link", func() { n.SetLink(roundTrip(10 * ms)) }, false},
		{"on a slow link again", func() { n.SetLink(roundTrip(100 * ms)) }, true},
		{"switched off", func() { r.must(n.SetPrediction(client.PredictNothing)) }, false},
		{"switched on", func() { r.must(n.SetPrediction(client.PredictAvatar)) }, true},
		{"tied to a weight", func() { r.steer(n, arena.Input{Boost: true}) }, false},
	} {
		step.do()
		r.run(3 * time.Second)
		if n.Simulates(ball) != step.predicted {
			t.Errorf("%s, predicted is %v", step.what, n.Simulates(ball))
		}
	}
	r.converge()
}

func TestALagCompensatedRayHitsWhatThePlayerSaw(t *testing.T) {
	for _, c := range []struct {
		remote client.Remote
		limit  time.Duration
		hits   bool
	}{{client.Interpolate, 0, true}, {client.Linear, 0, true}, {client.Interpolate, 50 * ms, false}} {
		sc := penIn(scene.Authoritative)
		sc.Updates.LagLimit = c.limit
		target := sc.Add(physics.BodyDef{Motion: physics.Kinematic, Shape: shape.Sphere(0.2), Position: vec.XYZ(-50, 5, 20), Velocity: vec.XYZ(10, 0, 0)})
		r := newRig(t, sc)
		r.must(r.Sector.Feed(puppetCommand{Verb: shoot, Vector: vec.XYZ(0, 5, 0)}))
		n := r.joinAs(client.Config{Remote: c.remote}, roundTrip(200*ms))
		events := listen(n)
		for pose, _ := n.Drawn(target); pose.Position.X < 0; pose, _ = n.Drawn(target) {
			r.run(ms)
			n.Frame()
		}
		r.steer(n, arena.Input{Jump: true})
		r.run(500 * ms)
		if got := (*events)[0].Value.(shot); (got.Seen == target) != c.hits || got.Present != 0 {
			t.Errorf("%+v: the ray hit %d as seen, and %d in the present", c, got.Seen, got.Present)
		}
	}
}

func TestARelayOwnerIsNeverCorrected(t *testing.T) {
	sc := penIn(scene.Relay)
	sc.Bodies = sc.Bodies[:1]
	path := func(link netsim.Conditions) (end vec.Vec3) {
		r := newRig(t, sc)
		n := r.join(roundTrip(100 * ms))
		r.run(2 * time.Second)
		n.SetLink(link)
		start := r.steer(n, arena.Input{X: -1, Z: game.Axis(0.5)})
		r.await("the time", 5*time.Second, func() bool { n.Frame(); return n.Stats().Tick == start+150 })
		pose, _ := n.Match().World().Pose(r.ball(n))
		r.steer(n, arena.Input{})
		r.converge()
		r.run(10 * time.Second)
		if own, _ := n.Drawn(r.ball(n)); own.Position.Sub(r.position(r.ball(n))).Len() > 1e-4 {
			t.Errorf("the owner rests at %v, and the server has it at %v", own.Position, r.position(r.ball(n)))
		}
		return pose.Position
	}
	if clean, bad := path(roundTrip(100*ms)), path(netsim.Conditions{Delay: 50 * ms, Loss: 0.6}); clean != bad || clean.X > -10 {
		t.Errorf("the ball reached %v on a clean link, and %v on a bad one", clean, bad)
	}
}

func TestAuthorityPassesOnTouchAndReturnsAtRest(t *testing.T) {
	r := newRig(t, penIn(scene.Relay))
	a, b := r.join(roundTrip(100*ms)), r.join(roundTrip(100*ms))
	r.steer(a, arena.Input{X: 0.5})
	r.steer(b, arena.Input{X: -0.5})
	var held, shared int
	for i := range 300 {
		r.run(10 * ms)
		if i == 200 {
			r.steer(a, arena.Input{Z: 1})
			r.steer(b, arena.Input{Z: -1})
		}
		if a.Simulates(2) || b.Simulates(2) {
			held++
		}
		if a.Simulates(2) && b.Simulates(2) {
			shared++
		}
	}
	r.run(3 * time.Second)
	r.steer(a, arena.Input{})
	r.steer(b, arena.Input{})
	r.run(6 * time.Second)
	r.converge()
	if held < 100 || shared > 3 || a.Simulates(2) || b.Simulates(2) {
		t.Errorf("the crate was held for %d steps, by both for %d, and at rest by %v, %v", held, shared, a.Simulates(2), b.Simulates(2))
	}
}

func TestASpinningBallChangesOwnerInFlight(t *testing.T) {
	sc := penIn(scene.Relay)
	ball := sc.Add(physics.BodyDef{Shape: shape.Sphere(0.3), Position: vec.XYZ(20, 0.3, 20)})
	r := newRig(t, sc)
	a, b := r.join(roundTrip(100*ms)), r.join(roundTrip(160*ms))
	r.must(r.Sector.Feed(puppetCommand{Verb: throw, Body: ball, Vector: vec.XYZ(3, 25, 0)}))
	thrown := r.Now
	for _, owner := range []*testbed.Node{a, b, nil, a} {
		var player game.PlayerID
		if owner != nil {
			player = owner.Player()
		}
		r.must(r.Sector.Feed(puppetCommand{Verb: give, Body: ball, Player: player}))
		r.run(time.Second)
		body, _ := r.Sector.Match().World().Body(ball)
		want := vec.XYZ(3, 25-9.81*float32((r.Now-thrown).Seconds()), 0)
		if body.AngularVelocity.Sub(throwAngularVelocity).Len() > 0.01 || body.Velocity.Sub(want).Len() > 0.6 || vec.Abs(body.Velocity.X-3) > 0.01 {
			t.Errorf("with player %d the ball has %v and %v, want %v and %v", player, body.Velocity, body.AngularVelocity, want, throwAngularVelocity)
		}
		if a.Simulates(ball) != (owner == a) || b.Simulates(ball) != (owner == b) {
			t.Errorf("player %d should own it, but the clients say %v and %v", player, a.Simulates(ball), b.Simulates(ball))
		}
	}
}

func TestRelayLimitsHoldAnOwnerBack(t *testing.T) {
	for name, limits := range map[string]scene.Updates{
		"speed":  {MaxSpeed: 2},
		"bounds": {Lowest: vec.XYZ(-12, -1, -9), Highest: vec.XYZ(9, 9, 9)},
	} {
		sc := penIn(scene.Relay)
		sc.Updates = limits
		r := newRig(t, sc)
		n := r.join(roundTrip(60 * ms))
		ball := r.ball(n)
		r.must(n.Match().World().Teleport(ball, vec.At(vec.XYZ(-40, 0.5, 0))))
		r.run(2 * time.Second)
		own, _ := n.Drawn(ball)
		if at := r.position(ball); at.X < -3.01 || own.Position.X < -3.01 || r.Server.Stats().RefusedInputs == 0 {
			t.Errorf("%s: after a leap the server has the ball at %v, and its owner at %v", name, at, own.Position)
		}
	}
}
