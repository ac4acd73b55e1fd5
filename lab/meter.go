package lab

import (
	"fmt"
	"time"

	"github.com/entrain/entrain/client"
	"github.com/entrain/entrain/internal/test/testbed"
	"github.com/entrain/entrain/sector"
)

// pollsPerSecond is how often a meter looks at the match.
const pollsPerSecond = 100

// meter takes a match's figures.
type meter struct {
	bed       *testbed.Bed
	allJoined bool
	since     time.Duration // when they had
	before    client.Stats  // the totals then
	rulesErr  string
	diagnosis string
	started   []time.Duration        // when each client was first watched
	joined    map[*testbed.Node]bool // the clients that have been playing

	received [][pollsPerSecond]uint64 // by each client, at the last second's watches
	polls    int
	peak     uint64
}

func newMeter(bed *testbed.Bed, onDesync func([]byte)) *meter {
	m := &meter{bed: bed, joined: map[*testbed.Node]bool{}}
	bed.OnEvent = func(e sector.Event) {
		if e.Kind == sector.RulesFailed && m.rulesErr == "" {
			m.rulesErr = e.Reason
		}
		if e.Kind == sector.Diagnosed && m.diagnosis == "" {
			m.diagnosis = fmt.Sprintf("player %d: %s", e.Player.ID, e.Reason)
			if onDesync != nil {
				onDesync(e.Value.([]byte))
			}
		}
	}
	return m
}

func (m *meter) poll(players int) {
	m.polls++
	for i, n := range m.bed.Nodes {
		if i == len(m.received) {
			m.received = append(m.received, [pollsPerSecond]uint64{})
			m.started = append(m.started, m.bed.Now)
		}
		if n.Status() == client.Playing {
			m.joined[n] = true
		}
		secondAgo, total := &m.received[i][m.polls%pollsPerSecond], n.Stats().BytesReceived
		m.peak, *secondAgo = max(m.peak, total-*secondAgo), total
	}
	if !m.allJoined && len(m.joined) == players {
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
		sum.LongestSilence = max(sum.LongestSilence, s.LongestSilence)
	}
	return sum
}

// atEnd takes the figures that healed links would improve.
func (m *meter) atEnd() Result {
	end := m.totals()
	if m.bed.Now-m.since < time.Second { // the run was too short to leave the joins out
		m.since, m.before = 0, client.Stats{}
	}
	players, seconds := float64(len(m.bed.Nodes)), (m.bed.Now - m.since).Seconds()
	down, up := float64(end.BytesReceived-m.before.BytesReceived), float64(end.BytesSent-m.before.BytesSent)
	changes := float64(end.InputChanges - m.before.InputChanges)
	return Result{
		ClientsJoined: len(m.joined), PeakDownBytesPerSecond: m.peak,
		Rollbacks: end.Rollbacks, RollbackSeconds: ratio(float64(end.RolledBack), float64(end.Rollbacks*m.bed.Sector.Info().TickRate)),
		DownBytesPerSecond: ratio(down, players*seconds), UpBytesPerSecond: ratio(up, players*seconds),
		DownBytesPerChange: ratio(down, changes*(players-1)), UpBytesPerChange: ratio(up, changes),
	}
}

// afterSettling adds what the match caused, but clients learn only once their links carry it.
func (m *meter) afterSettling(r *Result) {
	all, nodes := m.totals(), m.bed.Nodes
	r.Corrections, r.InputChanges, r.JoinBytes = all.Corrections, all.InputChanges, nodes[len(nodes)-1].Stats().JoinBytes
}

// afterComparing adds the faults, up to the very end.
func (m *meter) afterComparing(r *Result) {
	all := m.totals()
	r.HashChecks, r.Desyncs, r.Disconnects = all.HashChecks, all.Desyncs, all.Disconnects
	r.LongestSilenceSeconds = all.LongestSilence.Seconds()
	r.Problem, r.Diagnosis = m.rulesErr, m.diagnosis
}

// ratio is a over b, or 0 if there was no b to measure by.
func ratio(a, b float64) float64 {
	if b == 0 {
		return 0
	}
	return a / b
}
