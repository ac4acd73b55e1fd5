package requests

import (
	"cmp"
	"fmt"
	"time"

	"github.com/entrain/entrain/internal/match"
	"github.com/entrain/entrain/internal/match/property"
	"github.com/entrain/entrain/internal/netcode/clock"
	"github.com/entrain/entrain/manager"
)

// Quotas bound what one client asks for. workload.go bounds all clients together.

// motionLimit is the rate of drags and flight, which come continuously and count against no quota.
var motionLimit = clock.Limit{Interval: time.Second / 30, Burst: 60}

// withDefaults fills in the defaults that [manager.Quota] documents.
func withDefaults(q manager.Quota) manager.Quota {
	q.Requests = cmp.Or(q.Requests, 10)
	q.Spawns = cmp.Or(q.Spawns, 16)
	q.Size = cmp.Or(q.Size, 4)
	q.Mass = cmp.Or(q.Mass, 5000)
	q.Force = cmp.Or(q.Force, 5000)
	q.Impulse = cmp.Or(q.Impulse, 1000)
	q.GuestSpawns = cmp.Or(q.GuestSpawns, max(1000, q.Spawns))
	return q
}

func (c *Client) quota() manager.Quota {
	if c.isSuperuser() {
		return manager.MaxQuota()
	}
	return c.manager.access.Quota
}

// limitRate counts a request, or refuses it as one too many.
func (c *Client) limitRate(now time.Duration, action manager.Action) error {
	rate := c.quota().Requests
	allowed := true
	switch {
	case action == manager.Drag || action == manager.Fly:
		allowed = c.caller.motionRate.Take(now, motionLimit)
	case action == manager.Release && c.caller.freeReleases > 0:
		c.caller.freeReleases--
	default:
		allowed = c.caller.requestRate.Take(now, clock.Limit{Interval: time.Second / time.Duration(rate), Burst: 2 * rate})
	}
	if !allowed {
		return fmt.Errorf("too many requests: the quota is %d a second", rate)
	}
	return nil
}

// applyQuota checks what can be checked now. It sets the command's Limit for what depends on the world at its tick.
func (c *Client) applyQuota(cmd *match.Command) error {
	quota := c.quota()
	switch cmd.Request.Action {
	case manager.Impulse, manager.Release:
		cmd.Limit = quota.Impulse
	case manager.Force, manager.AddForce, manager.Grab:
		cmd.Limit = quota.Force
	case manager.Spawn:
		cmd.Limit = float32(quota.Spawns)
		return c.manager.checkSpawn(&cmd.Request, quota)
	case manager.Edit:
		return c.manager.checkEdit(&cmd.Request, quota)
	}
	return nil
}

func (m *Manager) checkEdit(r *manager.Request, quota manager.Quota) error {
	value, err := property.Decode[float32](r.Value)
	if err != nil {
		return nil //nolint:nilerr // the match says what is wrong with a value
	}
	switch r.Path {
	case "mass":
		return checkMass(value, quota)
	case "static_friction":
		// A lower one would be granted, and have no effect.
		sliding, _ := property.Find("friction")
		def, _ := m.world().Def(r.Body)
		if least := sliding.Get(&property.Body{Def: def}).(float32); value < least {
			return fmt.Errorf("static_friction cannot be less than friction, which is %v", least)
		}
	}
	return nil
}

func checkMass(mass float32, quota manager.Quota) error {
	if mass > quota.Mass {
		return fmt.Errorf("the mass is %v kg, and the quota is %v", mass, quota.Mass)
	}
	return nil
}
