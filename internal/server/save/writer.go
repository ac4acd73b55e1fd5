// Package save turns a sector's records into the pages of a log, and a log into a sector's state again.
//
// A page is a run of frames of package record, closed by a trailer. A fresh page starts with a header, which
// names the scene by its hash, and then a keyframe or a state. The others hold the entries since.
// docs/spec/saves.md gives the format. The package does no I/O.
package save

import (
	"encoding/json"
	"fmt"

	"github.com/entrain/entrain/internal/formats"
	"github.com/entrain/entrain/internal/match/record"
	"github.com/entrain/entrain/internal/server/handoff"
	"github.com/entrain/entrain/physics"
)

// trailerKind is the record that ends a page. Its tick is the first that the log does not cover, and its data a trailer.
const trailerKind record.Kind = 64

type trailer struct {
	Format int `json:"format"`
	// Index counts from the fresh page. A page that was written twice has the same one.
	Index  int             `json:"index"`
	Roster *handoff.Roster `json:"ledger,omitzero"` // if it has changed

	History History `json:"history,omitzero"` // in a fresh page
}

const (
	sectorPrefix = "sector/"
	scenePrefix  = "scene/"
)

// SectorLog names the log of a sector.
func SectorLog(name string) string { return sectorPrefix + name }

// SceneLog names the log whose one page is an encoded stage.
func SceneLog(hash uint64) string { return fmt.Sprintf("%s%016x", scenePrefix, hash) }

// Page is what a sector has confirmed since its last one.
type Page struct {
	Fresh   bool
	Through physics.Tick    // the first tick that it does not cover
	Roster  *handoff.Roster // as of that tick; it must not be changed

	header  *record.Header
	records []record.Record
	trailer trailer
}

// Encode may run on any goroutine.
func (p *Page) Encode() (data []byte) {
	if p.Fresh {
		header := *p.header
		header.Scene = nil
		data = record.Append(data, header.Record())
	}
	for _, r := range p.records {
		data = record.Append(data, r)
	}
	text, _ := json.Marshal(p.trailer) // every field has a JSON form
	return record.Append(data, record.Record{Kind: trailerKind, Tick: p.Through, Data: text})
}

// Writer gathers records into pages. It holds only those since the last keyframe or state, so a store
// that falls behind costs no more memory than that.
type Writer struct {
	History History // goes into each fresh page

	header  *record.Header
	records []record.Record
	fresh   bool
	index   int
	roster  *handoff.Roster // in the last page
}

// NewWriter returns a writer whose first page is fresh. With no keyframe, that stands for the start of the scene.
func NewWriter(header record.Header) *Writer { return &Writer{header: &header, fresh: true} }

// Add takes a record from a recorder.
func (w *Writer) Add(r record.Record) {
	switch r.Kind {
	case record.Keyframe, record.State:
		w.records = []record.Record{r}
		w.fresh = true
	case record.Entry:
		w.records = append(w.records, r)
	}
}

// Cut ends a page. A roster that has changed must be a new value.
func (w *Writer) Cut(through physics.Tick, roster *handoff.Roster) *Page {
	w.index++
	if w.fresh {
		w.index = 0
	}
	p := &Page{Fresh: w.fresh, Through: through, Roster: roster, header: w.header, records: w.records, trailer: trailer{Format: formats.SavePage, Index: w.index}}
	if w.fresh {
		p.trailer.History = w.History
	}
	if w.fresh || roster != w.roster {
		p.trailer.Roster = roster
	}
	w.records = nil
	w.fresh = false
	w.roster = roster
	return p
}
