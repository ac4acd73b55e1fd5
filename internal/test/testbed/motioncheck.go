package testbed

import (
	"fmt"
	"slices"

	"github.com/entrain/entrain/internal/worldsync"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/vec"
)

// margin is how far apart two placements may be: in metres, and in the sine of half an angle.
type margin struct{ position, rotation float32 }

var (
	// wireMargin is what rounding for the wire can do.
	wireMargin = margin{0.002, 0.006}
	// simulationMargin is for a body that a client simulates, against obstacles that are rounded and a little old.
	simulationMargin = margin{0.02, 0.02}
)

const (
	// In relay mode an owner simulates its own copy of a soft body within softReach of what it owns. Only the
	// centroids of the two copies are kept together, within softTolerance. Both are in metres.
	softReach, softTolerance = 2, 1
)

// placement is where a body or a soft body is at a tick.
type placement struct {
	tick   physics.Tick
	asleep bool
	pose   vec.Pose
	points []vec.Vec3
}

// speeds are in m/s and rad/s. The linear one is that of the body's origin.
type speeds struct{ linear, angular float32 }

func (c *capture) placement(t *worldsync.Entity) placement {
	return placement{asleep: t.Asleep, pose: t.Pose, points: c.points[t.ID]}
}

func (p placement) within(m margin, other placement) bool {
	near := func(a, b vec.Vec3) bool { return a.Sub(b).Len() <= m.position }
	if len(p.points)+len(other.points) > 0 {
		return slices.EqualFunc(p.points, other.points, near)
	}
	turn := p.pose.Relative(other.pose).Rotation
	return near(p.pose.Position, other.pose.Position) && vec.XYZ(turn.X, turn.Y, turn.Z).Len() <= m.rotation
}

func (p placement) middle() (mean vec.Vec3) {
	for _, point := range p.points {
		mean = mean.AddScaled(point, 1/float32(len(p.points)))
	}
	return mean
}

func (p placement) String() string {
	if len(p.points) > 0 {
		return fmt.Sprintf("%d points about %v", len(p.points), p.middle())
	}
	return fmt.Sprint(p.pose)
}

// notePeaks follows a step. An avatar climbs a stair faster than its velocity says, so it measures how far each body went too.
func (h *serverHistory) notePeaks(world *physics.World) {
	before := h.ticks[world.Tick()-1]
	for body := range world.Bodies() {
		if body.Motion != physics.Static && !body.Asleep {
			peak := h.peaks[uint64(body.ID)]
			angular := body.AngularVelocity.Len()
			speed := body.Velocity.Len() + angular*body.Position.Sub(body.Center).Len()
			if _, isAvatar := world.AvatarDef(body.ID); isAvatar && before != nil {
				if was := before.find(uint64(body.ID)); was != nil {
					speed = max(speed, body.Position.Sub(was.Pose.Position).Len()/world.TimeStep())
				}
			}
			h.peaks[uint64(body.ID)] = speeds{max(peak.linear, speed), max(peak.angular, angular)}
		}
	}
	if before != nil {
		h.noteSoftPeaks(before, h.ticks[world.Tick()], world.TimeStep())
	}
}

// noteSoftPeaks takes a soft body's speed as that of its fastest point.
func (h *serverHistory) noteSoftPeaks(before, after *capture, timeStep float32) {
	for id, points := range after.points {
		peak := h.peaks[id]
		for i, was := range before.points[id][:min(len(points), len(before.points[id]))] {
			peak.linear = max(peak.linear, points[i].Sub(was).Len()/timeStep)
		}
		h.peaks[id] = peak
	}
}

// received returns the last placement that the client was sent for an entity.
func (c *stateCheck) received(t *worldsync.Entity) placement {
	if kind, id := worldsync.Split(t.ID); kind == worldsync.SoftBody {
		return placement{points: c.AppendReportedPoints(nil, physics.SoftID(id))}
	}
	pose, _ := c.Reported(physics.BodyID(t.ID))
	return placement{pose: pose}
}

// compareReceived requires the placement received for each moving entity to be the server's at the latest update.
// Over the byte budget, an entity may instead still have one that an earlier call verified.
func (c *stateCheck) compareReceived(own, server *capture, overBudget bool) (err error) {
	tick := c.Stats().Updated
	for i := range own.entities {
		t := server.find(own.entities[i].ID)
		if t == nil || !moves(t) {
			continue
		}
		got, want := c.received(t), server.placement(t)
		if got.within(wireMargin, want) {
			got.tick = tick
			got.asleep = want.asleep
			c.verified[t.ID] = got
			continue
		}
		earlier, ok := c.verified[t.ID]
		waiting := overBudget && ok && got.pose == earlier.pose && slices.Equal(got.points, earlier.points)
		if !waiting && err == nil { // the others must still be noted
			err = fmt.Errorf("was sent %s at %v, and the server has it at %v", entityName(t.ID), got, want)
		}
	}
	return err
}

// compareWorld requires the client's world to have each moving entity at its verified placement,
// within the distance that it can have moved between that tick and the client's.
func (c *stateCheck) compareWorld(own *capture) error {
	world := c.Match().World()
	updated := c.Stats().Updated
	lead := vec.Abs(float32(world.Tick()-updated)) * world.TimeStep()
	for i := range own.entities {
		t := &own.entities[i]
		want, ok := c.verified[t.ID]
		if !ok || !moves(t) {
			continue // compareReceived or compareEntities reports it
		}
		got, allowed := own.placement(t), wireMargin
		age := float32(updated-want.tick) * world.TimeStep()
		if t.Kind == worldsync.Body && c.Simulates(physics.BodyID(t.ID)) {
			allowed = margin{simulationMargin.position + c.tolerance, simulationMargin.rotation + c.tolerance}
		} else {
			age = min(age, float32(c.extrapolation.Seconds()))
		}
		if !want.asleep {
			peak, seconds := c.history.peaks[t.ID], age+lead
			// A client that predicts has a falling body faster than the server has yet seen it.
			allowed.position += (peak.linear + own.gravity.Len()*lead/2) * seconds
			allowed.rotation += peak.angular * seconds / 2
			if !c.Simulates(physics.BodyID(t.ID)) {
				// It goes on at the velocity between two rounded poses, which may be only a tick apart.
				ticks := lead / world.TimeStep()
				allowed.position += wireMargin.position * ticks
				allowed.rotation += wireMargin.rotation * ticks
			}
		}
		copied := c.simulatesSoft(own, t) && got.middle().Sub(want.middle()).Len() <= softTolerance
		if !copied && !got.within(allowed, want) {
			return fmt.Errorf("has %s at %v in its world, and the server at %v", entityName(t.ID), got, want)
		}
	}
	return nil
}

// simulatesSoft reports whether an entity is a soft body of which the client may have its own copy.
func (c *stateCheck) simulatesSoft(own *capture, soft *worldsync.Entity) bool {
	if soft.Kind != worldsync.SoftBody || c.Mode() != scene.Relay {
		return false
	}
	return slices.ContainsFunc(own.entities, func(t worldsync.Entity) bool {
		gap := t.Min.Sub(soft.Max).Max(soft.Min.Sub(t.Max)).Max(vec.Vec3{}).Len()
		return t.Kind == worldsync.Body && gap < softReach && c.Simulates(physics.BodyID(t.ID))
	})
}
