package record

import (
	"encoding/json"
	"fmt"

	"github.com/entrain/entrain/physics"
)

// DesyncReport is a desync: how a client's state differed from the server's at one tick.
type DesyncReport struct {
	Finding     string `json:"finding"` // in the client's words
	ClientHash  uint64 `json:"client_hash,string"`
	ServerState []byte `json:"server_state"` // from match.Match.Portrait
}

// Record returns the testimony as a record, in JSON.
func (t DesyncReport) Record(tick physics.Tick) Record {
	data, _ := json.Marshal(t) // every field has a JSON form
	return Record{Kind: Desync, Tick: tick, Data: data}
}

// DesyncReport returns the desync that the recording was saved for, or nil if it was not.
func (rec *Recording) DesyncReport() (*DesyncReport, error) {
	for _, r := range rec.Records {
		if r.Kind != Desync {
			continue
		}
		t := new(DesyncReport)
		if err := json.Unmarshal(r.Data, t); err != nil {
			return nil, fmt.Errorf("bad account of a desync: %w", err)
		}
		return t, nil
	}
	return nil, nil
}
