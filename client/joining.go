package client

import (
	"fmt"
	"strings"
	"time"
	"unicode"

	"github.com/entrain/entrain/game"
	"github.com/entrain/entrain/internal/rollback"
	"github.com/entrain/entrain/internal/sim"
	"github.com/entrain/entrain/internal/wire"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/scene"
)

// eventSlack is how far a rollback may move an event without making it another.
const eventSlack = 250 * time.Millisecond

func (c *Client) greet(now time.Duration) error {
	if err := c.queue(&wire.Hello{Simulation: physics.SimulationVersion, Sector: c.config.Sector}); err != nil {
		return err
	}
	if c.offer != nil && (c.stage != nil || c.config.Light) {
		return c.join(now) // saves a round trip, if the sector is as it was
	}
	return nil
}

// handle acts on a reliable message from the server. An error closes the client.
func (c *Client) handle(now time.Duration, message wire.Message) error {
	s := &c.session
	switch m := message.(type) {
	case *wire.Refusal:
		return fmt.Errorf("the server refused: %s", printable(m.Reason))
	case *wire.Offer:
		if s.uplink == nil {
			return c.consider(now, m)
		}
	case *wire.Scene:
		if s.downloading {
			stage, err := sim.DecodeStage(m.Data, c.offer.SceneHash, c.rules)
			if err != nil {
				return err
			}
			c.stage, s.downloading = stage, false
			return c.join(now)
		}
	case *wire.Welcome:
		if s.joining && s.uplink == nil {
			c.welcome(now, m)
			return nil
		}
	case *wire.Keyframe:
		if s.uplink != nil {
			return c.start(m)
		}
	case *wire.Seats:
		if s.uplink != nil && c.config.Light {
			c.inputs.told = m.Seats
			return nil
		}
	case *wire.Custom:
		if s.uplink != nil {
			return c.custom(m)
		}
	}
	return fmt.Errorf("the server sent a %T out of turn", message)
}

// consider checks that this program can play in the offered sector, and finds its scene.
func (c *Client) consider(now time.Duration, offer *wire.Offer) error {
	rules, err := sim.Lookup(offer.Game, offer.GameVersion)
	if err != nil {
		return fmt.Errorf("sector %q needs every client to run its game, but %w", offer.Sector, err)
	}
	if rules.Fingerprint() != offer.Fingerprint {
		return fmt.Errorf("the server's version %d of the game %q has other types than this program's; rebuild both from one source",
			offer.GameVersion, offer.Game)
	}
	sameScene := c.offer != nil && c.offer.SceneHash == offer.SceneHash
	c.offer, c.rules, c.timing = offer, rules, rollback.NewTiming(offer.TickRate, offer.LateWindow)
	c.announcer.Slack = c.timing.Rate.Ticks(eventSlack)
	if sameScene && c.session.joining {
		if c.stage != nil {
			c.stage = c.stage.With(rules)
		}
		return nil
	}
	c.session.joining = false
	if !c.config.Light {
		if c.stage = builtIn(offer, rules); c.stage == nil {
			c.session.downloading = true
			return c.queue(&wire.SceneRequest{})
		}
	}
	return c.join(now)
}

// builtIn returns the offered scene, if this program has the very same.
func builtIn(offer *wire.Offer, rules *sim.Rules) *sim.Stage {
	sc, ok := scene.Lookup(offer.Scene)
	if !ok {
		return nil
	}
	sc.Physics.TickRate = offer.TickRate
	stage, err := sim.NewStage(sc, rules)
	if err != nil {
		return nil
	}
	if _, hash := stage.Encode(); hash != offer.SceneHash {
		return nil
	}
	return stage
}

func (c *Client) join(now time.Duration) error {
	c.session.joining, c.session.joinedAt = true, now
	return c.queue(&wire.Join{
		Name: c.config.Name, Light: c.config.Light, SceneHash: c.offer.SceneHash, Resume: c.player != 0, Token: c.token,
	})
}

func (c *Client) welcome(now time.Duration, m *wire.Welcome) {
	if m.Token != c.token { // a new player, perhaps in another match altogether
		c.follower, c.inputs = nil, inputs{}
		c.announcer.Abandon()
	}
	c.player, c.token = game.PlayerID(m.Player), m.Token
	c.session.uplink = rollback.NewUplink(c.timing, c.session.joinedAt, now, m.Time)
	c.session.uplink.Repeats = c.config.Repeats
}

// start takes a keyframe, at a join or for a repair.
func (c *Client) start(k *wire.Keyframe) error {
	s := &c.session
	if c.config.Light {
		c.status = Playing
	} else {
		follower, err := rollback.NewFollower(c.stage, c.timing, k, s.uplink.Unacked())
		if err != nil {
			return fmt.Errorf("the server sent a %w", err)
		}
		c.follower = follower
		c.announcer.Rewound(0)
		c.picture.replaced = true
	}
	if s.repairing {
		c.stats.Repairs++
	}
	if !s.started {
		s.uplink.Clock.Settle()
	}
	s.uplink.Follow(k)
	s.started, s.repairing = true, false
	return nil
}

// printable keeps a server's words from steering a terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) {
			return r
		}
		return unicode.ReplacementChar
	}, text)
}
