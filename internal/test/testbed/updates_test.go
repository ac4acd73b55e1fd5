package testbed_test

import (
	"testing"
	"time"

	"github.com/entrain/entrain/client"
	"github.com/entrain/entrain/examples/arena"
	_ "github.com/entrain/entrain/internal/cli/builtin"
	"github.com/entrain/entrain/internal/net/netsim"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/sector"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

func builtIn(name string, mode scene.Mode) *scene.Scene {
	sc, _ := scene.Lookup(name)
	sc.Mode = mode
	return sc
}

// leap returns how far a client draws the leaper ahead of the server during its
// steady slide, at least and at most, and how much higher it draws the top of the jump.
func leap(t *testing.T, config client.Config) (least, most, overshoot float32) {
	r := newRig(t, builtIn("leap", scene.Authoritative))
	n := r.add(config, roundTrip(200*ms))
	least, most = 1e9, -1e9
	var top, drawnTop float32
	r.OnTick = func() {
		n.Frame()
		server := r.position(2)
		drawn, _ := n.Drawn(2)
		top, drawnTop = max(top, server.Y), max(drawnTop, drawn.Position.Y)
		if r.Now > 1600*ms && r.Now < 3*time.Second {
			least, most = min(least, drawn.Position.X-server.X), max(most, drawn.Position.X-server.X)
		}
	}
	r.run(6 * time.Second)
	t.Logf("%v: slide %+.1f to %+.1f mm, jump %+.1f mm", config.Remote, 1000*least, 1000*most, 1000*(drawnTop-top))
	return least, most, drawnTop - top
}

func TestEachWayOfShowingTheLeap(t *testing.T) {
	for _, c := range []struct {
		remote                   client.Remote
		least, most, low, higher float32 // bounds on leap's results, in metres
	}{
		{client.Snap, -0.6, -0.49, -0.005, 0.005},
		{client.Linear, -0.02, 0.02, 0.04, 0.1},
		{client.Quadratic, -0.02, 0.02, -0.005, 0.005},
		{client.Interpolate, -0.72, -0.62, -0.005, 0.005},
		{client.Simulate, -0.06, 0.02, -0.005, 0.005},
	} {
		least, most, overshoot := leap(t, client.Config{Remote: c.remote, Blend: -1})
		if least < c.least || most > c.most || overshoot < c.low || overshoot > c.higher {
			t.Errorf("%v is outside %+v", c.remote, c)
		}
	}
	if least, _, _ := leap(t, client.Config{Remote: client.Linear, Blend: -1, AimAtAvatar: true}); least < 0.5 {
		t.Error("aiming at the avatar's tick did not lead the server")
	}
	if _, most, _ := leap(t, client.Config{Remote: client.Linear, Blend: -1, MaxExtrapolation: 20 * ms}); most > -0.35 {
		t.Error("the limit on extrapolation did not hold")
	}
}

func TestBlendFadesACorrection(t *testing.T) {
	longestStep := func(blend time.Duration) (longest float32) {
		r := newRig(t, builtIn("leap", scene.Authoritative))
		n := r.add(client.Config{Blend: blend}, roundTrip(200*ms))
		r.must(n.SetRemoteFor(2, client.Linear))
		var last vec.Pose
		for range 750 { // past the end of the slide, which extrapolation overruns
			r.run(5 * ms)
			n.Frame()
			pose, _ := n.Drawn(2)
			longest, last = max(longest, last.Position.X-pose.Position.X), pose
		}
		return longest
	}
	if sharp, faded := longestStep(-1), longestStep(300*ms); sharp < 0.4 || faded > 0.04 {
		t.Errorf("the longest step back is %v m without blending, and %v with", sharp, faded)
	}
}

func TestALostLastUpdateLeavesNoBodyMisplaced(t *testing.T) {
	inEachMode(t, func(t *testing.T, sc *scene.Scene) {
		r := newRig(t, penIn(sc.Mode))
		n := r.joinAs(client.Config{Spectate: true, Remote: client.Linear}, roundTrip(60*ms))
		r.must(r.Sector.Feed(puppetCommand{Verb: throw, Body: topCrate, Vector: vec.XYZ(3, 2, 0)}))
		r.run(500 * ms)
		n.Drawn(topCrate)
		n.Down.Set(cut)
		r.await("the crate to sleep", 4*time.Second, func() bool { body, _ := r.Sector.Match().World().Body(topCrate); return body.Asleep })
		r.converge()
		if drawn, _ := n.Drawn(topCrate); drawn.Position.Sub(r.position(topCrate)).Len() > 0.002 {
			t.Errorf("it is drawn at %v, and rests at %v", drawn.Position, r.position(topCrate))
		}
	}, stateModes...)
}

func TestABodyInTwoRegionsStaysWhenItLeavesOne(t *testing.T) {
	inEachMode(t, func(t *testing.T, sc *scene.Scene) {
		sc = penIn(sc.Mode)
		sc.Updates.InterestRadius = 5
		drifter := sc.Add(physics.BodyDef{Motion: physics.Kinematic, Shape: shape.Sphere(0.1), Position: vec.XYZ(-3, 3, 0), Velocity: vec.XYZ(0, 0, 2)})
		r := newRig(t, sc)
		n := r.join(roundTrip(40 * ms))
		r.must(r.Sector.SetInterest(n.Player(), sector.Region{Center: vec.XYZ(-3, 3, 8), Radius: 6}))
		for r.position(drifter).Z < 16 {
			z := r.position(drifter).Z
			if _, seen := n.Drawn(drifter); z < 14.5 && !seen || z > 15.2 && seen { // it is kept 10% past the edge
				t.Fatalf("at z = %v, seen is %v", z, seen)
			}
			r.run(20 * ms)
		}
		r.converge()
	}, stateModes...)
}

func TestAClientLearnsNothingOutsideItsInterest(t *testing.T) {
	t.Parallel()
	sc := builtIn("plaza", scene.Authoritative)
	r := newRig(t, sc)
	n, far := r.add(client.Config{}, roundTrip(50*ms)), r.add(client.Config{Spectate: true}, roundTrip(50*ms))
	r.must(far.SetViewpoint(sc.Spawns[2].Position))
	r.run(200 * ms)
	r.wanderer(roundTrip(50 * ms))
	rival := r.join(roundTrip(50 * ms)) // two pens away
	heard, overheard := listen(n), listen(far)
	r.steer(rival, arena.Input{Z: -1, Boost: true})
	r.run(2 * time.Second)
	own := r.position(r.ball(n))
	for body := range n.Match().World().Bodies() {
		if body.Motion != physics.Static && r.position(body.ID).Sub(own).Len() > 17.5 {
			t.Errorf("it holds %q, which is %v m away", body.Name, r.position(body.ID).Sub(own).Len())
		}
	}
	for _, e := range *heard {
		if e.Value.(arena.Hit).Point.Sub(own).Len() > 18 {
			t.Errorf("it heard %+v", e)
		}
	}
	score := func(c *client.Client) int32 { return arena.Scores.Get(c.Match(), rival.Player()).Points }
	if score(n.Client) != 0 || score(far.Client) == 0 || len(*overheard) == 0 {
		t.Errorf("the distant player's score reads %d here, and %d to a spectator there", score(n.Client), score(far.Client))
	}
	r.converge()
}

func TestTheUpdateRateCanChangeWhileRunning(t *testing.T) {
	sc := penIn(scene.Authoritative)
	sc.Updates.Profile = scene.CasualProfile
	mover := sc.Add(physics.BodyDef{Motion: physics.Kinematic, Shape: shape.Sphere(0.1), Position: vec.XYZ(0, 9, 0), Velocity: vec.XYZ(2, 0, 0)})
	r := newRig(t, sc)
	n := r.joinAs(client.Config{Spectate: true, Remote: client.Interpolate}, roundTrip(80*ms))
	for _, rate := range []int{10, 60, 25} {
		if rate != 10 {
			r.must(r.Sector.SetUpdateRate(rate))
		}
		updates, last := map[physics.Tick]bool{}, vec.Pose{}
		for frame := range 400 {
			r.run(10 * ms)
			n.Frame()
			pose, _ := n.Drawn(mover)
			if step := pose.Position.X - last.Position.X; frame > 30 && (step < 0.014 || step > 0.026) {
				t.Fatalf("at %d updates a second the drawn body moved %v m in frame %d", rate, step, frame)
			}
			updates[n.Stats().Confirmed], last = true, pose
		}
		if got := float64(len(updates)) / 4; got < 0.95*float64(rate) || got > 1.1*float64(rate) {
			t.Errorf("%v updates a second, want %d", got, rate)
		}
	}
}

func TestAThrownRagdollIsDrawnWhole(t *testing.T) {
	for _, rate := range []int{60, 10} {
		sc := builtIn("playground", scene.Authoritative)
		sc.Game, sc.Updates.Rate = puppet.Name(), rate
		r := newRig(t, sc)
		n := r.joinAs(client.Config{Spectate: true, Remote: client.Quadratic}, netsim.Conditions{Delay: 100 * ms, Jitter: 10 * ms, Loss: 0.1})
		world := r.Sector.Match().World()
		var torso physics.Body
		for body := range world.Bodies() {
			if len(body.Name) > 5 && body.Name[len(body.Name)-5:] == "torso" {
				torso = body
			}
		}
		var joints []physics.JointDef
		for joint := range world.Joints() {
			if joint.FrameA.Position.Sub(torso.Position).Len() < 1.6 {
				def, _ := world.JointDef(joint.ID)
				joints = append(joints, def)
			}
		}
		widestGap := func(pose func(physics.BodyID) (vec.Pose, bool)) (widest float32) {
			for _, j := range joints {
				a, _ := pose(j.A)
				b, _ := pose(j.B)
				widest = max(widest, a.Apply(j.FrameA.Position).Sub(b.Apply(j.FrameB.Position)).Len())
			}
			return widest
		}
		r.must(r.Sector.Feed(puppetCommand{Verb: throw, Body: torso.ID, Vector: vec.XYZ(8, 25, 6)}))
		var drawn, server, highest float32
		for range 800 {
			r.run(5 * ms)
			n.Frame()
			pose, _ := n.Drawn(torso.ID)
			drawn, server, highest = max(drawn, widestGap(n.Drawn)), max(server, widestGap(world.Pose)), max(highest, pose.Position.Y)
		}
		t.Logf("%d updates a second: the widest gap is %.1f mm as drawn, and %.1f mm on the server", rate, 1000*drawn, 1000*server)
		if len(joints) < 9 || drawn > server+0.01 || highest < torso.Position.Y+1 {
			t.Errorf("%d joints; it flew to %v m", len(joints), highest)
		}
	}
}

func TestSoftBodiesAreDrawnInEveryMode(t *testing.T) {
	inEachMode(t, func(t *testing.T, sc *scene.Scene) {
		sc = penIn(sc.Mode)
		sc.Softs = append(sc.Softs, physics.Rope(vec.XYZ(0, 3, 0), vec.XYZ(6, 9, 0), 12).WithPins(topCrate, 0))
		r := newRig(t, sc)
		n := r.joinAs(client.Config{Spectate: true}, netsim.Conditions{Delay: 20 * ms, Loss: 0.05})
		early := n.AppendDrawnPoints(nil, 1)
		r.run(15 * time.Second)
		r.converge()
		drawn, server := n.AppendDrawnPoints(nil, 1), r.Sector.Match().World().AppendSoftPoints(nil, 1)
		if _, known := n.Match().World().Soft(1); !known || len(drawn) != 12 || drawn[11] == early[11] || drawn[11].Sub(server[11]).Len() > 0.01 {
			t.Errorf("the rope is drawn at %v, and is at %v", drawn, server)
		}
	})
}

func TestFieldKeepsToItsBitBudget(t *testing.T) {
	t.Parallel()
	r := newRig(t, builtIn("field", scene.Authoritative))
	n := r.add(client.Config{Prediction: client.PredictAvatar}, roundTrip(100*ms))
	// A body is moving in an update if its pose, as rounded for the wire, has changed.
	last, moving := map[physics.BodyID]vec.Pose{}, 0
	var perTick []uint64
	r.OnTick = func() {
		perTick = append(perTick, n.Stats().BytesReceived)
		for body := range r.Sector.Match().World().Bodies() {
			pose, _ := n.Reported(body.ID)
			if before, seen := last[body.ID]; seen && before != pose && before != (vec.Pose{}) {
				moving++
			}
			last[body.ID] = pose
		}
	}
	r.run(20 * time.Second)
	r.OnTick = nil
	var worst uint64
	for i := 60; i < len(perTick); i++ {
		worst = max(worst, perTick[i]-perTick[i-60])
	}
	bits := 8 * float64(n.Stats().BytesReceived) / float64(moving)
	t.Logf("%.1f bits per moving body per update; %.1f kbit/s in the worst second", bits, float64(worst)*8/1000)
	if bits > 40 || worst*8 > 128000 {
		t.Error("want at most 40 bits, and 128 kbit/s")
	}
	r.converge()
}
