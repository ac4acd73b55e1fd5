package rollback

import (
	"slices"
	"time"

	"github.com/entrain/entrain/internal/match"
	"github.com/entrain/entrain/internal/net/link"
	"github.com/entrain/entrain/internal/netcode/clock"
	"github.com/entrain/entrain/internal/netcode/mode"
	"github.com/entrain/entrain/internal/netcode/wire"
	"github.com/entrain/entrain/physics"
)

const (
	// sendInterval is the least time between updates. An entry that finds the link
	// idle goes at once; the others wait to share a packet.
	sendInterval = time.Second / 30
	// repeatDelay is the longest that an entry waits for its second sending.
	repeatDelay = 100 * time.Millisecond
	// maxBurst is how many updates go at once to a client that is behind.
	maxBurst = 8
)

var keyframeLimit = clock.Limit{Interval: time.Second, Burst: 2}

// downlink sends one client the stream. Each entry goes in two consecutive updates,
// and again only if the client reports a gap. So the server waits for nothing,
// and a silent client costs no memory.
type downlink struct {
	mode.Connection
	server *Server

	streaming bool // the client has been sent a keyframe to continue from
	keyframes clock.Bucket

	repeat int64        // the first entry to be sent again
	sent   int64        // the first entry never sent
	seen   int64        // the first entry not yet checked for whether it makes an update due
	hashed physics.Tick // the last checkpoint sent

	lastSend, due time.Duration
	update        wire.Update
	buffer        []byte
}

// Connect starts to serve a client.
func (s *Server) Connect(now time.Duration, c mode.Connection) mode.Downlink {
	d := &downlink{Connection: c, server: s, lastSend: now - sendInterval, due: now + wire.Heartbeat}
	s.downlinks = append(s.downlinks, d)
	return d
}

func (d *downlink) Close() {
	d.server.downlinks = slices.DeleteFunc(d.server.downlinks, func(other *downlink) bool { return other == d })
}

func (d *downlink) Receive(now time.Duration, r *wire.Report) {
	if len(r.StateAck.Owned) > 0 {
		d.Inbox.Stats.Refused++
	}
	if next := wire.Expand(r.Next, d.sent); r.Missing && d.streaming && next < d.sent {
		d.repeat = min(d.repeat, next)
		d.sendBy(now)
	}
}

// Handle answers a Desync or a KeyframeRequest with a fresh keyframe.
func (d *downlink) Handle(m wire.Message) bool {
	switch m.(type) {
	case *wire.Desync, *wire.KeyframeRequest:
		d.streaming = false
		return true
	}
	return false
}

func (d *downlink) sendBy(t time.Duration) { d.due = min(d.due, t) }

func (d *downlink) Deadline() time.Duration {
	return max(min(d.due, d.Inbox.Due), d.lastSend+sendInterval)
}

func (d *downlink) Send(now time.Duration) {
	s := d.server
	d.streaming = d.streaming && d.repeat >= s.first
	if !d.streaming {
		d.start(now)
	}
	for ; d.streaming && d.seen < s.end(); d.seen++ {
		if e := s.stream[d.seen-s.first]; e.Kind != match.Input || e.Player != d.Player {
			d.sendBy(now) // a player already has their own inputs
		}
	}
	if now < d.Deadline() {
		return
	}
	d.lastSend = now
	d.due = now + wire.Heartbeat
	from := d.repeat
	for range maxBurst {
		from = d.fill(now, from)
		d.update.Header = d.Inbox.Header(now, d.update.Current)
		d.buffer = wire.Append(d.buffer[:0], &d.update)
		d.Emit(d.buffer)
		if !d.streaming || d.update.Current {
			break
		}
	}
	if !d.streaming {
		return
	}
	d.repeat = min(from, d.sent)
	d.sent = max(from, d.sent)
	if from < s.end() {
		d.repeat = from
		d.sendBy(now)
	} else if d.repeat < d.sent {
		d.sendBy(now + repeatDelay)
	}
}

// start sends a keyframe, if one is ready, and streams on from it. A light
// client needs only its place in the stream.
func (d *downlink) start(now time.Duration) {
	if d.Backlog() >= link.MaxDatagram {
		return
	}
	k, ready := &wire.Keyframe{Tick: d.server.Confirmed(), Next: d.server.end()}, true
	if !d.Light {
		k, ready = d.server.recentKeyframe()
	}
	if ready && d.keyframes.Take(now, keyframeLimit) {
		d.Queue(k)
		d.streaming = true
		d.repeat = k.Next
		d.sent = k.Next
		d.seen = k.Next
		d.hashed = max(d.hashed, k.Tick)
	}
}

// fill makes an update of as many entries as fit, and returns the index after them.
func (d *downlink) fill(now time.Duration, from int64) int64 {
	s, u := d.server, &d.update
	*u = wire.Update{First: uint16(from), Entries: u.Entries[:0]}
	if !d.streaming {
		return from
	}
	base, _, checkpoint := s.timing.ticksAt(now)
	for room := link.MaxPayload - wire.UpdateOverhead; from < s.end(); from++ {
		e := s.stream[from-s.first]
		room -= wire.EntrySize(e)
		if room < 0 {
			return from
		}
		e.Tick -= base
		u.Entries = append(u.Entries, e)
	}
	u.Current = true
	if hash, ok := s.Checkpoint(checkpoint); ok && checkpoint > d.hashed {
		u.HasHash = true
		u.Hash = uint32(hash)
		d.hashed = checkpoint
	}
	return from
}
