package server

import (
	"slices"
	"strings"
	"time"

	"github.com/entrain/entrain/internal/match/record"
	"github.com/entrain/entrain/internal/netcode/clock"
	"github.com/entrain/entrain/internal/netcode/rollback"
	"github.com/entrain/entrain/internal/netcode/wire"
	"github.com/entrain/entrain/physics"
)

// diagnosisLimit bounds how often a sector looks for the cause of a desync.
var diagnosisLimit = clock.Limit{Interval: 5 * time.Second, Burst: 4}

// desyncDiagnoser is a mode.Server whose clients compare hashes with it. The method cannot be
// in that interface, since package record imports package mode.
type desyncDiagnoser interface {
	DiagnoseDesync(*wire.Desync) (*wire.DesyncState, []record.Record)
}

var _ desyncDiagnoser = (*rollback.Server)(nil)

// desyncCheck finds the cause of a member's desync. The server sends its state at the first tick
// that differs, and the client answers with what differs. The mode repairs the desync meanwhile.
type desyncCheck struct {
	alarmRate clock.Bucket
	state     *wire.DesyncState // sent, and not yet answered
	records   []record.Record   // that lead up to state
}

// handle acts on a message that the mode has taken, if it is an alarm.
func (d *desyncCheck) handle(now time.Duration, m *member, message wire.Message) {
	switch alarm := message.(type) {
	case *wire.Desync:
		if d.report(now, m, alarm.Tick) {
			d.start(now, m, alarm)
		}
	case *wire.Mismatch:
		if !alarm.Again {
			d.report(now, m, alarm.Tick)
		}
	}
}

// report counts an alarm, and emits an event for it if the rate allows.
func (d *desyncCheck) report(now time.Duration, m *member, tick physics.Tick) (emitted bool) {
	m.sector.server.stats.Desyncs++
	if !d.alarmRate.Take(now, wire.MessageLimit) {
		return false
	}
	m.emit(Event{Kind: Desynced, Tick: tick})
	return true
}

// start sends the client the server's state.
func (d *desyncCheck) start(now time.Duration, m *member, alarm *wire.Desync) {
	s := m.sector
	diagnoser, ok := s.netcode.(desyncDiagnoser)
	if !ok || !s.diagnosisRate.Take(now, diagnosisLimit) {
		return
	}
	if state, records := diagnoser.DiagnoseDesync(alarm); state != nil {
		d.state = state
		d.records = records
		m.session.Queue(state)
	}
}

// finish reports the client's diagnosis with a recording, unless a later check has started.
func (d *desyncCheck) finish(m *member, diagnosis *wire.Diagnosis) {
	if d.state == nil || d.state.Tick != diagnosis.Tick {
		return
	}
	tick := d.state.Tick
	text := strings.ToValidUTF8(diagnosis.Text, "")
	report := record.DesyncReport{Finding: text, ClientHash: diagnosis.Hash, ServerState: d.state.State}
	file := record.Recording{
		Header:  m.sector.header(),
		Records: slices.Concat(d.records, []record.Record{report.Record(tick), {Kind: record.End, Tick: tick}}),
	}
	d.state = nil
	d.records = nil
	m.emit(Event{Kind: Diagnosed, Tick: tick, Reason: text, Value: file.Append(nil)})
}
