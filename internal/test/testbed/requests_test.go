package testbed_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/entrain/entrain/client"
	"github.com/entrain/entrain/control"
	"github.com/entrain/entrain/examples/arena"
	"github.com/entrain/entrain/game"
	"github.com/entrain/entrain/internal/net/netsim"
	"github.com/entrain/entrain/internal/test/testbed"
	"github.com/entrain/entrain/manager"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

func TestEachRequestActsOnceThroughLossAndReconnection(t *testing.T) {
	inEachMode(t, func(t *testing.T, sc *scene.Scene) {
		r := managedRig(t, sc, manager.Spawn)
		lossy := netsim.Conditions{Delay: 40 * ms, Jitter: 20 * ms, Loss: 0.2}
		a, witness := r.requester(client.Config{}, lossy), r.join(nearby)
		var numbers []uint64
		spawn := func() {
			numbers = append(numbers, a.send(manager.Request{Action: manager.Spawn, Shape: "cylinder", Position: vec.XYZ(float32(2*len(numbers)), 1, 8)}))
			r.run(150 * ms)
		}
		for i := range 12 {
			switch i {
			case 4: // these arrive, and their answers do not
				a.Down.Set(cut)
			case 8: // these do not arrive
				a.Up.Set(cut)
			}
			spawn()
		}
		r.run(7 * time.Second)
		a.SetLink(lossy)
		for _, number := range numbers {
			answer := a.answer(number)
			if born := physics.Tick(answer.Body >> 30); !answer.Granted || born != answer.Tick {
				t.Errorf("%+v names a body of tick %d", answer, born)
			}
		}
		r.converge()
		for _, m := range []*game.Match{r.Sector.Match(), a.Match(), witness.Match()} {
			found := 0
			for body := range m.World().Bodies() {
				if body.Shape.Kind() == shape.KindCylinder {
					found++
				}
			}
			for _, answer := range a.answers {
				if _, ok := m.World().Pose(answer.Body); !ok || found != len(numbers) {
					t.Fatalf("a node has %d bodies for %d requests; that of %+v: %v", found, len(numbers), answer, ok)
				}
			}
		}
		if a.Stats().Disconnects == 0 {
			t.Error("the client never reconnected")
		}
	})
}

func TestTwoGrabsHaveOneWinnerWhoThrows(t *testing.T) {
	inEachMode(t, func(t *testing.T, sc *scene.Scene) {
		r := managedRig(t, sc, manager.Grab)
		a, b := r.requester(client.Config{Name: "Ann"}, nearby), r.requester(client.Config{Name: "Bob"}, nearby)
		grab := manager.Request{Action: manager.Grab, Body: topCrate}
		first, second := a.send(grab), b.send(grab)
		won, lost := a.answer(first), b.answer(second)
		if !won.Granted || lost.Granted || won.Tick != lost.Tick || !strings.Contains(lost.Reason, `"Ann" is holding`) {
			t.Fatalf("the answers are %+v and %+v", won, lost)
		}
		target := vec.XYZ(-2, 3, 1) // within reach of Ann's ball, which in relay mode would take it
		a.granted(manager.Request{Action: manager.Drag, Position: target})
		b.refused(manager.Request{Action: manager.Drag}, "grabbed nothing")
		b.refused(manager.Request{Action: manager.Release, Body: topCrate}, "not holding")
		r.run(time.Second)
		late := r.join(nearby) // whose keyframe must hold the grab
		if pose, _ := late.Match().World().Pose(topCrate); r.position(topCrate).Sub(target).Len() > 0.02 || pose.Position.Sub(target).Len() > 0.02 {
			t.Errorf("the crate is at %v, and at %v for a newcomer; it was dragged to %v", r.position(topCrate), pose.Position, target)
		}
		a.granted(manager.Request{Action: manager.Release, Body: topCrate, Vector: vec.XYZ(0, 0, 20)})
		r.run(time.Second)
		if at := r.position(topCrate); at.Z < 12 || at.Y > 1.5 {
			t.Errorf("thrown, the crate is at %v", at)
		}
		b.granted(grab)
		b.Close(b.Local(), b.Transmit)
		r.run(500 * ms)
		a.granted(grab)
		a.granted(manager.Request{Action: manager.Release, Body: topCrate})
		r.run(3 * time.Second)
		r.converge()
	})
}

func TestARevokedOwnersInputsStopOnTheAnswersTick(t *testing.T) {
	inEachMode(t, func(t *testing.T, sc *scene.Scene) {
		r := managedRig(t, sc)
		admin, owner := r.requester(root, nearby), r.requester(client.Config{}, roundTrip(200*ms))
		ball := r.ball(owner.Node)
		r.steer(owner.Node, arena.Input{X: 1})
		r.run(500 * ms)
		owner.Down.Set(cut) // so it steers on, knowing nothing

		// Without its input the ball only slows, so the tick shows in its speed.
		speeds := map[physics.Tick]float32{}
		r.OnTick = func() {
			body, _ := r.Sector.Match().World().Body(ball)
			speeds[r.Sector.Info().Tick] = body.Velocity.Len()
		}
		tick := admin.granted(manager.Request{Action: manager.Revoke, Body: ball}).Tick
		r.must(owner.SetInput(ball, arena.Input{X: 1, Boost: true}))
		r.run(500 * ms)
		if speeds[tick] <= speeds[tick-5] {
			t.Errorf("up to tick %d the speed went from %v to %v", tick, speeds[tick-5], speeds[tick])
		}
		first := tick
		if sc.Mode == scene.Relay { // where the owner's last word arrives between ticks, after the speed was noted
			first++
		}
		for after := first + 1; after < r.Sector.Info().Tick; after++ {
			if speeds[after] >= speeds[after-1] {
				t.Fatalf("revoked on tick %d, the ball went from %v to %v m/s in tick %d", tick, speeds[after-1], speeds[after], after-1)
			}
		}
		r.run(6 * time.Second)
		r.converge()
		if len(owner.Controls()) != 0 {
			t.Errorf("the owner still has %v", owner.Controls())
		}
	})
}

func TestAGrantIsHandedOnAndWaitsForItsHolder(t *testing.T) {
	inEachMode(t, func(t *testing.T, sc *scene.Scene) {
		r := managedRig(t, sc)
		admin := r.requester(client.Config{Token: root.Token, Console: true}, nearby)
		ann, impostor := r.requester(client.Config{Name: "Ann"}, nearby), r.requester(client.Config{Name: "Bob"}, nearby)
		bob := r.requester(client.Config{Token: "Bob"}, nearby)
		controls := func(n *testbed.Node) bool {
			r.run(300 * ms)
			return slices.ContainsFunc(n.Controls(), func(c client.Control) bool { return c.Body == topCrate })
		}
		toBob := manager.Request{Action: manager.Grant, Body: topCrate, Name: "Bob"}
		ann.refused(toBob, "only for bodies that were granted to you")
		admin.granted(manager.Request{Action: manager.Grant, Body: topCrate, Name: "Ann"})
		if !controls(ann.Node) {
			t.Fatal("the grant gave no control")
		}
		ann.granted(set("bodies/4/input", `{"X": 1}`))
		r.run(time.Second)
		if r.position(topCrate).X < 1 {
			t.Errorf("steered, the crate is at %v", r.position(topCrate))
		}
		ann.refused(manager.Request{Action: manager.Grant, Body: topCrate, Name: "Ann", Scheme: "faster"}, "the scheme that it has")
		ann.granted(toBob)
		if controls(ann.Node) || controls(impostor.Node) || !controls(bob.Node) {
			t.Fatal("the crate did not pass to the Bob who has a token")
		}
		bob.Close(bob.Local(), bob.Transmit)
		r.run(500 * ms)
		if controls(r.joinAs(client.Config{Name: "Bob"}, nearby)) || !controls(r.joinAs(client.Config{Token: "Bob"}, nearby)) {
			t.Error("the grant did not wait for the token's bearer")
		}
		admin.Close(admin.Local(), admin.Transmit)
		r.run(5 * time.Second)
		r.converge()
	})
}

func TestASuperuserFliesThroughAWallAndChangesGravity(t *testing.T) {
	inEachMode(t, func(t *testing.T, sc *scene.Scene) {
		sc.Game, sc.Spawns = control.Game.Name(), []vec.Pose{vec.At(vec.XYZ(3, 1, 0))}
		sc.Add(physics.BodyDef{Motion: physics.Static, Shape: shape.Box(vec.XYZ(1, 20, 20)), Position: vec.XYZ(5, 0, 0)})
		r := managedRig(t, sc)
		admin := r.requester(root, nearby)
		avatar := r.ball(admin.Node)
		admin.granted(manager.Request{Action: manager.Fly, Body: avatar, Vector: vec.XYZ(5, 2, 0)})
		r.run(time.Second)
		admin.granted(manager.Request{Action: manager.Release, Body: avatar})
		admin.granted(set("sector/gravity", "[0, -3, 0]"))
		r.run(5 * time.Second)
		r.converge()
		if at := r.position(avatar); at.X < 7 || vec.Abs(at.Y-0.9) > 0.1 {
			t.Errorf("the avatar has landed at %v", at)
		}
		if gravity := *admin.Match().World().Settings().Gravity; gravity.Y != -3 {
			t.Errorf("the client's gravity is %v", gravity)
		}
	})
}

func TestOwnersPlaceThemselvesWhereNothingIsEnforced(t *testing.T) {
	inEachMode(t, func(t *testing.T, sc *scene.Scene) {
		sc.Game, sc.Play.Control = control.Game.Name(), "direct-position"
		r := managedRig(t, sc)
		a := r.requester(client.Config{}, nearby)
		avatar, place := r.ball(a.Node), vec.XYZ(20, 7, -4)
		r.must(a.SetInput(avatar, control.Placement{Position: place, Hold: true}))
		r.run(2 * time.Second)
		if r.position(avatar).Sub(place).Len() > 0.01 {
			t.Errorf("placed at %v, the avatar is at %v", place, r.position(avatar))
		}
		r.must(a.SetInput(avatar, control.Placement{}))
		r.run(200 * ms)
		a.granted(set(fmt.Sprintf("bodies/%d/position", avatar), "[-30, 1, 0]"))
		a.refused(set("bodies/4/position", "[0, 9, 0]"), "only for bodies that you control")
		r.run(2 * time.Second)
		r.converge()
		if r.position(avatar).X != -30 {
			t.Errorf("the avatar is at %v", r.position(avatar))
		}
	})
}
