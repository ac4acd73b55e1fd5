package statesync

import (
	"slices"
	"sort"

	"github.com/entrain/entrain/internal/netcode/delta"
	"github.com/entrain/entrain/internal/worldsync"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/vec"
)

// track is the interpolation buffer of one body: the states that the client has received.
type track struct {
	samples []sample // by tick; never empty
	center  vec.Vec3 // of mass, in the body's frame
	dynamic bool
	link    *jointLink // nil unless it is in a jointed island
}

type sample struct {
	tick physics.Tick
	worldsync.State
	acceleration vec.Vec3
	detail       delta.Detail
	points       []vec.Vec3
}

func (t *track) last() *sample { return &t.samples[len(t.samples)-1] }

// add takes a sample. The body is known not to have changed up to the tick still,
// and samples before the tick oldest are no longer needed.
func (t *track) add(s sample, still, oldest physics.Tick) {
	if len(t.samples) > 0 {
		if held := *t.last(); held.tick < still && still < s.tick {
			held.tick = still
			t.samples = append(t.samples, held)
		} else if held.tick == s.tick {
			t.samples = t.samples[:len(t.samples)-1]
		}
	}
	t.samples = append(t.samples, s)
	if n := t.after(float64(oldest)) - 2; n > len(t.samples)/4 {
		t.samples = slices.Delete(t.samples, 0, n)
	}
}

// after returns the index of the first sample later than a time, in ticks.
func (t *track) after(at float64) int {
	return sort.Search(len(t.samples), func(i int) bool { return float64(t.samples[i].tick) > at })
}

// bracket returns the samples on each side of a time, and its fraction of the way
// between them. Outside the samples, and before a teleport, both are the same.
func (t *track) bracket(at float64) (from, to int, fraction float32) {
	to = t.after(at)
	from = max(to-1, 0)
	if to == 0 || to == len(t.samples) || t.samples[from].Teleports != t.samples[to].Teleports {
		return from, from, 0
	}
	start, end := t.samples[from].tick, t.samples[to].tick
	return from, to, float32((at - float64(start)) / float64(end-start))
}

// velocities returns a sample's linear and angular velocity. If they were not sent, it finds
// them from the samples beside it.
func (t *track) velocities(i int, tickRate float32) (velocity, angularVelocity vec.Vec3) {
	s := &t.samples[i]
	if s.detail >= delta.Velocities || s.Asleep {
		return s.Velocity, s.AngularVelocity
	}
	neighbour := func(j int) *sample {
		if j < 0 || j == len(t.samples) || t.samples[j].Teleports != s.Teleports {
			return s
		}
		return &t.samples[j]
	}
	before, after := neighbour(i-1), neighbour(i+1)
	if before == after || before != s && before.Pose == s.Pose || after != s && after.Pose == s.Pose {
		return velocity, angularVelocity // it rests on one side, and a curve through here would overshoot
	}
	perSecond := tickRate / float32(after.tick-before.tick)
	turn := after.Pose.Rotation.Mul(before.Pose.Rotation.Inverse())
	axis := vec.XYZ(turn.X, turn.Y, turn.Z)
	if turn.W < 0 {
		axis = axis.Neg()
	}
	velocity = after.Pose.Apply(t.center).Sub(before.Pose.Apply(t.center)).Scale(perSecond)
	return velocity, axis.Unit().Scale(2 * vec.Atan2(axis.Len(), vec.Abs(turn.W)) * perSecond)
}

// interpolate returns the pose between two samples: a Hermite curve for the centre of mass.
func (t *track) interpolate(from, to int, fraction, tickRate float32) vec.Pose {
	a, b := &t.samples[from], &t.samples[to]
	if a.Pose == b.Pose {
		return a.Pose
	}
	span := float32(b.tick-a.tick) / tickRate
	leaving, _ := t.velocities(from, tickRate)
	arriving, _ := t.velocities(to, tickRate)
	rest := 1 - fraction
	center := a.Pose.Apply(t.center).Lerp(b.Pose.Apply(t.center), fraction*fraction*(3-2*fraction)).
		AddScaled(leaving, fraction*rest*rest*span).AddScaled(arriving, -fraction*fraction*rest*span)
	rotation := a.Pose.Rotation.Lerp(b.Pose.Rotation, fraction)
	return vec.Pose{Position: center.Sub(rotation.Rotate(t.center)), Rotation: rotation}
}

// pastState returns the state at a tick before the last sample's.
func (t *track) pastState(tick physics.Tick, tickRate float32) worldsync.State {
	from, to, fraction := t.bracket(float64(tick))
	state := t.samples[from].State
	state.Pose = t.interpolate(from, to, fraction, tickRate)
	state.Velocity, state.AngularVelocity = t.velocities(from, tickRate)
	return state
}

// extrapolatePose returns a pose some seconds on, at a constant angular velocity and acceleration.
func extrapolatePose(pose vec.Pose, center, velocity, angularVelocity, acceleration vec.Vec3, seconds float32) vec.Pose {
	if seconds == 0 {
		return pose
	}
	moved := pose.Apply(center).AddScaled(velocity, seconds).AddScaled(acceleration, seconds*seconds/2)
	if angularVelocity != (vec.Vec3{}) {
		pose.Rotation = vec.AxisAngle(angularVelocity, angularVelocity.Len()*seconds).Mul(pose.Rotation).Unit()
	}
	return vec.Pose{Position: moved.Sub(pose.Rotation.Rotate(center)), Rotation: pose.Rotation}
}

// centerOf returns a body's centre of mass, in its own frame.
func centerOf(world *physics.World, id physics.BodyID) vec.Vec3 {
	body, _ := world.Body(id)
	return body.Pose().Unapply(body.Center)
}
