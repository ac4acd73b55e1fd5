package requests

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/entrain/entrain/internal/geom"
	"github.com/entrain/entrain/internal/match"
	"github.com/entrain/entrain/manager"
	"github.com/entrain/entrain/physics"
)

// These limits bound the work that all clients together can cause. Superusers are exempt from all but maxUnsaved.
const (
	maxUnsaved         = 4096 // commands that wait for a store which is not saving
	maxCommandsPerTick = 128
	maxCopiedParts     = 32
	maxSmallSpawns     = 200

	readShare = 10                     // reads and watches may take 1/readShare of a sector's time
	readBurst = 500 * time.Millisecond // over which that is averaged
)

var errBusy = errors.New("the sector is busy with other requests; ask again shortly")

// limitWorkload refuses a command that the sector cannot afford.
func (c *Client) limitWorkload(cmd *match.Command) error {
	m, r := c.manager, &cmd.Request
	switch {
	case r.Action == manager.Drag || r.Action == manager.Fly || r.Action == manager.Release:
		return nil
	case m.waitsForSave && len(m.pending)+len(m.unsaved) >= maxUnsaved:
		return fmt.Errorf("the server cannot save just now, and %d changes are waiting; try again later", maxUnsaved)
	case c.isSuperuser():
		return nil
	case m.pendingOn(m.sector.NextEntryTick()) >= maxCommandsPerTick:
		return errBusy
	case r.Action != manager.Spawn:
		return nil
	}
	cmd.SmallLimit = maxSmallSpawns
	if _, overloaded := m.sector.Load(); overloaded {
		return errors.New("the sector is overloaded, and takes no spawns until it has recovered")
	}
	if original, ok := m.world().Body(r.Body); ok {
		collider := (*geom.Shape)(original.Shape)
		if original.Motion == physics.Dynamic {
			collider = collider.Decomposed()
		}
		if parts := len(collider.Parts()); parts > maxCopiedParts {
			return fmt.Errorf("the body has %d parts, and a copy may have %d", parts, maxCopiedParts)
		}
	}
	return nil
}

// pendingBefore counts the pending commands for ticks before one.
func (m *Manager) pendingBefore(tick physics.Tick) int {
	n, _ := slices.BinarySearchFunc(m.pending, tick, func(req *request, tick physics.Tick) int { return cmp.Compare(req.answer.Tick, tick) })
	return n
}

func (m *Manager) pendingOn(tick physics.Tick) int {
	return m.pendingBefore(tick+1) - m.pendingBefore(tick)
}

// StopCostlySpawns makes the spawned bodies that slow the sector static, or removes them if they
// are temporary, and returns their number. One that is static already becomes a sensor.
// Call it after each new tick; its commands act on the next.
func (m *Manager) StopCostlySpawns() int {
	costly := m.spawnCost.Measure(m.match())
	tick := m.match().Tick()
	for _, body := range costly {
		r := manager.Request{Action: manager.SetState, Body: body, Path: "motion", Value: []byte(`"static"`)}
		if m.match().IsTemporary(body) {
			r = manager.Request{Action: manager.Remove, Body: body}
		} else if state, _ := m.world().Body(body); state.Motion == physics.Static {
			r.Path, r.Value = "sensor", []byte("true")
		}
		entry, _ := (&match.Command{Request: r}).Entry() // it is far within the size limit
		m.sector.AddEntryNow(entry)
		req := &request{action: r.Action, summary: summarize(r), answer: manager.Answer{Tick: tick}, queued: true}
		m.pending = slices.Insert(m.pending, m.pendingBefore(tick+1), req)
	}
	return len(costly)
}

// hasReadTime reports whether there is time for a client's reads and watches. Once the sector's
// share is spent, only those who have used less than an equal part of it go on.
func (c *Client) hasReadTime(now time.Duration) bool {
	return c.manager.readsPaidAt-now < readBurst || now >= c.readsPaidAt || c.isSuperuser()
}

// chargeRead accounts for a read. Began is the stopwatch's reading at its start.
func (c *Client) chargeRead(now, began time.Duration) {
	m := c.manager
	cost := readShare * (m.config.Stopwatch() - began)
	connections, _ := m.sector.Load()
	m.readsPaidAt = max(m.readsPaidAt, now) + cost
	c.readsPaidAt = max(c.readsPaidAt, now) + cost*time.Duration(connections)
}
