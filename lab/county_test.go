package lab

import (
	"flag"
	"slices"
	"testing"
	"time"

	"github.com/entrain/entrain/client"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/vec"
)

var wholeCounty = flag.Bool("county", false, "test county with 1,000 players, and not with one full village")

func TestCountyCostsAClientUnder4kBASecond(t *testing.T) {
	const limit = 4000 // bytes a second
	if got := countyBytesPerSecond(t, 1); got >= limit {
		t.Errorf("a client receives %.0f bytes a second, want under %d", got, limit)
	}
	if *wholeCounty {
		return
	}
	if got := countyBytesPerSecond(t, 3); got < limit {
		t.Errorf("in a village with three times its players a client receives only %.0f bytes a second, so the limit shows nothing", got)
	}
}

// countyBytesPerSecond returns what the mean light client receives, once all have joined. Crowding multiplies the one village's players.
func countyBytesPerSecond(t *testing.T, crowding int) float64 {
	const measured = 3 * time.Second
	s, _ := scene.Lookup("county")
	players, joining := 1000, 6*time.Second
	if !*wholeCounty {
		first := s.Spawns[0].Position
		s.Spawns = slices.DeleteFunc(s.Spawns, func(spawn vec.Pose) bool { return spawn.Position.Sub(first).Len() > 50 })
		s.Bodies = slices.DeleteFunc(s.Bodies, func(def physics.BodyDef) bool { return def.Kind != "terrain" && def.Position.Sub(first).Len() > 150 })
		players = crowding * len(s.Spawns)
		joining = 2 * time.Second
	}
	m := joinCrowd(t, s, slices.Repeat([]client.Config{{Light: true}}, players), joining)
	received := func() (sum uint64) {
		for _, n := range m.bed.Nodes {
			sum += n.Stats().BytesReceived
		}
		return sum
	}
	before := received()
	if err := m.bed.Run(measured); err != nil {
		t.Fatal(err)
	}
	mean := float64(received()-before) / float64(players) / measured.Seconds()
	t.Logf("%d players: %.0f bytes a second", players, mean)
	return mean
}

// joinCrowd starts a match of players who each change input 5 times a second, at 100 ms and 2% loss, and runs it for the time that they have to join.
func joinCrowd(tb testing.TB, s *scene.Scene, clients []client.Config, joining time.Duration) *labMatch {
	m, err := start(Config{
		Scene: s, Players: len(clients), Duration: joining, ChangesPerSecond: 5, Seed: 1, clients: clients, skipViewer: true,
		Links: []Link{Symmetric(Path{Delay: 50 * time.Millisecond, Jitter: 5 * time.Millisecond, Loss: 0.02})},
	})
	if err == nil {
		err = m.play(tb.Context())
	}
	if err != nil {
		tb.Fatal(err)
	}
	for i, n := range m.bed.Nodes {
		if n.Status() != client.Playing {
			tb.Fatalf("client %d is %v: %v", i+1, n.Status(), n.Err())
		}
	}
	return m
}
