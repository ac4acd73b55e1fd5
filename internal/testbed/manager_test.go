package testbed_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/entrain/entrain/client"
	"github.com/entrain/entrain/control"
	"github.com/entrain/entrain/examples/arena"
	"github.com/entrain/entrain/game"
	"github.com/entrain/entrain/internal/netsim"
	"github.com/entrain/entrain/internal/sim"
	"github.com/entrain/entrain/internal/testbed"
	"github.com/entrain/entrain/manager"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/sector"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

// trusting takes "NAME ROLE..." for a token.
func trusting(token string) (manager.Identity, error) {
	words := strings.Fields(token)
	return manager.Identity{Name: words[0], Roles: words[1:], Sectors: []string{manager.AnySector}}, nil
}

// managedRig is a pen at 60 Hz in which everyone has some rights.
func managedRig(t *testing.T, sc *scene.Scene, allowed ...manager.Action) *rig {
	sc.Physics.TickRate = 60
	sc.Access.Rules = append(sc.Access.Rules, manager.Rule{Allow: allowed})
	return newRigWith(t, sc, sector.Config{Verify: trusting}, 1)
}

// asker is a client that keeps what the manager tells it.
type asker struct {
	*testbed.Node
	r        *rig
	answers  map[uint64]manager.Answer
	readings []manager.Reading
}

func (r *rig) asker(config client.Config, link netsim.Conditions) *asker {
	r.t.Helper()
	a := &asker{Node: r.joinAs(config, link), r: r, answers: map[uint64]manager.Answer{}}
	a.OnEvent = func(e client.Event) {
		switch value := e.Value.(type) {
		case manager.Answer:
			if _, twice := a.answers[e.ID]; twice {
				r.t.Errorf("request %d was answered twice", e.ID)
			}
			a.answers[e.ID] = value
		case manager.Reading:
			a.readings = append(a.readings, value)
		}
	}
	return a
}

func (a *asker) send(request manager.Request) uint64 {
	a.r.t.Helper()
	number, err := a.Ask(request)
	a.r.must(err)
	a.Frame()
	return number
}

func (a *asker) answer(number uint64) manager.Answer {
	a.r.t.Helper()
	a.r.await("an answer", time.Minute, func() bool { return a.answers[number].Request != 0 })
	return a.answers[number]
}

func (a *asker) granted(request manager.Request) manager.Answer {
	a.r.t.Helper()
	answer := a.answer(a.send(request))
	if !answer.Granted {
		a.r.t.Fatalf("%s was refused: %s", request.Action, answer.Reason)
	}
	return answer
}

func (a *asker) refused(request manager.Request, reason string) {
	a.r.t.Helper()
	if answer := a.answer(a.send(request)); answer.Granted || !strings.Contains(answer.Reason, reason) {
		a.r.t.Errorf("%s gave %+v, want a refusal with %q", request.Action, answer, reason)
	}
}

func set(path, value string) manager.Request {
	return manager.Request{Action: manager.Set, Path: path, Value: json.RawMessage(value)}
}

var (
	nearby = roundTrip(40 * ms)
	root   = client.Config{Token: "Root admin"}
)

func TestEachRequestActsOnceThroughLossAndReconnection(t *testing.T) {
	inEachMode(t, func(t *testing.T, sc *scene.Scene) {
		r := managedRig(t, sc, manager.Spawn)
		lossy := netsim.Conditions{Delay: 40 * ms, Jitter: 20 * ms, Loss: 0.2}
		a, witness := r.asker(client.Config{}, lossy), r.join(nearby)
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
		a, b := r.asker(client.Config{Name: "Ann"}, nearby), r.asker(client.Config{Name: "Bob"}, nearby)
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
		admin, owner := r.asker(root, nearby), r.asker(client.Config{}, roundTrip(200*ms))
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
		admin := r.asker(client.Config{Token: root.Token, Console: true}, nearby)
		ann, impostor := r.asker(client.Config{Name: "Ann"}, nearby), r.asker(client.Config{Name: "Bob"}, nearby)
		bob := r.asker(client.Config{Token: "Bob"}, nearby)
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
		if r.run(time.Second); r.position(topCrate).X < 1 {
			t.Errorf("steered, the crate is at %v", r.position(topCrate))
		}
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
		admin := r.asker(root, nearby)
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
		a := r.asker(client.Config{}, nearby)
		avatar, place := r.ball(a.Node), vec.XYZ(20, 7, -4)
		r.must(a.SetInput(avatar, control.Placement{Position: place, Hold: true}))
		if r.run(2 * time.Second); r.position(avatar).Sub(place).Len() > 0.01 {
			t.Errorf("placed at %v, the avatar is at %v", place, r.position(avatar))
		}
		r.must(a.SetInput(avatar, control.Placement{}))
		r.run(200 * ms)
		a.granted(set(fmt.Sprintf("bodies/%d/position", avatar), "[-30, 1, 0]"))
		a.refused(set("bodies/4/position", "[0, 9, 0]"), "only for bodies that you control")
		r.run(2 * time.Second)
		if r.converge(); r.position(avatar).X != -30 {
			t.Errorf("the avatar is at %v", r.position(avatar))
		}
	})
}

func TestQuotasAndMistakes(t *testing.T) {
	sc := pen()
	sc.Access.Quota = manager.Quota{Spawns: 2, Force: 100, Impulse: 50, Requests: 5}
	r := managedRig(t, sc, manager.Spawn, manager.Remove, manager.Impulse, manager.AddForce, manager.Edit, manager.Grant)
	a := r.asker(client.Config{}, roundTrip(200*ms))
	spawn := manager.Request{Action: manager.Spawn, Position: vec.XYZ(9, 1, 9)}
	first, second := a.granted(spawn).Body, a.granted(spawn).Body
	a.refused(spawn, "which is the quota")
	a.granted(manager.Request{Action: manager.Remove, Body: first})
	a.granted(spawn)
	a.granted(manager.Request{Action: manager.AddForce, Body: topCrate, Name: "a", Vector: vec.XYZ(0, 60, 0)})
	for reason, request := range map[string]manager.Request{
		"120 N on the body":    {Action: manager.AddForce, Body: topCrate, Name: "b", Vector: vec.XYZ(0, 60, 0)},
		"51 N·s":               {Action: manager.Impulse, Body: topCrate, Vector: vec.XYZ(51, 0, 0)},
		"outside the body":     {Action: manager.Impulse, Body: topCrate, Vector: vec.XYZ(1, 0, 0), At: &vec.Vec3{Y: 900}},
		"is static":            {Action: manager.Impulse, Body: 1},
		"4 m each way":         {Action: manager.Spawn, Size: vec.XYZ(1, 5, 1)},
		"9000 kg":              set("bodies/4/mass", "9000"),
		"has a slash":          {Action: manager.Spawn, Name: "4/mass"},
		"no body 77":           {Action: manager.Remove, Body: 77},
		"bypasses physics":     {Action: manager.Grant, Body: topCrate, Player: 1, Scheme: "direct-position"},
		"no player is named":   {Action: manager.Grant, Body: topCrate, Name: "Eve"},
		"must be above 0":      set("bodies/4/mass", "-1"),
		"must be a number":     set("bodies/4/friction", "null"),
		"from 0 to 1":          set("bodies/4/restitution", "2"),
		"has no property":      set("bodies/4/weight", "1"),
		"kind cannot be set":   set("bodies/4/kind", `"ball"`),
		"no right to set-stat": {Action: manager.Edit, Path: "bodies/4/position", Value: []byte("[0,9,0]")},
	} {
		a.refused(request, reason)
	}

	r.run(3 * time.Second)
	var numbers []uint64
	for range 30 {
		numbers = append(numbers, a.send(manager.Request{Action: manager.Impulse, Body: topCrate}))
	}
	if granted := len(slices.DeleteFunc(numbers, func(n uint64) bool { return !a.answer(n).Granted })); granted != 10 {
		t.Errorf("%d of a burst were granted, want twice the rate of 5", granted)
	}
	a.Close(a.Local(), a.Transmit)
	r.run(time.Second)
	if _, stays := r.Sector.Match().World().Pose(second); stays {
		t.Error("a guest's body outlasts them, and so would their quota")
	}
}

func TestAPolicyHasTheLastWord(t *testing.T) {
	policy := func(m *game.Match, c manager.Case) error {
		switch body, _ := m.World().Body(c.Request.Body); {
		case c.Request.Action == manager.Edit && body.Mass < 20:
			return nil
		case c.Who.Name == "Root":
			return errors.New("not today")
		}
		return c.Verdict
	}
	r := newRigWith(t, penIn(scene.Authoritative), sector.Config{Verify: trusting, Policy: policy}, 1)
	a := r.asker(client.Config{Console: true}, nearby)
	a.granted(set("bodies/4/mass", "30"))
	a.refused(set("bodies/4/mass", "10"), "a guest has no right to edit")
	r.asker(root, nearby).refused(manager.Request{Action: manager.Remove, Body: topCrate}, "not today")
}

func TestAConsoleWatchesAcrossAReconnection(t *testing.T) {
	r := managedRig(t, penIn(scene.Authoritative), manager.Edit, manager.Remove)
	a := r.asker(client.Config{Console: true}, nearby)
	r.must(a.Watch("bodies/4/mass"))
	r.run(20 * time.Second) // a quiet console must not time out
	a.granted(set("bodies/4/mass", "30"))
	r.run(200 * ms)
	a.SetLink(cut)
	r.run(7 * time.Second)
	a.SetLink(nearby)
	r.run(3 * time.Second)
	a.granted(manager.Request{Action: manager.Remove, Body: topCrate})
	r.run(200 * ms)
	var got []string
	for _, reading := range a.readings {
		got = append(got, string(reading.Value)+reading.Reason)
	}
	if want := []string{"12", "30", "30", `there is no body "4"`}; !slices.Equal(got, want) || a.Stats().Disconnects != 1 {
		t.Errorf("the readings are %q, want %q; %d disconnects", got, want, a.Stats().Disconnects)
	}
}

func TestReadingKeepsToInterest(t *testing.T) {
	sc := penIn(scene.Authoritative)
	sc.Updates.InterestRadius = 20
	sc.Add(physics.BodyDef{Name: "far", Shape: shape.Sphere(1), Position: vec.XYZ(100, 1, 0)})
	a := managedRig(t, sc).asker(client.Config{}, nearby)
	a.granted(manager.Request{Action: manager.Read, Path: "bodies/4/position"})
	a.refused(manager.Request{Action: manager.Read, Path: "bodies/far/position"}, "out of your sight")
	if list := string(a.granted(manager.Request{Action: manager.Read, Path: "bodies"}).Value); strings.Contains(list, "far") || !strings.Contains(list, `"4"`) {
		t.Errorf("the list is %s", list)
	}
}

func TestAnAnswerWaitsForTheStore(t *testing.T) {
	r := managedRig(t, penIn(scene.Authoritative), manager.Edit)
	a := r.asker(client.Config{}, nearby)
	r.Sector.MarkSaved(0)
	number := a.send(set("bodies/4/mass", "30"))
	r.run(2 * time.Second)
	tick := r.Journal()[slices.IndexFunc(r.Journal(), func(e sim.Entry) bool { return e.Kind == sim.Request })].Tick
	r.Sector.MarkSaved(tick)
	if r.run(time.Second); len(a.answers) > 0 {
		t.Fatalf("answered before its tick was saved: %+v", a.answers)
	}
	r.Sector.MarkSaved(tick + 1)
	if answer := a.answer(number); !answer.Granted || !answer.Saved || answer.Tick != tick {
		t.Errorf("the answer is %+v", answer)
	}
}

func TestATokenThatExpiresLosesItsRightsButLetsGo(t *testing.T) {
	var expiry error
	verify := func(token string) (manager.Identity, error) {
		identity, _ := trusting(token)
		return identity, expiry
	}
	r := newRigWith(t, penIn(scene.Authoritative), sector.Config{Verify: verify}, 1)
	a := r.asker(root, nearby)
	a.granted(manager.Request{Action: manager.Grab, Body: topCrate})
	expiry = errors.New("the token expired")
	a.refused(manager.Request{Action: manager.Remove, Body: topCrate}, "expired")
	a.granted(manager.Request{Action: manager.Release, Body: topCrate})
}

func TestARestartedServerDoesNotRepeatARequest(t *testing.T) {
	sc, config := penIn(scene.Authoritative), sector.Config{Verify: trusting, Key: make([]byte, 32)}
	r := newRigWith(t, sc, config, 1)
	a := r.asker(root, nearby)
	a.Down.Set(cut)
	number := a.send(manager.Request{Action: manager.Remove, Body: topCrate})
	r.run(time.Second)
	var err error
	r.Server, err = sector.NewServer(config)
	r.must(err)
	r.Sector, err = r.Server.Open(r.Now, sc)
	r.must(err)
	a.SetLink(nearby)
	if answer := a.answer(number); answer.Granted || !answer.Unknown {
		t.Errorf("the answer is %+v", answer)
	}
	a.granted(manager.Request{Action: manager.Remove, Body: topCrate})
}
