package server

import (
	"github.com/entrain/entrain/internal/netcode/wire"
	"github.com/entrain/entrain/internal/server/handoff"
	"github.com/entrain/entrain/physics"
)

// transfer is a session's wait to learn where its player has gone through a portal. Package handoff
// moves the player; this redirects the client. The zero transfer waits for nothing.
type transfer struct {
	key          handoff.Key  // of the player
	redirectTick physics.Tick // on which the client was sent to the destination
}

func (t *transfer) start(ses *session, key handoff.Key) {
	t.key = key
	ses.displaced = true
	ses.waitingSince = ses.server.now
	ses.wakeAt(ses.server.now)
}

// redirectIfDone ends the wait once the player has reached the destination, or been sent back.
func (t *transfer) redirectIfDone(ses *session) {
	if t.key == "" || ses.ending {
		return
	}
	s := ses.sector
	switch destination, delivered := s.roster.current.Locate(t.key); {
	case delivered:
		t.redirectTick = s.netcode.Tick()
		ses.redirect(&wire.Redirect{Sector: destination, Portal: true})
	case destination == "":
		ses.redirect(&wire.Redirect{Sector: s.Name()})
	}
}

// dropForward deletes the forwarding address once a redirected client has closed its connection.
func (t *transfer) dropForward(ses *session) {
	if t.key != "" && ses.redirected && ses.sector.roster.current.Forget(t.key, t.redirectTick) {
		ses.sector.rosterChanged()
	}
}
