package testbed_test

import (
	"slices"
	"testing"
	"time"

	"github.com/entrain/entrain/client"
	_ "github.com/entrain/entrain/control"
	"github.com/entrain/entrain/internal/net/netsim"
	"github.com/entrain/entrain/internal/test/testbed"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/sector"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

// levelBed is a server of the example level.
type levelBed struct {
	*testing.T
	*testbed.Bed
}

func exampleLevel(t *testing.T, mode scene.Mode) *scene.Scene {
	s, err := scene.Open("../../../examples/level/yard.toml")
	if err != nil {
		t.Fatal(err)
	}
	s.Mode = mode
	return s
}

func serveLevel(t *testing.T, s *scene.Scene) levelBed {
	bed, err := testbed.New(s, sector.Config{}, 1)
	if err != nil {
		t.Fatal(err)
	}
	return levelBed{t, bed}
}

func (b levelBed) enter(config client.Config) *testbed.Node {
	n, err := b.Add(config, netsim.Conditions{Delay: 20 * time.Millisecond})
	if err != nil {
		b.Fatal(err)
	}
	return n
}

func (b levelBed) until(what string, happened func() bool) {
	b.Helper()
	for end := b.Now + 20*time.Second; !happened(); {
		if err := b.Bed.Run(10 * time.Millisecond); err != nil || b.Now > end {
			b.Fatalf("waiting until %s: %v", what, err)
		}
	}
}

func (b levelBed) untilPlaying(n *testbed.Node) {
	b.Helper()
	b.until("the client plays", func() bool { return n.Status() == client.Playing && len(n.Controls()) > 0 })
}

type memoryCache map[uint64][]byte

func (c memoryCache) Load(hash uint64) []byte         { return c[hash] }
func (c memoryCache) Store(hash uint64, scene []byte) { c[hash] = scene }

func TestSceneIsDownloadedOnceAndChecked(t *testing.T) {
	const side = 160 // of a height field of about 100 kB
	heights := make([]float32, side*side)
	for i := range heights {
		heights[i] = float32(i%7+1) / 100
	}
	s := exampleLevel(t, scene.Rollback)
	s.Add(physics.BodyDef{Motion: physics.Static, Shape: shape.HeightField(heights, side, 1, 1), Position: vec.Vec3{Y: -9}})
	b, cache := serveLevel(t, s), memoryCache{}
	visit := func(cutOff bool) (progress []int, received uint64) {
		n := b.enter(client.Config{SceneCache: cache})
		n.OnFrame = func() {
			if got, size := n.Download(); size > 0 && !slices.Contains(progress, 100*got/size) {
				progress = append(progress, 100*got/size)
			}
		}
		if cutOff {
			b.until("half has come", func() bool { return len(progress) == 2 })
			n.Down.Set(netsim.Conditions{Loss: 1})
			b.until("it reconnects", func() bool { return n.Status() == client.Reconnecting })
			n.Down.Set(netsim.Conditions{})
		}
		b.untilPlaying(n)
		if n.Art() != s.Art.Index() {
			t.Errorf("the client is told of the art %q", n.Art())
		}
		return progress, n.Stats().BytesReceived
	}
	if progress, received := visit(false); len(progress) < 2 || !slices.IsSorted(progress) || received < 100_000 {
		t.Errorf("the first visit took %d bytes, with the progress %v", received, progress)
	}
	if progress, received := visit(false); len(progress) > 0 || received > 5000 {
		t.Errorf("the second visit took %d bytes, with the progress %v", received, progress)
	}
	for _, data := range cache {
		data[len(data)/2] ^= 1
	}
	if _, received := visit(true); received < 100_000 || received > 150_000 {
		t.Errorf("with a damaged cache and a lost connection, a visit took %d bytes", received)
	}
}

func TestReloadCarriesClientsOver(t *testing.T) {
	for _, mode := range []scene.Mode{scene.Rollback, scene.Authoritative, scene.Relay} {
		b := serveLevel(t, exampleLevel(t, scene.Rollback))
		player, watcher := b.enter(client.Config{}), b.enter(client.Config{Spectate: true})
		b.untilPlaying(player)

		wrong := exampleLevel(t, mode)
		wrong.Game = "no such game"
		if _, err := b.Server.Reload(b.Now, wrong); err == nil || b.Server.Sectors()[0] != b.Sector || b.Sector.Info().Players != 1 {
			t.Fatalf("%s: a wrong scene gave the error %v, and must leave the sector alone", mode, err)
		}
		avatar := player.Controls()[0].Body
		changed := exampleLevel(t, mode)
		changed.Add(physics.BodyDef{Name: "new", Shape: shape.Sphere(0.5), Position: vec.XYZ(5, 1, 5)})
		for _, s := range []*scene.Scene{changed, changed} {
			successor, err := b.Server.Reload(b.Now, s)
			if err != nil {
				t.Fatal(err)
			}
			began := b.Now
			b.until("the clients are back", func() bool { return successor.Info().Players == 1 && successor.Info().Spectators == 1 })
			b.untilPlaying(player)
			b.until("a second has passed", func() bool { return b.Now > began+time.Second })
			if body := player.Controls()[0].Body; body != avatar || successor.Info().Players != 1 {
				t.Errorf("%s: the player had the body %d, and has %d among %d players", mode, avatar, body, successor.Info().Players)
			}
			for _, n := range []*testbed.Node{player, watcher} {
				_, found := n.Match().World().Find("new")
				if stats := n.Stats(); !found || n.Mode() != mode || stats.Desyncs+stats.Disconnects > 0 || b.Now > began+2*time.Second {
					t.Errorf("%s: after %v, a client has the new body: %v, the mode %s and %+v", mode, b.Now-began, found, n.Mode(), stats)
				}
			}
		}
	}
}

func TestPlayerStandsOnALevelAndRespawnsBelowIt(t *testing.T) {
	height := func(b levelBed, n *testbed.Node) float32 {
		pose, _ := b.Sector.Match().World().Pose(n.Controls()[0].Body)
		return pose.Position.Y
	}
	s := exampleLevel(t, scene.Authoritative)
	s.Spawns = append(s.Spawns, vec.At(vec.XYZ(50, 1, 0)))
	b := serveLevel(t, s)
	stander := b.enter(client.Config{})
	b.untilPlaying(stander)
	faller, lowest := b.enter(client.Config{}), float32(0)
	b.untilPlaying(faller)
	b.until("the faller is back", func() bool {
		lowest = min(lowest, height(b, faller))
		return lowest < -10 && height(b, faller) > 0
	})
	if stands := height(b, stander); lowest < -21 || lowest > -19 || stands < 0.85 || stands > 0.95 {
		t.Errorf("one player stands at %v, and the other fell to %v", stands, lowest)
	}
}
