package lab_test

import (
	"testing"
	"time"

	"github.com/entrain/entrain/client"
	"github.com/entrain/entrain/lab"
	"github.com/entrain/entrain/scene"
)

// yard is an arena that is cheap to play.
func yard(mode scene.Mode) *scene.Scene {
	s, _ := scene.Lookup("arena")
	s.Bodies, s.Physics.TickRate, s.Mode = s.Bodies[:8], 100, mode
	return s
}

func over(t *testing.T, mode scene.Mode, c client.Config, link lab.Link) lab.Result {
	t.Helper()
	result, err := lab.Run(t.Context(), lab.Config{
		Scene: yard(mode), Players: 2, Duration: 10 * time.Second, ChangesPerSecond: 5, Client: c, Links: []lab.Link{link},
	})
	if err != nil || result.Err() != nil {
		t.Fatal(err, result.Err())
	}
	return result
}

func TestAGameInAFewLines(t *testing.T) {
	t.Parallel()
	lab.Test(t, 3, lab.Config{Scene: yard(scene.Rollback)})
}

func TestEachDirectionHasItsOwnDelay(t *testing.T) {
	t.Parallel()
	link := lab.Link{Up: lab.Path{Delay: 30 * ms}, Down: lab.Path{Delay: 120 * ms}}
	r := over(t, scene.Authoritative, client.Config{Prediction: client.PredictNothing, NoClockLead: true}, link)
	if up, back := r.ServerInputSeconds, r.InputSeconds-r.ServerInputSeconds; up < 0.03 || up > 0.085 || back < 0.12 || back > 0.15 {
		t.Errorf("an input takes %.3f s to the server and %.3f s back", up, back)
	}
	if r := over(t, scene.Authoritative, client.Config{}, link); r.InputSeconds > 0.01 {
		t.Errorf("a predicted input takes %.3f s", r.InputSeconds)
	}
}

func TestAnOutageCostsTheConnectionOnlyIfItIsLong(t *testing.T) {
	t.Parallel()
	for length, want := range map[time.Duration]int{2 * time.Second: 0, 7 * time.Second: 1} {
		r := over(t, scene.Rollback, client.Config{}, lab.Link{Outages: []lab.Outage{{Start: time.Second, Length: length}}})
		if min(r.Disconnects, 1) != want || r.ServerInputSeconds < 0.1 {
			t.Errorf("an outage of %v: %+v", length, r)
		}
	}
}

func TestEveryPresetConverges(t *testing.T) {
	t.Parallel()
	for i, name := range lab.Presets() {
		link, _ := lab.Preset(name)
		over(t, []scene.Mode{scene.Relay, scene.Rollback, scene.Authoritative}[i%3], client.Config{}, link)
	}
}
