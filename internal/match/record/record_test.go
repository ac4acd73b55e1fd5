package record_test

import (
	"bytes"
	"reflect"
	"testing"
	"time"

	"github.com/entrain/entrain/client"
	_ "github.com/entrain/entrain/examples/arena"
	"github.com/entrain/entrain/internal/cli/bot"
	"github.com/entrain/entrain/internal/match"
	"github.com/entrain/entrain/internal/match/record"
	"github.com/entrain/entrain/internal/net/netsim"
	"github.com/entrain/entrain/internal/test/testbed"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/sector"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func arenaIn(mode scene.Mode) *scene.Scene {
	sc, _ := scene.Lookup("arena")
	sc.Mode = mode
	sc.Physics.TickRate = 60
	return sc
}

// recordScene records two bots for five seconds.
func recordScene(tb testing.TB, sc *scene.Scene) ([]byte, *testbed.Bed) {
	tb.Helper()
	bed, file := must(testbed.New(sc, sector.Config{}, 1)), new(bytes.Buffer)
	stop := must(bed.Sector.Record(file))
	for seed := range uint64(2) {
		must(bed.Add(client.Config{}, netsim.Conditions{Delay: 40 * time.Millisecond, Loss: 0.05})).Bot = bot.New(seed, 5)
	}
	if err := bed.Run(5 * time.Second); err != nil {
		tb.Fatal(err)
	}
	if err := stop(); err != nil {
		tb.Fatal(err)
	}
	return file.Bytes(), bed
}

// An entry that gains a field fails here until the format holds it.
func TestFramesHoldEveryKindAndFieldOfAnEntry(t *testing.T) {
	for kind := range match.Kinds {
		e := match.Entry{Tick: 1 << 33, Player: match.MaxPlayers, Index: 255, Data: "\x00 data", Kind: 1}
		for field, value := range reflect.ValueOf(e).Fields() {
			if value.IsZero() {
				t.Fatalf("the field %s is not covered", field.Name)
			}
		}
		e.Kind = kind
		got, rest, err := record.Cut(record.Append(nil, record.Record{Kind: record.Entry, Tick: e.Tick, Entry: e}))
		if got.Entry != e || len(rest) > 0 || err != nil {
			t.Errorf("got %+v, %d more bytes and %v; want %+v", got.Entry, len(rest), err, e)
		}
	}
}

func TestSeekingGivesWhatPlayingDoes(t *testing.T) {
	for _, mode := range []scene.Mode{scene.Rollback, scene.Authoritative, scene.Relay} {
		t.Run(string(mode), func(t *testing.T) {
			file, bed := recordScene(t, arenaIn(mode))
			rec := must(record.Parse(file))
			p := must(record.Play(rec))
			if rec.Damage != nil || p.First != 0 || p.Last < 280 || p.Caveat() != "" {
				t.Fatalf("ticks %d to %d, damage %v, caveat %q", p.First, p.Last, rec.Damage, p.Caveat())
			}
			hashes := map[physics.Tick]uint64{}
			for p.Match().Tick() < p.Last {
				if err := p.Next(); err != nil {
					t.Fatal(err)
				}
				hashes[p.Match().Tick()] = p.Match().Hash()
			}
			if len(p.Match().Players()) != 2 || len(hashes) < 90 {
				t.Errorf("%d players and %d moments", len(p.Match().Players()), len(hashes))
			}
			if live := (*match.Match)(bed.Sector.Match()); mode == scene.Authoritative && p.Match().Hash() != live.Hash() {
				t.Error("it does not end as the sector did")
			}
			for _, tick := range []physics.Tick{200, 31, 33, 250, 121, 1 << 40} {
				err := p.Seek(tick)
				if at := p.Match().Tick(); err != nil || at > tick || at < min(tick, p.Last)-3 || p.Match().Hash() != hashes[at] {
					t.Errorf("seeking tick %d gives another state, at tick %d: %v", tick, at, err)
				}
			}
		})
	}
}
