package client

import (
	"math"
	"time"

	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/vec"
)

const (
	// snapDistance is the correction, in metres, past which a glide would look worse than a jump.
	snapDistance = 5
	// unwatched is how long a body is followed after it was last asked for.
	unwatched = 2 * time.Second
	// fadeTimeConstants fit into the blend time, which leaves 5% of a correction.
	fadeTimeConstants = 3
)

// picture is where bodies are drawn. The simulation snaps to each correction;
// only the picture glides. It follows just the bodies that someone asks about.
type picture struct {
	blend    time.Duration
	bodies   map[physics.BodyID]*drawn
	tick     physics.Tick // of the poses in drawn.to
	share    float32      // of the way through the last tick
	at       time.Duration
	replaced bool // the match was, since tick
}

type drawn struct {
	from, to  vec.Pose // at the start and end of the last tick
	shift     vec.Vec3 // what is left of corrections
	turn      vec.Quat
	teleports uint16
	asked     time.Duration
}

// Drawn returns where to draw a body at the time of the last Advance: between
// two ticks, so that motion is smooth at any frame rate, and with corrections faded.
func (c *Client) Drawn(body physics.BodyID) (vec.Pose, bool) {
	if c.follower == nil {
		return vec.Pose{}, false
	}
	p := &c.picture
	d := p.bodies[body]
	if d == nil {
		b, ok := c.follower.Match().World().Body(body)
		if !ok || b.Motion == physics.Static {
			return poseOf(b), ok
		}
		if p.bodies == nil {
			p.bodies = map[physics.BodyID]*drawn{}
		}
		d = &drawn{from: poseOf(b), to: poseOf(b), turn: vec.Identity(), teleports: b.Teleports}
		p.bodies[body] = d
	}
	d.asked = p.at
	pose := d.from.Lerp(d.to, p.share)
	return vec.Pose{Position: pose.Position.Add(d.shift), Rotation: d.turn.Mul(pose.Rotation)}, true
}

func poseOf(b physics.Body) vec.Pose { return vec.Pose{Position: b.Position, Rotation: b.Rotation} }

func (p *picture) beforeLastTick(w *physics.World) {
	for id, d := range p.bodies {
		if pose, ok := w.Pose(id); ok {
			d.from = pose
		}
	}
}

// corrected takes the world as re-run to the tick that was last drawn, and
// offsets each body so that it does not jump.
func (p *picture) corrected(w *physics.World) {
	if p.blend < 0 {
		return
	}
	for id, d := range p.bodies {
		if pose, ok := w.Pose(id); ok && pose != d.to {
			d.shift = d.shift.Add(d.to.Position.Sub(pose.Position))
			d.turn = d.turn.Mul(d.to.Rotation).Mul(pose.Rotation.Inverse()).Unit()
		}
	}
}

// present takes the world at the end of the tick in which now lies.
func (p *picture) present(w *physics.World, now time.Duration, share float32) {
	kept := float32(math.Exp(-fadeTimeConstants * float64(now-p.at) / float64(p.blend.Abs())))
	if w.Tick() == p.tick {
		share = max(share, p.share) // a clock that is set back freezes the picture
	}
	p.tick, p.share, p.at, p.replaced = w.Tick(), vec.Clamp(share, 0, 1), now, false
	for id, d := range p.bodies {
		b, ok := w.Body(id)
		if !ok || now-d.asked > unwatched {
			delete(p.bodies, id)
			continue
		}
		d.to, d.shift, d.turn = poseOf(b), d.shift.Scale(kept), vec.Identity().Lerp(d.turn, kept)
		if b.Teleports != d.teleports || d.shift.Len() > snapDistance || leapt(d, b, w.TimeStep()) {
			d.from, d.shift, d.turn, d.teleports = d.to, vec.Vec3{}, vec.Identity(), b.Teleports
		}
	}
}

// leapt reports a move in one tick that no speed explains, such as a restart makes.
func leapt(d *drawn, b physics.Body, timeStep float32) bool {
	const slack = 60 // m/s that a collision may have taken away
	return d.to.Position.Sub(d.from.Position).Len() > (b.Velocity.Len()+slack)*timeStep
}
