package host

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/entrain/entrain/internal/match/record"
	"github.com/entrain/entrain/internal/netcode/clock"
	"github.com/entrain/entrain/internal/server/stall"
	"github.com/entrain/entrain/sector"
)

// maxDesyncFiles keeps clients, who can claim any desync, from filling a disk.
const maxDesyncFiles = 10

// faultLimit keeps rules that fail on every tick, or a client that is refused over and over, from filling a disk.
var faultLimit = clock.Limit{Interval: time.Second, Burst: 20}

// eventLog logs events, and saves the recordings of desyncs. Neither holds up the loop.
type eventLog struct {
	log     *slog.Logger // it never blocks
	save    func(file []byte) (path string)
	desyncs int
	saving  sync.WaitGroup

	// The server's own errors have a separate rate limit, so that no client can keep them out of the log.
	faults, requests, troubles clock.Bucket
	skipped                    int // events since the last that was logged
}

func newEventLog(log *slog.Logger, desyncDir string) *eventLog {
	return &eventLog{log: log, save: func(file []byte) string { return record.SaveDesync(desyncDir, file) }}
}

func (j *eventLog) add(now time.Duration, event sector.Event) {
	level := slog.LevelInfo
	var limit *clock.Bucket
	switch event.Kind {
	case sector.Message, sector.Announced:
		return // these are for the game, not the operator
	case sector.Requested:
		limit = &j.requests
	case sector.Stopped:
		level = slog.LevelError
	case sector.Overloaded: // the sector limits their rate
		level = slog.LevelWarn
	case sector.Trouble:
		level = slog.LevelWarn
		limit = &j.troubles
	case sector.Refused, sector.Desynced, sector.Diagnosed, sector.RulesFailed:
		level = slog.LevelWarn
		limit = &j.faults
	}
	if limit != nil && !limit.Take(now, faultLimit) {
		j.skipped++
		return
	}
	pairs := attributes(event, j.skipped)
	j.skipped = 0
	file, hasFile := event.Value.([]byte)
	if event.Kind != sector.Diagnosed || !hasFile || j.desyncs == maxDesyncFiles {
		j.log.Log(context.Background(), level, event.Kind.String(), pairs...)
		return
	}
	j.desyncs++
	j.saving.Go(func() {
		j.log.Log(context.Background(), level, event.Kind.String(), append(pairs, "file", j.saveDesync(file))...)
	})
}

// saveDesync returns the file's path, or a note on why it was not saved.
func (j *eventLog) saveDesync(file []byte) string {
	ctx, cancel := context.WithTimeout(context.Background(), stall.Limit)
	defer cancel()
	path, err := stall.Call(ctx, func() (string, error) { return j.save(file), nil })
	if err != nil {
		return "(not saved yet: the disk does not answer)"
	}
	return path
}

func (j *eventLog) close() { j.saving.Wait() }

func attributes(event sector.Event, skipped int) (pairs []any) {
	add := func(key string, value any, isSet bool) {
		if isSet {
			pairs = append(pairs, key, value)
		}
	}
	add("sector", event.Sector, event.Sector != "")
	add("player", event.Player.ID, event.Player.ID != 0)
	add("name", event.Player.Name, event.Player.Name != "")
	add("action", event.Name, event.Kind == sector.Requested)
	add("address", event.Address.String(), event.Address.IsValid())
	add("tick", event.Tick, event.Tick != 0)
	add("reason", event.Reason, event.Reason != "")
	add("stack", event.Value, event.Kind == sector.Stopped)
	add("skipped", skipped, skipped != 0)
	return pairs
}
