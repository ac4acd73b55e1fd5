package statesync

import (
	"time"

	"github.com/entrain/entrain/internal/netcode/wire"
)

// maxUpdateGap is how far apart a neighbourhood's updates may be, where the sector makes them more often.
// It is about half of batchTime. The client draws them at least that far behind, so more would show nothing sooner.
const maxUpdateGap = 35 * time.Millisecond

// streams reports whether the client is sent deltas.
func (n *neighbourhood) streams() bool {
	return len(n.streamed) > 0 || !n.sender.Idle() || n.server.Tick() < n.streamUntil
}

// sendUpdate sends the items, and the state of what the client does not hold, unless the next update is soon enough.
func (n *neighbourhood) sendUpdate(now time.Duration) {
	s := n.server
	if n.updatedAt > 0 && s.rate.Time(s.nextUpdate(s.updated)-n.updatedAt) <= maxUpdateGap {
		return
	}
	if !n.streams() {
		if n.sendReliable() {
			n.updatedAt = s.updated
			n.stream.forced = true // a client applies items at its confirmed tick, which should then be recent
		}
		return
	}
	n.updatedAt = s.updated
	n.stream.forced = true // likewise for followers
	if len(n.entering) == 0 {
		n.flushStream(now)
	}
	n.sender.WriteOnly(n.streamed, now, s.index.frame, n.view, partRoom, usualOverhead, n.partEmitter(now))
}

// sendStream sends the progress that no delta has carried.
func (d *downlink) sendStream(now time.Duration) {
	if !d.hasProgress && d.streamIsDue(now) {
		d.flushStream(now)
	}
	if d.hasProgress {
		d.delta = wire.Delta{OnlyProgress: true}
		d.emit(now, d.server.Tick(), true)
	}
}

// streamIsDue reports whether operations need a packet of their own. They wait a tick for entities that
// are about to enter, and for the next delta if there will be one.
func (d *downlink) streamIsDue(now time.Duration) bool {
	n, gap := d.neighbourhood, d.server.interval()
	switch {
	case n == nil && d.stream.finished() || n != nil && len(n.entering) > 0:
		return false
	case n != nil && n.streams():
		gap = wire.Heartbeat
	}
	return d.stream.due(now, d.Inbox.Due, gap)
}

// flushStream makes the progress up to the present tick.
func (d *downlink) flushStream(now time.Duration) {
	if d.neighbourhood != nil {
		d.neighbourhood.addOwn()
	}
	d.progress = d.stream.flush(now, d)
	d.progress.Applied = d.Inbox.Applied()
	d.progressTicks = d.server.appendRecent(d.progressTicks, d.server.Tick())
	d.hasProgress = true
}
