package lab

import (
	"fmt"
	"time"

	"github.com/entrain/entrain/client"
	"github.com/entrain/entrain/internal/test/testbed"
	"github.com/entrain/entrain/sector"
)

// pollsPerSecond is how often a meter samples the clients' statistics.
const pollsPerSecond = 100

// meter collects a match's traffic and fault counts.
type meter struct {
	bed       *testbed.Bed
	allJoined bool
	since     time.Duration // when all had joined
	before    client.Stats  // the totals then
	rulesErr  string
	diagnosis string
	started   []time.Duration        // when each client was first polled
	joined    map[*testbed.Node]bool // the clients that have been playing

	received [][pollsPerSecond]uint64 // each client's total bytes, at each poll of the last second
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
		secondAgo := &m.received[i][m.polls%pollsPerSecond]
		total := n.Stats().BytesReceived
		m.peak = max(m.peak, total-*secondAgo)
		*secondAgo = total
	}
	if !m.allJoined && len(m.joined) == players {
		m.allJoined = true
		m.since = m.bed.Now
		m.before = m.totals()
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

// atEnd collects the figures that settling would distort.
func (m *meter) atEnd() Result {
	end := m.totals()
	if m.bed.Now-m.since < time.Second { // the run was too short to leave the joins out
		m.since = 0
		m.before = client.Stats{}
	}
	players := float64(len(m.bed.Nodes))
	seconds := (m.bed.Now - m.since).Seconds()
	down, up := float64(end.BytesReceived-m.before.BytesReceived), float64(end.BytesSent-m.before.BytesSent)
	changes := float64(end.InputChanges - m.before.InputChanges)
	return Result{
		ClientsJoined: len(m.joined), PeakDownBytesPerSecond: m.peak,
		Rollbacks: end.Rollbacks, RollbackSeconds: ratio(float64(end.RolledBack), float64(end.Rollbacks*m.bed.Sector.Info().TickRate)),
		DownBytesPerSecond: ratio(down, players*seconds), UpBytesPerSecond: ratio(up, players*seconds),
		DownBytesPerChange: ratio(down, changes*(players-1)), UpBytesPerChange: ratio(up, changes),
	}
}

// afterSettling adds the counts that clients learn only once the data in transit has arrived.
func (m *meter) afterSettling(r *Result) {
	all := m.totals()
	nodes := m.bed.Nodes
	r.Corrections = all.Corrections
	r.InputChanges = all.InputChanges
	r.JoinBytes = nodes[len(nodes)-1].Stats().JoinBytes
}

// afterComparing adds the faults, up to the very end.
func (m *meter) afterComparing(r *Result) {
	all := m.totals()
	r.HashChecks = all.HashChecks
	r.Desyncs = all.Desyncs
	r.Disconnects = all.Disconnects
	r.LongestSilenceSeconds = all.LongestSilence.Seconds()
	r.Problem = m.rulesErr
	r.Diagnosis = m.diagnosis
}

// ratio is a over b, or 0 if b is 0.
func ratio(a, b float64) float64 {
	if b == 0 {
		return 0
	}
	return a / b
}
