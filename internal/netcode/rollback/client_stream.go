package rollback

import (
	"time"

	"github.com/entrain/entrain/internal/match"
	"github.com/entrain/entrain/internal/netcode/clock"
	"github.com/entrain/entrain/internal/netcode/mode"
	"github.com/entrain/entrain/internal/netcode/wire"
	"github.com/entrain/entrain/physics"
)

// gapInterval is the time between reports of one gap.
const gapInterval = 50 * time.Millisecond

// clockPolicy is how a rollback client leads. A late input costs only a short
// rollback on the server, while a longer lead deepens the client's own.
var clockPolicy = clock.Policy{Samples: 15, OnTime: 0.8}

// clientStream puts one connection's updates back in order.
type clientStream struct {
	timing Timing
	outbox *mode.Outbox

	started bool  // a keyframe has set next
	next    int64 // the index of the first entry lacking
	missing bool
	update  wire.Update
}

// progress is what an update adds to what a client knows.
type progress struct {
	Entries   []match.Entry // the next in the stream
	Acked     []match.Entry // own inputs that the server has now dealt with, one way or another
	Confirmed physics.Tick  // 0 unless the client now holds the whole stream

	HashTick physics.Tick // 0 if there is no hash
	Hash     uint32
}

// newClientStream returns a stream that waits for a keyframe.
func newClientStream(timing Timing, outbox *mode.Outbox) *clientStream {
	return &clientStream{timing: timing, outbox: outbox}
}

// Start continues from a keyframe.
func (s *clientStream) Start(k *wire.Keyframe) { s.started, s.next, s.missing = true, k.Next, false }

// Fill tells the server of any gap.
func (s *clientStream) Fill(r *wire.Report) { r.Missing, r.Next = s.missing, uint16(s.next) }

// Receive reads an update. The result is valid until the next call.
func (s *clientStream) Receive(now time.Duration, payload []byte) (p progress, err error) {
	u := &s.update
	if err := wire.Parse(payload, u); err != nil {
		return p, err
	}
	sent, err := s.outbox.ReceiveHeader(now, u.Header)
	if err != nil || !s.started || !u.Current && len(u.Entries) == 0 {
		return p, err
	}
	first := wire.Expand(u.First, s.next)
	if first > s.next {
		if !s.missing {
			s.outbox.ReportSoon(0)
		}
		s.outbox.ReportSoon(gapInterval)
		s.missing = true
		return p, nil
	}
	base, confirmed, checkpoint := s.timing.ticksAt(sent)
	p.Entries = u.Entries[min(s.next-first, int64(len(u.Entries))):]
	for i := range p.Entries {
		p.Entries[i].Tick += base
	}
	s.next += int64(len(p.Entries))
	s.missing = s.missing && len(p.Entries) == 0
	if u.Current {
		p.Confirmed = confirmed
		p.Acked = s.outbox.Acknowledge(u.Header)
		if u.HasHash {
			p.HashTick = checkpoint
			p.Hash = u.Hash
		}
	}
	return p, nil
}
