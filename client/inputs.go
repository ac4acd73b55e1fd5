package client

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/entrain/entrain/internal/match"
	"github.com/entrain/entrain/internal/netcode/clock"
	"github.com/entrain/entrain/internal/netcode/wire"
	"github.com/entrain/entrain/physics"
)

// maxQueued bounds the changes waiting for one body; past it, the last is replaced.
const maxQueued = 16

// driftLimit is the rate for small changes of analogue values, which a stick makes without end.
var driftLimit = clock.Limit{Interval: time.Second / 15, Burst: 4}

// Control is a body that the client's player controls.
type Control struct {
	Body   physics.BodyID
	Scheme string
	// Input is what was last set, as it will act: a value of the scheme's type.
	Input any
}

// inputs is what the player wants, on its way into the stream.
type inputs struct {
	wishes []wish
	told   []match.Seat // a light client's seats
	fresh  bool         // something was set since the last Advance
	rate   clock.Bucket
}

// wish follows the input for one seat.
type wish struct {
	body     physics.BodyID
	number   uint8
	scheme   uint8
	wanted   string
	queue    []string // changes not yet sent, ending with wanted
	sent     string
	nextTick physics.Tick
	drift    clock.Bucket
}

// Controls returns the bodies that the player controls now.
func (c *Client) Controls() []Control {
	var controls []Control
	for _, seat := range c.seats() {
		if scheme, ok := c.scheme(seat); ok {
			controls = append(controls, Control{seat.Body, scheme.Name, scheme.Layout.UnpackAny(c.inputs.wishFor(seat).wanted)})
		}
	}
	return controls
}

// SetInput says what the player intends for a body, from the next Advance until
// it is set again. The input has the type of the body's scheme, or is that as a
// json.RawMessage. Setting the same input again costs nothing, and a press is
// never lost, however soon it is released.
func (c *Client) SetInput(body physics.BodyID, input any) error {
	if c.err != nil {
		return c.err
	}
	seat, scheme, ok := c.seatOf(body)
	if !ok {
		return fmt.Errorf("player %d does not control body %d", c.player, body)
	}
	if text, ok := input.(json.RawMessage); ok {
		var err error
		input, err = scheme.FromJSON(text)
		if err != nil {
			return err
		}
	}
	data, err := scheme.Layout.PackAny(input)
	if err != nil {
		return fmt.Errorf("control scheme %q: %w", scheme.Name, err)
	}
	w := c.inputs.wishFor(seat)
	if data == w.wanted {
		return nil
	}
	if n := len(w.queue); n == maxQueued || n > 0 && (c.status != Playing || scheme.Layout.Similar(w.wanted, data)) {
		w.queue = w.queue[:n-1]
	}
	w.wanted, w.queue, c.inputs.fresh = data, append(w.queue, data), c.status == Playing
	return nil
}

// seats returns a list that holds the player's seats; scheme tells which those are.
func (c *Client) seats() []match.Seat {
	if c.match == nil {
		return c.inputs.told
	}
	return c.match.Seats()
}

func (c *Client) scheme(seat match.Seat) (*match.Part, bool) {
	if !c.config.Light && seat.Player != uint16(c.player) {
		return nil, false
	}
	return c.rules.Part(int(seat.Scheme), match.Scheme)
}

func (c *Client) seatOf(body physics.BodyID) (match.Seat, *match.Part, bool) {
	for _, seat := range c.seats() {
		if seat.Body == body {
			scheme, ok := c.scheme(seat)
			return seat, scheme, ok
		}
	}
	return match.Seat{}, nil, false
}

func (in *inputs) wishFor(seat match.Seat) *wish {
	for i := range in.wishes {
		if w := &in.wishes[i]; w.body == seat.Body && w.number == seat.Number {
			return w
		}
	}
	fresh := wish{body: seat.Body, number: seat.Number, scheme: seat.Scheme}
	// The rules may give a player the body that they had, as after a restart. A key that is held stays held.
	for i, old := range in.wishes {
		if old.body == seat.Body && old.scheme == seat.Scheme && old.wanted != "" {
			fresh.wanted, fresh.queue = old.wanted, []string{old.wanted}
			in.wishes[i] = fresh
			return &in.wishes[i]
		}
	}
	in.wishes = append(in.wishes, fresh)
	return &in.wishes[len(in.wishes)-1]
}

// forgetSent makes every wish go again, on a new connection.
func (in *inputs) forgetSent() {
	for i := range in.wishes {
		w := &in.wishes[i]
		w.queue, w.nextTick = append(w.queue[:0], w.wanted), 0
	}
	in.fresh = false
}

// stampInputs gives the waiting changes their ticks, from first on, applies them, and sends them.
func (c *Client) stampInputs(now time.Duration, first physics.Tick) {
	in, outbox, follower := &c.inputs, c.session.outbox, c.session.follower
	in.fresh = false
	in.wishes = slices.DeleteFunc(in.wishes, func(w wish) bool {
		seat, _, ok := c.seatOf(w.body)
		return !ok || seat.Scheme != w.scheme || seat.Number != w.number && w.wanted == ""
	})
	first = max(first, follower.open())
	for _, seat := range c.seats() {
		scheme, ok := c.scheme(seat)
		if !ok {
			continue
		}
		w := in.wishFor(seat)
		if len(w.queue) == 0 && follower.overrides(seat, w.wanted) {
			w.queue = append(w.queue, w.wanted)
		}
		for len(w.queue) > 0 && !outbox.Full() {
			next := w.queue[0]
			drifting := len(w.queue) == 1 && next != "" && scheme.Layout.Similar(w.sent, next)
			if drifting && !w.drift.Take(now, driftLimit) || !in.rate.Take(now, wire.InputLimit) {
				break
			}
			e := match.Entry{Tick: max(first, w.nextTick), Kind: match.Input, Player: uint16(c.player), Index: seat.Number, Data: next}
			w.queue, w.sent, w.nextTick = slices.Delete(w.queue, 0, 1), next, e.Tick+1
			c.stats.InputChanges++
			outbox.Queue(now, e)
			follower.guess(e)
		}
	}
}
