package client

import (
	"time"

	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/vec"
)

// drawnSoft is a soft body that someone asks about, and that the client simulates.
type drawnSoft struct {
	from     []vec.Vec3 // its points at the start of the last tick
	lastUsed time.Duration
}

// AppendDrawnPoints is [Client.Drawn] for a soft body. It appends nothing if there is no such body.
func (c *Client) AppendDrawnPoints(dst []vec.Vec3, id physics.SoftID) []vec.Vec3 {
	r := &c.render
	if c.match == nil {
		return dst
	}
	if r.remote != nil && r.remote.Streams(id) {
		return r.remote.AppendPoints(dst, id, r.times)
	}
	d := r.softs[id]
	if d == nil {
		d = new(drawnSoft)
		if r.softs == nil {
			r.softs = map[physics.SoftID]*drawnSoft{}
		}
		r.softs[id] = d
	}
	d.lastUsed = r.at
	first := len(dst)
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

func (r *renderState) recordSoftPoints(w *physics.World) {
	for id, d := range r.softs {
		d.from = w.AppendSoftPoints(d.from[:0], id)
		if r.at-d.lastUsed > trackingTimeout {
			delete(r.softs, id)
		}
	}
}
