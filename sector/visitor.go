package sector

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/entrain/entrain/internal/netcode/clock"
	"github.com/entrain/entrain/internal/netcode/wire"
	"github.com/entrain/entrain/manager"
)

const (
	// callerKept is how long a caller without a connection is remembered: longer than a client tries to reconnect.
	callerKept = 3 * time.Minute
	// maxAbsent bounds those remembered. One who is forgotten is told that their open requests' fate is unknown.
	maxAbsent = 1024
)

var guest = manager.Identity{Roles: []string{manager.Guest}}

// visitor is what the manager knows of a connection.
type visitor struct {
	token    string
	identity manager.Identity // zero for a guest
	caller   *caller          // once it has identified itself
	watches  []watch
	polls    clock.Bucket

	readsPaidAt time.Duration // when an equal part of the sector's time for reads will have covered its own
}

// caller is a client as a source of requests. It outlives its connections, so that none is carried out twice.
type caller struct {
	secret  wire.Token
	number  uint64        // from 1, in this run of the sector
	session *session      // nil while it has none
	leftAt  time.Duration // if so

	first   uint64    // requests before it were sent to a manager that is no more
	tickets []*ticket // of the orders whose answers it may lack

	requests, motions clock.Bucket
	releases          int // that its holds entitle it to, whatever its rate

	hasSpawned bool // while not playing
}

// identify checks a client's token, and finds what it has asked before.
func (ses *session) identify(m *wire.Identify) error {
	if m.Token != "" {
		if ses.downlink != nil {
			return errors.New("the client showed its token after it had joined")
		}
		identity, err := ses.sector.verify(m.Token)
		if err != nil {
			return err
		}
		ses.token, ses.identity = m.Token, identity
	}
	d := &ses.sector.desk
	c := d.callers[m.Caller]
	if c == nil {
		d.lastCaller++
		c = &caller{secret: m.Caller, number: d.lastCaller, first: m.Next}
		d.callers[m.Caller] = c
	} else if c.session != nil {
		c.session.caller = nil
	}
	d.absent = slices.DeleteFunc(d.absent, func(other *caller) bool { return other == c })
	c.session, ses.caller = ses, c
	return nil
}

// hangUp ends a connection's talk with the manager.
func (ses *session) hangUp(now time.Duration) {
	c := ses.caller
	if c == nil {
		return
	}
	d := &ses.sector.desk
	c.session, c.leftAt, ses.caller = nil, now, nil
	d.absent = append(d.absent, c)
	if c.hasSpawned {
		d.exits = append(d.exits, consoleExit{c, now})
	}
}

func (d *desk) forgetAbsent(now time.Duration) {
	for len(d.absent) > maxAbsent || len(d.absent) > 0 && now-d.absent[0].leftAt > callerKept {
		delete(d.callers, d.absent[0].secret)
		d.absent = slices.Delete(d.absent, 0, 1)
	}
}

func (s *Sector) verify(token string) (manager.Identity, error) {
	verify := s.server.config.Verify
	if verify == nil {
		return manager.Identity{}, errors.New("this server takes no tokens")
	}
	identity, err := verify(token)
	switch {
	case err != nil:
		return identity, err
	case identity.Name == "" || wire.CheckName(identity.Name) != nil:
		return identity, fmt.Errorf("the token's name %.40q will not do for a player", identity.Name)
	case !slices.Contains(identity.Sectors, s.Name()) && !slices.Contains(identity.Sectors, manager.AnySector):
		// The page knows this refusal by its first words.
		return identity, fmt.Errorf("the token is for the sectors %.64q, not %q", identity.Sectors, s.Name())
	}
	return identity, nil
}

// checkAdmitted turns a guest away from a sector that takes none.
func (ses *session) checkAdmitted() error {
	if ses.token == "" && ses.sector.desk.access.NoGuests {
		return fmt.Errorf("sector %q admits no guests; it needs a token", ses.sector.Name())
	}
	return nil
}

// checkStanding is checkAdmitted, and also finds a token that has expired since it was shown.
func (ses *session) checkStanding() error {
	if ses.token == "" {
		return ses.checkAdmitted()
	}
	_, err := ses.sector.verify(ses.token)
	return err
}

func (ses *session) who() manager.Identity {
	if ses.token == "" {
		return guest
	}
	return ses.identity
}

func (ses *session) playerID() uint16 {
	if ses.player == nil {
		return 0
	}
	return uint16(ses.player.ID)
}
