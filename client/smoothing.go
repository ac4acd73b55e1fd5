package client

import (
	"math"
	"time"

	"github.com/entrain/entrain/internal/netcode/clock"
	"github.com/entrain/entrain/internal/netcode/statesync"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/vec"
)

const (
	// snapDistance is the correction, in metres, past which smoothing would look worse than a jump.
	snapDistance = 5
	// trackingTimeout is how long a body is tracked after it was last asked for.
	trackingTimeout = 2 * time.Second
	// fadeTimeConstants fit into the blend time, which leaves 5% of a correction.
	fadeTimeConstants = 3
)

// renderState is where bodies are drawn. The simulation snaps to each correction;
// only the drawn pose is smoothed. It tracks just the bodies that someone asks about.
type renderState struct {
	blend  time.Duration
	bodies map[physics.BodyID]*drawnBody
	softs  map[physics.SoftID]*drawnSoft
	riders []*drawnBody

	// As of the last Advance.
	remote   *statesync.Replica // nil in rollback mode
	at       time.Duration
	times    clock.Times
	tick     physics.Tick // of the poses in drawnBody.to
	fraction float32      // of the way through the last tick
}

type drawnBody struct {
	id            physics.BodyID
	from, to      vec.Pose        // in the client's world, at the start and end of the last tick
	style         statesync.Style // 0 if it is drawn between those
	pose          vec.Pose        // before corrections are added
	positionError vec.Vec3        // what is left of them
	rotationError vec.Quat

	teleports uint16
	lastUsed  time.Duration
	platformContact
}

// Drawn returns where to draw a body at the time of the last Advance: between
// ticks, so that motion is smooth at any frame rate, and with corrections faded.
func (c *Client) Drawn(body physics.BodyID) (vec.Pose, bool) {
	if c.match == nil {
		return vec.Pose{}, false
	}
	if d := c.render.track(c.match.World(), body); d != nil {
		return d.shown(), true
	}
	return c.match.World().Pose(body)
}

// track starts or goes on tracking a body. It returns nil for one that cannot move.
func (r *renderState) track(w *physics.World, id physics.BodyID) *drawnBody {
	d := r.bodies[id]
	if d == nil {
		b, ok := w.Body(id)
		if !ok || b.Motion == physics.Static {
			return nil
		}
		if r.bodies == nil {
			r.bodies = map[physics.BodyID]*drawnBody{}
		}
		d = &drawnBody{id: id, from: b.Pose(), to: b.Pose(), pose: b.Pose(), rotationError: vec.Identity(), teleports: b.Teleports}
		d.style = r.styleOf(id)
		if d.style != 0 {
			e := r.remote.Estimate(id, d.style, r.times)
			d.pose = e.Pose
			d.teleports = e.Teleports
		}
		r.bodies[id] = d
	}
	d.lastUsed = r.at
	return d
}

func (r *renderState) styleOf(id physics.BodyID) statesync.Style {
	if r.remote == nil || r.remote.StyleOf(id) == statesync.Simulate {
		return 0
	}
	return r.remote.StyleOf(id)
}

func (d *drawnBody) shown() vec.Pose {
	return vec.Pose{Position: d.pose.Position.Add(d.positionError), Rotation: d.rotationError.Mul(d.pose.Rotation)}
}

// absorb offsets a body so that a jump between two poses does not show.
func (d *drawnBody) absorb(before, after vec.Pose) {
	if before != after {
		d.positionError = d.positionError.Add(before.Position.Sub(after.Position))
		d.rotationError = d.rotationError.Mul(before.Rotation).Mul(after.Rotation.Inverse()).Unit()
	}
}

func (d *drawnBody) snap() { d.positionError, d.rotationError = vec.Vec3{}, vec.Identity() }

// BeforeLastStep notes where the last tick of a run starts.
func (r *renderState) BeforeLastStep(w *physics.World) {
	r.recordSoftPoints(w)
	for id, d := range r.bodies {
		if pose, ok := w.Pose(id); ok {
			d.from = pose
		}
	}
}

// AfterStep absorbs a correction, once the world is run again to the tick that was last drawn.
func (r *renderState) AfterStep(w *physics.World, corrected bool) {
	if !corrected || w.Tick() != r.tick {
		return
	}
	for id, d := range r.bodies {
		if pose, ok := w.Pose(id); ok && d.style == 0 {
			d.absorb(d.to, pose)
		}
	}
}

// update draws a frame. The world is at the end of the tick in which the sector's time lies.
func (r *renderState) update(w *physics.World, remote *statesync.Replica, now, sectorTime time.Duration, times clock.Times) {
	rate := clock.Rate(w.Settings().TickRate)
	fraction := float32(sectorTime-rate.Time(w.Tick()-1)) / float32(rate.Time(1))
	if w.Tick() == r.tick {
		fraction = max(fraction, r.fraction) // a clock that is set back freezes the drawn poses
	}
	var kept float32
	if r.blend > 0 {
		kept = float32(math.Exp(-fadeTimeConstants * float64(now-r.at) / float64(r.blend)))
	}
	before := r.times
	r.remote = remote
	r.at = now
	r.times = times
	r.tick = w.Tick()
	r.fraction = vec.Clamp(fraction, 0, 1)
	r.riders = r.riders[:0]
	for id, d := range r.bodies {
		b, ok := w.Body(id)
		if !ok || b.Motion == physics.Static || now-d.lastUsed > trackingTimeout {
			delete(r.bodies, id)
			continue
		}
		teleports := b.Teleports
		d.to = b.Pose()
		if teleports != d.teleports || jumped(d, b, w.TimeStep()) {
			d.from = d.to
		}
		if style := r.styleOf(id); style != 0 {
			teleports = r.estimate(d, style, before)
		} else {
			r.simulated(d)
		}
		d.positionError = d.positionError.Scale(kept)
		d.rotationError = vec.Identity().Lerp(d.rotationError, kept)
		if teleports != d.teleports || d.positionError.Len() > snapDistance {
			d.snap()
		}
		d.teleports = teleports
	}
	for _, d := range r.riders {
		r.placeRider(w, d)
	}
}

// estimate places a body from the server's updates. What is now known of the
// last frame's time, less what was drawn then, is the correction.
func (r *renderState) estimate(d *drawnBody, style statesync.Style, before clock.Times) (teleports uint16) {
	if r.remote.Jointed(d.id) {
		d.snap() // fading each body alone would open the joints
	} else if r.blend > 0 {
		d.absorb(d.pose, r.remote.Estimate(d.id, style, before).Pose)
	}
	e := r.remote.Estimate(d.id, style, r.times)
	d.pose = e.Pose
	d.style = style
	d.platformContact = platformContact{}
	return e.Teleports
}

// simulated places a body from the client's own world.
func (r *renderState) simulated(d *drawnBody) {
	pose := d.from.Lerp(d.to, r.fraction)
	if d.style != 0 {
		d.absorb(d.pose, pose)
	}
	d.pose = pose
	d.style = 0
	if r.remote != nil {
		r.riders = append(r.riders, d)
	}
}

// jumped reports a move in one tick that no speed explains, such as a restart makes.
func jumped(d *drawnBody, b physics.Body, timeStep float32) bool {
	const slack = 60 // m/s that a collision may have taken away
	return d.to.Position.Sub(d.from.Position).Len() > (b.Velocity.Len()+slack)*timeStep
}
