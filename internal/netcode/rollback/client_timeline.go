package rollback

import (
	"fmt"
	"slices"

	"github.com/entrain/entrain/internal/match"
	"github.com/entrain/entrain/internal/match/timeline"
	"github.com/entrain/entrain/internal/netcode/wire"
	"github.com/entrain/entrain/physics"
)

const (
	maxServerHashes = 16      // of the server's hashes, waiting for the client to catch up
	maxWaiting      = 1 << 17 // entries of unconfirmed ticks; no honest server comes near
)

// clientTimeline is a client's timeline: the server's stream so far, the client's own
// inputs as predictions, and every other player's input held as it last was.
type clientTimeline struct {
	*timeline.Timeline
	timing Timing

	serverConfirmed physics.Tick // the server has confirmed the ticks before it
	lastAgreed      physics.Tick // the last that agreed with the server, or the first after the keyframe
	serverHashes    []serverHash
}

type serverHash struct {
	tick physics.Tick
	hash uint32
}

// hashCheck is a confirmed tick's hash, compared with the server's.
type hashCheck struct {
	Tick   physics.Tick
	Hash   uint64 // the client's own
	Agrees bool
}

// newClientTimeline starts from a keyframe, and the client's inputs that are still in flight.
// Full is as in [timeline.Options].
func newClientTimeline(stage *match.Stage, timing Timing, k *wire.Keyframe, unacked []match.Entry, full bool) (*clientTimeline, error) {
	match, err := match.Load(stage, k.Data)
	if err != nil {
		return nil, err
	}
	if match.Tick() != k.Tick {
		return nil, fmt.Errorf("a keyframe for tick %d holds tick %d", k.Tick, match.Tick())
	}
	options := timeline.Options{Full: full, HashEvery: timing.HashEvery, Keep: timing.Rate.Ticks(clientHistory)}
	t := &clientTimeline{Timeline: timeline.New(match, options), timing: timing, lastAgreed: k.Tick + 1}
	for _, e := range k.Entries {
		e.Tick += k.Tick
		t.Insert(e)
	}
	for _, e := range unacked {
		t.InsertPredicted(e)
	}
	return t, nil
}

// Apply takes in an update. It returns how many of the client's own inputs
// turned out not to have acted on the tick that it gave them.
func (t *clientTimeline) Apply(p progress, unacked []match.Entry) (corrected int, err error) {
	if t.Waiting() > maxWaiting {
		return 0, fmt.Errorf("the server sent over %d entries without confirming them", maxWaiting)
	}
	for _, e := range p.Entries {
		t.Insert(e)
	}
	for _, e := range p.Acked {
		if t.Retract(e) {
			corrected++
		}
	}
	t.serverConfirmed = max(t.serverConfirmed, p.Confirmed)
	for _, e := range unacked {
		if e.Tick < t.serverConfirmed && t.Retract(e) { // its window closed before it arrived
			corrected++
		}
	}
	if p.HashTick > 0 && len(t.serverHashes) < maxServerHashes {
		t.serverHashes = append(t.serverHashes, serverHash{p.HashTick, p.Hash})
	}
	return corrected, nil
}

// FirstOpenTick returns the first tick for which the server may still take an input.
func (t *clientTimeline) FirstOpenTick() physics.Tick { return max(t.serverConfirmed, t.Confirmed()) }

// Horizon returns the tick at which the history is full, and the client must
// wait for the server.
func (t *clientTimeline) Horizon() physics.Tick { return t.FirstOpenTick() + t.timing.History }

// ConfirmAndCheck confirms what the server has confirmed and the client has run, and
// passes the hashes that can now be compared to visit.
func (t *clientTimeline) ConfirmAndCheck(visit func(hashCheck)) {
	t.Confirm(t.serverConfirmed, nil)
	t.serverHashes = slices.DeleteFunc(t.serverHashes, func(c serverHash) bool {
		if hash, ok := t.Checkpoint(c.tick); ok {
			agrees := uint32(hash) == c.hash
			visit(hashCheck{c.tick, hash, agrees})
			if agrees {
				t.lastAgreed = max(t.lastAgreed, c.tick)
			}
		}
		return c.tick <= t.Confirmed()
	})
}
