package lab

import (
	"fmt"
	"io"
	"math"
	"slices"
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
	// Delay is the mean time on the way. Each datagram takes up to Jitter more or less, but keeps its place in line.
	Delay, Jitter time.Duration
	// Loss, Duplication and Reordering are chances for each datagram, from 0 to 1.
	// A reordered datagram is held for 1 to 50 ms while others pass.
	Loss, Duplication, Reordering float64
	// Burst, if set, gathers the loss into spells of this mean length, in which nothing passes.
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

type preset struct {
	name string
	link Link
}

var presets = []preset{
	{"perfect", Link{}},
	{"lan", Symmetric(Path{Delay: ms / 2})},
	{"broadband", Symmetric(Path{Delay: 15 * ms, Jitter: ms, Loss: 0.001})},
	{"wifi", Symmetric(Path{Delay: 20 * ms, Jitter: 10 * ms, Loss: 0.01, Burst: 30 * ms})},
	{"overseas", Symmetric(Path{Delay: 100 * ms, Jitter: 5 * ms, Loss: 0.01})},
	{"mobile", Link{
		Up:   Path{Delay: 50 * ms, Jitter: 20 * ms, Loss: 0.02, Burst: 60 * ms, Reordering: 0.01, BytesPerSecond: 1000 * kilobit},
		Down: Path{Delay: 30 * ms, Jitter: 15 * ms, Loss: 0.02, Burst: 60 * ms, Reordering: 0.01, BytesPerSecond: 5000 * kilobit},
	}},
	{"satellite", Symmetric(Path{Delay: 300 * ms, Jitter: 15 * ms, Loss: 0.01})},
	{"awful", Link{
		Up:    Path{Delay: 150 * ms, Jitter: 50 * ms, Loss: 0.15, Burst: 100 * ms, Duplication: 0.02, Reordering: 0.05, BytesPerSecond: 128 * kilobit},
		Down:  Path{Delay: 150 * ms, Jitter: 50 * ms, Loss: 0.15, Burst: 100 * ms, Duplication: 0.02, Reordering: 0.05, BytesPerSecond: 256 * kilobit},
		Drift: 0.002,
	}},
}

// Presets returns the names that [Preset] knows, from the best link to the worst.
func Presets() (names []string) {
	for _, p := range presets {
		names = append(names, p.name)
	}
	return names
}

// Preset returns a link by its name, such as "wifi" or "mobile".
func Preset(name string) (Link, bool) {
	if i := slices.Index(Presets(), name); i >= 0 {
		return presets[i].link, true
	}
	return Link{}, false
}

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

// at says what the outages do at a time.
func (l *Link) at(now time.Duration) (cut, suspended bool) {
	for _, o := range l.Outages {
		if o.Start <= now && now < o.Start+o.Length {
			cut, suspended = cut || !o.Suspend, suspended || o.Suspend
		}
	}
	return cut, suspended
}
