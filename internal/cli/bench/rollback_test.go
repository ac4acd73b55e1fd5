package bench

import (
	"testing"
	"time"

	"github.com/entrain/entrain/internal/cli/builtin"
)

func TestALateInputInPlazaReusesNearlyEverything(t *testing.T) {
	cost, err := MeasureLateInput(t.Context(), 2, 1)
	if err != nil || cost.Reused < 0.98 {
		t.Errorf("got %+v and the error %v", cost, err)
	}
}

func TestTwoSecondsOfFieldTakeUnder20MB(t *testing.T) {
	cost, err := MeasureHistory(t.Context(), builtin.Benchmark{Scene: "field", Duration: 20 * time.Second}, 1)
	if err != nil || cost.HistoryBytes < 200e3 || cost.HistoryBytes > 20e6 {
		t.Errorf("got %+v and the error %v", cost, err)
	}
}

func TestSleepersAndClientsCanBeMeasured(t *testing.T) {
	if cost, err := MeasureSleepers(t.Context(), 1000, 50, 1); err != nil || cost.Sleepers != 1000 {
		t.Errorf("got %+v and the error %v", cost, err)
	}
	if cost, err := MeasureClient(t.Context(), "arena", 3, time.Second); err != nil || cost.RerunPerFrame == 0 || cost.HashChecks == 0 {
		t.Errorf("got %+v and the error %v", cost, err)
	}
}
