package lab_test

import (
	"testing"

	"github.com/entrain/entrain/scene"
)

// The last player joins halfway, so a short run leaves only a moment in which all are playing.
func TestAShortRunHasTraffic(t *testing.T) {
	for duration := 500 * ms; duration <= 2400*ms; duration += 100 * ms {
		config := respawn(scene.Rollback)
		config.Players, config.Duration = 2, duration
		if r := play(t, config); r.DownBytesPerSecond == 0 || r.UpBytesPerSecond == 0 {
			t.Errorf("in %v: %v B/s down, and %v B/s up", duration, r.DownBytesPerSecond, r.UpBytesPerSecond)
		}
	}
}
