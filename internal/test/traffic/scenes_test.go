package traffic

import (
	"flag"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/entrain/entrain/client"
	"github.com/entrain/entrain/examples/arena"
	"github.com/entrain/entrain/game"
	_ "github.com/entrain/entrain/internal/cli/builtin"
	"github.com/entrain/entrain/internal/net/netsim"
	"github.com/entrain/entrain/lab"
	"github.com/entrain/entrain/scene"
)

var long = flag.Bool("long", false, "run every scene, for longer and with more seeds")

const ms = time.Millisecond

func builtIn(name string, mode scene.Mode) *scene.Scene {
	sc, _ := scene.Lookup(name)
	sc.Mode = mode
	return sc
}

// match is what "entrain lab --players 4" plays.
func match(sc *scene.Scene, span time.Duration, seed uint64) lab.Config {
	link := lab.Symmetric(lab.Path{Delay: 50 * ms, Jitter: 5 * ms, Loss: 0.02})
	return lab.Config{Scene: sc, Players: 4, Duration: span, Seed: seed, ChangesPerSecond: 5, Links: []lab.Link{link}}
}

func play(t *testing.T, config lab.Config) lab.Result {
	t.Helper()
	result, err := lab.Run(t.Context(), config)
	if err == nil {
		err = result.Err()
	}
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestByteTargets(t *testing.T) {
	spans := []time.Duration{10 * time.Second}
	if *long {
		spans = append(spans, 20*time.Second, 20*time.Second)
	}
	for _, target := range []struct {
		scene    string
		down, up float64
	}{{"arena", 1500, 700}, {"harbour", 2000, 1000}, {"playground", 2000, 1000}, {"field", 2000, 1000}, {"pile", 500, 1000}} {
		t.Run(target.scene, func(t *testing.T) {
			if !*long && target.scene != "arena" {
				t.Skip("it needs -long")
			}
			for i, span := range spans {
				r := play(t, match(builtIn(target.scene, scene.Authoritative), span, uint64(i+1)))
				t.Logf("%v: %.0f B/s down, %.0f up, %d corrections", span, r.DownBytesPerSecond, r.UpBytesPerSecond, r.Corrections)
				if r.DownBytesPerSecond > target.down || r.UpBytesPerSecond > target.up {
					t.Errorf("want at most %v down and %v up", target.down, target.up)
				}
			}
		})
	}
}

// traffic is all the bytes that one client has received and sent, from its first.
type traffic struct{ down, up uint64 }

func TestNoSceneCostsMoreThanStreaming(t *testing.T) {
	names := []string{"leap", "huddle"}
	if *long {
		names = scene.Names()
	}
	for _, name := range names {
		t.Run(name, func(t *testing.T) {
			for _, spectator := range []bool{false, true} {
				measure := func(prediction client.Prediction) (bytes [2]traffic) {
					b := newBed(t, builtIn(name, scene.Authoritative))
					b.run(time.Second)
					n := b.add(client.Config{Prediction: prediction, Spectate: spectator}, netsim.Conditions{Delay: 50 * ms, Jitter: 5 * ms, Loss: 0.02})
					b.wander(n)
					for i := range bytes {
						b.run(2 * time.Second)
						bytes[i] = traffic{n.Stats().BytesReceived, n.Stats().BytesSent}
					}
					return bytes
				}
				exact, streamed := measure(client.PredictNearby), measure(client.PredictAvatar)
				t.Logf("spectator %v: after 2 s and 4 s, %v bytes; streamed, %v", spectator, exact, streamed)
				for i := range exact {
					if exact[i].down > streamed[i].down || exact[i].up > streamed[i].up {
						t.Errorf("%+v is more than streaming's %+v", exact[i], streamed[i])
					}
				}
			}
		})
	}
}

func TestFourPlayersCostNoMoreThanStreaming(t *testing.T) {
	if !*long {
		t.Skip("it needs -long")
	}
	for _, name := range []string{"football", "huddle", "crowd"} { // their rules act in every tick
		t.Run(name, func(t *testing.T) {
			config := match(builtIn(name, scene.Authoritative), 10*time.Second, 1)
			exact := play(t, config)
			config.Scene.Clients.Predict = "avatar"
			streamed := play(t, config)
			t.Logf("%.0f B/s down and %.0f up; streamed, %.0f and %.0f",
				exact.DownBytesPerSecond, exact.UpBytesPerSecond, streamed.DownBytesPerSecond, streamed.UpBytesPerSecond)
			if exact.DownBytesPerSecond > streamed.DownBytesPerSecond || exact.UpBytesPerSecond > streamed.UpBytesPerSecond {
				t.Error("want at most the bytes of streaming")
			}
		})
	}
}

// chase steers at random, with a pull to the centre, so that the players keep meeting.
func chase(c *client.Client, random *rand.Rand) error {
	for _, own := range c.Controls() {
		input := arena.Input{X: game.Axis(2*random.Float32() - 1), Z: game.Axis(2*random.Float32() - 1)}
		at, _ := c.Drawn(own.Body)
		toCentre := at.Position.Scale(-1).ClampLen(1)
		input.X = (input.X + game.Axis(toCentre.X)) / 2
		input.Z = (input.Z + game.Axis(toCentre.Z)) / 2
		return c.SetInput(own.Body, input)
	}
	return nil
}

func TestOwnErrorIsNearRollbacks(t *testing.T) {
	if !*long {
		t.Skip("it needs -long: the error comes from a few collisions a minute")
	}
	mean := func(mode scene.Mode) (sum float64) {
		const seeds = 6
		for seed := range uint64(seeds) {
			config := match(builtIn("arena", mode), time.Minute, seed+1)
			config.Act = chase
			r := play(t, config)
			t.Logf("%s: %.3f mm, %d corrections, %.0f B/s down, %.0f up", mode, 1000*r.OwnError.Metres, r.Corrections, r.DownBytesPerSecond, r.UpBytesPerSecond)
			sum += r.OwnError.Metres
		}
		return sum / seeds
	}
	rollback, authoritative := mean(scene.Rollback), mean(scene.Authoritative)
	t.Logf("%.3f mm against %.3f mm", 1000*authoritative, 1000*rollback)
	if authoritative > 1.2*rollback {
		t.Error("the error is over 1.2 times rollback's")
	}
}

func TestALonePlayerWithLossIsHardlyCorrected(t *testing.T) {
	b := newBed(t, yard(0))
	n := b.add(client.Config{}, netsim.Conditions{Delay: 50 * ms, Jitter: 5 * ms, Loss: 0.02})
	b.run(2 * time.Second)
	b.wander(n)
	span := time.Minute
	if *long {
		span *= 10
	}
	b.run(span)
	stats := n.Stats()
	t.Logf("%d corrections for %d inputs", stats.Corrections, stats.InputChanges)
	if stats.InputChanges < 200 || stats.Corrections*250 > stats.InputChanges {
		t.Error("want under 1 in 250")
	}
}
