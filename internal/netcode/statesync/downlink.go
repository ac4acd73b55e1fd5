package statesync

import (
	"slices"
	"time"

	"github.com/entrain/entrain/internal/net/link"
	"github.com/entrain/entrain/internal/netcode/clock"
	"github.com/entrain/entrain/internal/netcode/delta"
	"github.com/entrain/entrain/internal/netcode/mode"
	"github.com/entrain/entrain/internal/netcode/wire"
	"github.com/entrain/entrain/physics"
)

const (
	// nearRadius, in metres, is how close to a predicted body others are sent with their velocities.
	nearRadius = 4
	// usualOverhead is what a datagram usually adds to a part of an update, in bytes.
	usualOverhead = link.OverheadDown + 6
	// maxBacklog is the reliable data, in bytes, past which facts wait. Only their latest versions then go.
	maxBacklog = 16 << 10
	// sendsPerTick spreads a crowd's update over the ticks until the next, since coding it for all could overrun one.
	sendsPerTick = 128
)

// downlink sends one client the state in its interest.
type downlink struct {
	mode.Client
	source       *Source
	sender       *delta.Sender
	wish         wire.Wish
	behind       time.Duration // how far the client draws others behind its inputs
	anyViewpoint bool          // it is a spectator who may watch any place

	view     delta.View
	regions  []delta.Region
	due      bool         // an update is prepared
	sendTick physics.Tick // when it goes
	applied  uint8        // as of that update
	teller
	charger

	delta  wire.Delta
	buffer []byte
}

// Connect starts to serve a client.
func (s *Source) Connect(_ time.Duration, c mode.Client) mode.Downlink {
	d := &downlink{Client: c, source: s, sender: delta.NewSender()}
	d.regions = append(d.regions, d.bodilessRegion())
	s.downlinks = append(s.downlinks, d)
	return d
}

func (d *downlink) Close() {
	d.source.downlinks = slices.DeleteFunc(d.source.downlinks, func(other *downlink) bool { return other == d })
	d.handBack(nil)
}

func (d *downlink) Handle(m wire.Message) bool {
	wish, ok := m.(*wire.Wish)
	if ok {
		d.wish = *wish
	}
	return ok
}

func (d *downlink) Receive(now time.Duration, r *wire.Report) {
	if !r.Sees {
		return
	}
	if d.sender.Ack(now, r.Sight.Ack) != nil {
		d.Inbox.Tally.Refused++
	}
	d.behind, d.needsExact = r.Sight.Behind, r.Sight.NeedExact
	for _, owned := range r.Sight.Owned {
		if !d.source.Relay {
			d.Inbox.Tally.Refused++
			return
		}
		d.believe(wire.Expand(r.Sight.Tick, d.source.Tick()), owned)
	}
}

// Deadline is never: updates fall on ticks, for which the sector wakes anyway.
func (d *downlink) Deadline() time.Duration { return clock.Never }

// prepare decides, at an update's tick, what the client simulates and watches.
func (d *downlink) prepare() {
	s := d.source
	d.due, d.applied = true, uint8(d.Inbox.Applied())
	d.reviewCharge()

	v := &d.view
	*v = delta.View{Always: v.Always[:0], Near: v.Near[:0], Detail: delta.Detail(d.wish.Detail), BytesPerSecond: s.BytesPerSecond}
	d.regions = append(d.regions[:0], s.regions[d.Player]...)
	for _, body := range s.census.controlled[d.Player] {
		pose, _ := s.Match().World().Pose(body)
		d.regions = append(d.regions, delta.Region{Center: pose.Position, Radius: s.InterestRadius})
		v.Always = append(v.Always, uint64(body))
		if len(d.charge) > 0 {
			v.Near = append(v.Near, delta.Region{Center: pose.Position, Radius: nearRadius})
		}
	}
	for _, body := range d.charge {
		v.Always = append(v.Always, uint64(body))
	}
	if len(d.regions) == 0 {
		d.regions = append(d.regions, d.bodilessRegion())
	}
	if s.InterestRadius > 0 {
		v.Regions = d.regions
	}
	d.hear(s.events)
}

func (d *downlink) Send(now time.Duration) {
	if !d.due || d.source.Tick() < d.sendTick {
		return
	}
	s, told := d.source, false
	d.due = false
	age := s.rate.Tick(now.Truncate(time.Millisecond)) - s.updated
	d.sender.Write(now, s.frame, d.view, link.MaxPayload-wire.DeltaOverhead, usualOverhead, func(part []byte) {
		if !told { // the interest is now known, and the facts can share the first datagram
			told = true
			d.tell()
		}
		d.delta = wire.Delta{Header: d.Inbox.Header(now, true), Age: age, Applied: d.applied, Part: part}
		d.buffer = wire.Append(d.buffer[:0], &d.delta)
		d.Emit(d.buffer)
	})
}

func (d *downlink) sees(body physics.BodyID) bool {
	_, ok := slices.BinarySearch(d.sender.Interest(), uint64(body))
	return ok
}
