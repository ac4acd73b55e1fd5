package sector_test

import (
	"strings"
	"testing"
	"time"

	"github.com/entrain/entrain/internal/wire"
	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/sector"
)

func TestFloodOfReportsIsDropped(t *testing.T) {
	r, _ := join(t, scene.Authoritative)
	for range 6000 {
		r.server.Receive(r.now, sector.Addr{}, r.conn.Poll(r.now, wire.Append(nil, &wire.Report{})))
	}
	if stats := r.server.Stats(); stats.Refused != 1000 || stats.Connections != 1 {
		t.Errorf("%+v", stats)
	}
}

func TestFloodOfMessagesIsRefused(t *testing.T) {
	r, _ := join(t, scene.Authoritative)
	for range 3000 {
		_ = r.conn.Queue(wire.Marshal(&wire.Wish{}))
	}
	r.run(time.Second, nil)
	if refusal, ok := r.received[len(r.received)-1].(*wire.Refusal); !ok || !strings.Contains(refusal.Reason, "200 messages a second") {
		t.Errorf("the last message is %+v", r.received[len(r.received)-1])
	}
}
