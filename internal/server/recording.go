package server

import (
	"cmp"
	"io"
	"slices"
	"time"

	"github.com/entrain/entrain/internal/formats"
	"github.com/entrain/entrain/internal/match/record"
	"github.com/entrain/entrain/physics"
)

// recordingIntervals bounds how much a seek must simulate, and how far another release's solver can drift.
var recordingIntervals = record.Intervals{Keyframes: 2 * time.Second, States: time.Second / 20}

// recording writes one sector's confirmed ticks, as a file for each run.
type recording struct {
	next     func() io.Writer // gives the next run's file; nil ends the recording with this run
	sector   *Sector
	recorder *record.Recorder
	err      error // the first
}

// Record writes the sector's confirmed ticks to w until stop is called. If next is set, it gives a
// writer for each later run of the sector.
func (s *Sector) Record(w io.Writer, next func() io.Writer) (stop func() error, err error) {
	r := &recording{next: next}
	if err := r.beginFile(s, w); err != nil {
		return nil, err
	}
	server := s.server
	server.recordings = append(server.recordings, r)
	return func() error {
		server.recordings = slices.DeleteFunc(server.recordings, func(other *recording) bool { return other == r })
		r.endFile()
		return r.err
	}, nil
}

func (r *recording) beginFile(s *Sector, w io.Writer) error {
	r.sector = s
	r.recorder = nil
	buffer := record.Append([]byte(record.Magic), s.header().Record())
	if _, err := w.Write(buffer); err != nil {
		return err
	}
	var writeErr error
	recorder, err := s.addRecorder(recordingIntervals, func(next record.Record) {
		if writeErr == nil {
			buffer = record.Append(buffer[:0], next)
			_, writeErr = w.Write(buffer)
			r.err = cmp.Or(r.err, writeErr)
		}
	})
	r.recorder = recorder
	return err
}

// endFile reports whether there was a file to finish.
func (r *recording) endFile() bool {
	i := slices.Index(r.sector.recorders, r.recorder)
	if i < 0 {
		return false
	}
	r.sector.recorders = slices.Delete(r.sector.recorders, i, i+1)
	r.recorder.End()
	return true
}

// takeOverRecordings finishes the files of the sector's last run, and continues the recordings that can.
func (s *Sector) takeOverRecordings() {
	for _, r := range s.server.recordings {
		if r.sector.Name() != s.Name() {
			continue
		}
		wasRunning := r.endFile()
		if r.next != nil {
			err := r.beginFile(s, r.next())
			r.err = cmp.Or(r.err, err)
		} else if wasRunning {
			s.emit(Event{Kind: Trouble, Reason: "the recording has ended, since the sector has started again"})
		}
	}
}

// header describes the sector at the start of a recording or a save.
func (s *Sector) header() record.Header {
	return record.Header{
		Format: formats.Records, Simulation: physics.SimulationVersion,
		Sector: s.Name(), Mode: s.Info().Mode, Engine: s.offer.Engine, TickRate: s.offer.TickRate,
		Game: s.offer.Game, GameVersion: s.offer.GameVersion, Schema: s.rules().Schema(),
		SceneHash: s.offer.SceneHash, Scene: s.scene,
	}
}

// addRecorder has each confirmed tick's records given to yield.
func (s *Sector) addRecorder(intervals record.Intervals, yield func(record.Record)) (*record.Recorder, error) {
	recorder, err := record.NewRecorder(s.netcode, intervals, yield)
	if err != nil {
		return nil, err
	}
	s.recorders = append(s.recorders, recorder)
	return recorder, nil
}
