package sector

import (
	"errors"
	"slices"
	"time"

	"github.com/entrain/entrain/internal/clock"
	"github.com/entrain/entrain/internal/link"
	"github.com/entrain/entrain/internal/rollback"
	"github.com/entrain/entrain/internal/sim"
	"github.com/entrain/entrain/internal/wire"
)

const (
	silenceLimit = wire.Timeout + time.Second
	joinLimit    = 10 * time.Minute // from connecting to joining, a scene's download included
	goodbyes     = 3                // copies, since nobody acknowledges one
)

var (
	keyframeLimit = clock.Limit{Interval: time.Second, Burst: 2}
	seatsLimit    = clock.Limit{Interval: 100 * time.Millisecond, Burst: 1}
)

// session is one connection, from its first packet to its end.
type session struct {
	server       *Server
	conn         *link.Conn
	began, heard time.Duration

	sector    *Sector // once it has said Hello
	sentScene bool
	player    *player            // once it has joined
	downlink  *rollback.Downlink // likewise
	light     bool
	seats     []sim.Seat // as last told to a light client

	keyframes, messages, seatChecks clock.Bucket

	refused   bool // it lasts only until the refusal arrives
	refusedAt time.Duration
	clogged   bool // its reliable messages have piled up
}

func (ses *session) receive(now time.Duration, payload []byte) {
	ses.heard = now
	if len(payload) > 0 && ses.player != nil {
		if report := &ses.server.report; wire.Parse(payload, report) == nil {
			ses.downlink.Receive(ses.sector.time(now), report, &ses.server.inputs)
		} else {
			ses.server.stats.Malformed++
		}
	}
	for data, ok := ses.conn.Message(); ok; data, ok = ses.conn.Message() {
		if ses.refused {
			continue
		}
		message, err := wire.Unmarshal(data)
		if err == nil {
			err = ses.handle(now, message)
		}
		if err != nil {
			ses.server.emit(Event{Kind: Refused, Reason: err.Error()})
			ses.refuse(err.Error())
		}
	}
}

func (ses *session) queue(m wire.Message) {
	if errors.Is(ses.conn.Queue(wire.Marshal(m)), link.ErrQueueFull) {
		ses.clogged = true
	}
}

// refuse ends the session, and its player's stay, with a reason in words.
func (ses *session) refuse(reason string) {
	ses.queue(&wire.Refusal{Reason: reason[:min(len(reason), wire.MaxReasonSize)]})
	ses.refused, ses.refusedAt = true, ses.server.now
	ses.leave(reason)
}

func (ses *session) leave(reason string) {
	if ses.player != nil {
		ses.sector.remove(ses.player, reason)
		ses.player = nil
	}
}

func (ses *session) goodbye(reason string, send func(Addr, []byte)) {
	if datagram := ses.conn.Close(reason); datagram != nil {
		for range goodbyes {
			send(Addr(ses.conn.Addr()), datagram)
		}
	}
}

// flush sends what is due, and reports whether the session goes on.
func (ses *session) flush(now time.Duration, send func(Addr, []byte)) bool {
	switch {
	case ses.conn.Err() != nil:
		reason := ses.conn.Err().Error()
		if closed, ok := errors.AsType[*link.ClosedError](ses.conn.Err()); ok {
			reason = closed.Reason
		}
		ses.leave(reason)
		return false
	case ses.refused && (ses.conn.Unacked() == 0 || now-ses.refusedAt > wire.Timeout):
		return false
	case now-ses.heard > silenceLimit || ses.clogged || ses.player == nil && !ses.refused && now-ses.began > joinLimit:
		if ses.player != nil {
			ses.sector.lose(ses.player, now)
		}
		ses.goodbye(wire.TimedOut, send)
		return false
	}
	poll := func(payload []byte) {
		for datagram := ses.conn.Poll(now, payload); datagram != nil; datagram = ses.conn.Poll(now, nil) {
			send(Addr(ses.conn.Addr()), datagram)
		}
	}
	if ses.player != nil {
		ses.catchUp(now)
		ses.downlink.Send(ses.sector.time(now), poll)
	}
	poll(nil)
	return true
}

// catchUp sends what a client needs beside the stream: a keyframe to start
// from, or, since a light client cannot work them out, its seats.
func (ses *session) catchUp(now time.Duration) {
	leader := ses.sector.leader
	if !ses.downlink.Streaming() && ses.conn.Unacked() < link.MaxDatagram {
		keyframe, ready := leader.Bookmark(), true
		if !ses.light {
			keyframe, ready = leader.Keyframe(ses.sector.lead())
		}
		if ready && ses.keyframes.Take(now, keyframeLimit) {
			ses.queue(keyframe)
			ses.downlink.Start(keyframe)
		}
	}
	if ses.light && ses.seatChecks.Take(now, seatsLimit) {
		var seats []sim.Seat
		for _, s := range leader.Match().Seats() {
			if s.Player == uint16(ses.player.ID) {
				seats = append(seats, sim.Seat{Body: s.Body, Number: s.Number, Scheme: s.Scheme})
			}
		}
		if !slices.Equal(seats, ses.seats) {
			ses.seats = seats
			ses.queue(&wire.Seats{Seats: seats})
		}
	}
}

func (ses *session) deadline() time.Duration {
	if ses.player == nil {
		return ses.conn.Deadline()
	}
	return min(ses.conn.Deadline(), ses.sector.origin+ses.downlink.Deadline())
}
