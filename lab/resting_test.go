package lab

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"runtime"
	"runtime/pprof"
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

// BenchmarkRestingBodies compares a sector of one player with the same sector and 100,000 distant bodies.
// It then does so while they record, which takes a keyframe every 2 s, or in relay mode 20 states a second.
func BenchmarkRestingBodies(b *testing.B) {
	for _, mode := range []scene.Mode{scene.Rollback, scene.Authoritative, scene.Relay} {
		for _, distant := range []string{"asleep", "fallen"} {
			b.Run(fmt.Sprint(mode, "/", distant), func(b *testing.B) {
				bare := startTimed(b, restingScene(b, mode, 0, true))
				full := startTimed(b, restingScene(b, mode, 100_000, distant == "asleep"))
				b.Run("played", func(b *testing.B) { compareCosts(b, bare, full) })
				b.Run("recorded", func(b *testing.B) {
					bare.record(b)
					full.record(b)
					compareCosts(b, bare, full)
				})
			})
		}
	}
}

// timedMatch is a match whose thread CPU time is measured.
type timedMatch struct {
	*labMatch
	run      func(time.Duration)
	recorded bool
}

// matchCost is thread CPU time: the server's, and that of the server, the client and the lab together.
type matchCost struct{ server, lab time.Duration }

func startTimed(b *testing.B, s *scene.Scene) *timedMatch {
	m, run := startResting(b, s)
	run(5 * time.Second)
	m.bed.Stopwatch = threadTime
	return &timedMatch{labMatch: m, run: run}
}

// record starts a recording, unless one has started, and runs past its first keyframe.
func (m *timedMatch) record(b *testing.B) {
	if m.recorded {
		return
	}
	m.recorded = true
	if _, err := m.bed.Sector.Record(io.Discard); err != nil {
		b.Fatal(err)
	}
	m.run(3 * time.Second)
}

func (m *timedMatch) addSecond(cost *matchCost) {
	work, began := m.bed.Work, threadTime()
	m.run(time.Second)
	cost.server += m.bed.Work - work
	cost.lab += threadTime() - began
}

// compareCosts runs two matches by turns, so that a busy machine slows both alike. An iteration is one second of each.
// In a profile, the tag phase=measured selects the second match's.
func compareCosts(b *testing.B, bare, full *timedMatch) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	runtime.GC()
	var without, with matchCost
	for b.Loop() {
		bare.addSecond(&without)
		pprof.Do(b.Context(), pprof.Labels("phase", "measured"), func(context.Context) { full.addSecond(&with) })
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(with.server.Seconds()*1000/float64(b.N), "server-ms/s")
	b.ReportMetric(with.server.Seconds()/without.server.Seconds(), "server-ratio")
	b.ReportMetric(with.lab.Seconds()*1000/float64(b.N), "lab-ms/s")
	b.ReportMetric(with.lab.Seconds()/without.lab.Seconds(), "lab-ratio")
}
