package testbed_test

import (
	"fmt"
	"math/rand/v2"
	"net/netip"
	"slices"
	"testing"
	"time"

	"github.com/entrain/entrain/client"
	"github.com/entrain/entrain/examples/arena"
	"github.com/entrain/entrain/internal/cli/bot"
	"github.com/entrain/entrain/internal/limits"
	"github.com/entrain/entrain/internal/match"
	"github.com/entrain/entrain/internal/net/netsim"
	"github.com/entrain/entrain/internal/test/testbed"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/sector"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

const seeds = 36

// A seed picks the settings, the faults, and when players come and go.
func TestAnyMixOfFaultsConverges(t *testing.T) {
	for seed := range uint64(seeds) {
		random := rand.New(rand.NewPCG(seed, 0))
		span := func(most time.Duration) time.Duration { return time.Duration(random.Int64N(int64(most))) }
		chance := func(most float64) float64 { return max(random.Float64()*1.5-0.5, 0) * most }
		link := func() netsim.Conditions {
			delay := span(250 * ms)
			return netsim.Conditions{Delay: delay, Jitter: span(delay + 1), Loss: chance(0.3), Duplicate: chance(0.3), Reorder: chance(0.5)}
		}
		sc := pen()
		sc.Mode = []scene.Mode{scene.Rollback, scene.Authoritative, scene.Relay}[seed%3]
		sc.Updates = scene.Updates{Rate: 5 + random.IntN(60), InterestRadius: float32(random.IntN(2) * 6), KeepAuthority: random.IntN(4) == 0}
		sc.Physics.TickRate = []int{20, 60, 60, 144, 200}[random.IntN(5)]
		sc.LateWindow, sc.InputDelay = span(600*ms), time.Duration(random.IntN(2))*span(150*ms)
		t.Run(fmt.Sprint("seed ", seed, " ", sc.Mode), func(t *testing.T) {
			t.Parallel()
			r := newRigWith(t, sc, sector.Config{}, seed)
			for step := range 14 {
				if step < 2 || random.IntN(6) == 0 {
					n := r.add(client.Config{
						Repeats: random.IntN(2), Light: step > 1 && random.IntN(3) == 0, Spectate: step > 1 && random.IntN(4) == 0, NoClockLead: random.IntN(4) == 0,
						Remote: client.Remote(random.IntN(6)), Prediction: client.Prediction(random.IntN(3)), Tolerance: float32(chance(0.1)),
					}, link())
					n.Bot, n.Drift = bot.New(random.Uint64(), 1+20*random.Float64()), chance(0.002)-0.001
				}
				switch n := r.Nodes[random.IntN(len(r.Nodes))]; random.IntN(10) {
				case 0:
					n.Suspended = !n.Suspended
				case 1:
					if n.Status() == client.Playing {
						n.SetLink(cut)
					}
				case 2:
					if len(r.Nodes) > 2 {
						n.Close(n.Local(), n.Transmit)
					}
				case 3:
					r.must(r.Sector.Restart())
				case 4, 5:
					n.SetLink(link())
				}
				r.run(span(1500 * ms))
				for _, n := range r.Nodes {
					if n.Match() == nil {
						continue
					}
					for body := range n.Match().World().Bodies() {
						if pose, ok := n.Drawn(body.ID); !ok || !pose.Finite() {
							t.Fatalf("body %d is drawn at %v", body.ID, pose)
						}
					}
				}
			}
			r.converge()
			if len(r.Journal()) < 10 {
				t.Errorf("only %d entries", len(r.Journal()))
			}
		})
	}
}

// Packet, input and stream counters start just before their wraps; this run also
// crosses those of the tick and the clock.
func TestNothingChangesAtAWrap(t *testing.T) {
	inEachMode(t, func(t *testing.T, sc *scene.Scene) {
		sc.Physics.TickRate = limits.MaxTickRate
		sleeper := sc.Add(physics.BodyDef{Shape: shape.Sphere(1), Position: vec.XYZ(190, 1, 190)})
		r := newRig(t, sc)
		r.run(1<<16*time.Second/limits.MaxTickRate - 7*time.Second) // the clock's second wrap is 5.5 s earlier
		a, _ := r.wanderer(roundTrip(60*ms)), r.wanderer(roundTrip(60*ms))
		rested := r.position(sleeper)
		r.run(8 * time.Second)
		r.converge()
		stats := r.Server.Stats()
		if body, _ := a.Match().World().Body(sleeper); !body.Asleep || r.position(sleeper) != rested {
			t.Errorf("the sleeper is now %+v", body)
		}
		if stats.Dropped() > 0 || stats.MovedInputs > 0 || stats.RefusedInputs > 0 || a.Stats().Disconnects > 0 || stats.Inputs < 50 {
			t.Errorf("%+v", stats)
		}
	})
}

// inStep reports whether a client is playing at the server's present, and has confirmed recent ticks.
func inStep(r *rig, n *testbed.Node) bool {
	stats, now := n.Stats(), r.Sector.Info().Tick
	return n.Status() == client.Playing && stats.Tick >= now-4 && stats.Confirmed > now-200
}

func TestASuspendedClientIsBackWithinASecond(t *testing.T) {
	inEachMode(t, func(t *testing.T, sc *scene.Scene) {
		for _, sleep := range []time.Duration{3 * time.Second, 4900 * ms, 5500 * ms, time.Minute} {
			r := newRig(t, sc)
			n, _ := r.wanderer(roundTrip(100*ms)), r.wanderer(roundTrip(100*ms))
			r.run(time.Second)
			ball, sent := r.ball(n), n.Stats().BytesReceived
			n.Suspended = true
			r.run(sleep)
			n.Suspended = false
			n.Frame()
			if waiting := n.Stats().BytesReceived - sent; waiting > 64<<10 {
				t.Errorf("%d bytes waited for a client that slept %v", waiting, sleep)
			}
			r.await("the client to catch up", time.Second, func() bool { return inStep(r, n) })
			if r.ball(n) != ball {
				t.Errorf("after %v the client has another ball", sleep)
			}
			r.converge()
		}
	})
}

func TestAStalledClientTakesAChangedInput(t *testing.T) {
	r := newRig(t, pen())
	stalled, other := r.join(roundTrip(60*ms)), r.join(roundTrip(60*ms))
	r.steer(stalled, arena.Input{X: 0.3})
	stalled.Down.Set(cut)
	r.run(3 * time.Second)
	if stats := stalled.Stats(); stats.Tick-stats.Confirmed != 400 {
		t.Fatalf("the client holds %d unconfirmed ticks, want a full ring of 400", stats.Tick-stats.Confirmed)
	}
	r.steer(other, arena.Input{X: -1})
	r.steer(stalled, arena.Input{X: 1})
	r.run(100 * ms)
	r.converge()
	if stalled.Stats().Disconnects > 0 {
		t.Error("the client had to reconnect")
	}
}

func TestAllRemoveALostAvatarOnOneTick(t *testing.T) {
	r := newRigWith(t, pen(), sector.Config{Grace: time.Second}, 1)
	a, b, lost := r.wanderer(roundTrip(40*ms)), r.wanderer(roundTrip(200*ms)), r.wanderer(roundTrip(80*ms))
	ball := r.ball(lost)
	lost.SetLink(cut)
	lost.Close(lost.Local(), lost.Transmit)
	r.await("the server to give up", 9*time.Second, func() bool { return len(r.kind(sector.Left)) == 1 })
	goes := r.kind(sector.Left)[0].Tick
	for r.Sector.Info().Tick < goes+10 {
		r.run(ms)
		for _, n := range []*testbed.Node{a, b} {
			n.Frame()
			if _, there := n.Drawn(ball); there != (n.Stats().Tick <= goes) {
				t.Fatalf("the ball goes in tick %d, but at %d player %d sees it: %v", goes, n.Stats().Tick, n.Player(), there)
			}
		}
	}
	r.converge()
}

func TestACutOffClientGetsItsAvatarAndScoreBack(t *testing.T) {
	inEachMode(t, func(t *testing.T, sc *scene.Scene) {
		r := newRig(t, sc)
		n := r.join(roundTrip(80 * ms))
		r.steer(n, arena.Input{X: 1})
		r.run(2 * time.Second)
		player, ball := n.Player(), r.ball(n)
		n.SetLink(cut)
		r.run(10 * time.Second)
		if held, _ := arena.Roll.Input(r.Sector.Match(), ball); held != (arena.Input{}) || n.Status() != client.Reconnecting {
			t.Errorf("cut off, the client is %v and its input is %v", n.Status(), held)
		}
		r.converge()
		held, _ := arena.Roll.Input(r.Sector.Match(), ball)
		if n.Player() != player || r.ball(n) != ball || arena.Scores.Get(n.Match(), player).Points == 0 || held.X != 1 {
			t.Errorf("it came back as player %d, with ball %d, score %v and input %v", n.Player(), r.ball(n), arena.Scores.Get(n.Match(), player), held)
		}
		if len(r.kind(sector.Lost)) != 1 || len(r.kind(sector.Returned)) != 1 || n.Stats().Disconnects != 1 {
			t.Errorf("events %v, %d disconnects", r.events, n.Stats().Disconnects)
		}
	})
}

func TestNobodyNoticesASilentClientOrAJoin(t *testing.T) {
	inEachMode(t, func(t *testing.T, sc *scene.Scene) {
		r := newRig(t, sc)
		player, silent := r.join(roundTrip(100*ms)), r.joinAs(client.Config{Spectate: true}, roundTrip(100*ms))
		r.steer(player, arena.Input{X: -0.3}) // away from the others
		r.run(time.Second)
		silent.Up.Set(cut)
		for i := range 80 {
			if i%20 == 0 {
				r.add(client.Config{}, roundTrip(30*ms))
			}
			r.run(100 * ms)
			if !inStep(r, player) {
				t.Fatalf("the player fell behind: %+v", player.Stats())
			}
		}
		if stats := player.Stats(); sc.Mode == scene.Rollback && stats.Rollbacks > 0 || stats.Corrections > 0 {
			t.Errorf("the player had %d rollbacks and %d corrections", stats.Rollbacks, stats.Corrections)
		}
		r.converge()
	})
}

func TestOneFlippedBitRaisesOneAlarmAndIsRepaired(t *testing.T) {
	for _, window := range []time.Duration{0, 2 * time.Second} {
		sc := pen()
		sc.LateWindow = window
		r := newRig(t, sc)
		n, other := r.wanderer(roundTrip(300*ms)), r.join(roundTrip(300*ms))
		r.run(2 * time.Second)
		alarms := 0
		n.OnEvent = func(e client.Event) {
			if e.Kind == client.Desynced {
				alarms++
			}
		}
		// No rollback undoes this: the other player is idle, and own inputs rewind one tick at most.
		n.Bot = nil
		score := arena.Scores.Get(n.Match(), other.Player())
		score.Points ^= 1
		arena.Scores.Set(n.Match(), other.Player(), score)
		r.run(100 * ms)
		n.Bot = bot.New(1, 5)
		r.run(8 * time.Second)
		r.must(r.Converge())
		if got := r.kind(sector.Desynced); alarms != 1 || len(got) != 1 || got[0].Player.ID != n.Player() || n.Stats().Repairs != 1 || other.Stats().Desyncs > 0 {
			t.Errorf("window %v: %d alarms, %d repairs, and the server reports %v", window, alarms, n.Stats().Repairs, got)
		}
	}
}

// Converge compares with a run that had every input in time.
func TestAnOlderInputArrivesAfterAShove(t *testing.T) {
	sc := pen()
	sc.Bodies, sc.LateWindow = sc.Bodies[:1], time.Second
	r := newRig(t, sc)
	a, b := r.join(roundTrip(20*ms)), r.join(roundTrip(20*ms))
	r.steer(a, arena.Input{X: 1, Boost: true})
	r.run(400 * ms)
	b.Up.Set(netsim.Conditions{Delay: 800 * ms})
	sent := r.steer(b, arena.Input{Z: 0.1})
	r.run(780 * ms)
	shoved := r.position(r.ball(b))
	r.run(40 * ms)
	if redone := r.position(r.ball(b)); shoved.X < 3.1 || vec.Abs(shoved.Z) > 0.01 || redone.Z < 0.1 {
		t.Errorf("the ball was at %v, and then at %v", shoved, redone)
	}
	r.converge()
	if r.inputs(b)[0].Tick != sent {
		t.Error("the input lost its tick")
	}
}

func TestAClientSurvivesAChangeOfAddress(t *testing.T) {
	inEachMode(t, func(t *testing.T, sc *scene.Scene) {
		r := newRig(t, sc)
		n := r.wanderer(roundTrip(60 * ms))
		n.Addr.IP = netip.MustParseAddrPort("127.0.0.9:999")
		r.run(3 * time.Second)
		if !inStep(r, n) || n.Stats().Disconnects > 0 {
			t.Errorf("%+v", n.Stats())
		}
	})
}

func TestBadDatagramsAreDroppedAndCounted(t *testing.T) {
	inEachMode(t, func(t *testing.T, sc *scene.Scene) {
		r := newRig(t, sc)
		n := r.join(roundTrip(20 * ms))
		r.must(n.SetInput(r.ball(n), arena.Input{X: 1}))
		var up []byte
		n.Advance(n.Local(), func(d []byte) { up = slices.Clone(d); n.Transmit(d) })
		n.Suspended = true
		r.run(200 * ms)
		down, _ := n.Down.Receive(r.Now)
		n.Receive(n.Local(), down)
		n.Suspended = false
		r.run(100 * ms)
		spoil := func(real []byte) [][]byte {
			forged := slices.Clone(real)
			forged[len(forged)-1] ^= 1
			return [][]byte{{}, []byte("GET / HTTP/1.1"), real[:10], real[:len(real)-1], real, forged}
		}
		for i := range spoil(up) {
			n.Transmit(spoil(up)[i])
			r.Send(n.Addr, spoil(down)[i])
		}
		r.converge()
		if server, client := r.Server.Stats().Dropped(), n.Stats().Dropped; server != 6 || client != 6 || len(r.inputs(n)) != 1 {
			t.Errorf("of 6 each, the server dropped %d and the client %d; the inputs are %v", server, client, r.inputs(n))
		}
	})
}

func TestAnIdleClientIsQuietHoweverMuchMoves(t *testing.T) {
	sc := pen()
	sc.Physics.NoSleep = true
	spinner := physics.BodyDef{Motion: physics.Kinematic, Shape: shape.Box(vec.XYZ(9, 1, 0.3)), Position: vec.XYZ(0, 0.6, 1), AngularVelocity: vec.XYZ(0, 3, 0)}
	sc.Add(spinner)
	r := newRig(t, sc)
	link := netsim.Conditions{Delay: 50 * ms, Loss: 0.02}
	n, _, _ := r.join(link), r.join(link), r.join(link)
	r.run(time.Second)
	before := n.Stats()
	r.run(20 * time.Second)
	after := n.Stats()
	rate := (after.BytesSent + after.BytesReceived - before.BytesSent - before.BytesReceived) / 20
	t.Logf("%d B/s", rate)
	if rate >= 150 || after.HashChecks-before.HashChecks < 35 {
		t.Errorf("%d B/s, with %d hash checks", rate, after.HashChecks-before.HashChecks)
	}
}

func TestRebasesAreSharedAndAtMostOneASecond(t *testing.T) {
	r := newRig(t, pen())
	for range 20 {
		r.add(client.Config{}, roundTrip(40*ms))
		r.run(170 * ms)
	}
	r.converge()
	rebases := slices.DeleteFunc(slices.Clone(r.Journal()), func(e match.Entry) bool { return e.Kind != match.Rebase })
	for i := 1; i < len(rebases); i++ {
		if gap := rebases[i].Tick - rebases[i-1].Tick; gap < 200 {
			t.Errorf("two rebases are %d ticks apart", gap)
		}
	}
	if len(rebases) < 2 {
		t.Errorf("%d rebases", len(rebases))
	}
}
