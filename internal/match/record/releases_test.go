package record_test

import (
	"bytes"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/entrain/entrain/client"
	"github.com/entrain/entrain/game"
	"github.com/entrain/entrain/internal/cli/bot"
	_ "github.com/entrain/entrain/internal/cli/builtin"
	"github.com/entrain/entrain/internal/match/record"
	"github.com/entrain/entrain/internal/net/netsim"
	"github.com/entrain/entrain/internal/test/testbed"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/sector"
	"github.com/entrain/entrain/vec"
)

var update = flag.Bool("update", false, "write this format's recordings in testdata; those of a format that was released must stay as they are")

func TestEarlierRecordingsStillPlay(t *testing.T) {
	if *update {
		for _, name := range []string{"harbour", "playground"} {
			sc, _ := scene.Lookup(name)
			sc.Mode = scene.Rollback
			file, _ := recordScene(t, sc)
			if err := os.WriteFile(filepath.Join("testdata", "format1-"+name+".rec"), file, 0o600); err != nil {
				t.Fatal(err)
			}
		}
	}
	paths := must(filepath.Glob("testdata/*.rec"))
	if len(paths) == 0 {
		t.Fatal("there are no recordings in testdata")
	}
	for _, path := range paths {
		rec := must(record.Parse(must(os.ReadFile(path))))
		p := must(record.Play(rec))
		for tick := p.First; tick < p.Last; tick += 100 { // which loads every keyframe
			if err := p.Seek(tick); err != nil {
				t.Fatalf("%s: %v", path, err)
			}
		}
		if m := p.Match(); rec.Damage != nil || len(m.Players()) != 2 || m.Players()[1].Name != "Player 2" || len(m.Controllers()) != 2 {
			t.Errorf("%s ends with %v in the controllers %v: %v", path, m.Players(), m.Controllers(), rec.Damage)
		}
		if _, err := record.Verify(t.Context(), rec, nil); err != nil {
			t.Errorf("%s: if the bits changed on purpose, raise the simulation's or the game's version: %v", path, err)
		}
	}
}

func TestAnotherSolverFollowsTheKeyframes(t *testing.T) {
	file, _ := recordScene(t, arenaIn(scene.Rollback))
	rec := must(record.Parse(file))
	exact := must(record.Play(rec))
	other := must(record.Parse(file))
	other.Simulation++
	p := must(record.Play(other))
	if !strings.Contains(p.Caveat(), "simulation version") {
		t.Errorf("the caveat is %q", p.Caveat())
	}
	for strayed, rejoined := false, 0; rejoined < 2; {
		if p.Match().Tick() == p.Last {
			t.Fatalf("it came back to the recording %d times", rejoined)
		}
		_ = p.Match().World().ApplyForce(20, vec.XYZ(0, 500, 0)) // stands for other bits
		_ = p.Next()
		_ = exact.Next()
		same := p.Match().Hash() == exact.Match().Hash()
		if strayed && same {
			rejoined++
		}
		strayed = !same
	}
	if verdict := must(record.Verify(t.Context(), other, nil)); verdict.Hashes > 0 || verdict.Loaded < 2 || verdict.Caveat == "" {
		t.Errorf("got %+v", verdict)
	}
}

type (
	oldTally struct {
		Lost  bool
		Ticks int16
		Depth int8
	}
	newTally struct {
		Depth  float32
		Gained uint8
		Ticks  int64
	}
)

var (
	oldState = game.NewShared[oldTally]("tally")
	newState = game.NewShared[newTally]("tally")

	_ = game.Register(game.Rules{Name: "before", Version: 1, Uses: []game.Part{oldState}, Tick: func(m *game.Match) error {
		oldState.Set(m, oldTally{true, int16(m.World().Tick()), -7})
		return nil
	}})
	_ = game.Register(game.Rules{Name: "after", Version: 2, Uses: []game.Part{game.NewPerBody[bool]("added"), newState}})
	_ = game.Register(game.Rules{Name: "looks back", Version: 1, Tick: func(m *game.Match) error {
		if m.World().Tick() == 150 {
			m.SeenBy(1)
		}
		return nil
	}})
)

func TestStateIsLoadedByFieldName(t *testing.T) {
	file, _ := recordScene(t, &scene.Scene{Name: "empty", Game: "before"})
	rec := must(record.Parse(file))
	rec.Game = "after"
	p := must(record.Play(rec))
	if err := p.Seek(p.Last); err != nil {
		t.Fatal(err)
	}
	if got := newState.Get((*game.Match)(p.Match())); got.Depth != -7 || got.Gained != 0 || got.Ticks < 200 || p.Caveat() == "" {
		t.Errorf("got %+v, with the caveat %q", got, p.Caveat())
	}
	rec.Game = "unheard of"
	if verdict := must(record.Verify(t.Context(), rec, nil)); !strings.Contains(verdict.Caveat, "no game") || verdict.Loaded == 0 {
		t.Errorf("got %+v", verdict)
	}
}

func TestWhatCannotBeSimulatedAgainIsHeldAsStates(t *testing.T) {
	for _, c := range []struct {
		scene     *scene.Scene
		simulated physics.Tick
	}{
		{arenaIn(scene.Relay), 0},
		{&scene.Scene{Name: "empty", Game: "looks back", Mode: scene.Authoritative}, 150},
	} {
		file, _ := recordScene(t, c.scene)
		if verdict := must(record.Verify(t.Context(), must(record.Parse(file)), nil)); verdict.Simulated != c.simulated || verdict.Loaded < 50 {
			t.Errorf("%s: got %+v", c.scene.Game, verdict)
		}
	}
}

var minutes = flag.Int("minutes", 1, "how long the arena is recorded for, to find its size")

func TestEightPlayersTakeUnder200kBAMinute(t *testing.T) {
	sc, _ := scene.Lookup("arena")
	bed, file := must(testbed.New(sc, sector.Config{}, 1)), new(bytes.Buffer)
	must(bed.Sector.Record(file))
	for seed := range uint64(8) {
		node := must(bed.Add(client.Config{Light: true}, netsim.Conditions{}))
		node.Bot = bot.New(seed, 5)
		node.Bot.View = bed.Sector.Match
	}
	err := bed.Run(time.Duration(*minutes) * time.Minute)
	t.Logf("%d entries take %d bytes", len(bed.Journal()), file.Len())
	if err != nil || len(bed.Journal()) < *minutes*8*60*4 || file.Len() >= *minutes*200_000 {
		t.Error("too few entries or too many bytes, or an error:", err)
	}
}
