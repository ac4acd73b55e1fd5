package save

import (
	"testing"

	"github.com/entrain/entrain/internal/formats"
	"github.com/entrain/entrain/internal/match"
	"github.com/entrain/entrain/internal/match/record"
	"github.com/entrain/entrain/internal/server/handoff"
	"github.com/entrain/entrain/scene"
)

// The header and the trailer are framed here, since a fuzzer seldom gets past a checksum.
func FuzzParse(f *testing.F) {
	stage, err := match.OpenStage(&scene.Scene{Name: "void"})
	if err != nil {
		f.Fatal(err)
	}
	encoded, hash := stage.Encode()
	header := record.Header{Format: formats.Records, Sector: "void", Schema: stage.Rules().Schema(), SceneHash: hash}
	join := record.Record{Kind: record.Entry, Entry: match.Entry{Kind: match.Join, Player: 1, Data: "Red"}}
	open := func(head, middle, end []byte) (*match.Match, error) {
		page := append(record.Append(nil, record.Record{Kind: header.Record().Kind, Data: head}), middle...)
		saved, err := Parse([][]byte{record.Append(page, record.Record{Kind: trailerKind, Tick: 3, Data: end})})
		if err != nil || saved == nil {
			return nil, err
		}
		m, err := saved.Match(encoded)
		if err == nil && len(m.Players()) > 0 {
			Reopen(m, &handoff.Roster{Residents: saved.Roster.Residents})
		}
		return m, err
	}
	head, middle, end := header.Record().Data, record.Append(nil, join), []byte(`{"format":1,"ledger":{"places":[{"player":1}]}}`)
	if m, err := open(head, middle, end); err != nil || len(m.Players()) != 1 || !m.Players()[0].Away {
		f.Fatalf("the seed does not open with its player away: %v", err)
	}
	f.Add(head, middle, end)
	f.Fuzz(func(_ *testing.T, head, middle, end []byte) { _, _ = open(head, middle, end) })
}
