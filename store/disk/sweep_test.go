package disk

import (
	"testing"

	"github.com/entrain/entrain/internal/formats"
	"github.com/entrain/entrain/internal/match/record"
	"github.com/entrain/entrain/internal/server/handoff"
	"github.com/entrain/entrain/internal/server/save"
	"github.com/entrain/entrain/store"
)

func TestOpeningDeletesTheScenesThatNoSectorUses(t *testing.T) {
	for format, wantLeft := range map[int]int{formats.Records: 0, formats.Records + 1: 1} { // a newer sector may need any
		folder := t.TempDir()
		s := must(Open(folder))
		sector := save.NewWriter(record.Header{Format: format, SceneHash: 1}).Cut(0, &handoff.Roster{}).Encode()
		for log, data := range map[string][]byte{save.SectorLog("a"): sector, save.SceneLog(1): {1}, save.SceneLog(2): {2}, "other": {3}} {
			must(s.Append(t.Context(), log, 0, store.Page{Fresh: true, Data: data}))
		}
		for range 2 { // the second time checks the file that the first left
			_ = s.Close()
			s = must(Open(folder))
		}
		for log, want := range map[string]int{save.SectorLog("a"): 1, save.SceneLog(1): 1, save.SceneLog(2): wantLeft, "other": 1} {
			if got := len(must(s.Read(t.Context(), log))); got != want {
				t.Errorf("beside a sector of format %d, %s has %d pages; want %d", format, log, got, want)
			}
		}
		_ = s.Close()
	}
}
