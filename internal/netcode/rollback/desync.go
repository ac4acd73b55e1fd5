package rollback

import (
	"cmp"
	"fmt"
	"sort"

	"github.com/entrain/entrain/internal/match"
	"github.com/entrain/entrain/internal/match/record"
	"github.com/entrain/entrain/internal/netcode/wire"
	"github.com/entrain/entrain/physics"
)

// An inquiry finds where a desync began. The client sends its hash of each
// recent tick; the server answers with its own state at the first that differs;
// and the client, which has kept its own, says what differs in it.

// How long each end keeps confirmed ticks: the client for two hash checks and the
// wait for one, and the server for those and a round trip.
const clientHistory, serverHistory = 3 * wire.Heartbeat, 4 * wire.Heartbeat

// DesyncHistory is a client's recent past, kept until the server says which tick to look at.
type DesyncHistory struct {
	scratch *match.Match
	last    physics.Tick
	states  []*match.Snapshot // from last, backwards
}

// CaptureDesync keeps the ticks that lead up to one whose hash differed, and returns the message that starts an inquiry.
func (f *ClientTimeline) CaptureDesync(differed physics.Tick) (*DesyncHistory, *wire.Desync) {
	desync := &wire.Desync{Tick: differed}
	scratch, err := match.Start(f.Match().Stage())
	if err != nil {
		return nil, desync
	}
	s := &DesyncHistory{scratch: scratch, last: differed}
	for tick := differed; tick >= f.lastAgreed && len(s.states) < wire.MaxDesyncHashes; tick-- {
		then := scratch
		if tick == f.Tick() {
			then = f.Match()
		} else if !f.Past(tick, scratch) {
			break
		}
		state := new(match.Snapshot)
		then.Save(state)
		s.states, desync.Hashes = append(s.states, state), append(desync.Hashes, uint32(then.Hash()))
	}
	return s, desync
}

// DiagnoseDesync answers an alarm, and returns the records that lead up to the evidence.
// That is nil if the server no longer has a tick on which the two differ.
func (s *Server) DiagnoseDesync(desync *wire.Desync) (*wire.DesyncState, []record.Record) {
	then, err := match.Start(s.Match().Stage())
	if err != nil || desync.Tick > s.Confirmed() {
		return nil, nil
	}
	// What has diverged stays so, which lets a few ticks stand for all.
	differing := sort.Search(len(desync.Hashes), func(back int) bool {
		return !s.Past(desync.Tick-physics.Tick(back), then) || uint32(then.Hash()) == desync.Hashes[back]
	})
	first := desync.Tick - physics.Tick(differing) + 1
	certain := differing < len(desync.Hashes) && s.Past(first-1, then)
	if differing == 0 || !s.Past(first, then) {
		return nil, nil
	}
	records := append(s.flight.Before(first), record.Record{Kind: record.Check, Tick: first, Hash: then.Hash()})
	return &wire.DesyncState{Tick: first, First: certain, State: then.EncodeState()}, records
}

// Diagnose compares the server's state with the client's own. It returns nil for a tick that is not in question.
func (s *DesyncHistory) Diagnose(e *wire.DesyncState) *wire.Diagnosis {
	back := s.last - e.Tick
	if back < 0 || back >= physics.Tick(len(s.states)) {
		return nil
	}
	s.scratch.Restore(s.states[back])
	text := fmt.Sprintf("at or before tick %d, ", e.Tick)
	if e.First {
		text = fmt.Sprintf("first at tick %d, ", e.Tick)
	}
	server, err := match.Load(s.scratch.Stage(), e.State)
	own, ownErr := match.Load(s.scratch.Stage(), s.scratch.EncodeState()) // without its caches, as the server's is
	if err = cmp.Or(err, ownErr); err != nil {
		text += "the two cannot be compared: " + err.Error()
	} else {
		text += match.Explain(match.Differences(server, own), "on the server", "on the client")
	}
	return &wire.Diagnosis{Tick: e.Tick, Hash: s.scratch.Hash(), Text: text[:min(len(text), wire.MaxReasonSize)]}
}
