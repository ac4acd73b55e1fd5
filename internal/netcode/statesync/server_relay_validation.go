package statesync

import (
	"slices"

	"github.com/entrain/entrain/internal/netcode/wire"
	"github.com/entrain/entrain/internal/worldsync"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/vec"
)

const (
	// speedSlack is the travel, in seconds at the speed limit, that an owner may
	// save up, so that states which arrive bunched are not refused.
	speedSlack = 0.5
	// maxObstacles is how many others a reported body may be inside. Owners see each other
	// late, so a few overlaps are honest; a pile costs time by the square of its size.
	maxObstacles = 3
)

func (s *relayServer) receiveOwned(d *downlink, ack *wire.StateAck) {
	for _, owned := range ack.Owned {
		s.acceptOwned(d, wire.Expand(ack.Tick, s.Tick()), owned)
	}
}

// acceptOwned takes an owner's state for a body, unless it breaks a limit. Then the
// grant is made again, which puts the owner back where the server has the body.
func (s *relayServer) acceptOwned(d *downlink, tick physics.Tick, owned wire.Owned) {
	i := slices.IndexFunc(d.assigned, func(body physics.BodyID) bool {
		o := s.owners[body]
		return o != nil && o.owner == d && o.number == owned.Grant
	})
	if i < 0 {
		return // it was sent before the grant ended
	}
	body := d.assigned[i]
	o := s.owners[body]
	if o.following && tick <= o.tick {
		return
	}
	elapsed := float32(s.Tick()-o.receivedAt) / float32(s.rate)
	o.allowance = min(o.allowance, s.MaxSpeed*speedSlack) + s.MaxSpeed*elapsed - owned.Pose.Position.Sub(o.position).Len()
	tooFast := s.MaxSpeed > 0 && (o.allowance < 0 || owned.Velocity.Len() > s.MaxSpeed)
	at := owned.Pose.Position
	limit := float32(maxDeadReckoning.Seconds())
	since := vec.Clamp(float32(s.Tick()-tick)/float32(s.rate), -limit, limit)
	pose := extrapolatePose(owned.Pose, centerOf(s.Match().World(), body), owned.Velocity, owned.AngularVelocity, vec.Vec3{}, since)
	if tooFast || s.Bounds != [2]vec.Vec3{} && at != at.Max(s.Bounds[0]).Min(s.Bounds[1]) || s.overlapsTooMany(body, pose) {
		d.Inbox.Stats.Refused++
		s.reclaim(body)
		return
	}
	o.following = true
	o.tick = tick
	o.receivedAt = s.Tick()
	o.position = at
	s.world.SetMode(uint64(body), worldsync.FollowsAndTouches)
	state := owned.State
	state.Pose = pose
	state.Teleports = o.teleports
	s.world.SetState(uint64(body), state)
	setCrouching(s.Match().World(), body, owned.Crouching)
}

// overlapsTooMany reports whether a body at a pose would be inside too many others, or outside the world.
func (s *relayServer) overlapsTooMany(body physics.BodyID, pose vec.Pose) bool {
	world := s.Match().World()
	def, _ := world.Def(body)
	def.Position, def.Rotation = pose.Position, pose.Rotation
	var room [maxObstacles + 1]physics.BodyID
	obstacles, err := world.AppendObstacles(room[:0], def, body, len(room))
	return err != nil || len(obstacles) > maxObstacles
}
