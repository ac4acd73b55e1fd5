package sector

import (
	"errors"
	"slices"
	"time"

	"github.com/entrain/entrain/internal/match"
	"github.com/entrain/entrain/internal/net/link"
	"github.com/entrain/entrain/internal/netcode/clock"
	"github.com/entrain/entrain/internal/netcode/mode"
	"github.com/entrain/entrain/internal/netcode/wire"
	"github.com/entrain/entrain/internal/panics"
)

const (
	silenceLimit = wire.Timeout + time.Second
	joinLimit    = 10 * time.Minute // from connecting to joining, a scene's download included
	goodbyes     = 3                // copies, since nobody acknowledges one
)

var (
	seatsLimit = clock.Limit{Interval: 100 * time.Millisecond, Burst: 1}

	// What a client may send, whatever it says. Both are several times what an honest one can.
	reportLimit   = clock.Limit{Interval: time.Millisecond, Burst: 5000}
	reliableLimit = clock.Limit{Interval: 5 * time.Millisecond, Burst: 2000}
)

// session is one connection, from its first packet to its end.
type session struct {
	server              *Server
	conn                *link.Conn
	began, lastReceived time.Duration

	sector   *Sector // once it has said Hello
	upload   upload
	inbox    *mode.Inbox   // once it has joined
	downlink mode.Downlink // likewise
	player   *player       // likewise, unless it is a spectator
	light    bool
	seats    []match.Controller // as last told to a light client
	inquiry  *inquiry           // into its desync
	visitor
	transit

	messages, alarms, seatChecks clock.Bucket
	viewpointChecks              clock.Bucket
	reports, reliables           clock.Bucket
	send                         func(Addr, []byte) // during a flush

	// It need not be flushed before wake, unless its sector has stirred since.
	wake          time.Duration
	sectorChanges uint64

	refused   bool // it lasts only until the refusal arrives
	refusedAt time.Duration
	queueFull bool  // its reliable messages have piled up
	fatal     error // set after a panic or a reload: why the session must end, with no more of its sector's code run
}

func (ses *session) receive(now time.Duration, payload []byte) {
	if ses.fatal != nil {
		return
	}
	defer panics.Catch(ses.recoverFrom)
	ses.lastReceived, ses.wake = now, now
	if len(payload) > 0 && ses.downlink != nil {
		if report := &ses.server.report; !ses.reports.Take(now, reportLimit) {
			ses.server.stats.Refused++
		} else if wire.Parse(payload, report) == nil {
			ses.inbox.Receive(ses.sector.time(now), report)
			ses.downlink.Receive(ses.sector.time(now), report)
		} else {
			ses.server.stats.Malformed++
		}
	}
	ses.readMessages(now)
}

// readMessages acts on the reliable ones that have come.
func (ses *session) readMessages(now time.Duration) {
	for ses.awaits == "" || ses.displaced {
		data, ok := ses.conn.Message()
		if !ok {
			return
		}
		if ses.refused || ses.displaced {
			continue
		}
		message, err := wire.Unmarshal(data)
		if !ses.reliables.Take(now, reliableLimit) {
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

// Emit sends a payload, with whatever else is due.
func (ses *session) Emit(payload []byte) {
	now := ses.server.now
	for datagram := ses.conn.Poll(now, payload); datagram != nil; datagram = ses.conn.Poll(now, nil) {
		ses.send(Addr(ses.conn.Addr()), datagram)
	}
}

// Backlog returns the bytes of reliable messages not yet acknowledged.
func (ses *session) Backlog() int { return ses.conn.Unacked() }

// Queue sends a reliable message.
func (ses *session) Queue(m wire.Message) {
	ses.wake = ses.server.now
	if errors.Is(ses.conn.Queue(wire.Marshal(m)), link.ErrQueueFull) {
		ses.queueFull = true
	}
}

// refuse ends the session, and its player's stay, with a reason in words.
func (ses *session) refuse(reason string) {
	ses.Queue(&wire.Refusal{Reason: reason[:min(len(reason), wire.MaxReasonSize)]})
	ses.refused, ses.refusedAt = true, ses.server.now
	ses.leave(reason)
}

func (ses *session) leave(reason string) {
	if p := ses.detach(); p != nil {
		ses.sector.removePlayer(p, reason)
	}
}

// detach takes the session out of its sector, and returns the player that it had, if any.
func (ses *session) detach() *player {
	p := ses.player
	if p != nil {
		p.session = nil
	}
	if ses.downlink != nil {
		ses.downlink.Close()
		ses.sector.spectators = slices.DeleteFunc(ses.sector.spectators, func(other *session) bool { return other == ses })
	}
	ses.player, ses.downlink = nil, nil
	return p
}

func (ses *session) goodbye(reason string, send func(Addr, []byte)) {
	if datagram := ses.conn.Close(reason); datagram != nil {
		for range goodbyes {
			send(Addr(ses.conn.Addr()), datagram)
		}
	}
}

// flush sends what is due, and reports whether the session goes on.
func (ses *session) flush(now time.Duration, send func(Addr, []byte)) (goesOn bool) {
	defer panics.Catch(func(p *panics.Panic) { ses.recoverFrom(p); goesOn = true }) // until its goodbye
	switch {
	case ses.fatal != nil:
		ses.goodbye(ses.fatal.Error(), send)
		return false
	case ses.conn.Err() != nil:
		reason := ses.conn.Err().Error()
		if closed, ok := errors.AsType[*link.ClosedError](ses.conn.Err()); ok {
			reason = closed.Reason
		}
		ses.leave(reason)
		ses.noteGoodbye()
		return false
	case ses.refused && (ses.conn.Unacked() == 0 || now-ses.refusedAt > wire.Timeout):
		return false
	case now-ses.lastReceived > silenceLimit || ses.queueFull || ses.downlink == nil && !ses.refused && now-ses.began > joinLimit:
		if p := ses.detach(); p != nil {
			ses.sector.markAway(p, now)
		}
		ses.goodbye(wire.TimedOut, send)
		return false
	}
	ses.continueUpload()
	if ses.player != nil {
		ses.endLapsedHolds()
	}
	ses.send = send
	if ses.downlink != nil {
		ses.reviewViewpoint(now)
		ses.downlink.Send(ses.sector.time(now))
	}
	if ses.light && ses.player != nil && ses.seatChecks.Take(now, seatsLimit) {
		ses.tellSeats()
	}
	ses.tellWhereabouts()
	if len(ses.watches) > 0 && ses.sector != nil && ses.mayRead(now) {
		began := ses.server.stopwatch()
		ses.tellWatched(now)
		ses.chargeRead(now, began)
	}
	ses.Emit(nil)
	ses.wake = min(ses.deadline(), now+wire.Heartbeat)
	if ses.sector != nil {
		ses.sectorChanges = ses.sector.changes
	}
	return true
}

// due reports whether a flush might find something to do. A busy server wakes
// for each datagram, so it cannot afford to flush every session each time.
func (ses *session) due(now time.Duration) bool {
	return now >= ses.wake || ses.sector != nil && ses.sectorChanges != ses.sector.changes
}

// tellSeats tells a light client what it controls, since it cannot work that out.
func (ses *session) tellSeats() {
	var seats []match.Controller
	for _, s := range ses.sector.netcode.Match().Controllers() {
		if s.Player == uint16(ses.player.ID) {
			seats = append(seats, match.Controller{Body: s.Body, Number: s.Number, Scheme: s.Scheme})
		}
	}
	if !slices.Equal(seats, ses.seats) {
		ses.seats = seats
		ses.Queue(&wire.Controllers{Controllers: seats})
	}
}

func (ses *session) deadline() time.Duration {
	deadline := ses.conn.Deadline()
	if ses.downlink != nil && ses.downlink.Deadline() != clock.Never {
		deadline = min(deadline, ses.sector.origin+ses.downlink.Deadline())
	}
	return deadline
}
