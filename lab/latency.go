package lab

import (
	"maps"
	"slices"
	"time"

	"github.com/entrain/entrain/client"
	"github.com/entrain/entrain/game"
	"github.com/entrain/entrain/internal/match"
	"github.com/entrain/entrain/physics"
)

// latencyMeter measures a player's input latency. An input that is replaced in transit, as in an
// outage, is timed until its replacement is applied, however long that takes.
type latencyMeter struct {
	bodies map[physics.BodyID]*inputTrack
	sums   latencies
}

type latencies struct {
	shown, applied     int
	toScreen, toServer time.Duration // sums
}

// inputTrack follows the input of one body.
type inputTrack struct {
	requested, onClient, onServer any // as last seen
	changes                       []change
	shown, applied                int // how many of the changes, from the first
}

// change is an input that has not yet been both applied and shown.
type change struct {
	input     any
	made      time.Duration
	appliedAt physics.Tick // the tick after the one in which the server used it
}

// noteInputs finds the player's new inputs, and forgets the bodies that they have lost.
func (m *latencyMeter) noteInputs(now time.Duration, c *client.Client) {
	controls := c.Controls()
	maps.DeleteFunc(m.bodies, func(body physics.BodyID, t *inputTrack) bool {
		return t.onServer == nil && !slices.ContainsFunc(controls, func(c client.Control) bool { return c.Body == body })
	})
	for _, control := range controls {
		t := m.bodies[control.Body]
		if t == nil {
			m.bodies[control.Body] = &inputTrack{requested: control.Input}
		} else if t.requested != control.Input {
			t.requested = control.Input
			t.changes = append(t.changes, change{input: control.Input, made: now})
		}
	}
}

// watchServer times the inputs that the server has applied.
func (m *latencyMeter) watchServer(now time.Duration, server *match.Match, player game.PlayerID) {
	for body, t := range m.bodies {
		for end := t.reached(t.applied, &t.onServer, heldInput(server, player, body)); t.applied < end; t.applied++ {
			t.changes[t.applied].appliedAt = server.Tick()
			m.sums.applied++
			m.sums.toServer += now - t.changes[t.applied].made
		}
	}
}

// watchClient times the inputs that have become visible: in the client's own simulation, or else in an update.
func (m *latencyMeter) watchClient(now time.Duration, c *client.Client) {
	match := (*match.Match)(c.Match())
	updated := c.Stats().Updated
	for body, t := range m.bodies {
		end := t.shown
		switch {
		case match == nil: // a light client shows nothing
			t.shown = t.applied
			end = t.applied
		case c.Simulates(body):
			end = t.reached(t.shown, &t.onClient, heldInput(match, c.Player(), body))
		default:
			for end < t.applied && t.changes[end].appliedAt <= updated {
				end++
			}
		}
		for ; t.shown < end; t.shown++ {
			m.sums.shown++
			m.sums.toScreen += now - t.changes[t.shown].made
		}
		done := min(t.shown, t.applied)
		t.changes = t.changes[done:]
		t.shown -= done
		t.applied -= done
	}
}

// reached returns how many changes a match has applied, given the earlier count, and its input then and now.
func (t *inputTrack) reached(had int, last *any, input any) int {
	if input == *last {
		return had // a change back to this input has yet to arrive
	}
	*last = input
	return had + 1 + slices.IndexFunc(t.changes[had:], func(c change) bool { return c.input == input })
}

// heldInput returns nil unless the player controls the body.
func heldInput(match *match.Match, player game.PlayerID, body physics.BodyID) any {
	controller, ok := match.Controller(body)
	if !ok || controller.Player != uint16(player) {
		return nil
	}
	return match.Rules().Parts()[controller.Scheme].Layout.UnpackAny(controller.Input)
}

func (l latencies) since(before latencies) latencies {
	return latencies{l.shown - before.shown, l.applied - before.applied, l.toScreen - before.toScreen, l.toServer - before.toServer}
}
