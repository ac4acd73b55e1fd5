package host

import (
	"context"
	"log/slog"
	"time"

	"github.com/entrain/entrain/internal/clock"
	"github.com/entrain/entrain/internal/evidence"
	"github.com/entrain/entrain/sector"
)

const (
	journalQueue = 1024
	// maxDesyncFiles keeps clients, who can claim any desync, from filling a disk.
	maxDesyncFiles = 10
)

// faultLimit keeps rules that fail on every tick, or a client that is refused over and over, from filling a disk.
var faultLimit = clock.Limit{Interval: time.Second, Burst: 20}

type journalEntry struct {
	event   sector.Event
	level   slog.Level
	skipped int // events before this one that were not logged
}

// journal logs events on a goroutine of its own, so that a slow terminal or disk does not hold up the loop.
type journal struct {
	entries          chan journalEntry
	done             chan struct{}
	faults, requests clock.Bucket
	skipped          int
}

func newJournal(log *slog.Logger, desyncDir string) *journal {
	j := &journal{entries: make(chan journalEntry, journalQueue), done: make(chan struct{})}
	go func() {
		defer close(j.done)
		saved := 0
		for entry := range j.entries {
			pairs := entry.attributes()
			if file, ok := entry.event.Value.([]byte); ok && entry.event.Kind == sector.Diagnosed && saved < maxDesyncFiles {
				saved++
				pairs = append(pairs, "file", evidence.Save(desyncDir, file))
			}
			log.Log(context.Background(), entry.level, entry.event.Kind.String(), pairs...)
		}
	}()
	return j
}

func (j *journal) note(now time.Duration, event sector.Event) {
	level := slog.LevelInfo
	switch event.Kind {
	case sector.Message, sector.Announced:
		return // the game's business
	case sector.Requested:
		if !j.requests.Take(now, faultLimit) {
			j.skipped++
			return
		}
	case sector.Stopped:
		level = slog.LevelError
	case sector.Overloaded: // which the sector itself keeps rare
		level = slog.LevelWarn
	case sector.Trouble, sector.Refused, sector.Desynced, sector.Diagnosed, sector.RulesFailed:
		if level = slog.LevelWarn; !j.faults.Take(now, faultLimit) {
			j.skipped++
			return
		}
	}
	select {
	case j.entries <- journalEntry{event, level, j.skipped}:
		j.skipped = 0
	default:
		j.skipped++
	}
}

func (j *journal) close() {
	close(j.entries)
	<-j.done
}

func (e journalEntry) attributes() (pairs []any) {
	add := func(key string, value any, isSet bool) {
		if isSet {
			pairs = append(pairs, key, value)
		}
	}
	add("sector", e.event.Sector, e.event.Sector != "")
	add("player", e.event.Player.ID, e.event.Player.ID != 0)
	add("name", e.event.Player.Name, e.event.Player.Name != "")
	add("action", e.event.Name, e.event.Kind == sector.Requested)
	add("address", e.event.Address.String(), e.event.Address.IsValid())
	add("tick", e.event.Tick, e.event.Tick != 0)
	add("reason", e.event.Reason, e.event.Reason != "")
	add("stack", e.event.Value, e.event.Kind == sector.Stopped)
	add("skipped", e.skipped, e.skipped != 0)
	return pairs
}
