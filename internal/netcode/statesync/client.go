package statesync

import (
	"cmp"
	"fmt"
	"time"

	"github.com/entrain/entrain/internal/match"
	"github.com/entrain/entrain/internal/netcode/clock"
	"github.com/entrain/entrain/internal/netcode/mode"
	"github.com/entrain/entrain/internal/netcode/wire"
	"github.com/entrain/entrain/physics"
)

// Client is the [mode.Client] of the authoritative and relay modes.
type Client struct {
	*Replica
	config mode.ClientConfig

	subscribed wire.Subscription // as the server has it
	fastLink   bool              // the round trip is too short to need prediction
}

// NewClient starts the client's half of a connection. It keeps settings, and follows changes to them.
func NewClient(config mode.ClientConfig, settings *ClientSettings) (*Client, error) {
	policy := newClientPolicy(config.Offer.Mode)
	repeats, extraLead := policy.inputTiming(config.Repeats)
	outbox := config.NewOutbox(clock.Policy{Samples: 64, OnTime: 0.97, ExtraLead: extraLead}, repeats)
	replica, err := newReplica(config, settings, policy, outbox)
	if err != nil {
		return nil, err
	}
	c := &Client{Replica: replica, config: config}
	if config.Nearby {
		c.subscribed.Prediction = wire.PredictNearby
	}
	if err := c.subscribe(); err != nil {
		return nil, err
	}
	return c, nil
}

// Outbox returns the connection's outbox.
func (c *Client) Outbox() *mode.Outbox { return c.outbox }

// FirstOpenTick is 0: the server takes a late input as it arrives.
func (c *Client) FirstOpenTick() physics.Tick { return 0 }

// InputDiffers is false: the client does not see the server's inputs.
func (c *Client) InputDiffers(match.Controller, string) bool { return false }

// Handle takes an assignment, a frame or a reliable update.
func (c *Client) Handle(message wire.Message) (handled bool, err error) {
	switch m := message.(type) {
	case *wire.Assignment:
		c.receiveAssignment(m)
	case *wire.Frame:
		frames := &c.exact.frames
		if err := frames.addFrame(frames.count(m.Number), m.Data); err != nil {
			return true, fmt.Errorf("the server sent too much: %w", err)
		}
	case *wire.ReliableUpdate:
		for _, e := range m.Events {
			if part, ok := c.config.Rules.Part(int(e.Part), match.EventType); ok {
				c.config.Events.Final(match.Event{Tick: e.Tick, Part: part, Data: e.Data})
			}
		}
		if err := c.receiveReliable(m); err != nil {
			return true, fmt.Errorf("the server sent too much: %w", err)
		}
	default:
		return false, nil
	}
	return true, nil
}

// Advance applies the server's updates, and predicts up to the present.
func (c *Client) Advance(now time.Duration, times clock.Times) error {
	if err := c.subscribe(); err != nil {
		return err
	}
	c.started = true
	host := c.config.Host
	host.SetMatch(c.match)
	if c.match == nil {
		if tick, found := c.exact.frames.discard(); found {
			c.exact.confirmed = tick
		}
		c.recordProgress()
		return nil
	}
	if err := c.confirm(c.config.Observer); err != nil {
		return fmt.Errorf("the server sent a bad frame: %w", err)
	}
	c.recordProgress()
	present, rerun := c.predict(times, c.config.Observer)
	host.Render(now, present, times)
	c.stats.RecordRollback(rerun)
	return c.reportChecks()
}

func (c *Client) recordProgress() {
	x := &c.exact
	c.stats.Confirmed = max(c.complete, x.confirmed)
	c.stats.Updated = max(c.tick, x.confirmed)
	if x.active {
		c.stats.Confirmed = x.confirmed
	}
}

// reportChecks tells the program and the server of failed checks.
func (c *Client) reportChecks() (err error) {
	x := &c.exact
	for _, tick := range x.alarms {
		c.config.Host.Desynced(tick)
	}
	for _, m := range x.messages {
		err = cmp.Or(err, c.config.Host.Queue(m))
	}
	x.alarms = nil
	x.messages = nil
	return err
}

// subscribe tells the server what the settings now need, if that has changed.
func (c *Client) subscribe() error {
	limit := c.policy.predictAbove(c.ClientSettings)
	if !c.fastLink { // hysteresis, so that prediction does not flicker
		limit -= limit / 5
	}
	c.fastLink = c.outbox.Clock.RoundTrip() < limit

	wanted := wire.Subscription{Detail: uint8(c.detail()), HasViewpoint: c.HasViewpoint, Viewpoint: c.Viewpoint}
	if !c.fastLink {
		wanted.Prediction = c.Wanted()
	}
	if wanted == c.subscribed {
		return nil
	}
	c.subscribed = wanted
	return c.config.Host.Queue(&wanted)
}
