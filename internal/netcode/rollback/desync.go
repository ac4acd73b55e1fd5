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

// Diagnosis finds where a desync began. The client sends its hash of each
// recent tick; the server answers with its own state at the first that differs;
// and the client, which has kept its own, says what differs in it.

// How long each end keeps confirmed ticks: the client for two hash checks and the
// wait for one, and the server for those and a round trip.
const clientHistory, serverHistory = 3 * wire.Heartbeat, 4 * wire.Heartbeat

// recordCheck counts a comparison of hashes. It reports a desync once, however many hashes show it.
func (c *Client) recordCheck(check hashCheck) error {
	if c.repairing {
		return nil
	}
	stats := c.config.Stats
	stats.HashChecks++
	stats.CheckedTick = check.Tick
	stats.CheckedHash = check.Hash
	if check.Agrees {
		return nil
	}
	stats.Desyncs++
	c.repairing = true
	c.config.Host.Desynced(check.Tick)
	history, message := c.timeline.CaptureDesync(check.Tick)
	c.desync = history
	return c.config.Host.Queue(message)
}

// desyncHistory is a client's recent past, kept until the server says which tick to look at.
type desyncHistory struct {
	scratch *match.Match
	last    physics.Tick
	states  []*match.Snapshot // from last, backwards
}

// CaptureDesync keeps the ticks that lead up to one whose hash differed, and returns the message that reports the desync.
func (t *clientTimeline) CaptureDesync(differed physics.Tick) (*desyncHistory, *wire.Desync) {
	desync := &wire.Desync{Tick: differed}
	scratch, err := match.Start(t.Match().Stage())
	if err != nil {
		return nil, desync
	}
	h := &desyncHistory{scratch: scratch, last: differed}
	for tick := differed; tick >= t.lastAgreed && len(h.states) < wire.MaxDesyncHashes; tick-- {
		then := scratch
		if tick == t.Tick() {
			then = t.Match()
		} else if !t.Past(tick, scratch) {
			break
		}
		state := new(match.Snapshot)
		then.Save(state)
		h.states = append(h.states, state)
		desync.Hashes = append(desync.Hashes, uint32(then.Hash()))
	}
	return h, desync
}

// DiagnoseDesync answers a client's Desync with the server's state, and returns the records that lead up to it.
// The state is nil if the server no longer has a tick on which the two differ.
func (s *Server) DiagnoseDesync(desync *wire.Desync) (*wire.DesyncState, []record.Record) {
	then, err := match.Start(s.Match().Stage())
	if err != nil || desync.Tick > s.Confirmed() {
		return nil, nil
	}
	// What has diverged stays so, which allows a binary search.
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
func (h *desyncHistory) Diagnose(e *wire.DesyncState) *wire.Diagnosis {
	back := h.last - e.Tick
	if back < 0 || back >= physics.Tick(len(h.states)) {
		return nil
	}
	h.scratch.Restore(h.states[back])
	text := fmt.Sprintf("at or before tick %d, ", e.Tick)
	if e.First {
		text = fmt.Sprintf("first at tick %d, ", e.Tick)
	}
	server, err := match.Load(h.scratch.Stage(), e.State)
	own, ownErr := match.Load(h.scratch.Stage(), h.scratch.EncodeState()) // without its caches, as the server's is
	if err = cmp.Or(err, ownErr); err != nil {
		text += "the two cannot be compared: " + err.Error()
	} else {
		text += match.Explain(match.Differences(server, own), "on the server", "on the client")
	}
	return &wire.Diagnosis{Tick: e.Tick, Hash: h.scratch.Hash(), Text: text[:min(len(text), wire.MaxReasonSize)]}
}

// diagnose says what differs in a desync, to the listener and to the server.
func (c *Client) diagnose(server *wire.DesyncState) error {
	if c.desync == nil {
		return nil
	}
	diagnosis := c.desync.Diagnose(server)
	c.desync = nil
	if diagnosis == nil {
		return nil
	}
	c.options.Listener.Diagnosed(diagnosis.Tick, diagnosis.Text)
	return c.config.Host.Queue(diagnosis)
}
