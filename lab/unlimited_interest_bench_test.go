package lab

import (
	"runtime"
	"runtime/pprof"
	"testing"
	"time"

	"github.com/entrain/entrain/scene"
)

// BenchmarkUnlimitedInterest has one player who sees all of 100,000 sleeping bodies, in authoritative mode. It gives
// the most thread CPU time in one tick of the join, and then the time in each second of play.
func BenchmarkUnlimitedInterest(b *testing.B) {
	const tick, joining = time.Second / 60, 5 * time.Second
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	s := restingScene(b, scene.Authoritative, 100_000, true)
	s.Updates.InterestRadius = 0
	m, err := start(Config{
		Scene: s, Players: 1, Duration: joining, Seed: 1, ChangesPerSecond: 5, Act: walkAtRandom, skipViewer: true,
		Links: []Link{Symmetric(Path{Delay: 50 * time.Millisecond, Loss: 0.02})},
	})
	if err == nil {
		err = m.addDueClients()
	}
	if err != nil {
		b.Fatal(err)
	}
	bed, player := m.bed, m.bed.Nodes[0]
	run := func(span time.Duration) {
		if err := bed.Run(span); err != nil {
			b.Fatal(err)
		}
	}
	bed.Stopwatch = threadTime
	pprof.SetGoroutineLabels(pprof.WithLabels(b.Context(), pprof.Labels("phase", "join")))
	defer pprof.SetGoroutineLabels(b.Context())
	var serverLongest, clientLongest time.Duration
	for bed.Now < joining {
		run(tick)
		serverLongest = max(serverLongest, bed.Work)
		clientLongest = max(clientLongest, player.Work)
		bed.Work = 0
		player.Work = 0
	}
	if bodies, _ := player.Match().World().Count(); bodies < 100_000 {
		b.Fatalf("the client has only %d bodies after %v", bodies, joining)
	}
	pprof.SetGoroutineLabels(pprof.WithLabels(b.Context(), pprof.Labels("phase", "measured")))
	for b.Loop() {
		run(time.Second)
	}
	b.ReportMetric(bed.Work.Seconds()/float64(b.N), "server-cores")
	b.ReportMetric(player.Work.Seconds()/float64(b.N), "client-cores")
	b.ReportMetric(serverLongest.Seconds()*1000, "server-join-ms")
	b.ReportMetric(clientLongest.Seconds()*1000, "client-join-ms")
}
