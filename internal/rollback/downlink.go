package rollback

import (
	"time"

	"github.com/entrain/entrain/internal/link"
	"github.com/entrain/entrain/internal/sim"
	"github.com/entrain/entrain/internal/wire"
	"github.com/entrain/entrain/physics"
)

const (
	// SendInterval is the least time between updates. News that finds the line
	// quiet goes at once; the rest waits to share a packet.
	SendInterval = time.Second / 30
	// repeatDelay is the longest that an entry waits for its second sending.
	repeatDelay = 100 * time.Millisecond
	// maxBurst is how many updates go at once to a client that is behind.
	maxBurst = 8
)

// Downlink is the server's end of one connection: it reads the client's reports
// and decides what to send it, and when. All its times are the sector's.
//
// Each entry goes in two updates running, and again only if the client reports
// a gap. So the server waits for nothing, and a silent client costs no memory.
type Downlink struct {
	leader *Leader
	intake *Intake

	streaming bool  // the client has been sent a keyframe to continue from
	repeat    int64 // the first entry to be sent again
	sent      int64 // the first entry never sent
	seen      int64 // the first entry not yet weighed for urgency

	nextInput int64 // in the client's sequence
	acksOwed  int
	echo      uint16
	echoOwed  bool
	hashed    physics.Tick // the last checkpoint sent
	lag       time.Duration

	lastSend, due time.Duration
	update        wire.Update
	buffer        []byte
}

// NewDownlink serves a player's new connection.
func NewDownlink(leader *Leader, intake *Intake, now time.Duration) *Downlink {
	return &Downlink{leader: leader, intake: intake, nextInput: wire.FirstCount, lastSend: now - SendInterval, due: now + wire.Heartbeat}
}

// Streaming reports whether the client can follow the stream. If not, it needs a keyframe.
func (d *Downlink) Streaming() bool { return d.streaming }

// Start streams on from a keyframe that is on its way to the client.
func (d *Downlink) Start(k *wire.Keyframe) {
	d.streaming, d.repeat, d.sent, d.seen = true, k.Next, k.Next, k.Next
	d.hashed = max(d.hashed, k.Tick)
}

// Stop ends the streaming until the next Start.
func (d *Downlink) Stop() { d.streaming = false }

// Lag returns how far ahead of the server's time the client is when a packet reaches it.
func (d *Downlink) Lag() time.Duration { return d.lag }

// Receive acts on a report.
func (d *Downlink) Receive(now time.Duration, r *wire.Report, tally *Tally) {
	d.echo, d.echoOwed, d.lag = wire.Millis(now)-r.Stamp, true, r.Lag
	if r.Urgent {
		d.sendBy(now)
	}
	if next := wire.Expand(r.Next, d.sent); r.Missing && d.streaming && next < d.sent {
		d.repeat = min(d.repeat, next)
		d.sendBy(now)
	}
	if len(r.Inputs) == 0 {
		return
	}
	d.acksOwed = 2
	d.sendBy(now + wire.AckDelay)
	number := wire.Expand(r.FirstInput, d.nextInput)
	for _, input := range r.Inputs {
		// Inputs past the rate stay unacknowledged, so the client sends them again.
		if number == d.nextInput && d.intake.allows(now) {
			d.nextInput++
			if !d.intake.take(d.leader, input, tally) {
				d.sendBy(now)
			}
		}
		number++
	}
}

func (d *Downlink) sendBy(t time.Duration) { d.due = min(d.due, t) }

// Deadline returns when Send next has something to do.
func (d *Downlink) Deadline() time.Duration { return max(d.due, d.lastSend+SendInterval) }

// Send emits the updates that are due. The leader must have advanced to now.
func (d *Downlink) Send(now time.Duration, emit func(payload []byte)) {
	l := d.leader
	if d.repeat < l.first {
		d.Stop()
	}
	for ; d.streaming && d.seen < l.end(); d.seen++ {
		if e := l.stream[d.seen-l.first]; e.Kind != sim.Input || e.Player != d.intake.Player {
			d.sendBy(now) // a player's own inputs are no news to them
		}
	}
	if now < d.Deadline() {
		return
	}
	d.lastSend, d.due = now, now+wire.Heartbeat
	from := d.repeat
	for range maxBurst {
		from = d.fill(now, from)
		d.buffer = wire.Append(d.buffer[:0], &d.update)
		emit(d.buffer)
		if !d.streaming || d.update.Current {
			break
		}
	}
	if !d.streaming {
		return
	}
	d.repeat, d.sent = min(from, d.sent), max(from, d.sent)
	if from < l.end() {
		d.repeat = from
		d.sendBy(now)
	} else if d.repeat < d.sent {
		d.sendBy(now + repeatDelay)
	}
}

// fill makes an update of as many entries as fit, and returns the index after them.
func (d *Downlink) fill(now time.Duration, from int64) int64 {
	l := d.leader
	u := &d.update
	*u = wire.Update{Time: wire.Millis(now), First: uint16(from), Entries: u.Entries[:0], HasEcho: d.echoOwed, Echo: d.echo}
	d.echoOwed = false
	if !d.streaming {
		return from
	}
	base, _, checkpoint := l.timing.stamped(now)
	for room := link.MaxPayload - wire.UpdateOverhead; from < l.end(); from++ {
		e := l.stream[from-l.first]
		if room -= wire.EntrySize(e); room < 0 {
			return from
		}
		e.Tick -= base
		u.Entries = append(u.Entries, e)
	}
	u.Current = true
	if hash, ok := l.Checkpoint(checkpoint); ok && checkpoint > d.hashed {
		u.HasHash, u.Hash, d.hashed = true, uint32(hash), checkpoint
	}
	if d.acksOwed > 0 {
		u.HasAck, u.NextInput = true, uint16(d.nextInput)
		d.acksOwed--
	}
	return from
}
