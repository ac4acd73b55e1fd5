package testbed_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/entrain/entrain/client"
	"github.com/entrain/entrain/control"
	"github.com/entrain/entrain/engine"
	"github.com/entrain/entrain/examples/arena"
	"github.com/entrain/entrain/game"
	"github.com/entrain/entrain/internal/cli/bot"
	"github.com/entrain/entrain/internal/match"
	"github.com/entrain/entrain/internal/test/testbed"
	"github.com/entrain/entrain/internal/worldsync"
	"github.com/entrain/entrain/manager"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/sector"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

// stepCost counts the work of the server's last step.
func stepCost(bed *testbed.Bed) (total int) {
	worldsync.Of(bed.Sector.Match().World()).EachCost(func(_, _ uint64, cost int) { total += cost })
	return total
}

// worstCost keeps the most work of any later step.
func (r *rig) worstCost() *int {
	worst := new(int)
	r.OnTick = func() { *worst = max(*worst, stepCost(r.Bed)) }
	return worst
}

func (r *rig) guests(count int, config client.Config) (guests []*requester) {
	for range count {
		guests = append(guests, r.requester(config, nearby))
	}
	return guests
}

// allAsk has each guest make some requests at once, numbered through all the guests, and returns the answers.
func allAsk(guests []*requester, each int, request func(n int) manager.Request) (answers []manager.Answer) {
	var numbers []uint64
	for n := range each * len(guests) {
		numbers = append(numbers, guests[n/each].send(request(n)))
	}
	for n, number := range numbers {
		answers = append(answers, guests[n/each].answer(number))
	}
	return answers
}

func refusedFor(answers []manager.Answer, words string) (count int) {
	for _, answer := range answers {
		if !answer.Granted && strings.Contains(answer.Reason, words) {
			count++
		}
	}
	return count
}

func TestRaftsCopiedToOnePlaceAreRefused(t *testing.T) {
	inEachMode(t, func(t *testing.T, in *scene.Scene) {
		sc, _ := scene.Lookup("harbour")
		sc.Mode = in.Mode
		r := newRig(t, sc)
		guests := append(r.guests(3, client.Config{Light: true}), r.requester(client.Config{}, nearby))
		worst := r.worstCost()
		answers := allAsk(guests, 16, func(int) manager.Request {
			return manager.Request{Action: manager.Spawn, Path: "bodies/raft", Position: vec.XYZ(-20, -0.4, -20)} // in the sea
		})
		if refused := refusedFor(answers, `, of the kind "raft"`); refused != 63 || *worst > 5000 {
			t.Errorf("%d of 64 were refused for a raft in the way, and a step cost %d", refused, *worst)
		}
		r.converge()
	})
}

func TestNoRequestPutsABodyInsideAnother(t *testing.T) {
	for _, name := range append(colliders(), engine.Native) {
		t.Run(name, func(t *testing.T) {
			inEachMode(t, func(t *testing.T, sc *scene.Scene) {
				if e, _ := engine.Lookup(name); !e.Info().Exact && sc.Mode == scene.Rollback {
					t.Skip("the engine cannot roll back")
				}
				sc.Engine = name
				sc.Add(physics.BodyDef{Name: "wall", Motion: physics.Static, Shape: shape.Box(vec.XYZ(2, 2, 2)), Position: vec.XYZ(20, 1, 0)})
				r := managedRig(t, sc, manager.Spawn, manager.Teleport, manager.SetState, manager.Fly)
				// Its late inputs have the others run each command again, selectively, and it runs all in full.
				r.joinAs(client.Config{FullRollback: true, NoClockLead: true}, roundTrip(150*ms)).Bot = bot.New(1, 10)
				a := r.requester(client.Config{}, nearby)
				askIntoAWall(t, r, a)
				r.converge()
			})
		})
	}
}

func askIntoAWall(t *testing.T, r *rig, a *requester) {
	const inWall = `occupied by "wall"`
	wall, beside := vec.XYZ(20, 1, 0), vec.XYZ(21.25, 1.5, 0)
	a.refused(manager.Request{Action: manager.Spawn, Position: wall}, inWall)
	plank := a.granted(manager.Request{Action: manager.Spawn, Name: "plank", Size: vec.XYZ(0.5, 3, 1), Position: beside}).Body
	a.refused(manager.Request{Action: manager.Teleport, Body: plank, Position: vec.XYZ(20, 1.5, 0)}, inWall)
	a.refused(set("bodies/plank/position", "[20, 1.5, 0]"), inWall)
	a.refused(set("bodies/plank/rotation", "[0, 0, 0.707, 0.707]"), inWall)

	for _, c := range []struct{ property, off, on string }{{"motion", `"kinematic"`, `"dynamic"`}, {"sensor", "true", "false"}} {
		a.granted(set("bodies/plank/motion", `"kinematic"`))
		a.granted(set("bodies/plank/"+c.property, c.off))
		a.granted(set("bodies/plank/position", "[20, 1.6, 0]"))
		if c.property == "sensor" { // which falls, so that the two must come together
			a.send(set("bodies/plank/motion", `"dynamic"`))
		}
		a.refused(set("bodies/plank/"+c.property, c.on), inWall)
	}

	crate := a.granted(manager.Request{Action: manager.Spawn, Position: vec.XYZ(20, 0.5, 4)}).Body
	a.send(manager.Request{Action: manager.Fly, Body: crate, Vector: vec.XYZ(0, 0, -8)})
	r.run(500 * ms)
	a.granted(manager.Request{Action: manager.Fly, Body: crate})
	if at := r.position(crate); at.Sub(wall).Len() > 1 {
		t.Fatalf("the crate flew to %v, and not into the wall", at)
	}
	flown := r.position(crate)
	a.Close(a.Local(), a.Transmit) // nothing can refuse this end of a flight
	r.await("the flight to end", time.Second, func() bool { return r.position(crate) != flown })
	if at := r.position(crate); at.Y < 2.5 {
		t.Errorf("the flight ended at %v, and not above the wall", at)
	}
}

func TestOrAboveStacksWhatComesTogether(t *testing.T) {
	inEachMode(t, func(t *testing.T, sc *scene.Scene) {
		r := managedRig(t, sc, manager.Spawn)
		answers := allAsk(r.guests(1, client.Config{}), 4, func(int) manager.Request {
			return manager.Request{Action: manager.Spawn, Position: vec.XYZ(9, 0.5, 9), OrAbove: true}
		})
		r.run(time.Second)
		for i, answer := range answers {
			if at := r.position(answer.Body); at.Sub(vec.XYZ(9, 0.5+float32(i), 9)).Len() > 0.05 {
				t.Errorf("crate %d is at %v: %+v", i, at, answer)
			}
		}
		r.converge()
	})
}

func TestARefusalNamesNoHiddenBody(t *testing.T) {
	inEachMode(t, func(t *testing.T, sc *scene.Scene) {
		at := vec.XYZ(9, 0.5, 0)
		sc.Add(physics.BodyDef{Name: "treasure", Shape: shape.Box(vec.XYZ(1, 1, 1)), Position: at})
		sc.Access.Rules = []manager.Rule{{Deny: []manager.Action{manager.Read}, Names: []string{"treasure"}}}
		r := managedRig(t, sc, manager.Spawn)
		spawn := manager.Request{Action: manager.Spawn, Position: at}
		a := r.requester(client.Config{}, nearby)
		if answer := a.answer(a.send(spawn)); answer.Reason != "the place is occupied" || answer.Body != 0 {
			t.Errorf("a guest is told %+v", answer)
		}
		r.requester(root, nearby).refused(spawn, `"treasure"`)
	})
}

func TestOrdersOfOlderRecordingsAreNotChecked(t *testing.T) {
	stage, _ := match.OpenStage(pen())
	m, _ := match.Start(stage)
	command := match.Entry{Kind: match.Request, Data: `{"do": {"action": "spawn", "position": [0, 0.5, 0]}, "limit": 16}`}
	err := m.Step([]match.Entry{command, command})
	if bodies, _ := m.World().Count(); bodies != 6 || err != nil {
		t.Errorf("there are %d bodies, and the error %v; want both spawns inside the crate", bodies, err)
	}
}

func TestARelayedStateInAPileIsRefused(t *testing.T) {
	for others, refused := range map[int]bool{3: false, 4: true} {
		sc, pile := pen(), vec.XYZ(20, 1, 0)
		sc.Mode, sc.Game, sc.Play.Control = scene.Relay, control.Game.Name(), "direct-position"
		for range others {
			sc.Add(physics.BodyDef{Motion: physics.Static, Shape: shape.Box(vec.XYZ(2, 2, 2)), Position: pile})
		}
		r := managedRig(t, sc, manager.Read)
		n := r.join(nearby)
		r.must(n.SetInput(r.ball(n), control.Placement{Position: pile, Hold: true}))
		r.run(500 * ms)
		if count := r.Server.Stats().RefusedInputs; count > 0 != refused {
			t.Errorf("inside %d bodies, %d states were refused", others, count)
		}
	}
}

// discBudget is the cost that a stack of discs, and one body more, may take in a step.
const discBudget = 150_000 + (discCount+1)*200

const discCount = 90

func (a *requester) stackDiscs() []manager.Answer {
	return allAsk([]*requester{a}, discCount, func(n int) manager.Request {
		return manager.Request{Action: manager.Spawn, Shape: "cylinder", Size: vec.XYZ(4, 0.01, 4), Position: vec.XYZ(20+0.3*float32(n%3), 0.005+0.01*float32(n), 0)}
	})
}

func TestACrushedPileIsStoppedAndLosesNothing(t *testing.T) {
	inEachMode(t, func(t *testing.T, sc *scene.Scene) {
		sc.Access.Quota, sc.LateWindow = manager.Quota{Spawns: 100, Requests: 100}, 30*ms
		r := managedRig(t, sc, manager.Spawn, manager.Edit, manager.Remove)
		a := r.requester(client.Config{}, nearby)
		bystander := a.granted(manager.Request{Action: manager.Spawn, Position: vec.XYZ(-20, 0.5, 0)}).Body
		discs := a.stackDiscs()
		for _, disc := range discs {
			a.send(set(fmt.Sprintf("bodies/#%d/gravity_scale", disc.Body), "1000"))
		}
		r.await("bodies to be stopped", time.Second, func() bool { return len(r.kind(sector.Trouble)) > 0 })
		before, tick := stepCost(r.Bed), r.Sector.Info().Tick
		r.await("the next tick", time.Second, func() bool { return r.Sector.Info().Tick > tick })
		isStatic := func(id physics.BodyID) bool {
			body, exists := r.Sector.Match().World().Body(id)
			if !exists {
				t.Fatalf("body %d is lost", id)
			}
			return body.Motion == physics.Static
		}
		left := slices.DeleteFunc(slices.Clone(discs), func(disc manager.Answer) bool { return isStatic(disc.Body) })
		if stopped := r.Server.Stats().CostlySpawns; stopped != discCount-len(left) || before <= discBudget || stepCost(r.Bed) > before/2 {
			t.Errorf("%d were stopped and %d are left; the cost went from %d to %d", stopped, len(left), before, stepCost(r.Bed))
		}
		if isStatic(bystander) || isStatic(topCrate) {
			t.Error("a body outside the pile was stopped")
		}
		for n, answer := range allAsk([]*requester{a}, len(left), func(n int) manager.Request { return removal(left[n].Body) }) {
			if answer.Granted && answer.Body != left[n].Body {
				t.Errorf("the removal of %d got another's answer: %+v", left[n].Body, answer)
			}
		}
		r.converge()
	})
}

func TestASuperusersBodiesAreNeverStopped(t *testing.T) {
	sc := pen()
	sc.Mode = scene.Authoritative
	r := managedRig(t, sc, manager.Read)
	a := r.requester(root, nearby)
	for _, disc := range a.stackDiscs() {
		a.send(set(fmt.Sprintf("bodies/#%d/gravity_scale", disc.Body), "1000"))
	}
	r.await("a step of over three budgets", time.Second, func() bool { return stepCost(r.Bed) > 3*discBudget })
	if stopped := r.Server.Stats().CostlySpawns; stopped > 0 {
		t.Errorf("%d were stopped", stopped)
	}
}

func TestACrowdThatIsHurledIsThinnedBeforeItsStep(t *testing.T) {
	stage, _ := match.OpenStage(pen())
	m, _ := match.Start(stage)
	var orders []match.Entry
	for n := range 1000 {
		at := vec.XYZ(float32(n%10), 100+float32(n/100), float32(n/10%10)).Scale(0.4)
		command := match.Command{Request: manager.Request{Action: manager.Spawn, Size: vec.XYZ(0.3, 0.3, 0.3), Position: at}, Limit: 1000, Lifetime: match.Temporary, Console: 1}
		entry, _ := command.Entry()
		orders = append(orders, entry)
	}
	var meter match.CostMeter
	if err := m.Step(orders); err != nil || len(meter.Measure(m)) > 0 {
		t.Fatalf("a crowd at rest is too costly, or gives the error %v", err)
	}
	for body := range m.World().Bodies() {
		if body.Position.Y > 30 {
			_ = m.World().SetVelocity(body.ID, vec.XYZ(1, 40.8, 1).Sub(body.Position).Unit().Scale(900).Add(vec.XYZ(0, 1, 0)))
		}
	}
	if excess := meter.Measure(m); len(excess) == 0 || len(excess) == 1000 {
		t.Errorf("%d of the hurled bodies are in excess", len(excess))
	}
}

func TestAnOrdinaryHeapLosesNothing(t *testing.T) {
	sc := pen()
	sc.Mode, sc.Access.Quota = scene.Authoritative, manager.Quota{Spawns: 128, Requests: 100}
	r := managedRig(t, sc, manager.Spawn)
	answers := allAsk(r.guests(1, client.Config{Light: true}), 128, func(n int) manager.Request {
		return manager.Request{Action: manager.Spawn, Shape: "cylinder", Position: vec.XYZ(20+float32(n%4)+0.1*float32(n/16%2), 2+1.2*float32(n/16), float32(n/4%4))}
	})
	r.run(3 * time.Second)
	for _, answer := range answers {
		if body, _ := r.Sector.Match().World().Body(answer.Body); !answer.Granted || body.Motion != physics.Dynamic {
			t.Fatalf("the heap lacks %+v, or it was stopped", answer)
		}
	}
}

func TestLimitsOnAllGuestsTogether(t *testing.T) {
	sc := pen()
	sc.Mode, sc.Access.Quota.Spawns = scene.Authoritative, 1000
	parts := slices.Repeat([]shape.Part{{Shape: shape.Sphere(0.5)}}, 33)
	sc.Add(physics.BodyDef{Name: "statue", Shape: shape.Compound(parts...), Position: vec.XYZ(30, 0.5, 0)})
	r := managedRig(t, sc, manager.Spawn, manager.Impulse)
	guests, admin := r.guests(8, client.Config{Console: true}), r.requester(root, nearby)

	statue := manager.Request{Action: manager.Spawn, Path: "bodies/statue", Position: vec.XYZ(40, 0.5, 0)}
	guests[0].refused(statue, "33 parts")
	admin.granted(statue)

	r.run(time.Second)
	answers := allAsk(guests, 20, func(int) manager.Request { return manager.Request{Action: manager.Impulse, Body: topCrate} })
	if busy := refusedFor(answers, "busy"); busy != 160-128 {
		t.Errorf("%d of 160 requests for one tick were refused", busy)
	}

	var marbles []manager.Answer
	for row := range 2 {
		r.run(2 * time.Second)
		marbles = append(marbles, allAsk(guests, 13, func(n int) manager.Request {
			return manager.Request{Action: manager.Spawn, Shape: "sphere", Size: vec.XYZ(0.2, 0.2, 0.2), Position: vec.XYZ(float32(n), 0.1, float32(20+row))}
		})...)
	}
	if refused := refusedFor(marbles, "under 0.015 m³"); refused != 208-200 {
		t.Errorf("%d of 208 marbles were refused", refused)
	}
	guests[0].granted(manager.Request{Action: manager.Spawn, Position: vec.XYZ(0, 0.5, 30)})
}

func TestPlayersWhoComeTogetherJoinFourATick(t *testing.T) {
	inEachMode(t, func(t *testing.T, sc *scene.Scene) {
		r := newRig(t, sc)
		for range 10 {
			r.add(client.Config{Light: true}, nearby)
		}
		r.run(time.Second)
		joins := r.kind(sector.Joined)
		if len(joins) != 10 || joins[3].Tick != joins[0].Tick || joins[4].Tick != joins[0].Tick+1 || joins[9].Tick != joins[0].Tick+2 {
			t.Errorf("the joins are %+v", joins)
		}
	})
}

// A policy makes each list of the players take 10 ms.
func TestDearReadsGetAShareOfTheTime(t *testing.T) {
	var spent time.Duration
	sc := pen()
	sc.Mode, sc.Physics.TickRate = scene.Authoritative, 60
	r := newRigWith(t, sc, sector.Config{Stopwatch: func() time.Duration { return spent }, Policy: func(_ *game.Match, c manager.Case) error {
		if c.Request.Path == "players" {
			spent += 10 * ms
		}
		return c.Verdict
	}}, 1)
	greedy, modest := r.guests(8, client.Config{Console: true}), r.requester(client.Config{Console: true}, nearby)
	read, began := manager.Request{Action: manager.Read, Path: "players"}, r.Now
	for _, a := range greedy[:4] {
		r.must(a.Watch("players"))
	}
	busy := 0
	for r.Now < began+5*time.Second {
		busy += refusedFor(allAsk(greedy[4:], 1, func(int) manager.Request { return read }), "busy")
		r.run(60 * ms)
	}
	// They ask for 80% of the time.
	if share := spent.Seconds() / (r.Now - began).Seconds(); share > 0.22 || share < 0.08 || busy == 0 {
		t.Errorf("reads took %.2f of the time, and %d were refused", share, busy)
	}
	modest.granted(read)
}

func TestAServerRollsBackOnlyAsFarAsItCanAfford(t *testing.T) {
	for cost, wantMoved := range map[time.Duration]int{1 * ms: 0, 10 * ms: 1} {
		var r *rig
		r = newRigWith(t, pen(), sector.Config{Stopwatch: func() time.Duration { return time.Duration(r.Sector.Info().Tick) * cost }}, 1)
		n := r.joinAs(client.Config{NoClockLead: true}, roundTrip(200*ms)) // so its inputs are 20 ticks late
		r.run(500 * ms)
		r.steer(n, arena.Input{X: 1})
		r.run(500 * ms)
		if stats := r.Server.Stats(); stats.LateInputs != 1 || stats.MovedInputs != wantMoved {
			t.Errorf("at %v a tick: %+v", cost, stats)
		}
		r.converge()
	}
}
