package client

import (
	"time"

	"github.com/entrain/entrain/physics"
)

// Stats counts what a client has done, over all its connections. Bytes are whole datagrams.
type Stats struct {
	RoundTrip                time.Duration
	BytesSent, BytesReceived uint64
	JoinBytes                uint64 // both ways, until it first played; a scene's download is not counted
	Dropped                  uint64 // datagrams that were garbage, replayed or forged
	Disconnects              int

	Tick      physics.Tick // the client's present
	Confirmed physics.Tick // ticks before it are final

	InputChanges int // sent
	Corrections  int // own inputs that the server moved or refused

	Rollbacks     int
	RolledBack    physics.Tick // ticks re-run, in all
	RollbackDepth physics.Tick // ticks re-run by the last

	HashChecks  int          // confirmed ticks compared with the server
	CheckedTick physics.Tick // the last of them
	CheckedHash uint64       // the client's own hash at its start
	Desyncs     int
	Repairs     int
}

// Stats returns the counts so far.
func (c *Client) Stats() Stats {
	stats, s := c.stats, &c.session
	if s.conn != nil {
		stats.Dropped = s.dropped + s.conn.Drops().Total()
	}
	if s.uplink != nil {
		stats.RoundTrip = s.uplink.Clock.RoundTrip()
	}
	if c.follower != nil {
		stats.Tick, stats.Confirmed = c.follower.Tick(), c.follower.Confirmed()
	}
	return stats
}

func (c *Client) count(total *uint64, datagram []byte) {
	*total += uint64(len(datagram))
	c.played = c.played || c.status == Playing
	if !c.played && !c.session.downloading {
		c.stats.JoinBytes += uint64(len(datagram))
	}
}
