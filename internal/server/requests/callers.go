package requests

import (
	"slices"
	"time"

	"github.com/entrain/entrain/internal/match"
	"github.com/entrain/entrain/internal/netcode/clock"
	"github.com/entrain/entrain/internal/netcode/wire"
)

const (
	// CallerTimeout is how long a caller with no connection is remembered: longer than a client tries to reconnect.
	CallerTimeout = 3 * time.Minute
	// maxAbsent bounds those remembered. A forgotten caller's open requests are answered as Unknown.
	maxAbsent = 1024
	// consoleGrace is how long the spawns of a client that is not playing stay its own after its
	// connection ends. It covers a reconnection, or the next few ctl commands.
	consoleGrace = 30 * time.Second
)

// caller is a client as a source of requests. It outlives its connections, so that a request
// which is sent again is not executed twice.
type caller struct {
	secret wire.Token
	number uint64        // from 1, in this run of the sector
	client *Client       // nil while it has no connection
	leftAt time.Duration // when its last connection ended

	first    uint64     // requests with lower numbers went to an earlier run, or were forgotten
	commands []*request // those whose answers it may not have received

	requestRate, motionRate clock.Bucket
	freeReleases            int // releases exempt from the rate, so that it can always let go

	spawnedAsConsole bool
}

// callers holds the callers that a manager remembers.
type callers struct {
	bySecret     map[wire.Token]*caller
	lastNumber   uint64
	absent       []*caller     // by when they left
	consoleExits []consoleExit // by time
}

// consoleExit is the end of a connection whose caller has spawned bodies while not playing.
type consoleExit struct {
	caller *caller
	at     time.Duration
}

// attach gives a client its caller, taking that from any other connection.
func (cs *callers) attach(c *Client, message *wire.Identify) {
	found := cs.bySecret[message.Caller]
	if found == nil {
		cs.lastNumber++
		found = &caller{secret: message.Caller, number: cs.lastNumber, first: message.Next}
		cs.bySecret[message.Caller] = found
	} else if found.client != nil {
		found.client.caller = nil
	}
	cs.absent = slices.DeleteFunc(cs.absent, func(other *caller) bool { return other == found })
	found.client = c
	c.caller = found
}

func (cs *callers) detach(now time.Duration, c *Client) {
	left := c.caller
	c.caller = nil
	left.client = nil
	left.leftAt = now
	cs.absent = append(cs.absent, left)
	if left.spawnedAsConsole {
		cs.consoleExits = append(cs.consoleExits, consoleExit{left, now})
	}
}

// Expire tells the match of consoles that have not reconnected in time, and forgets callers long absent.
func (m *Manager) Expire(now time.Duration) {
	cs := &m.callers
	for len(cs.consoleExits) > 0 && now-cs.consoleExits[0].at >= consoleGrace {
		exit := cs.consoleExits[0]
		cs.consoleExits = cs.consoleExits[1:]
		if exit.caller.client == nil && exit.caller.leftAt == exit.at {
			exit.caller.spawnedAsConsole = false
			m.sector.AddEntry(match.ConsoleLeft(exit.caller.number))
		}
	}
	for len(cs.absent) > maxAbsent || len(cs.absent) > 0 && now-cs.absent[0].leftAt > CallerTimeout {
		delete(cs.bySecret, cs.absent[0].secret)
		cs.absent = slices.Delete(cs.absent, 0, 1)
	}
}
