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

// maxStampLead is how far past the present an input's tick may be. One that is further is sent again, since the
// server may have refused it. That happens when the clock was set from a round trip that spanned an outage.
const maxStampLead = 2 * time.Second

// analogLimit is the rate for small changes of analogue values, which a stick makes without end.
var analogLimit = clock.Limit{Interval: time.Second / 15, Burst: 4}

// Control is a body that the client's player controls.
type Control struct {
	Body   physics.BodyID
	Scheme string
	// Input is what was last set, as it will act: a value of the scheme's type.
	Input any
}

// inputs holds the player's inputs until they are sent.
type inputs struct {
	pending          []pendingInput
	lightControllers []match.Controller // a light client has no match to read them from
	changed          bool               // something was set since the last Advance
	rate             clock.Bucket
}

// pendingInput is the input for one controller.
type pendingInput struct {
	body       physics.BodyID
	number     uint8
	scheme     uint8
	wanted     string
	queue      []string // changes not yet sent, ending with wanted
	sent       string
	nextTick   physics.Tick
	analogRate clock.Bucket
}

// Controls returns the bodies that the player controls now.
func (c *Client) Controls() []Control {
	var controls []Control
	for _, controller := range c.controllers() {
		if scheme, ok := c.scheme(controller); ok {
			controls = append(controls, Control{controller.Body, scheme.Name, scheme.Layout.UnpackAny(c.inputs.pendingFor(controller).wanted)})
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
	controller, scheme, ok := c.controllerOf(body)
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
	p := c.inputs.pendingFor(controller)
	if data == p.wanted {
		return nil
	}
	if n := len(p.queue); n == maxQueued || n > 0 && (c.status != Playing || scheme.Layout.Similar(p.wanted, data)) {
		p.queue = p.queue[:n-1]
	}
	p.wanted = data
	p.queue = append(p.queue, data)
	c.inputs.changed = c.status == Playing
	return nil
}

// controllers returns a list that holds the player's controllers; scheme tells which those are.
func (c *Client) controllers() []match.Controller {
	if c.match == nil {
		return c.inputs.lightControllers
	}
	return c.match.Controllers()
}

func (c *Client) scheme(controller match.Controller) (*match.Part, bool) {
	if !c.config.Light && controller.Player != uint16(c.player) {
		return nil, false
	}
	return c.rules.Part(int(controller.Scheme), match.Scheme)
}

func (c *Client) controllerOf(body physics.BodyID) (match.Controller, *match.Part, bool) {
	for _, controller := range c.controllers() {
		if controller.Body == body {
			scheme, ok := c.scheme(controller)
			return controller, scheme, ok
		}
	}
	return match.Controller{}, nil, false
}

func (in *inputs) pendingFor(controller match.Controller) *pendingInput {
	for i := range in.pending {
		if p := &in.pending[i]; p.body == controller.Body && p.number == controller.Number {
			return p
		}
	}
	fresh := pendingInput{body: controller.Body, number: controller.Number, scheme: controller.Scheme}
	// The rules may give a player the body that they had, as after a restart. A key that is held stays held.
	for i, old := range in.pending {
		if old.body == controller.Body && old.scheme == controller.Scheme && old.wanted != "" {
			fresh.wanted = old.wanted
			fresh.queue = []string{old.wanted}
			in.pending[i] = fresh
			return &in.pending[i]
		}
	}
	in.pending = append(in.pending, fresh)
	return &in.pending[len(in.pending)-1]
}

// forgetSent makes every input go again, on a new connection.
func (in *inputs) forgetSent() {
	for i := range in.pending {
		p := &in.pending[i]
		p.queue = append(p.queue[:0], p.wanted)
		p.nextTick = 0
	}
	in.changed = false
}

// stampInputs gives the waiting changes their ticks, from first on, applies them, and sends them.
func (c *Client) stampInputs(now time.Duration, first physics.Tick) {
	in, outbox, netcode := &c.inputs, c.conn.outbox, c.conn.netcode
	in.changed = false
	in.pending = slices.DeleteFunc(in.pending, func(p pendingInput) bool {
		controller, _, ok := c.controllerOf(p.body)
		return !ok || controller.Scheme != p.scheme || controller.Number != p.number && p.wanted == ""
	})
	first = max(first, netcode.FirstOpenTick())
	for _, controller := range c.controllers() {
		scheme, ok := c.scheme(controller)
		if !ok {
			continue
		}
		p := in.pendingFor(controller)
		clockWasAhead := p.nextTick > first+c.rate.Ticks(maxStampLead)
		if clockWasAhead {
			p.nextTick = 0
		}
		if len(p.queue) == 0 && (clockWasAhead || netcode.InputDiffers(controller, p.wanted)) {
			p.queue = append(p.queue, p.wanted)
		}
		for len(p.queue) > 0 && !outbox.Full() {
			next := p.queue[0]
			analog := len(p.queue) == 1 && next != "" && scheme.Layout.Similar(p.sent, next)
			if analog && !p.analogRate.Take(now, analogLimit) || !in.rate.Take(now, wire.InputLimit) {
				break
			}
			e := match.Entry{Tick: max(first, p.nextTick), Kind: match.Input, Player: uint16(c.player), Index: controller.Number, Data: next}
			p.queue = slices.Delete(p.queue, 0, 1)
			p.sent = next
			p.nextTick = e.Tick + 1
			c.stats.InputChanges++
			outbox.Queue(now, e)
			netcode.PredictInput(e)
		}
	}
}
