package lab

import (
	"slices"
	"time"

	"github.com/entrain/entrain/client"
	"github.com/entrain/entrain/internal/sim"
	"github.com/entrain/entrain/internal/testbed"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/vec"
)

// Sample compares the server's world with a client's picture, at one instant.
type Sample struct {
	Time  time.Duration
	Body  physics.Body // as the server has it
	Drawn vec.Pose
	Own   bool // the client's player controls it
}

// Interval is a tenth of a second, as the first player had it. All but the
// processor's times follow from the seed.
type Interval struct {
	End time.Duration
	// Error is the farthest, in metres, that a body which the player does not control was drawn from where the server had it.
	Error       float64
	Corrections int
	// Rollback is the deepest one.
	Rollback time.Duration
	// Inputs counts those that came to show, and InputLatency is their mean. Likewise for those that reached the server.
	Inputs, ServerInputs             int
	InputLatency, ServerInputLatency time.Duration
	DownBytes, UpBytes               uint64
	ServerCPU, ClientCPU             time.Duration
}

const (
	intervalLength = 100 * time.Millisecond
	// stillSpeed, in m/s, is that below which a body does not count towards the mean error.
	stillSpeed = 0.05
	// lostAfter is how long an input is looked for: one that another overtook on the same tick never acts.
	lostAfter = 3 * time.Second
)

// viewer looks over the first player's shoulder.
type viewer struct {
	bed     *testbed.Bed
	observe func(Sample) error
	done    bool

	changes []change
	wanted  map[physics.BodyID]any

	errorSum, errorMost float64
	errorCount          int
	total, interval     latencies
	current             Interval
	rollbacks           int
	before              client.Stats // as the interval began
	serverCPU, ownCPU   time.Duration
}

// change is an input on its way.
type change struct {
	body  physics.BodyID
	input any
	made  time.Duration
	acted physics.Tick // the tick after the one in which the server used it; 0 until then
	shown bool
}

type latencies struct {
	shown, acted       int
	toScreen, toServer time.Duration // sums
}

// framed follows each advance of the client.
func (v *viewer) framed() {
	first := v.bed.Nodes[0]
	if v.done || first.Match() == nil {
		return
	}
	stats := first.Stats()
	if stats.Rollbacks != v.rollbacks {
		v.rollbacks, v.current.Rollback = stats.Rollbacks, max(v.current.Rollback, v.span(stats.RollbackDepth))
	}
	for _, control := range first.Controls() {
		if last, known := v.wanted[control.Body]; known && last != control.Input {
			v.changes = append(v.changes, change{body: control.Body, input: control.Input, made: v.bed.Now})
		} else if v.wanted == nil {
			v.wanted = map[physics.BodyID]any{}
		}
		v.wanted[control.Body] = control.Input
	}
	for i := range v.changes {
		c := &v.changes[i]
		arrived := c.acted > 0 && stats.Confirmed >= c.acted
		if first.Simulates(c.body) {
			arrived = c.heldIn((*sim.Match)(first.Match()))
		}
		if arrived && !c.shown {
			c.shown = true
			v.interval.shown++
			v.interval.toScreen += v.bed.Now - c.made
		}
	}
	v.changes = slices.DeleteFunc(v.changes, func(c change) bool { return c.shown && c.acted > 0 || v.bed.Now-c.made > lostAfter })
}

func (c *change) heldIn(match *sim.Match) bool {
	seat, ok := match.Seat(c.body)
	return ok && match.Rules().Parts()[seat.Scheme].Layout.UnpackAny(seat.Input) == c.input
}

// ticked follows each of the server's ticks.
func (v *viewer) ticked() error {
	first, server := v.bed.Nodes[0], (*sim.Match)(v.bed.Sector.Match())
	for i := range v.changes {
		if c := &v.changes[i]; c.acted == 0 && c.heldIn(server) {
			c.acted = server.Tick()
			v.interval.acted++
			v.interval.toServer += v.bed.Now - c.made
		}
	}
	if first.Suspended {
		return nil
	}
	first.Frame()
	for body := range server.World().Bodies() {
		if body.Motion == physics.Static {
			continue
		}
		drawn, ok := first.Drawn(body.ID)
		if !ok {
			continue
		}
		seat, seated := server.Seat(body.ID)
		sample := Sample{v.span(server.Tick()), body, drawn, seated && seat.Player == uint16(first.Player())}
		if v.note(&sample); v.observe != nil {
			if err := v.observe(sample); err != nil {
				return err
			}
		}
	}
	return nil
}

func (v *viewer) note(s *Sample) {
	if s.Own {
		return // it is drawn ahead of the server on purpose
	}
	gap := float64(s.Drawn.Position.Sub(s.Body.Position).Len())
	v.errorMost, v.current.Error = max(v.errorMost, gap), max(v.current.Error, gap)
	if s.Body.Velocity.Len() > stillSpeed {
		v.errorSum += gap
		v.errorCount++
	}
}

func (v *viewer) span(ticks physics.Tick) time.Duration {
	return time.Duration(ticks) * time.Second / time.Duration(v.bed.Sector.Match().World().Settings().TickRate)
}

func (v *viewer) endInterval() Interval {
	first, i, l := v.bed.Nodes[0], v.current, v.takeLatencies()
	stats := first.Stats()
	i.End, i.Corrections = v.bed.Now, stats.Corrections-v.before.Corrections
	i.Inputs, i.InputLatency = l.shown, l.toScreen/time.Duration(max(l.shown, 1))
	i.ServerInputs, i.ServerInputLatency = l.acted, l.toServer/time.Duration(max(l.acted, 1))
	i.DownBytes, i.UpBytes = stats.BytesReceived-v.before.BytesReceived, stats.BytesSent-v.before.BytesSent
	i.ServerCPU, i.ClientCPU = v.bed.Work-v.serverCPU, first.Work-v.ownCPU
	v.current, v.before, v.serverCPU, v.ownCPU = Interval{}, stats, v.bed.Work, first.Work
	return i
}

// takeLatencies moves those of the interval into the total.
func (v *viewer) takeLatencies() latencies {
	l, t := v.interval, v.total
	v.interval, v.total = latencies{}, latencies{t.shown + l.shown, t.acted + l.acted, t.toScreen + l.toScreen, t.toServer + l.toServer}
	return l
}

func (v *viewer) summarise(r *Result) {
	v.takeLatencies()
	r.MeanError, r.MaxError = ratio(v.errorSum, float64(v.errorCount)), v.errorMost
	r.InputSeconds = ratio(v.total.toScreen.Seconds(), float64(v.total.shown))
	r.ServerInputSeconds = ratio(v.total.toServer.Seconds(), float64(v.total.acted))
}
