package rollback

import (
	"errors"
	"slices"
	"time"

	"github.com/entrain/entrain/internal/clock"
	"github.com/entrain/entrain/internal/link"
	"github.com/entrain/entrain/internal/sim"
	"github.com/entrain/entrain/internal/wire"
	"github.com/entrain/entrain/physics"
)

const (
	repeatInterval = 15 * time.Millisecond  // between the extra sendings that Repeats buys
	askInterval    = 100 * time.Millisecond // between requests for an update that is overdue
	gapInterval    = 50 * time.Millisecond  // between reports of one gap
	overdueMargin  = 25 * time.Millisecond  // past the time that an answer should take
	openingProbes  = 3                      // requests for an update that set a new clock
)

// Uplink is a client's end of one connection: it puts the stream back in order,
// steers the clock, and sends inputs until they are acknowledged. All its times are local.
type Uplink struct {
	Clock clock.Steering
	// Repeats is the number of extra packets sent for each input.
	Repeats int

	timing Timing

	following bool  // a keyframe has set next
	next      int64 // the index of the first entry lacking
	missing   bool

	unacked    []sim.Entry
	firstInput int64 // the number of unacked[0]

	heard, lastSend, due time.Duration
	repeatsLeft          int
	probesLeft           int

	update wire.Update
	report wire.Report
	buffer []byte
}

// Progress is what an update adds to what a client knows.
type Progress struct {
	Entries   []sim.Entry  // the next in the stream
	Settled   []sim.Entry  // own inputs that the server has now dealt with, one way or another
	Confirmed physics.Tick // 0 unless the client now holds the whole stream

	HashTick physics.Tick // 0 if there is no hash
	Hash     uint32
}

// NewUplink starts a connection whose Join left at one local time, and was
// answered, with the sector's time, at another.
func NewUplink(timing Timing, joined, now, sectorTime time.Duration) *Uplink {
	u := &Uplink{timing: timing, firstInput: wire.FirstCount, heard: now, lastSend: now, due: now, probesLeft: openingProbes}
	u.Clock.Up(sectorTime - joined)
	u.Clock.Down(sectorTime - now)
	return u
}

// Follow continues the stream from a keyframe.
func (u *Uplink) Follow(k *wire.Keyframe) { u.following, u.next, u.missing = true, k.Next, false }

// Unacked returns the inputs that the server has not dealt with.
func (u *Uplink) Unacked() []sim.Entry { return u.unacked }

// Full reports whether another input must wait for acknowledgements.
func (u *Uplink) Full() bool { return len(u.unacked) == wire.MaxInputsInFlight }

// Queue sends an input.
func (u *Uplink) Queue(now time.Duration, e sim.Entry) {
	u.unacked = append(u.unacked, e)
	u.due, u.repeatsLeft = now, u.Repeats
}

// Receive reads an update. The result is valid until the next call.
func (u *Uplink) Receive(now time.Duration, payload []byte) (p Progress, err error) {
	update := &u.update
	if err := wire.Parse(payload, update); err != nil {
		return p, err
	}
	up, down := u.Clock.Latest()
	sent := wire.ExpandMillis(update.Time, now+down)
	if sent < 0 {
		return p, errors.New("its time is before the sector began")
	}
	u.heard = now
	u.Clock.Down(sent - now)
	if update.HasEcho {
		u.Clock.Up(wire.ExpandMillis(update.Echo, up))
	}
	if !u.following || !update.Current && len(update.Entries) == 0 {
		return p, nil
	}
	first := wire.Expand(update.First, u.next)
	if first > u.next {
		if !u.missing {
			u.due = now
		}
		u.missing, u.due = true, min(u.due, u.lastSend+gapInterval)
		return p, nil
	}
	base, confirmed, checkpoint := u.timing.stamped(sent)
	p.Entries = update.Entries[min(u.next-first, int64(len(update.Entries))):]
	for i := range p.Entries {
		p.Entries[i].Tick += base
	}
	u.next += int64(len(p.Entries))
	u.missing = u.missing && len(p.Entries) == 0
	if update.Current {
		p.Confirmed = confirmed
		if update.HasHash {
			p.HashTick, p.Hash = checkpoint, update.Hash
		}
		if update.HasAck {
			p.Settled = u.settle(wire.Expand(update.NextInput, u.firstInput))
		}
	}
	return p, nil
}

func (u *Uplink) settle(nextInput int64) []sim.Entry {
	n := min(max(nextInput-u.firstInput, 0), int64(len(u.unacked)))
	settled := slices.Clone(u.unacked[:n])
	u.unacked, u.firstInput = slices.Delete(u.unacked, 0, int(n)), u.firstInput+n
	return settled
}

// Deadline returns when Send next has something to send.
func (u *Uplink) Deadline() time.Duration {
	due := min(u.due, max(u.silentAt(), u.lastSend+askInterval))
	if len(u.unacked) > 0 {
		due = min(due, u.lastSend+u.Clock.RoundTrip()+wire.AckDelay+overdueMargin)
	}
	return due
}

// silentAt returns when the server's next heartbeat counts as lost.
func (u *Uplink) silentAt() time.Duration { return u.heard + wire.Heartbeat + askInterval }

// Send returns a report if one is due, valid until the next call.
func (u *Uplink) Send(now time.Duration) []byte {
	if now < u.Deadline() {
		return nil
	}
	r := &u.report
	*r = wire.Report{
		Stamp: wire.Millis(now), Lag: u.Clock.Lag(), Urgent: u.probesLeft > 0 || now >= u.silentAt(),
		Missing: u.missing, Next: uint16(u.next), FirstInput: uint16(u.firstInput), Inputs: r.Inputs[:0],
	}
	room := link.MaxPayload - wire.ReportOverhead
	for _, e := range u.unacked {
		if room -= wire.InputSize(e.Data); room >= 0 {
			r.Inputs = append(r.Inputs, wire.Input{Tick: uint16(e.Tick), Seat: e.Index, Data: e.Data})
		}
	}
	u.lastSend, u.due = now, now+wire.Heartbeat
	switch u.probesLeft = max(u.probesLeft-1, 0); {
	case u.repeatsLeft > 0 && len(u.unacked) > 0:
		u.repeatsLeft--
		u.due = now + repeatInterval
	case u.probesLeft > 0:
		u.due = now + SendInterval
	}
	u.buffer = wire.Append(u.buffer[:0], r)
	return u.buffer
}
