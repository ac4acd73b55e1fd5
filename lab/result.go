package lab

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/entrain/entrain/client"
	"github.com/entrain/entrain/internal/testbed"
	"github.com/entrain/entrain/sector"
)

// Result is how a match went. Bytes are UDP payload, encryption included.
type Result struct {
	// Converged says that, once the links had healed and the inputs had stopped,
	// every client held the same bits as an offline run of the confirmed inputs;
	// or, where the sector sends state, the server's state within its interest.
	Converged bool `json:"converged"`
	// Problem says why not, or else gives the first error of the game's rules.
	Problem string `json:"problem,omitempty"`
	// Diagnosis names the tick on which the first desync began, and a value that differed.
	Diagnosis string `json:"diagnosis,omitempty"`

	HashChecks  int `json:"hash_checks"`
	Desyncs     int `json:"desyncs"`
	Disconnects int `json:"disconnects"`
	// Corrections counts, in rollback mode, the inputs that were too late to keep
	// their tick; in authoritative mode, the predictions that were put right.
	Corrections  int `json:"corrections"`
	InputChanges int `json:"input_changes"`
	// RollbackSeconds is the mean depth of a client's rollback.
	RollbackSeconds float64 `json:"rollback_seconds"`

	// MeanError and MaxError are how far, in metres, the first player's client drew the bodies that
	// they do not control from where the server had them at that instant. The mean is of those that moved.
	MeanError float64 `json:"mean_error"`
	MaxError  float64 `json:"max_error"`
	// InputSeconds is the mean time until an input of the first player's acted in their own
	// client's match, and ServerInputSeconds until it did in the server's.
	InputSeconds       float64 `json:"input_seconds"`
	ServerInputSeconds float64 `json:"server_input_seconds"`

	// JoinBytes is the last player's, both ways, less any download of the scene.
	JoinBytes uint64 `json:"join_bytes"`

	// The rest are means over the clients, from when all are playing.
	DownBytesPerSecond float64 `json:"down_bytes_per_second"`
	UpBytesPerSecond   float64 `json:"up_bytes_per_second"`
	// PeakDownBytesPerSecond is the most that any client received in any one second, joins included.
	PeakDownBytesPerSecond uint64 `json:"peak_down_bytes_per_second"`
	// DownBytesPerChange is all that a client receives, over the others' changes of input.
	DownBytesPerChange float64 `json:"down_bytes_per_change"`
	// UpBytesPerChange is all that a client sends, over its own changes of input.
	UpBytesPerChange float64 `json:"up_bytes_per_change"`
}

// Err says what went wrong: the match did not converge, a client had a desync, or the rules failed.
func (r Result) Err() error {
	switch {
	case r.Desyncs > 0:
		return fmt.Errorf("clients disagreed with the server in %d of %d hash checks: %s", r.Desyncs, r.HashChecks, cmp.Or(r.Diagnosis, "no cause was found"))
	case !r.Converged:
		return fmt.Errorf("the match did not converge: %s", r.Problem)
	case r.Problem != "":
		return fmt.Errorf("the rules failed: %s", r.Problem)
	}
	return nil
}

// watchesPerSecond is how often a meter looks at the match.
const watchesPerSecond = 100

// meter takes a match's figures.
type meter struct {
	bed       *testbed.Bed
	allJoined bool
	since     time.Duration // when they had
	before    client.Stats  // the totals then
	rulesErr  string
	diagnosis string

	received [][watchesPerSecond]uint64 // by each client, at the last second's watches
	watches  int
	peak     uint64
}

func newMeter(bed *testbed.Bed, onDesync func([]byte)) *meter {
	m := &meter{bed: bed}
	bed.OnEvent = func(e sector.Event) {
		if e.Kind == sector.RulesFailed && m.rulesErr == "" {
			m.rulesErr = e.Reason
		}
		if e.Kind == sector.Diagnosed && m.diagnosis == "" {
			if m.diagnosis = fmt.Sprintf("player %d: %s", e.Player.ID, e.Reason); onDesync != nil {
				onDesync(e.Value.([]byte))
			}
		}
	}
	return m
}

func (m *meter) watch(players int) {
	m.watches++
	for i, n := range m.bed.Nodes {
		if i == len(m.received) {
			m.received = append(m.received, [watchesPerSecond]uint64{})
		}
		secondAgo, total := &m.received[i][m.watches%watchesPerSecond], n.Stats().BytesReceived
		m.peak, *secondAgo = max(m.peak, total-*secondAgo), total
	}
	if nodes := m.bed.Nodes; !m.allJoined && len(nodes) == players && nodes[players-1].Status() == client.Playing {
		m.allJoined, m.since, m.before = true, m.bed.Now, m.totals()
	}
}

func (m *meter) totals() (sum client.Stats) {
	for _, n := range m.bed.Nodes {
		s := n.Stats()
		sum.BytesSent += s.BytesSent
		sum.BytesReceived += s.BytesReceived
		sum.InputChanges += s.InputChanges
		sum.Corrections += s.Corrections
		sum.HashChecks += s.HashChecks
		sum.Desyncs += s.Desyncs
		sum.Disconnects += s.Disconnects
		sum.Rollbacks += s.Rollbacks
		sum.RolledBack += s.RolledBack
	}
	return sum
}

func (m *meter) finish() Result {
	nodes, end := m.bed.Nodes, m.totals()
	if m.since == m.bed.Now { // the run was too short to leave the joins out
		m.since, m.before = 0, client.Stats{}
	}
	players, seconds := float64(len(nodes)), (m.bed.Now - m.since).Seconds()
	down, up := float64(end.BytesReceived-m.before.BytesReceived), float64(end.BytesSent-m.before.BytesSent)
	changes := float64(end.InputChanges - m.before.InputChanges)

	err := m.bed.Converge()
	for i, n := range nodes {
		if n.Err() != nil && !errors.Is(n.Err(), client.ErrClosed) {
			err = fmt.Errorf("client %d: %w", i+1, n.Err())
		}
	}
	all := m.totals()
	result := Result{
		Converged: err == nil, Problem: m.rulesErr, Diagnosis: m.diagnosis,
		HashChecks: all.HashChecks, Desyncs: all.Desyncs, Disconnects: all.Disconnects,
		Corrections: all.Corrections, InputChanges: all.InputChanges,
		RollbackSeconds:        ratio(float64(all.RolledBack), float64(all.Rollbacks*m.bed.Sector.Info().TickRate)),
		PeakDownBytesPerSecond: m.peak,
		JoinBytes:              nodes[len(nodes)-1].Stats().JoinBytes,
		DownBytesPerSecond:     ratio(down, players*seconds), UpBytesPerSecond: ratio(up, players*seconds),
		DownBytesPerChange: ratio(down, changes*(players-1)), UpBytesPerChange: ratio(up, changes),
	}
	if err != nil {
		result.Problem = err.Error()
	}
	return result
}

// ratio is a over b, or 0 if there was no b to measure by.
func ratio(a, b float64) float64 {
	if b == 0 {
		return 0
	}
	return a / b
}
