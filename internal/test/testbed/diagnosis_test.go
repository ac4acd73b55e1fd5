package testbed_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/entrain/entrain/client"
	"github.com/entrain/entrain/examples/arena"
	"github.com/entrain/entrain/internal/match/record"
	"github.com/entrain/entrain/sector"
)

func TestADesyncIsTracedToItsTickAndField(t *testing.T) {
	for _, wait := range []time.Duration{2000 * ms, 2215 * ms, 2370 * ms} {
		r := newRig(t, pen())
		n := r.join(roundTrip(300 * ms))
		r.run(wait)
		var heard any
		n.OnEvent = func(e client.Event) {
			if e.Kind == client.Diagnosed {
				heard = e.Value
			}
		}
		arena.Scores.Set(n.Match(), n.Player(), arena.Score{Points: -3})
		want := fmt.Sprintf("first at tick %d, the state score.Points of player 1 is 0 on the server, but -3 on the client", n.Stats().Tick)
		r.run(3 * time.Second)
		got := r.kind(sector.Diagnosed)
		if len(got) != 1 || got[0].Reason != want || heard != want {
			t.Fatalf("the server reports %+v and the client %q; want %q", got, heard, want)
		}

		rec, err := record.Parse(got[0].Value.([]byte))
		r.must(err)
		verdict, err := record.Verify(t.Context(), rec, nil)
		r.must(err)
		if _, last := rec.Span(); last != got[0].Tick || verdict.Hashes < 2 || rec.Damage != nil {
			t.Errorf("its recording ends at tick %d, and gives %+v", last, verdict)
		}
	}
}
