package lab

import (
	"runtime"
	"runtime/pprof"
	"slices"
	"testing"
	"time"

	"github.com/entrain/entrain/client"
	_ "github.com/entrain/entrain/internal/cli/builtin"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

// BenchmarkCounty has 1,000 players. Its second case adds 100,000 resting bodies that no player can see.
func BenchmarkCounty(b *testing.B) {
	b.Run("plain", func(b *testing.B) {
		s, _ := scene.Lookup("county")
		benchmarkCrowd(b, s, 1000)
	})
	b.Run("resting", func(b *testing.B) {
		s, _ := scene.Lookup("county")
		crate := shape.Box(vec.XYZ(1, 1, 1))
		for i := range 100_000 {
			s.Add(physics.BodyDef{Shape: crate, Position: vec.XYZ(float32(1200+i%300*2), 0.5, float32(i/300*2)), Asleep: true})
		}
		benchmarkCrowd(b, s, 1000)
	})
}

// BenchmarkCrowdedPlaza has 256 players, who are close together.
func BenchmarkCrowdedPlaza(b *testing.B) {
	s, _ := scene.Lookup("plaza")
	benchmarkCrowd(b, s, 256)
}

// benchmarkCrowd measures the match of joinCrowd, on virtual time. Two of the clients
// simulate, and the rest are light. An iteration is one second, once all have joined. Times are thread CPU time.
// In a profile, the tag phase=measured selects those seconds.
func benchmarkCrowd(b *testing.B, s *scene.Scene, players int) {
	const joining, simulating = 6 * time.Second, 2
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	clients := slices.Repeat([]client.Config{{Light: true}}, players)
	clear(clients[:simulating])
	bed := joinCrowd(b, s, clients, joining).bed
	before := make([]client.Stats, players)
	for i, n := range bed.Nodes {
		before[i] = n.Stats()
	}
	runtime.GC()
	pprof.SetGoroutineLabels(pprof.WithLabels(b.Context(), pprof.Labels("phase", "measured")))
	defer pprof.SetGoroutineLabels(b.Context())
	bed.Stopwatch = threadTime
	for b.Loop() {
		if err := bed.Run(time.Second); err != nil {
			b.Fatal(err)
		}
	}

	var down, up, simulatingDown uint64
	var simulatingWork time.Duration
	for i, n := range bed.Nodes {
		if n.Status() != client.Playing {
			b.Fatalf("client %d is %v: %v", i+1, n.Status(), n.Err())
		}
		received := n.Stats().BytesReceived - before[i].BytesReceived
		down += received
		up += n.Stats().BytesSent - before[i].BytesSent
		if i < simulating {
			simulatingDown += received
			simulatingWork += n.Work
		}
	}
	seconds := float64(b.N)
	b.ReportMetric(bed.Work.Seconds()/seconds, "server-cores")
	b.ReportMetric(simulatingWork.Seconds()/simulating/seconds, "client-cores")
	b.ReportMetric(float64(simulatingDown)/simulating/seconds, "client-down-B/s")
	b.ReportMetric(float64(down)/float64(players)/seconds, "mean-down-B/s")
	b.ReportMetric(float64(up)/float64(players)/seconds, "mean-up-B/s")
}
