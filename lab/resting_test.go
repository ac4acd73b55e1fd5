package lab

import (
	"fmt"
	"io"
	"math/rand/v2"
	"runtime"
	"testing"
	"time"

	"github.com/entrain/entrain/client"
	"github.com/entrain/entrain/control"
	"github.com/entrain/entrain/game"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

// restingScene has a player among a few crates, and others from 200 m away. Unless those start asleep, they drop 1 cm and then sleep.
func restingScene(tb testing.TB, mode scene.Mode, distant int, asleep bool) *scene.Scene {
	s, err := scene.Parse("resting.toml", []byte("[player]\n[[body]]\nmotion = \"static\"\nshape = { type = \"plane\" }\n"))
	if err != nil {
		tb.Fatal(err)
	}
	s.Mode = mode
	s.Updates.InterestRadius = 30
	crate := shape.Box(vec.XYZ(1, 1, 1))
	for i := range 10 {
		s.Add(physics.BodyDef{Shape: crate, Mass: 20, Position: vec.XYZ(float32(2*i-9), 0.5, 3)})
	}
	for i := range distant {
		at := vec.XYZ(float32(200+i%300*2), 0.5, float32(i/300*2))
		if !asleep {
			at.Y += 0.01
		}
		s.Add(physics.BodyDef{Shape: crate, Position: at, Asleep: asleep})
	}
	return s
}

// walkAtRandom plays alike whatever the scene holds. The usual bot heads for a body, which may be a distant one.
func walkAtRandom(c *client.Client, random *rand.Rand) error {
	for _, own := range c.Controls() {
		return c.SetInput(own.Body, control.Stick{X: game.Axis(2*random.Float32() - 1), Z: game.Axis(2*random.Float32() - 1)})
	}
	return nil
}

func startResting(tb testing.TB, s *scene.Scene) (m *labMatch, run func(time.Duration)) {
	m, err := start(Config{Scene: s, Players: 1, Duration: time.Second, Seed: 1, ChangesPerSecond: 5, Act: walkAtRandom})
	if err != nil {
		tb.Fatal(err)
	}
	return m, func(span time.Duration) {
		m.Duration = m.bed.Now + span
		m.viewer.over = false
		if err := m.play(tb.Context()); err != nil {
			tb.Fatal(err)
		}
	}
}

func TestRestingBodiesAreCountedButNotDrawn(t *testing.T) {
	const distant, tickRate = 3000, 60
	m, run := startResting(t, restingScene(t, scene.Rollback, distant, true))
	run(time.Second)
	before := m.viewer.samples
	run(time.Second)
	if drawn := len(m.viewer.watched.ids); drawn > 11 {
		t.Errorf("%d bodies are still drawn on each tick", drawn)
	}
	if got, want := m.viewer.samples-before, (distant+10)*tickRate; got != want {
		t.Errorf("a second has %d samples, want %d", got, want)
	}
}

// BenchmarkRestingBodies gives the thread CPU time of a sector with one player, in each second of play.
// Those that record make a keyframe every 2 s, or in relay mode 20 states a second.
func BenchmarkRestingBodies(b *testing.B) {
	for _, mode := range []scene.Mode{scene.Rollback, scene.Authoritative, scene.Relay} {
		for _, c := range []struct {
			name             string
			distant          int
			asleep, recorded bool
		}{
			{"none", 0, true, false}, {"asleep", 100_000, true, false}, {"fallen", 100_000, false, false},
			{"none-recorded", 0, true, true}, {"asleep-recorded", 100_000, true, true}, {"fallen-recorded", 100_000, false, true},
		} {
			b.Run(fmt.Sprint(mode, "/", c.name), func(b *testing.B) {
				runtime.LockOSThread()
				defer runtime.UnlockOSThread()
				m, run := startResting(b, restingScene(b, mode, c.distant, c.asleep))
				if c.recorded {
					if _, err := m.bed.Sector.Record(io.Discard); err != nil {
						b.Fatal(err)
					}
				}
				run(5 * time.Second)
				runtime.GC()
				m.bed.Stopwatch = threadTime
				began := threadTime()
				for b.Loop() {
					run(time.Second)
				}
				b.ReportMetric(m.bed.Work.Seconds()*1000/float64(b.N), "server-ms/s")
				b.ReportMetric((threadTime()-began).Seconds()*1000/float64(b.N), "lab-ms/s")
			})
		}
	}
}
