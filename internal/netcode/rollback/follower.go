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
	maxClaims  = 16      // of the server's hashes, waiting for the client to catch up
	maxWaiting = 1 << 17 // entries of unconfirmed ticks; no honest server comes near
)

// Follower is a client's timeline: the server's stream so far, the client's own
// inputs as guesses, and every other player's input held as it last was.
type Follower struct {
	*timeline.Timeline
	timing Timing

	settled physics.Tick // the server has confirmed the ticks before it
	trusted physics.Tick // the last that agreed with the server, or the first after the keyframe
	claims  []claim
}

type claim struct {
	tick physics.Tick
	hash uint32
}

// Check is a confirmed tick's hash, compared with the server's.
type Check struct {
	Tick   physics.Tick
	Hash   uint64 // the client's own
	Agrees bool
}

// NewFollower starts from a keyframe, and the client's inputs that are still in flight.
// Full is as in [timeline.Options].
func NewFollower(stage *match.Stage, timing Timing, k *wire.Keyframe, unacked []match.Entry, full bool) (*Follower, error) {
	match, err := match.Load(stage, k.Data)
	if err != nil {
		return nil, err
	}
	if match.Tick() != k.Tick {
		return nil, fmt.Errorf("a keyframe for tick %d holds tick %d", k.Tick, match.Tick())
	}
	options := timeline.Options{Full: full, HashEvery: timing.HashEvery, Keep: timing.Rate.Ticks(clientMemory)}
	f := &Follower{Timeline: timeline.New(match, options), timing: timing, trusted: k.Tick + 1}
	for _, e := range k.Entries {
		e.Tick += k.Tick
		f.Insert(e)
	}
	for _, e := range unacked {
		f.Guess(e)
	}
	return f, nil
}

// Learn takes in an update. It returns how many of the client's own inputs
// turned out not to have acted on the tick that it gave them.
func (f *Follower) Learn(p Progress, unacked []match.Entry) (corrected int, err error) {
	if f.Waiting() > maxWaiting {
		return 0, fmt.Errorf("the server sent over %d entries without confirming them", maxWaiting)
	}
	for _, e := range p.Entries {
		f.Insert(e)
	}
	for _, e := range p.Settled {
		if f.Retract(e) {
			corrected++
		}
	}
	f.settled = max(f.settled, p.Confirmed)
	for _, e := range unacked {
		if e.Tick < f.settled && f.Retract(e) { // its window closed before it arrived
			corrected++
		}
	}
	if p.HashTick > 0 && len(f.claims) < maxClaims {
		f.claims = append(f.claims, claim{p.HashTick, p.Hash})
	}
	return corrected, nil
}

// Open returns the first tick for which the server may still take an input.
func (f *Follower) Open() physics.Tick { return max(f.settled, f.Confirmed()) }

// Horizon returns the tick at which the history is full, and the client must
// wait for the server.
func (f *Follower) Horizon() physics.Tick { return f.Open() + f.timing.History }

// Settle confirms what the server has confirmed and the client has run, and
// passes the hashes that can now be compared to visit.
func (f *Follower) Settle(visit func(Check)) {
	f.Confirm(f.settled, nil)
	f.claims = slices.DeleteFunc(f.claims, func(c claim) bool {
		if hash, ok := f.Checkpoint(c.tick); ok {
			agrees := uint32(hash) == c.hash
			visit(Check{c.tick, hash, agrees})
			if agrees {
				f.trusted = max(f.trusted, c.tick)
			}
		}
		return c.tick <= f.Confirmed()
	})
}
