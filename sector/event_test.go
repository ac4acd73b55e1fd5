package sector

import (
	"testing"

	"github.com/entrain/entrain/internal/server"
)

func TestEventKindsMatchTheServers(t *testing.T) {
	kinds := map[EventKind]server.EventKind{
		Joined:       server.Joined,
		Left:         server.Left,
		Lost:         server.Lost,
		Returned:     server.Returned,
		Refused:      server.Refused,
		Desynced:     server.Desynced,
		Message:      server.Message,
		Announced:    server.Announced,
		RulesFailed:  server.RulesFailed,
		Stopped:      server.Stopped,
		Requested:    server.Requested,
		Diagnosed:    server.Diagnosed,
		Started:      server.Started,
		PutAway:      server.PutAway,
		Trouble:      server.Trouble,
		Overloaded:   server.Overloaded,
		Recovered:    server.Recovered,
		SaveReplaced: server.SaveReplaced,
	}
	for kind := Joined; kind.String() != "unknown"; kind++ {
		if internal, listed := kinds[kind]; !listed || EventKind(internal) != kind {
			t.Errorf("%q is %d here, and %d in the server (listed: %v)", kind, kind, internal, listed)
		}
	}
}
