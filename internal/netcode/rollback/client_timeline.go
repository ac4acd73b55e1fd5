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

// ClientTimeline is a client's timeline: the server's stream so far, the client's own
// inputs as guesses, and every other player's input held as it last was.
type ClientTimeline struct {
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

// HashCheck is a confirmed tick's hash, compared with the server's.
type HashCheck struct {
	Tick   physics.Tick
	Hash   uint64 // the client's own
	Agrees bool
}

// NewClientTimeline starts from a keyframe, and the client's inputs that are still in flight.
// Full is as in [timeline.Options].
func NewClientTimeline(stage *match.Stage, timing Timing, k *wire.Keyframe, unacked []match.Entry, full bool) (*ClientTimeline, error) {
	match, err := match.Load(stage, k.Data)
	if err != nil {
		return nil, err
	}
	if match.Tick() != k.Tick {
		return nil, fmt.Errorf("a keyframe for tick %d holds tick %d", k.Tick, match.Tick())
	}
	options := timeline.Options{Full: full, HashEvery: timing.HashEvery, Keep: timing.Rate.Ticks(clientHistory)}
	f := &ClientTimeline{Timeline: timeline.New(match, options), timing: timing, lastAgreed: k.Tick + 1}
	for _, e := range k.Entries {
		e.Tick += k.Tick
		f.Insert(e)
	}
	for _, e := range unacked {
		f.InsertPredicted(e)
	}
	return f, nil
}

// Apply takes in an update. It returns how many of the client's own inputs
// turned out not to have acted on the tick that it gave them.
func (f *ClientTimeline) Apply(p Progress, unacked []match.Entry) (corrected int, err error) {
	if f.Waiting() > maxWaiting {
		return 0, fmt.Errorf("the server sent over %d entries without confirming them", maxWaiting)
	}
	for _, e := range p.Entries {
		f.Insert(e)
	}
	for _, e := range p.Acked {
		if f.Retract(e) {
			corrected++
		}
	}
	f.serverConfirmed = max(f.serverConfirmed, p.Confirmed)
	for _, e := range unacked {
		if e.Tick < f.serverConfirmed && f.Retract(e) { // its window closed before it arrived
			corrected++
		}
	}
	if p.HashTick > 0 && len(f.serverHashes) < maxServerHashes {
		f.serverHashes = append(f.serverHashes, serverHash{p.HashTick, p.Hash})
	}
	return corrected, nil
}

// FirstOpenTick returns the first tick for which the server may still take an input.
func (f *ClientTimeline) FirstOpenTick() physics.Tick { return max(f.serverConfirmed, f.Confirmed()) }

// Horizon returns the tick at which the history is full, and the client must
// wait for the server.
func (f *ClientTimeline) Horizon() physics.Tick { return f.FirstOpenTick() + f.timing.History }

// ConfirmAndCheck confirms what the server has confirmed and the client has run, and
// passes the hashes that can now be compared to visit.
func (f *ClientTimeline) ConfirmAndCheck(visit func(HashCheck)) {
	f.Confirm(f.serverConfirmed, nil)
	f.serverHashes = slices.DeleteFunc(f.serverHashes, func(c serverHash) bool {
		if hash, ok := f.Checkpoint(c.tick); ok {
			agrees := uint32(hash) == c.hash
			visit(HashCheck{c.tick, hash, agrees})
			if agrees {
				f.lastAgreed = max(f.lastAgreed, c.tick)
			}
		}
		return c.tick <= f.Confirmed()
	})
}
