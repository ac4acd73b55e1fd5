package testbed_test

import (
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/entrain/entrain/client"
	"github.com/entrain/entrain/engine"
	_ "github.com/entrain/entrain/engine/bullet"
	_ "github.com/entrain/entrain/engine/ode"
	"github.com/entrain/entrain/examples/arena"
	"github.com/entrain/entrain/internal/internalapi"
	"github.com/entrain/entrain/internal/test/testbed"
	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/sector"
)

// fakeEngine is the native engine under another description.
type fakeEngine struct {
	exact   bool
	version atomic.Value
}

func (s *fakeEngine) Info() engine.Info {
	version, _ := s.version.Load().(string)
	return engine.Info{Version: version, Features: engine.AllFeatures, Exact: s.exact}
}

func (*fakeEngine) NewStepper() engine.Stepper { return nil }

// upgraded changes its version once a sector has opened, so that clients in this process lack the sector's.
var upgraded = &fakeEngine{exact: true}

func init() {
	engine.Register("upgraded", upgraded)
	engine.Register("inexact", &fakeEngine{})
}

// colliders returns the registered engines that are the real thing, and on which a ball can roll.
func colliders() (names []string) {
	for _, name := range []string{engine.Walker, "bullet", "ode"} {
		if _, err := engine.Lookup(name); err == nil {
			names = append(names, name)
		}
	}
	return names
}

func TestEnginesKeepClientsInStep(t *testing.T) {
	for _, name := range colliders() {
		t.Run(name, func(t *testing.T) {
			inEachMode(t, func(t *testing.T, sc *scene.Scene) {
				sc.Engine = name
				if e, _ := engine.Lookup(name); !e.Info().Exact && sc.ServedMode() == scene.Rollback {
					_, err := testbed.New(sc, sector.Config{}, 1)
					if err == nil || !strings.Contains(err.Error(), "re-run ticks exactly") {
						t.Fatalf("rollback mode gave %v, want a refusal", err)
					}
					return
				}
				r := newRig(t, sc)
				n := r.wanderer(roundTrip(100 * time.Millisecond))
				r.wanderer(roundTrip(60 * time.Millisecond))
				r.run(time.Second)
				start := r.position(r.ball(n))
				r.run(2 * time.Second)
				if !n.Simulates(r.ball(n)) || r.position(r.ball(n)) == start || internalapi.Of(r.Sector.Match().World()).Engine() == nil {
					t.Error("the ball is not predicted, has not moved, or is not on the engine")
				}
				r.converge()
			}, scene.Rollback, scene.Authoritative, scene.Relay)
		})
	}
}

func TestEnginesThatAreNotExactNeedAModeThatSendsState(t *testing.T) {
	sc := penIn("")
	sc.Engine = "inexact"
	if mode := newRig(t, sc).Sector.Info().Mode; mode != scene.Authoritative {
		t.Errorf("with no mode given, it is %s", mode)
	}
	sc.Mode = scene.Rollback
	if _, err := testbed.New(sc, sector.Config{}, 1); err == nil || !strings.Contains(err.Error(), `the engine "inexact" cannot`) {
		t.Errorf("rollback mode gave %v", err)
	}
}

func TestEnginesThatAClientLacksStopOnlyItsPrediction(t *testing.T) {
	for _, mode := range []scene.Mode{scene.Rollback, scene.Authoritative, scene.Relay} {
		t.Run(string(mode), func(t *testing.T) {
			sc := penIn(mode)
			sc.Engine = "upgraded"
			upgraded.version.Store("old")
			r := newRig(t, sc)
			upgraded.version.Store("new")
			if mode == scene.Rollback {
				n := r.add(client.Config{}, roundTrip(0))
				r.await("a refusal", time.Second, func() bool { return n.Err() != nil })
				if !strings.Contains(n.Err().Error(), `needs every client to run its engine, but this program has version "new"`) {
					t.Errorf("the refusal is %q", n.Err())
				}
				return
			}
			n := r.join(roundTrip(100 * time.Millisecond))
			r.run(time.Second)
			ball := r.ball(n)
			start := r.position(ball)
			r.steer(n, arena.Input{X: 1})
			r.run(time.Second)
			drawn, _ := n.Drawn(ball)
			if n.Simulates(ball) || drawn.Position.X < start.X+1 {
				t.Errorf("the ball went from %v to %v; predicted: %v", start, drawn.Position, n.Simulates(ball))
			}
			r.converge()
		})
	}
}
