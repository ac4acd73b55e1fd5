package record

import (
	"slices"
	"sort"
	"time"

	"github.com/entrain/entrain/internal/match/timeline"
	"github.com/entrain/entrain/internal/netcode/clock"
	"github.com/entrain/entrain/physics"
)

// A flight recorder asks for a keyframe once it holds this much since the last.
const (
	flightTime    = 5 * time.Minute
	flightRecords = 50_000
)

// Flight holds what leads up to a match's last few seconds, from a keyframe that
// some join has caused. The zero Flight is empty.
type Flight struct {
	legs [][]Record // each starts with a keyframe
}

// Confirm takes the result of each tick in turn, and keeps what ticks as old as memory need.
// It reports whether it would like a keyframe.
func (f *Flight) Confirm(r *timeline.Result, rate clock.Rate, memory time.Duration) (full bool) {
	if r.Keyframe != nil {
		f.legs = append(f.legs, []Record{{Kind: Keyframe, Tick: r.Tick, Data: r.Keyframe}})
	}
	if len(f.legs) == 0 {
		return false
	}
	if len(f.legs) > 1 && f.legs[1][0].Tick < r.Tick-rate.Ticks(memory) {
		f.legs = slices.Delete(f.legs, 0, 1)
	}
	leg := &f.legs[len(f.legs)-1]
	for _, e := range r.Entries {
		*leg = append(*leg, Record{Kind: Entry, Tick: r.Tick, Entry: e})
	}
	if r.Hash != 0 {
		*leg = append(*leg, Record{Kind: Check, Tick: r.Tick + 1, Hash: r.Hash})
	}
	return len(*leg) > flightRecords || r.Tick-(*leg)[0].Tick > rate.Ticks(flightTime)
}

// Before returns the records that lead up to the start of a tick.
func (f *Flight) Before(tick physics.Tick) []Record {
	for _, leg := range slices.Backward(f.legs) {
		if end := sort.Search(len(leg), func(i int) bool { return leg[i].Tick >= tick }); end > 0 {
			return leg[:end:end]
		}
	}
	return nil
}
