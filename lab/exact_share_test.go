package lab_test

import (
	"testing"
	"time"

	"github.com/entrain/entrain/client"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/scene"
)

func TestExactShareCountsTheBodiesThatAreSimulatedExactly(t *testing.T) {
	for _, c := range []struct {
		mode        scene.Mode
		prediction  client.Prediction
		least, most float64
	}{
		{scene.Rollback, 0, 1, 1},
		{scene.Authoritative, 0, 0.95, 1},
		{scene.Authoritative, client.PredictAvatar, 0, 0},
	} {
		config := pushing(c.mode, physics.BodyDef{})
		config.Duration = 3 * time.Second
		config.Client.Prediction = c.prediction
		if r := play(t, config); r.ExactSamples == 0 || r.ExactShare < c.least || r.ExactShare > c.most {
			t.Errorf("%s, predicting %v: the share is %v of %d samples", c.mode, c.prediction, r.ExactShare, r.ExactSamples)
		}
	}
}
