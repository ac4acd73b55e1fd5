package statesync

import (
	"fmt"
	"slices"
	"time"

	"github.com/entrain/entrain/internal/match"
	"github.com/entrain/entrain/internal/netcode/clock"
	"github.com/entrain/entrain/internal/netcode/delta"
	"github.com/entrain/entrain/internal/netcode/mode"
	"github.com/entrain/entrain/internal/netcode/wire"
	"github.com/entrain/entrain/internal/worldsync"
	"github.com/entrain/entrain/physics"
)

const (
	// DefaultRepeats is how many extra times a client sends each input. A lost input
	// would be late, and here a late input is a wrong prediction.
	DefaultRepeats = 2
	// DefaultExtrapolation is how far past its last update a client carries a body, unless it chooses.
	DefaultExtrapolation = 300 * time.Millisecond
	// ackInterval is the least time between a client's answers to updates.
	ackInterval = 30 * time.Millisecond
	// samplesKept covers the deepest interpolation buffer.
	samplesKept = 1500 * time.Millisecond
	// maxItemsSize bounds the facts that a client holds, in bytes.
	maxItemsSize = 256 << 20
	itemOverhead = 64
)

// ClockPolicy returns how a client leads: by enough that even an input's last repeat is on time.
func ClockPolicy(repeats int) clock.Policy {
	return clock.Policy{Samples: 64, OnTime: 0.97, ExtraLead: time.Duration(repeats) * mode.RepeatInterval}
}

// ClientSettings are a client's own settings, which it may change at any time.
type ClientSettings struct {
	Style  Style
	Styles map[physics.BodyID]Style // exceptions
	// AimAtAvatar extrapolates to the tick of the client's inputs, not to the server's present.
	AimAtAvatar      bool
	MaxExtrapolation time.Duration
	// Tolerance is the error, in metres, that a simulated body is left with.
	Tolerance float32
	// CanSimulate is false if the client lacks the sector's engine.
	CanSimulate bool
}

// Detail returns what the server must send for these choices.
func (c *ClientSettings) Detail() delta.Detail {
	detail := c.Style.detail()
	for _, style := range c.Styles {
		detail = max(detail, style.detail())
	}
	return detail
}

// Replica is a client's end: what the server has said, and a match made from it.
type Replica struct {
	*ClientSettings
	// Corrections counts the times that a predicted body was put right.
	Corrections int

	outbox   *mode.Outbox
	rate     clock.Rate
	relay    bool
	player   uint16
	receiver *delta.Receiver
	delta    wire.Delta

	tick       physics.Tick // of the latest update; 0 before the first
	complete   physics.Tick // of the latest that left out no change
	updateRate int
	buffer     time.Duration // that interpolation stays behind arrivals
	viewDelay  time.Duration
	tracks     map[uint64]*track
	items      map[wire.Key][]byte
	itemsSize  int
	revision   uint64 // counts the updates and facts taken

	match *match.Match // nil for a light client
	world worldsync.World
	applier
	predictor
}

// NewReplica returns a replica that knows only the fixed parts of a stage. With
// no stage it holds no match, and only acknowledges what it is sent.
func NewReplica(stage *match.Stage, offer *wire.Offer, player uint16, outbox *mode.Outbox, settings *ClientSettings) (*Replica, error) {
	r := &Replica{
		ClientSettings: settings, outbox: outbox, rate: clock.Rate(offer.TickRate), relay: offer.Mode == wire.Relay, player: player,
		receiver: delta.NewReceiver(delta.DefaultPrecision(), offer.TickRate),
		tracks:   map[uint64]*track{}, items: map[wire.Key][]byte{},
	}
	if stage == nil {
		return r, nil
	}
	var err error
	r.match, err = match.Start(stage)
	if err != nil {
		return nil, err
	}
	r.world = worldsync.Of(r.match.World())
	r.dropNonStatic()
	return r, nil
}

// Match returns the match, which holds only the bodies in the client's interest.
func (r *Replica) Match() *match.Match { return r.match }

// Started reports whether the first update has come.
func (r *Replica) Started() bool { return r.tick > 0 && r.updateRate > 0 }

// Updated returns the tick of the latest update.
func (r *Replica) Updated() physics.Tick { return r.tick }

// Complete returns the tick of the latest update that left out no change.
func (r *Replica) Complete() physics.Tick { return r.complete }

// Receive reads a delta.
func (r *Replica) Receive(now time.Duration, payload []byte) error {
	d := &r.delta
	if err := wire.Parse(payload, d); err != nil {
		return err
	}
	sent, err := r.outbox.ReceiveHeader(now, d.Header)
	if err != nil {
		return err
	}
	r.outbox.Acknowledge(d.Header)
	r.outbox.ReportSoon(ackInterval)
	tick := r.rate.Tick(sent) - d.Age
	update, err := r.receiver.Read(int64(tick), d.Part)
	if err != nil || tick < r.tick {
		return nil //nolint:nilerr // a part that cannot be read counts as lost, and is sent again
	}
	r.tick = tick
	if r.match != nil {
		r.addSamples(update)
		r.scheduleUpdate(d.Applied)
	}
	if update.Complete {
		r.complete = tick
	}
	return nil
}

func (r *Replica) addSamples(update delta.Update) {
	r.revision++
	for _, id := range update.Gone {
		delete(r.tracks, id)
		r.markEntity(id)
	}
	for _, change := range update.Changed {
		t := r.tracks[change.ID]
		if t == nil {
			t = &track{}
			r.tracks[change.ID] = t
			r.markEntity(change.ID)
		}
		t.add(sample{r.tick, change.State, change.Detail, slices.Clone(change.Points)}, r.complete, r.tick-r.rate.Ticks(samplesKept))
	}
}

// ReceiveReliable takes the reliable half of an update.
func (r *Replica) ReceiveReliable(m *wire.ReliableUpdate) error {
	r.updateRate = max(m.UpdateRate, 1)
	if r.match == nil {
		return nil
	}
	r.revision++
	for _, f := range m.Items {
		if old, ok := r.items[f.Key]; ok {
			r.itemsSize -= len(old) + itemOverhead
			delete(r.items, f.Key)
		}
		if !f.Gone {
			r.items[f.Key] = f.Data
			r.itemsSize += len(f.Data) + itemOverhead
		}
		r.markItem(f.Key)
	}
	if r.itemsSize > maxItemsSize {
		return fmt.Errorf("its definitions and game state are over the limit of %d MiB", maxItemsSize>>20)
	}
	return nil
}

// Fill adds the answer to the server's updates to a report.
func (r *Replica) Fill(report *wire.Report) {
	sight := &report.StateAck
	report.HasStateAck, sight.Ack = true, r.receiver.AppendAck(sight.Ack)
	sight.NeedExact, sight.ViewDelay = r.needExact, r.viewDelay
	if !r.relay || !r.assignmentLoaded {
		return
	}
	sight.Tick = uint16(r.match.Tick())
	for _, grant := range r.assignment.Grants {
		if s, ok := r.world.State(uint64(grant.Body)); ok {
			motion := wire.Motion{Pose: s.Pose, Velocity: s.Velocity, AngularVelocity: s.AngularVelocity, Asleep: s.Asleep}
			sight.Owned = append(sight.Owned, wire.Owned{Grant: grant.Number, Motion: motion})
		}
	}
}

// adjustBuffer moves the interpolation buffer toward what the update rate calls for,
// slowly enough not to be seen.
func (r *Replica) adjustBuffer(elapsed time.Duration, times clock.Times) {
	want := bufferedUpdates * time.Second / time.Duration(r.updateRate)
	if step := elapsed / 10; r.buffer > 0 {
		want = r.buffer + min(max(want-r.buffer, -step), step)
	}
	r.buffer = want
	r.viewDelay = min(max(times.Ahead-r.renderTime(r.Style, times), 0), time.Minute)
}
