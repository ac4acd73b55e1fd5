package requests

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/entrain/entrain/internal/match"
	"github.com/entrain/entrain/internal/match/property"
	"github.com/entrain/entrain/manager"
	"github.com/entrain/entrain/vec"
)

func (m *Manager) checkSpawn(r *manager.Request, quota manager.Quota) error {
	size := cmp.Or(r.Size, vec.XYZ(1, 1, 1))
	if original, ok := m.world().Body(r.Body); ok {
		low, high := original.Shape.Bounds()
		size = high.Sub(low)
	}
	if max(size.X, size.Y, size.Z) > quota.Size {
		return fmt.Errorf("the size is %v, and the quota is %v m each way", property.Vector(size), quota.Size)
	}
	// Such a name would take over the path of another body.
	if r.Name != "" && (strings.Trim(r.Name, "#0123456789") == "" || strings.Contains(r.Name, "/")) {
		return fmt.Errorf("the name %q is a number, or has a slash", r.Name)
	}
	return checkMass(r.Mass, quota)
}

// completeSpawn sets the new body's lifetime, and whether it may share a name.
func (c *Client) completeSpawn(cmd *match.Command) {
	cmd.Lifetime = c.spawnLifetime(cmd)
	cmd.ShareName = c.onlyHiddenBodiesHave(cmd.Request.Name)
	if cmd.TokenName == "" && cmd.Lifetime == match.Kept {
		cmd.GuestLimit = c.quota().GuestSpawns
	}
	if cmd.Console != 0 {
		c.caller.spawnedAsConsole = true
	}
}

// spawnLifetime is Temporary if some rule allows the spawn, and every such rule is temporary.
func (c *Client) spawnLifetime(cmd *match.Command) match.Lifetime {
	switch {
	case c.isSuperuser() && cmd.TokenName != "":
		return match.Protected
	case c.isSuperuser():
		return match.Kept
	}
	lifetime := match.Kept
	for _, rule := range c.manager.access.Rules {
		if !slices.Contains(rule.Allow, manager.Spawn) || !c.isSubjectTo(rule) || !c.manager.covers(rule, cmd) {
			continue
		}
		if !rule.Temporary {
			return match.Kept
		}
		lifetime = match.Temporary
	}
	return lifetime
}
