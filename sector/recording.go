package sector

import (
	"io"
	"slices"
	"time"

	"github.com/entrain/entrain/internal/formats"
	"github.com/entrain/entrain/internal/record"
	"github.com/entrain/entrain/physics"
)

// recordingPace bounds what a seek must simulate, and how far another release's solver can stray.
var recordingPace = record.Pace{Keyframes: 2 * time.Second, States: time.Second / 20}

// Record writes the sector's confirmed ticks to w, as a file for "entrain replay",
// until stop is called. It writes during ticks, so w must not block. The first
// error of w ends the writing, and stop returns it.
func (s *Sector) Record(w io.Writer) (stop func() error, err error) {
	frame := record.Append([]byte(record.Magic), s.header().Record())
	if _, err := w.Write(frame); err != nil {
		return nil, err
	}
	var failure error
	tap, err := s.tap(recordingPace, func(r record.Record) {
		if failure == nil {
			frame = record.Append(frame[:0], r)
			_, failure = w.Write(frame)
		}
	})
	if err != nil {
		return nil, err
	}
	return func() error {
		if s.untap(tap) {
			tap.End()
		}
		return failure
	}, nil
}

// header describes the sector to whoever reads what a tap yields.
func (s *Sector) header() record.Header {
	return record.Header{
		Format: formats.Records, Simulation: physics.SimulationVersion,
		Sector: s.Name(), Mode: s.Info().Mode, Engine: s.offer.Engine, TickRate: s.offer.TickRate,
		Game: s.offer.Game, GameVersion: s.offer.GameVersion, Outline: s.rules().Outline(),
		SceneHash: s.offer.SceneHash, Scene: s.scene,
	}
}

func (s *Sector) tap(pace record.Pace, yield func(record.Record)) (*record.Tap, error) {
	tap, err := record.NewTap(s.keeper, pace, yield)
	if err == nil {
		s.taps = append(s.taps, tap)
	}
	return tap, err
}

// untap stops a tap, and reports whether it was running.
func (s *Sector) untap(tap *record.Tap) bool {
	running := slices.Contains(s.taps, tap)
	s.taps = slices.DeleteFunc(s.taps, func(other *record.Tap) bool { return other == tap })
	return running
}
