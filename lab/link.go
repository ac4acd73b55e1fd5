package lab

import (
	"fmt"
	"io"
	"math"
	"time"

	"github.com/entrain/entrain/internal/net/netsim"
)

// Link is what lies between a player and the server. The zero Link is perfect.
type Link struct {
	Up, Down Path
	// Trace, if set, adds half of each recorded round trip to each direction.
	Trace *Trace
	// Outages apply to a client that is joining too. It gives up after its JoinTimeout.
	Outages []Outage
	// Drift is how much faster than the server's the player's clock runs, within 5%: 0.001 is 0.1%.
	Drift float64
}

// Path is one direction of a link.
type Path struct {
	// Delay is the mean one-way time. Jitter varies it by up to that much either way, without reordering.
	Delay, Jitter time.Duration
	// Loss, Duplication and Reordering are chances for each datagram, from 0 to 1.
	// A reordered datagram is held for 1 to 50 ms while others pass.
	Loss, Duplication, Reordering float64
	// Burst, if set, groups the loss into bursts of this mean length, in which every datagram is lost.
	Burst time.Duration
	// BytesPerSecond, if set, caps the rate. Datagrams queue behind it for up to 250 ms, and past that are lost.
	BytesPerSecond int
}

// Outage is a time in which a link carries nothing.
type Outage struct {
	Start, Length time.Duration // from the start of the match
	// Suspend stops the client instead, as a hidden browser tab is. Datagrams wait for it.
	Suspend bool
}

// Symmetric returns a link that is the same each way.
func Symmetric(each Path) Link { return Link{Up: each, Down: each} }

// Trace is a recording of a real link's round trips. It plays in a loop.
type Trace netsim.Trace

// ReadTrace reads rows of send time, echo time and round trip, in milliseconds.
func ReadTrace(r io.Reader) (*Trace, error) {
	trace, err := netsim.ReadTrace(r)
	return (*Trace)(trace), err
}

const (
	ms       = time.Millisecond
	kilobit  = 125 // bytes
	maxDrift = 0.05
)

func (l *Link) check() error {
	for _, o := range l.Outages {
		if o.Start < 0 || o.Length <= 0 || max(o.Start, o.Length) > maxDuration {
			return fmt.Errorf("an outage starts at %v and lasts %v; it needs a length, and both can be up to %v", o.Start, o.Length, maxDuration)
		}
	}
	if !(math.Abs(l.Drift) <= maxDrift) {
		return fmt.Errorf("the clock drift is %v; it can be from %v to %v", l.Drift, -maxDrift, maxDrift)
	}
	if err := l.conditions(l.Up).Validate(); err != nil {
		return fmt.Errorf("up: %w", err)
	}
	if err := l.conditions(l.Down).Validate(); err != nil {
		return fmt.Errorf("down: %w", err)
	}
	return nil
}

func (l *Link) conditions(p Path) netsim.Conditions {
	return netsim.Conditions{
		Delay: p.Delay, Jitter: p.Jitter, Loss: p.Loss, Duplicate: p.Duplication, Reorder: p.Reordering,
		Burst: p.Burst, BytesPerSecond: p.BytesPerSecond, Trace: (*netsim.Trace)(l.Trace),
	}
}

// at reports whether an outage cuts the link, or suspends the client, at a time.
func (l *Link) at(now time.Duration) (cut, suspended bool) {
	for _, o := range l.Outages {
		if o.Start <= now && now < o.Start+o.Length {
			cut = cut || !o.Suspend
			suspended = suspended || o.Suspend
		}
	}
	return cut, suspended
}
