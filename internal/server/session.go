package server

import (
	"errors"
	"fmt"
	"time"

	"github.com/entrain/entrain/internal/net/link"
	"github.com/entrain/entrain/internal/netcode/clock"
	"github.com/entrain/entrain/internal/netcode/wire"
	"github.com/entrain/entrain/internal/panics"
	"github.com/entrain/entrain/internal/server/requests"
)

const (
	silenceLimit = wire.Timeout + time.Second
	joinTimeout  = 10 * time.Minute // includes the download of a scene
	closeCopies  = 3                // of the closing datagram, which is not acknowledged
)

// reliableLimit is several times the rate of messages that a real client can reach.
var reliableLimit = clock.Limit{Interval: 5 * time.Millisecond, Burst: 2000}

// session is the server's side of one connection, from its first packet to its end.
type session struct {
	server       *Server
	conn         *link.Conn
	lastReceived time.Duration
	waitingSince time.Duration // the start of joinTimeout
	messageRate  clock.Bucket

	awaits   string           // the sector that it waits for in the joinQueue; its messages wait too
	sector   *Sector          // nil until its Hello is answered
	requests *requests.Client // nil when sector is
	upload   upload
	member   *member  // nil until it joins, and after it leaves
	transfer transfer // of its player, to another sector

	index int // in the server's sessions, while it is there

	displaced  bool // its sector has closed, or its player has taken a portal; its messages are dropped
	ending     bool // it lasts only until its refusal or redirect is acknowledged
	redirected bool
	endingAt   time.Duration
	queueFull  bool  // a reliable message did not fit
	fatal      error // after a panic or a reload: why it must end, with no more of its sector's code run
}

// receive takes a datagram's unreliable payload, which may be empty, and the messages that have arrived.
func (ses *session) receive(now time.Duration, payload []byte) {
	if ses.fatal != nil {
		return
	}
	defer panics.Catch(ses.recoverFrom)
	ses.lastReceived = now
	ses.wakeAt(now)
	if len(payload) > 0 && ses.member != nil {
		ses.member.receiveReport(now, payload)
	}
	ses.readMessages(now)
}

func (ses *session) readMessages(now time.Duration) {
	for ses.awaits == "" || ses.displaced {
		data, ok := ses.conn.Message()
		if !ok {
			return
		}
		if ses.ending || ses.displaced {
			continue
		}
		message, err := wire.Unmarshal(data)
		if !ses.messageRate.Take(now, reliableLimit) {
			err = errors.New("the client sent more than 200 messages a second")
		}
		if err == nil {
			err = ses.handle(now, message)
		}
		if err != nil {
			ses.server.emit(Event{Kind: Refused, Address: ses.conn.Addr().IP, Reason: err.Error()})
			ses.refuse(err.Error())
		}
	}
}

// handle routes a reliable message, if the session is at the stage for it. An error refuses the client.
func (ses *session) handle(now time.Duration, message wire.Message) error {
	entered := ses.sector != nil
	identified := entered && ses.requests.Identified()
	switch m := message.(type) {
	case *wire.Hello:
		if !entered {
			return ses.server.hello(ses, m)
		}
	case *wire.ArtRequest:
		if !entered && !ses.upload.started() {
			return ses.upload.startArt(ses.server, m.Name)
		}
	case *wire.SceneRequest:
		if entered && !ses.upload.started() {
			if err := ses.requests.CheckAdmitted(); err != nil {
				return err
			}
			return ses.upload.startScene(ses.sector, m.From)
		}
	case *wire.Join:
		if entered && ses.member == nil {
			return ses.sector.join(now, ses, m)
		}
	case *wire.Identify:
		if entered && !identified {
			if m.Token != "" && ses.member != nil {
				return errors.New("the client showed its token after it had joined")
			}
			return ses.requests.Identify(m)
		}
	case *wire.Request:
		if identified {
			return ses.requests.Request(now, m)
		}
	case *wire.Watch:
		if identified {
			ses.requests.Watch(m.Paths)
			return nil
		}
	default:
		if ses.member != nil {
			return ses.member.handle(now, message)
		}
	}
	return outOfTurn(message)
}

func outOfTurn(message wire.Message) error {
	return fmt.Errorf("the client sent a %T out of turn", message)
}

// Emit sends an unreliable payload, with whatever else is due.
func (ses *session) Emit(payload []byte) {
	now := ses.server.now
	for datagram := ses.conn.Poll(now, payload); datagram != nil; datagram = ses.conn.Poll(now, nil) {
		ses.server.sendDatagram(ses.conn.Addr(), datagram)
	}
}

// Queue sends a reliable message.
func (ses *session) Queue(m wire.Message) {
	ses.wakeAt(ses.server.now)
	if errors.Is(ses.conn.Queue(wire.Marshal(m)), link.ErrQueueFull) {
		ses.queueFull = true
	}
}

// Backlog returns the bytes of reliable messages not yet acknowledged.
func (ses *session) Backlog() int { return ses.conn.Unacked() }

// wakeAt sets the time of the next flush. It does nothing once the session has ended.
func (ses *session) wakeAt(when time.Duration) {
	if s := ses.server; ses.index < len(s.sessions) && s.sessions[ses.index] == ses {
		s.wakes[ses.index] = when
	}
}

// flush sends what is due, and reports whether the session has ended. After a panic it has not: the next flush closes it.
func (ses *session) flush(now time.Duration) (ended bool) {
	defer panics.Catch(ses.recoverFrom)
	if ses.endIfDue(now) {
		return true
	}
	if !ses.ending {
		ses.upload.sendChunks(ses)
	}
	if ses.member != nil {
		ses.requests.ReleaseOutOfScope()
		ses.member.send(now)
	}
	ses.transfer.redirectIfDone(ses)
	if ses.sector != nil && !ses.ending {
		ses.requests.SendWatched(now)
	}
	ses.Emit(nil)
	wake := min(now+wire.Heartbeat, ses.conn.Deadline())
	if ses.member != nil {
		wake = min(wake, ses.member.deadline())
	}
	ses.wakeAt(wake)
	return false
}

// endIfDue ends a session that has failed, been closed by its client, finished or timed out, and reports whether it did.
func (ses *session) endIfDue(now time.Duration) bool {
	neverJoined := ses.member == nil && !ses.ending && now-ses.waitingSince > joinTimeout
	switch {
	case ses.fatal != nil:
		ses.sendClose(ses.fatal.Error())
	case ses.conn.Err() != nil:
		reason := ses.conn.Err().Error()
		if closed, ok := errors.AsType[*link.ClosedError](ses.conn.Err()); ok {
			reason = closed.Reason
		}
		ses.leave(reason)
		ses.transfer.dropForward(ses)
	case ses.ending && (ses.conn.Unacked() == 0 || now-ses.endingAt > wire.Timeout):
	case now-ses.lastReceived > silenceLimit || ses.queueFull || neverJoined:
		if p := ses.detach(); p != nil {
			ses.sector.markAway(p, now)
		}
		ses.sendClose(wire.TimedOut)
	default:
		return false
	}
	return true
}

// refuse ends the session with a reason, and removes its player.
func (ses *session) refuse(reason string) {
	ses.endWith(&wire.Refusal{Reason: reason[:min(len(reason), wire.MaxReasonSize)]})
	ses.leave(reason)
}

// redirect ends the session by telling the client where to connect next.
func (ses *session) redirect(m *wire.Redirect) {
	ses.endWith(m)
	ses.redirected = true
}

func (ses *session) endWith(last wire.Message) {
	ses.Queue(last)
	ses.ending = true
	ses.endingAt = ses.server.now
}

// abort has the next flush close the connection, without touching the sector.
func (ses *session) abort(reason error) {
	ses.fatal = reason
	ses.wakeAt(ses.server.now)
}

func (ses *session) sendClose(reason string) {
	if datagram := ses.conn.Close(reason); datagram != nil {
		for range closeCopies {
			ses.server.sendDatagram(ses.conn.Addr(), datagram)
		}
	}
}

// enterSector offers the client a sector. It can then make requests, download the scene and join.
func (ses *session) enterSector(sector *Sector) {
	ses.sector = sector
	ses.requests = sector.manager.Connect(managedConn{ses})
	sector.connections++
	ses.Queue(&sector.offer)
}

// exitSector undoes enterSector.
func (ses *session) exitSector() {
	if ses.sector != nil {
		ses.requests.Disconnect(ses.server.now)
		ses.sector.connections--
	}
}

// detach ends the session's membership, and returns the player that it had, if any. That player keeps their place.
func (ses *session) detach() *player {
	m := ses.member
	if m == nil {
		return nil
	}
	ses.member = nil
	m.close()
	return m.player
}

// leave is detach, but removes the player from the match.
func (ses *session) leave(reason string) {
	if p := ses.detach(); p != nil {
		ses.sector.removePlayer(p, reason)
	}
}

// recoverFrom handles a panic during the session's work, which may run the game's code: its policy, or
// the decoding of its messages.
func (ses *session) recoverFrom(p *panics.Panic) {
	if ses.sector != nil {
		ses.server.stopAfterPanic(ses.sector, p)
		return
	}
	ses.fatal = errors.New("the server failed on a message from this client")
	ses.server.emit(Event{Kind: Refused, Address: ses.conn.Addr().IP, Reason: p.Error()})
}
