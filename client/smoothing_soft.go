package client

import (
	"slices"
	"time"

	"github.com/entrain/entrain/internal/worldsync"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/vec"
)

// fadedError is the offset, in metres, at which a soft body's correction is dropped.
const fadedError = 1e-5

// drawnSoft is a soft body that someone asks about.
type drawnSoft struct {
	id       physics.SoftID
	lastUsed time.Duration
	from     []vec.Vec3 // in rollback mode, its points at the start of the last tick

	// The rest is used where the sector sends state. See drawnBody.
	source  source
	lead    float32
	trail   trail[[]vec.Vec3] // empty while it rests
	awake   physics.Tick
	sampled []vec.Vec3
	errors  []vec.Vec3 // empty if there are none
}

// AppendDrawnPoints is [Client.Drawn] for a soft body. It appends nothing if there is no such body.
func (c *Client) AppendDrawnPoints(dst []vec.Vec3, id physics.SoftID) []vec.Vec3 {
	r := &c.render
	if c.match == nil {
		return dst
	}
	d := r.trackSoft(c.match.World(), id)
	first := len(dst)
	if r.remote != nil {
		dst = append(dst, d.sampled...)
		for i, offset := range d.errors {
			dst[first+i] = dst[first+i].Add(offset)
		}
		return dst
	}
	dst = c.match.World().AppendSoftPoints(dst, id)
	if points := dst[first:]; len(points) == len(d.from) {
		for i, to := range points {
			points[i] = d.from[i].Lerp(to, r.fraction)
		}
	}
	return dst
}

// AppendReportedPoints is [Client.Reported] for a soft body.
func (c *Client) AppendReportedPoints(dst []vec.Vec3, id physics.SoftID) []vec.Vec3 {
	if c.render.remote == nil {
		return dst
	}
	return append(dst, c.render.remote.ReportedPoints(id)...)
}

func (r *renderState) trackSoft(w *physics.World, id physics.SoftID) *drawnSoft {
	d := r.softs[id]
	if d == nil {
		d = &drawnSoft{id: id}
		if r.softs == nil {
			r.softs = map[physics.SoftID]*drawnSoft{}
		}
		r.softs[id] = d
		if r.remote != nil {
			r.placeSoft(w, d)
		}
	}
	d.lastUsed = r.at
	return d
}

func (r *renderState) recordSoftPoints(w *physics.World) {
	for id, d := range r.softs {
		d.from = w.AppendSoftPoints(d.from[:0], id)
	}
}

// recordSofts is record for the soft bodies that the client holds.
func (r *renderState) recordSofts(w *physics.World) {
	for id, d := range r.softs {
		soft, exists := w.Soft(id)
		if !exists || !r.remote.Holds(worldsync.SoftBody.ID(uint64(id))) || soft.Asleep && d.trail.empty() {
			continue
		}
		if !soft.Asleep {
			d.awake = w.Tick()
		}
		if d.trail.empty() && d.source == atRest {
			*d.trail.put(w.Tick() - 1) = slices.Clone(d.sampled)
		}
		points := d.trail.put(w.Tick())
		*points = w.AppendSoftPoints((*points)[:0], id)
	}
}

// updateSofts draws a frame, in which a share of each correction is kept.
func (r *renderState) updateSofts(w *physics.World, kept float32) {
	for id, d := range r.softs {
		switch {
		case r.at-d.lastUsed > trackingTimeout:
			delete(r.softs, id)
		case r.remote != nil:
			r.placeSoft(w, d)
			d.fade(kept)
		}
	}
}

func (r *renderState) placeSoft(w *physics.World, d *drawnSoft) {
	oldest := physics.Tick(min(r.lastSpan.past, r.span.past))
	d.trail.forgetBefore(oldest)
	if _, exists := w.Soft(d.id); d.awake < oldest || !exists {
		d.trail = trail[[]vec.Vec3]{}
	}
	streamed, entity := r.remote.Streams(d.id), worldsync.SoftBody.ID(uint64(d.id))
	switch {
	case r.remote.InTransit(entity): // it waits where it is
	case !d.trail.empty() && (!streamed || !r.remote.Covers(entity, r.span.at(d.lead))):
		r.replaySoft(d, streamed)
	case streamed:
		if d.source != fromUpdates {
			r.points = r.remote.AppendPoints(r.points[:0], d.id, r.lastTimes)
			d.absorb(r.points)
		}
		d.sampled = r.remote.AppendPoints(d.sampled[:0], d.id, r.times)
		d.resize()
		d.source = fromUpdates
		d.lead = 0
	case d.source != atRest || r.corrected:
		r.points = w.AppendSoftPoints(r.points[:0], d.id)
		d.absorb(r.points)
		d.source = atRest
	}
}

func (r *renderState) replaySoft(d *drawnSoft, streamed bool) {
	var target float32
	if !streamed {
		target = r.leads.Soft(d.id, *d.trail.at(d.trail.last))
	}
	if d.source == atRest {
		d.lead = target
	}
	if r.corrected || d.source != fromTrail {
		r.points = d.appendSample(r.points[:0], r.lastSpan.at(d.lead))
		d.absorb(r.points)
	}
	d.lead = r.approach(d.lead, target)
	d.sampled = d.appendSample(d.sampled[:0], r.span.at(d.lead))
	d.resize()
	d.source = fromTrail
}

func (d *drawnSoft) appendSample(dst []vec.Vec3, at float64) []vec.Vec3 {
	from, to, fraction := d.trail.bracket(at)
	if len(*from) != len(*to) {
		return append(dst, *to...)
	}
	for i, point := range *from {
		dst = append(dst, point.Lerp((*to)[i], fraction))
	}
	return dst
}

// absorb replaces the sampled points, and offsets them so that the change does not show.
func (d *drawnSoft) absorb(points []vec.Vec3) {
	if len(points) == len(d.sampled) && !slices.Equal(points, d.sampled) {
		d.errors = append(d.errors, make([]vec.Vec3, len(points)-len(d.errors))...)
		for i, point := range points {
			d.errors[i] = d.errors[i].Add(d.sampled[i].Sub(point))
		}
	}
	d.sampled = append(d.sampled[:0], points...)
	d.resize()
}

// resize drops the errors if the number of points has changed.
func (d *drawnSoft) resize() {
	if len(d.errors) != len(d.sampled) {
		d.errors = d.errors[:0]
	}
}

func (d *drawnSoft) fade(kept float32) {
	var most float32
	for i, offset := range d.errors {
		d.errors[i] = offset.Scale(kept)
		most = max(most, d.errors[i].Len())
	}
	if most < fadedError || most > snapDistance {
		d.errors = d.errors[:0]
	}
}
