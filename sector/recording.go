package sector

import (
	"cmp"
	"io"
	"slices"
	"time"

	"github.com/entrain/entrain/internal/formats"
	"github.com/entrain/entrain/internal/match/record"
	"github.com/entrain/entrain/physics"
)

// recordingIntervals bounds what a seek must simulate, and how far another release's solver can stray.
var recordingIntervals = record.Intervals{Keyframes: 2 * time.Second, States: time.Second / 20}

// recording writes one sector's recording.
type recording struct {
	next    func() io.Writer // nil: it ends if the sector starts again
	sector  *Sector
	tap     *record.Recorder
	failure error // the first
}

// Record writes the sector's confirmed ticks to w, as a file for "entrain replay",
// until stop is called. It writes during ticks, so w must not block. The first
// error of w ends the writing, and stop returns it.
//
// A recording is of one scene and one run. If the sector starts again, it ends with a [Trouble] event.
func (s *Sector) Record(w io.Writer) (stop func() error, err error) { return s.RecordRuns(w, nil) }

// RecordRuns is like [Sector.Record], but goes on each time that the sector starts again: it
// finishes the file, and writes another to what next returns. Next must not block either.
func (s *Sector) RecordRuns(w io.Writer, next func() io.Writer) (stop func() error, err error) {
	r, server := &recording{next: next}, s.server
	if err := r.begin(s, w); err != nil {
		return nil, err
	}
	server.recorders = append(server.recorders, r)
	return func() error {
		server.recorders = slices.DeleteFunc(server.recorders, func(other *recording) bool { return other == r })
		r.end()
		return r.failure
	}, nil
}

func (r *recording) begin(s *Sector, w io.Writer) (err error) {
	r.sector, r.tap = s, nil
	frame := record.Append([]byte(record.Magic), s.header().Record())
	if _, err := w.Write(frame); err != nil {
		return err
	}
	var failure error
	r.tap, err = s.tap(recordingIntervals, func(next record.Record) {
		if failure == nil {
			frame = record.Append(frame[:0], next)
			_, failure = w.Write(frame)
			r.failure = cmp.Or(r.failure, failure)
		}
	})
	return err
}

// end reports whether there was a file to finish.
func (r *recording) end() bool {
	running := r.sector.untap(r.tap)
	if running {
		r.tap.End()
	}
	return running
}

// takeOverRecordings finishes those of the sector's last run, and goes on with the ones that may.
func (s *Sector) takeOverRecordings() {
	for _, r := range s.server.recorders {
		if r.sector.Name() != s.Name() {
			continue
		}
		wasRunning := r.end()
		if r.next != nil {
			r.failure = cmp.Or(r.failure, r.begin(s, r.next()))
		} else if wasRunning {
			s.emit(Event{Kind: Trouble, Reason: "the recording has ended, since the sector has started again"})
		}
	}
}

// header describes the sector to whoever reads what a tap yields.
func (s *Sector) header() record.Header {
	return record.Header{
		Format: formats.Records, Simulation: physics.SimulationVersion,
		Sector: s.Name(), Mode: s.Info().Mode, Engine: s.offer.Engine, TickRate: s.offer.TickRate,
		Game: s.offer.Game, GameVersion: s.offer.GameVersion, Schema: s.rules().Schema(),
		SceneHash: s.offer.SceneHash, Scene: s.scene,
	}
}

func (s *Sector) tap(pace record.Intervals, yield func(record.Record)) (*record.Recorder, error) {
	tap, err := record.NewRecorder(s.netcode, pace, yield)
	if err == nil {
		s.taps = append(s.taps, tap)
	}
	return tap, err
}

// untap stops a tap, and reports whether it was running.
func (s *Sector) untap(tap *record.Recorder) bool {
	running := slices.Contains(s.taps, tap)
	s.taps = slices.DeleteFunc(s.taps, func(other *record.Recorder) bool { return other == tap })
	return running
}
