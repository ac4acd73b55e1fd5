package statesync

import (
	"testing"

	"github.com/entrain/entrain/internal/netcode/delta"
	"github.com/entrain/entrain/internal/netcode/wire"
)

// A client that has missed a whole window says so in every report, so refusing those would cut it off for good.
func TestAReportCarriesTheLongestAcknowledgement(t *testing.T) {
	data := wire.Append(nil, &wire.Report{HasStateAck: true, StateAck: wire.StateAck{Ack: make([]byte, delta.MaxAckSize)}})
	if err := wire.Parse(data, new(wire.Report)); err != nil {
		t.Error(err)
	}
}
