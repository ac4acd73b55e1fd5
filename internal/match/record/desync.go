package record

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"github.com/entrain/entrain/physics"
)

// DesyncReport says how a client's state differed from the server's at one tick.
type DesyncReport struct {
	Finding     string `json:"finding"` // in the client's words
	ClientHash  uint64 `json:"client_hash,string"`
	ServerState []byte `json:"server_state"` // from match.Match.EncodeState
}

// Record returns the report as a record, in JSON.
func (d DesyncReport) Record(tick physics.Tick) Record {
	data, _ := json.Marshal(d) // every field has a JSON form
	return Record{Kind: Desync, Tick: tick, Data: data}
}

// DesyncReport returns the desync that the recording was saved for, or nil if it was not.
func (rec *Recording) DesyncReport() (*DesyncReport, error) {
	for _, r := range rec.Records {
		if r.Kind != Desync {
			continue
		}
		d := new(DesyncReport)
		if err := json.Unmarshal(r.Data, d); err != nil {
			return nil, fmt.Errorf("bad account of a desync: %w", err)
		}
		return d, nil
	}
	return nil, nil
}

// SaveDesync writes a desync's recording to a new file in a directory, which it creates if necessary. "" is the
// system's temporary directory. It returns the file's path, or a note on why it was not saved.
func SaveDesync(dir string, recording []byte) string {
	path, err := writeDesync(dir, recording)
	if err != nil {
		return fmt.Sprintf("(not saved: %v)", err)
	}
	return path
}

func writeDesync(dir string, recording []byte) (path string, err error) {
	if dir != "" {
		if err := os.MkdirAll(dir, 0o750); err != nil {
			return "", err
		}
	}
	file, err := os.CreateTemp(dir, "desync-*.rec")
	if err != nil {
		return "", err
	}
	_, err = file.Write(recording)
	return file.Name(), errors.Join(err, file.Close())
}
