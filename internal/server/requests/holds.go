package requests

import (
	"slices"

	"github.com/entrain/entrain/internal/match"
	"github.com/entrain/entrain/manager"
	"github.com/entrain/entrain/physics"
)

// scopedHold is a grab or a flight that is allowed only while its body stays in the command's scope.
type scopedHold struct {
	command *match.Command
	tick    physics.Tick // of the command
}

// maxFreeReleases is one for a grab and one for a flight.
const maxFreeReleases = 2

// noteHold follows the queueing of a grab or a flight.
func (c *Client) noteHold(cmd *match.Command, tick physics.Tick) {
	p := c.conn.Player()
	if p == nil {
		return
	}
	c.caller.freeReleases = min(c.caller.freeReleases+1, maxFreeReleases)
	p.hasHeld = true
	p.holds = slices.DeleteFunc(p.holds, func(h scopedHold) bool { return h.command.Request.Body == cmd.Request.Body })
	if cmd.Scope != "" {
		p.holds = append(p.holds, scopedHold{cmd, tick})
	}
}

func (h scopedHold) outOfScope(m *match.Match) bool {
	body := h.command.Request.Body
	if h.command.Scope == manager.Loose { // a flight itself makes a body kinematic, so only control counts
		_, controlled := m.Controller(body)
		return controlled
	}
	return !m.InScope(h.command, body, h.command.Scope)
}

// ReleaseOutOfScope releases the bodies that the client's player may no longer hold, such as a car that someone has boarded.
func (c *Client) ReleaseOutOfScope() {
	m, p := c.manager, c.conn.Player()
	if p == nil {
		return
	}
	p.holds = slices.DeleteFunc(p.holds, func(h scopedHold) bool {
		body := h.command.Request.Body
		if m.match().Holder(body) != h.command.Player {
			return h.tick < m.sector.FirstOpenTick() // until then the command may yet succeed
		}
		if !h.outOfScope(m.match()) {
			return false
		}
		release := c.newCommand(manager.Request{Action: manager.Release, Body: body})
		req := &request{action: manager.Release, from: p.Player, summary: summarize(release.Request)}
		return m.queue(req, release) == nil
	})
}
