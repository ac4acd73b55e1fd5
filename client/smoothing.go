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
	// snapDistance is the correction, in metres, past which a glide would look worse than a jump.
	snapDistance = 5
	// trackingTimeout is how long a body is followed after it was last asked for.
	trackingTimeout = 2 * time.Second
	// fadeTimeConstants fit into the blend time, which leaves 5% of a correction.
	fadeTimeConstants = 3
)

// renderState is where bodies are drawn. The simulation snaps to each correction;
// only the picture glides. It follows just the bodies that someone asks about.
type renderState struct {
	blend  time.Duration
	bodies map[physics.BodyID]*drawnBody
	softs  map[physics.SoftID]*drawnSoft
	riders []*drawnBody

	// As of the last Advance.
	remote   *statesync.Replica // nil in rollback mode
	at       time.Duration
	times    clock.Times
	tick     physics.Tick // of the poses in drawn.to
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

// track starts or goes on following a body. It returns nil for one that cannot move.
func (p *renderState) track(w *physics.World, id physics.BodyID) *drawnBody {
	d := p.bodies[id]
	if d == nil {
		b, ok := w.Body(id)
		if !ok || b.Motion == physics.Static {
			return nil
		}
		if p.bodies == nil {
			p.bodies = map[physics.BodyID]*drawnBody{}
		}
		d = &drawnBody{id: id, from: b.Pose(), to: b.Pose(), pose: b.Pose(), rotationError: vec.Identity(), teleports: b.Teleports}
		d.style = p.styleOf(id)
		if d.style != 0 {
			e := p.remote.Estimate(id, d.style, p.times)
			d.pose, d.teleports = e.Pose, e.Teleports
		}
		p.bodies[id] = d
	}
	d.lastUsed = p.at
	return d
}

func (p *renderState) styleOf(id physics.BodyID) statesync.Style {
	if p.remote == nil || p.remote.StyleOf(id) == statesync.Simulate {
		return 0
	}
	return p.remote.StyleOf(id)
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
func (p *renderState) BeforeLastStep(w *physics.World) {
	p.recordSoftPoints(w)
	for id, d := range p.bodies {
		if pose, ok := w.Pose(id); ok {
			d.from = pose
		}
	}
}

// AfterStep absorbs a correction, once the world is run again to the tick that was last drawn.
func (p *renderState) AfterStep(w *physics.World, corrected bool) {
	if !corrected || w.Tick() != p.tick {
		return
	}
	for id, d := range p.bodies {
		if pose, ok := w.Pose(id); ok && d.style == 0 {
			d.absorb(d.to, pose)
		}
	}
}

// update draws a frame. The world is at the end of the tick in which the sector's time lies.
func (p *renderState) update(w *physics.World, remote *statesync.Replica, now, sectorTime time.Duration, times clock.Times) {
	rate := clock.Rate(w.Settings().TickRate)
	fraction := float32(sectorTime-rate.Time(w.Tick()-1)) / float32(rate.Time(1))
	if w.Tick() == p.tick {
		fraction = max(fraction, p.fraction) // a clock that is set back freezes the picture
	}
	var kept float32
	if p.blend > 0 {
		kept = float32(math.Exp(-fadeTimeConstants * float64(now-p.at) / float64(p.blend)))
	}
	before := p.times
	p.remote, p.at, p.times, p.tick, p.fraction, p.riders = remote, now, times, w.Tick(), vec.Clamp(fraction, 0, 1), p.riders[:0]
	for id, d := range p.bodies {
		b, ok := w.Body(id)
		if !ok || b.Motion == physics.Static || now-d.lastUsed > trackingTimeout {
			delete(p.bodies, id)
			continue
		}
		teleports := b.Teleports
		d.to = b.Pose()
		if teleports != d.teleports || jumped(d, b, w.TimeStep()) {
			d.from = d.to
		}
		if style := p.styleOf(id); style != 0 {
			teleports = p.estimate(d, style, before)
		} else {
			p.simulated(d)
		}
		d.positionError, d.rotationError = d.positionError.Scale(kept), vec.Identity().Lerp(d.rotationError, kept)
		if teleports != d.teleports || d.positionError.Len() > snapDistance {
			d.snap()
		}
		d.teleports = teleports
	}
	for _, d := range p.riders {
		p.placeRider(w, d)
	}
}

// estimate places a body from the server's updates. What is now known of the
// last frame's time, less what was drawn then, is the correction.
func (p *renderState) estimate(d *drawnBody, style statesync.Style, before clock.Times) (teleports uint16) {
	if p.remote.Jointed(d.id) {
		d.snap() // fading each body alone would open the joints
	} else if p.blend > 0 {
		d.absorb(d.pose, p.remote.Estimate(d.id, style, before).Pose)
	}
	e := p.remote.Estimate(d.id, style, p.times)
	d.pose, d.style, d.platformContact = e.Pose, style, platformContact{}
	return e.Teleports
}

// simulated places a body from the client's own world.
func (p *renderState) simulated(d *drawnBody) {
	pose := d.from.Lerp(d.to, p.fraction)
	if d.style != 0 {
		d.absorb(d.pose, pose)
	}
	d.pose, d.style = pose, 0
	if p.remote != nil {
		p.riders = append(p.riders, d)
	}
}

// jumped reports a move in one tick that no speed explains, such as a restart makes.
func jumped(d *drawnBody, b physics.Body, timeStep float32) bool {
	const slack = 60 // m/s that a collision may have taken away
	return d.to.Position.Sub(d.from.Position).Len() > (b.Velocity.Len()+slack)*timeStep
}
