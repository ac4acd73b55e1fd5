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

// FlightRecorder keeps the records needed to replay a match's last few seconds, for a desync report. They start at a
// keyframe, usually one that a join caused. The zero FlightRecorder is empty.
type FlightRecorder struct {
	segments [][]Record // each starts with a keyframe
}

// Confirm takes each tick's result in order, and keeps enough to replay any tick of the last span of length memory. It
// reports whether a new keyframe is due.
func (f *FlightRecorder) Confirm(r *timeline.Result, rate clock.Rate, memory time.Duration) (full bool) {
	if r.Keyframe != nil {
		f.segments = append(f.segments, []Record{{Kind: Keyframe, Tick: r.Tick, Data: r.Keyframe}})
	}
	if len(f.segments) == 0 {
		return false
	}
	if len(f.segments) > 1 && f.segments[1][0].Tick < r.Tick-rate.Ticks(memory) {
		f.segments = slices.Delete(f.segments, 0, 1)
	}
	segment := &f.segments[len(f.segments)-1]
	for _, e := range r.Entries {
		*segment = append(*segment, Record{Kind: Entry, Tick: r.Tick, Entry: e})
	}
	if r.Hash != 0 {
		*segment = append(*segment, Record{Kind: Check, Tick: r.Tick + 1, Hash: r.Hash})
	}
	return len(*segment) > flightRecords || r.Tick-(*segment)[0].Tick > rate.Ticks(flightTime)
}

// Before returns the records that lead up to the start of a tick.
func (f *FlightRecorder) Before(tick physics.Tick) []Record {
	for _, segment := range slices.Backward(f.segments) {
		if end := sort.Search(len(segment), func(i int) bool { return segment[i].Tick >= tick }); end > 0 {
			return segment[:end:end]
		}
	}
	return nil
}
