package sector

import (
	"slices"
	"time"

	"github.com/entrain/entrain/internal/match"
	"github.com/entrain/entrain/manager"
)

const (
	// defaultGuestSpawns is how many bodies a sector keeps for all guests together.
	defaultGuestSpawns = 1000
	// consoleGrace is how long the spawns of someone who is not playing stay theirs after their
	// connection ends. It covers a reconnection, or the next few ctl commands.
	consoleGrace = 30 * time.Second
)

// consoleExit is the end of a connection whose caller has spawned bodies while not playing.
type consoleExit struct {
	caller *caller
	at     time.Duration
}

// completeSpawn says in an order what is to become of its body, and how it may be named.
func (ses *session) completeSpawn(o *match.Command) {
	o.Lifetime = ses.spawnLifetime(o)
	o.ShareName = ses.onlyHiddenHave(o.Request.Name)
	if o.TokenName == "" && o.Lifetime == match.Kept {
		o.GuestLimit = ses.quota().GuestSpawns
	}
	if o.Console != 0 {
		ses.caller.hasSpawned = true
	}
}

// spawnLifetime is temporary if rules allow a spawn, and each of them says so.
func (ses *session) spawnLifetime(o *match.Command) match.Lifetime {
	lifetime := match.Kept
	switch {
	case ses.superuser() && o.TokenName != "":
		return match.Protected
	case ses.superuser():
		return lifetime
	}
	for _, rule := range ses.sector.desk.access.Rules {
		if !slices.Contains(rule.Allow, manager.Spawn) || !ses.bindsMe(rule) || !ses.covers(rule, o) {
			continue
		}
		if !rule.Temporary {
			return match.Kept
		}
		lifetime = match.Temporary
	}
	return lifetime
}

// expireConsoles tells the match of the consoles that have not come back in time.
func (s *Sector) expireConsoles(now time.Duration) {
	d := &s.desk
	for ; len(d.exits) > 0 && now-d.exits[0].at >= consoleGrace; d.exits = d.exits[1:] {
		c := d.exits[0].caller
		if c.session == nil && c.leftAt == d.exits[0].at {
			c.hasSpawned = false
			s.addEntry(match.ConsoleLeft(c.number))
		}
	}
}
