package bridge

import (
	"time"

	"github.com/entrain/entrain/client"
	"github.com/entrain/entrain/physics"
)

const statsInterval = time.Second

type stats struct {
	RoundTrip     float64      `json:"roundTrip"`
	Up            float64      `json:"upBytesPerSecond"`
	Down          float64      `json:"downBytesPerSecond"`
	RollbackDepth physics.Tick `json:"rollbackDepth"`
	TickRate      int          `json:"tickRate"`
	Checks        int          `json:"checks"`
	Desyncs       int          `json:"desyncs"`
	Corrections   int          `json:"corrections"`
	Load          float64      `json:"load"`
	Reused        float64      `json:"reused"`
	AddedDelay    float64      `json:"addedDelay"`
	Skips         int          `json:"skips"`
}

// statsMeter turns a client's cumulative counters into statistics for each interval.
type statsMeter struct {
	running   bool
	since     time.Duration
	start     client.Stats
	rollbacks int
	maxDepth  physics.Tick
}

// sample takes the counts after each Advance, and returns nil until an interval ends.
func (m *statsMeter) sample(now time.Duration, counts client.Stats) *stats {
	if !m.running {
		m.running = true
		m.since = now
	}
	if counts.Rollbacks != m.rollbacks {
		m.rollbacks = counts.Rollbacks
		m.maxDepth = max(m.maxDepth, counts.RollbackDepth)
	}
	if now-m.since < statsInterval {
		return nil
	}
	reused := counts.Reused - m.start.Reused
	simulated := counts.Simulated - m.start.Simulated
	seconds := (now - m.since).Seconds()
	figures := &stats{
		RoundTrip:     counts.RoundTrip.Seconds(),
		Up:            float64(counts.BytesSent-m.start.BytesSent) / seconds,
		Down:          float64(counts.BytesReceived-m.start.BytesReceived) / seconds,
		RollbackDepth: m.maxDepth,
		Checks:        counts.HashChecks,
		Desyncs:       counts.Desyncs,
		Corrections:   counts.Corrections,
		Load:          (counts.Work - m.start.Work).Seconds() / seconds,
		Reused:        float64(reused) / float64(max(reused+simulated, 1)),
		AddedDelay:    counts.AddedDelay.Seconds(),
		Skips:         counts.Skips,
	}
	m.since = now
	m.start = counts
	m.maxDepth = 0
	return figures
}
