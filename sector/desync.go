package sector

import (
	"slices"
	"strings"
	"time"

	"github.com/entrain/entrain/internal/match/record"
	"github.com/entrain/entrain/internal/netcode/clock"
	"github.com/entrain/entrain/internal/netcode/rollback"
	"github.com/entrain/entrain/internal/netcode/wire"
)

// inquiryLimit bounds what a sector spends on finding why its clients disagree.
var inquiryLimit = clock.Limit{Interval: 5 * time.Second, Burst: 4}

// inquiry is the server's side of a desync, waiting for the client's.
type inquiry struct {
	*wire.DesyncState
	records []record.Record // that lead up to it
}

// desync raises a client's alarm, and starts to find its cause.
func (ses *session) desync(now time.Duration, m *wire.Desync) {
	s := ses.sector
	ses.server.stats.Desyncs++
	if !ses.alarms.Take(now, wire.MessageLimit) {
		return
	}
	ses.emit(Event{Kind: Desynced, Tick: m.Tick})
	leader, ok := s.netcode.(*rollback.Server)
	if !ok || !s.inquiries.Take(now, inquiryLimit) {
		return
	}
	if evidence, records := leader.DiagnoseDesync(m); evidence != nil {
		ses.inquiry = &inquiry{evidence, records}
		ses.Queue(evidence)
	}
}

// conclude takes the client's finding, unless a later inquiry has begun.
func (ses *session) conclude(m *wire.Diagnosis) {
	q := ses.inquiry
	if q == nil || q.Tick != m.Tick {
		return
	}
	ses.inquiry = nil
	tick, text := q.Tick, strings.ToValidUTF8(m.Text, "")
	testimony := record.DesyncReport{Finding: text, ClientHash: m.Hash, ServerState: q.State}
	file := record.Recording{
		Header:  ses.sector.header(),
		Records: slices.Concat(q.records, []record.Record{testimony.Record(tick), {Kind: record.End, Tick: tick}}),
	}
	ses.emit(Event{Kind: Diagnosed, Tick: tick, Reason: text, Value: file.Append(nil)})
}

// emit tells the server's caller of something that concerns this client.
func (ses *session) emit(e Event) {
	if ses.player != nil {
		e.Player = ses.player.Player
	}
	ses.sector.emit(e)
}
