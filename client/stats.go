package client

import (
	"time"

	"github.com/entrain/entrain/physics"
)

// Stats counts what a client has done, over all its connections. Bytes are whole datagrams.
type Stats struct {
	Crossings int // portals taken

	RoundTrip                time.Duration
	BytesSent, BytesReceived uint64
	JoinBytes                uint64 // both ways, until it first played; a scene's download is not counted
	Dropped                  uint64 // datagrams that were garbage, replayed or forged
	Disconnects              int
	// LongestSilence is the longest wait for the server since play began, one that has not ended included.
	// An idle server sends every 500 ms.
	LongestSilence time.Duration

	Tick      physics.Tick // the client's present
	Confirmed physics.Tick // ticks before it are final, or known from the server
	Updated   physics.Tick // where state is sent, that of the latest update, even one that left out some changes

	InputChanges int // sent
	// Corrections counts, in rollback mode, own inputs that the server moved or
	// refused; in authoritative mode, the times that a predicted body was corrected.
	Corrections int

	Rollbacks     int
	RolledBack    physics.Tick // ticks re-run, in all
	RollbackDepth physics.Tick // ticks re-run by the last

	// These are for rollback mode, and the first three also for an exact neighbourhood.
	// Simulated and Reused count bodies, once for each
	// step in which they were awake: Reused where a rollback kept their earlier result.
	Simulated, Reused int64
	Work              time.Duration // spent on simulating, by the Config's Stopwatch
	AddedDelay        time.Duration // input delay that the client now adds, to keep up
	Skips             int           // times that it fell so far behind as to ask for a keyframe

	HashChecks  int          // confirmed ticks compared with the server, in rollback mode or an exact neighbourhood
	CheckedTick physics.Tick // the last of them
	CheckedHash uint64       // the client's own hash at its start
	Desyncs     int
	Repairs     int
}

// Stats returns the counts so far.
func (c *Client) Stats() Stats {
	stats, conn := c.stats, &c.conn
	if conn.link != nil {
		stats.Dropped = conn.dropped + conn.link.Drops().Total()
	}
	if conn.outbox != nil {
		stats.RoundTrip = conn.outbox.Clock.RoundTrip()
	}
	if c.match != nil {
		stats.Tick = c.match.Tick()
	}
	m := &c.modeStats
	stats.Confirmed, stats.Updated = m.Confirmed, m.Updated
	stats.Corrections = m.Corrections
	stats.Rollbacks, stats.RolledBack, stats.RollbackDepth = m.Rollbacks, m.RolledBack, m.RollbackDepth
	stats.Simulated, stats.Reused = m.Simulated, m.Reused
	stats.Work, stats.AddedDelay, stats.Skips = m.Work, m.AddedDelay, m.Skips
	stats.HashChecks, stats.CheckedTick, stats.CheckedHash = m.HashChecks, m.CheckedTick, m.CheckedHash
	stats.Desyncs, stats.Repairs = m.Desyncs, m.Repairs
	return stats
}

func (c *Client) countBytes(total *uint64, datagram []byte) {
	*total += uint64(len(datagram))
	c.played = c.played || c.status == Playing
	if !c.played && !c.conn.downloading {
		c.stats.JoinBytes += uint64(len(datagram))
	}
}

// recordSilence counts the wait for the server so far, since it may never end.
func (c *Client) recordSilence() {
	if c.status == Playing || c.played && c.status != Closed {
		c.stats.LongestSilence = max(c.stats.LongestSilence, c.now-c.lastReceived)
	}
}
