package statesync

import (
	"maps"
	"slices"
	"time"

	"github.com/entrain/entrain/internal/limits"
	"github.com/entrain/entrain/internal/netcode/wire"
	"github.com/entrain/entrain/internal/worldsync"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/vec"
)

const (
	// maxDeadReckoning is how long an owned body moves on after its owner's last word.
	maxDeadReckoning = 250 * time.Millisecond
	// speedSlack is the travel, in seconds at the speed limit, that an owner may
	// save up, so that states which arrive bunched are not refused.
	speedSlack = 0.5
	// maxObstacles is how many others a reported body may be inside. Owners see each other
	// late, so a few overlaps are honest; a pile costs time by the square of its size.
	maxObstacles = 3
)

// ownership is a client's ownership of a body. Until its first state arrives the
// server goes on simulating the body.
type ownership struct {
	owner     *downlink
	number    uint16
	teleports uint16         // the body's count; a change means that the rules have moved it
	push      worldsync.Push // the rules', not yet sent

	following  bool
	tick       physics.Tick // of the last state believed
	receivedAt physics.Tick // when that came
	position   vec.Vec3
	allowance  float32 // m that the speed limit still allows
}

// grant makes the client the holder of just these bodies, and reports whether any grant is new or pushed.
func (d *downlink) grant(bodies []physics.BodyID) (granted bool) {
	s := d.server
	if len(s.owners) == 0 && len(bodies) > 0 {
		s.world.OnPush(s.recordPush)
	}
	d.revoke(bodies)
	for _, body := range bodies {
		if h := s.owners[body]; h != nil && h.owner == d {
			granted = granted || h.push != worldsync.Push{}
			continue
		}
		s.reclaim(body)
		state, _ := s.world.State(uint64(body))
		d.grants++
		s.owners[body], granted = &ownership{
			owner: d, number: d.grants, teleports: state.Teleports,
			receivedAt: s.Tick(), position: state.Pose.Position, allowance: s.MaxSpeed * speedSlack,
		}, true
	}
	return granted
}

// recordPush keeps a push for the body's owner, unless it is a Move's: the owner runs those itself.
func (s *Server) recordPush(id uint64, push worldsync.Push) {
	if h := s.owners[physics.BodyID(id)]; h != nil && !s.Match().Moving() {
		h.push = h.push.Then(push)
		h.push.Linear.By, h.push.Angular.By = h.push.Linear.By.ClampLen(limits.MaxSpeed), h.push.Angular.By.ClampLen(limits.MaxAngularSpeed)
	}
}

// revoke returns the client's bodies to the server, but for some.
func (d *downlink) revoke(kept []physics.BodyID) {
	for _, body := range d.assigned {
		if h := d.server.owners[body]; h != nil && h.owner == d && !slices.Contains(kept, body) {
			d.server.reclaim(body)
		}
	}
}

// reclaim has the server simulate a body again, from the state that it has.
func (s *Server) reclaim(body physics.BodyID) {
	if h := s.owners[body]; h != nil && h.following {
		state, _ := s.world.State(uint64(body))
		s.world.SetMode(uint64(body), worldsync.Simulated)
		s.world.SetState(uint64(body), state)
	}
	delete(s.owners, body)
}

// acceptOwned takes an owner's state for a body, unless it breaks a limit. Then the
// grant is made again, which puts the owner back where the server has the body.
func (d *downlink) acceptOwned(tick physics.Tick, owned wire.Owned) {
	s := d.server
	i := slices.IndexFunc(d.assigned, func(body physics.BodyID) bool {
		h := s.owners[body]
		return h != nil && h.owner == d && h.number == owned.Grant
	})
	if i < 0 {
		return // it was sent before the grant ended
	}
	body := d.assigned[i]
	h := s.owners[body]
	if h.following && tick <= h.tick {
		return
	}
	elapsed := float32(s.Tick()-h.receivedAt) / float32(s.rate)
	h.allowance = min(h.allowance, s.MaxSpeed*speedSlack) + s.MaxSpeed*elapsed - owned.Pose.Position.Sub(h.position).Len()
	tooFast := s.MaxSpeed > 0 && (h.allowance < 0 || owned.Velocity.Len() > s.MaxSpeed)
	at := owned.Pose.Position
	limit := float32(maxDeadReckoning.Seconds())
	since := vec.Clamp(float32(s.Tick()-tick)/float32(s.rate), -limit, limit)
	pose := extrapolatePose(owned.Pose, centerOf(s.Match().World(), body), owned.Velocity, owned.AngularVelocity, vec.Vec3{}, since)
	if tooFast || s.Bounds != [2]vec.Vec3{} && at != at.Max(s.Bounds[0]).Min(s.Bounds[1]) || s.overlapsTooMany(body, pose) {
		d.Inbox.Stats.Refused++
		s.reclaim(body)
		return
	}
	h.following, h.tick, h.receivedAt, h.position = true, tick, s.Tick(), at
	s.world.SetMode(uint64(body), worldsync.FollowsAndTouches)
	s.world.SetState(uint64(body), worldsync.State{
		Pose: pose, Velocity: owned.Velocity, AngularVelocity: owned.AngularVelocity, Asleep: owned.Asleep, Teleports: h.teleports,
	})
}

// overlapsTooMany reports whether a body at a pose would be inside too many others, or outside the world.
func (s *Server) overlapsTooMany(body physics.BodyID, pose vec.Pose) bool {
	world := s.Match().World()
	def, _ := world.Def(body)
	def.Position, def.Rotation = pose.Position, pose.Rotation
	var room [maxObstacles + 1]physics.BodyID
	obstacles, err := world.AppendObstacles(room[:0], def, body, len(room))
	return err != nil || len(obstacles) > maxObstacles
}

// ownedBodies returns the owned bodies in a fixed order.
func (s *Server) ownedBodies() []physics.BodyID {
	if len(s.owners) == 0 {
		return nil
	}
	return slices.Sorted(maps.Keys(s.owners))
}

// stopStalled stops the bodies whose owners have fallen silent.
func (s *Server) stopStalled() {
	limit := s.rate.Ticks(maxDeadReckoning + s.interval())
	for _, body := range s.ownedBodies() {
		if h := s.owners[body]; h.following && s.Tick() == h.receivedAt+limit {
			state, _ := s.world.State(uint64(body))
			state.Velocity, state.AngularVelocity = vec.Vec3{}, vec.Vec3{}
			s.world.SetState(uint64(body), state)
		}
	}
}

// reclaimTeleported takes back what the rules have moved or removed, so that
// the next update grants it afresh.
func (s *Server) reclaimTeleported() {
	for _, body := range s.ownedBodies() {
		if state, ok := s.world.State(uint64(body)); !ok || state.Teleports != s.owners[body].teleports {
			s.reclaim(body)
		}
	}
}
