package bridge

import (
	"bytes"
	"encoding/json"
	"math"
	"strings"
	"testing"
	"time"

	_ "github.com/entrain/entrain/internal/cli/builtin"
	"github.com/entrain/entrain/lab"
	"github.com/entrain/entrain/scene"
)

// replayPage keeps what a replay last reported.
type replayPage struct {
	Status  status
	Playing playbackStatus
	leaperX float32
}

func (*replayPage) StoreScene([]byte)       {}
func (*replayPage) Send([]byte)             {}
func (s *replayPage) Report(changes []byte) { _ = json.Unmarshal(changes, s) }
func (s *replayPage) Draw(floats []float32) { s.leaperX = floats[1+7] }

// The leaper slides at 5 m/s from the first second to the third.
func TestAReplayPlaysPausesSeeksAndEnds(t *testing.T) {
	for _, mode := range []scene.Mode{scene.Rollback, scene.Relay} {
		leap, _ := scene.Lookup("leap")
		leap.Mode = mode
		var file bytes.Buffer
		if _, err := lab.Run(t.Context(), lab.Config{Scene: leap, Players: 1, Duration: 4 * time.Second, Record: &file}); err != nil {
			t.Fatal(err)
		}
		page := new(replayPage)
		now := time.Hour
		replay := New(page)
		replay.Play(file.Bytes()[:file.Len()-1])
		replay.Advance(now)
		for _, step := range []struct {
			command      string
			wait, wantAt float64 // s
		}{
			{`{"look": [0, 0, 0]}`, 1.51, 1.51},
			{`{"play": {"paused": true}}`, 1, 1.51},
			{`{"play": {"seconds": 2.51}}`, 0.1, 2.51},
			{`{"play": {"seconds": 1.1}}`, 0.1, 1.1},
			{`{"play": {"ticks": -3}}`, 0.1, 1.05},
			{`{"play": {"paused": false, "speed": 4}}`, 0.4, 2.65},
		} {
			replay.Command(now, []byte(step.command))
			for range int(math.Round(100 * step.wait)) {
				now += 10 * time.Millisecond
				replay.Advance(now)
			}
			replay.Frame()
			if at := page.Playing.Seconds; math.Abs(at-step.wantAt) > 1e-3 || math.Abs(float64(page.leaperX)-5*(at-1)) > 0.01 {
				t.Fatalf("%s, after %s: %+v", mode, step.command, page)
			}
		}
		replay.Command(now, []byte(`{"play": {"seconds": 1e30}}`))
		replay.Advance(now)
		if !page.Playing.Paused || page.Playing.Seconds != page.Playing.Length || !strings.Contains(page.Playing.Note, "cut short") {
			t.Errorf("%s, at the end: %+v", mode, page)
		}
	}
}

func TestAReplayOfAnInvalidFileReportsAnError(t *testing.T) {
	page := new(replayPage)
	replay := New(page)
	replay.Play([]byte("junk"))
	replay.Command(0, []byte(`{"play": {"seconds": 1}}`))
	replay.Advance(0)
	replay.Frame()
	if page.Status.Phase != phaseClosed || !strings.Contains(page.Status.Error, "not a recording") {
		t.Errorf("got %+v", page)
	}
}
