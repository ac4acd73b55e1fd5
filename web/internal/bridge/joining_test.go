package bridge

import (
	"testing"
	"time"

	"github.com/entrain/entrain/sector"
)

func TestAPageKeepsTryingToJoin(t *testing.T) {
	for _, test := range []struct {
		timeout int // seconds
		outage  time.Duration
		want    string
	}{{0, 25 * time.Second, phasePlaying}, {0, 35 * time.Second, phaseClosed}, {60, 35 * time.Second, phasePlaying}} {
		r := serve(t, "arena")
		r.command(`{"join": {"timeout": %d}}`, test.timeout)
		server := r.server
		r.server, _ = sector.NewServer(sector.Config{}) // which is never advanced, and so answers nothing
		for ; r.now < test.outage; r.now += 100 * time.Millisecond {
			r.bridge.Advance(r.now)
		}
		r.server = server
		r.run(time.Second)
		if r.changes.Status.Phase != test.want {
			t.Errorf("%+v: the status is %+v", test, *r.changes.Status)
		}
	}
}
