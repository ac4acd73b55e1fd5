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
	// coastLimit is how long an owned body moves on after its owner's last word.
	coastLimit = 250 * time.Millisecond
	// speedSlack is the travel, in seconds at the speed limit, that an owner may
	// save up, so that states which arrive bunched are not refused.
	speedSlack = 0.5
	// maxObstacles is how many others a reported body may be inside. Owners see each other
	// late, so a few overlaps are honest; a pile costs time by the square of its size.
	maxObstacles = 3
)

// holding is a client's ownership of a body. Until its first state arrives the
// server goes on simulating the body.
type holding struct {
	by        *downlink
	number    uint16
	teleports uint16         // the body's count; a change means that the rules have moved it
	push      worldsync.Push // the rules', not yet sent

	following bool
	tick      physics.Tick // of the last state believed
	heard     physics.Tick // when that came
	position  vec.Vec3
	allowance float32 // m that the speed limit still allows
}

// handOver makes the client the holder of just these bodies, and reports whether any grant is new or pushed.
func (d *downlink) handOver(bodies []physics.BodyID) (granted bool) {
	s := d.source
	if len(s.holders) == 0 && len(bodies) > 0 {
		s.mirror.OnPush(s.notePush)
	}
	d.handBack(bodies)
	for _, body := range bodies {
		if h := s.holders[body]; h != nil && h.by == d {
			granted = granted || h.push != worldsync.Push{}
			continue
		}
		s.reclaim(body)
		state, _ := s.mirror.State(uint64(body))
		d.grants++
		s.holders[body], granted = &holding{
			by: d, number: d.grants, teleports: state.Teleports,
			heard: s.Tick(), position: state.Pose.Position, allowance: s.MaxSpeed * speedSlack,
		}, true
	}
	return granted
}

// notePush keeps a push for the body's owner, unless it is a Move's: the owner runs those itself.
func (s *Source) notePush(id uint64, push worldsync.Push) {
	if h := s.holders[physics.BodyID(id)]; h != nil && !s.Match().Moving() {
		h.push = h.push.Then(push)
		h.push.Linear.By, h.push.Angular.By = h.push.Linear.By.ClampLen(limits.MaxSpeed), h.push.Angular.By.ClampLen(limits.MaxAngularSpeed)
	}
}

// handBack returns the client's bodies to the server, but for some.
func (d *downlink) handBack(kept []physics.BodyID) {
	for _, body := range d.charge {
		if h := d.source.holders[body]; h != nil && h.by == d && !slices.Contains(kept, body) {
			d.source.reclaim(body)
		}
	}
}

// reclaim has the server simulate a body again, from the state that it has.
func (s *Source) reclaim(body physics.BodyID) {
	if h := s.holders[body]; h != nil && h.following {
		state, _ := s.mirror.State(uint64(body))
		s.mirror.Follow(uint64(body), worldsync.Simulated)
		s.mirror.Place(uint64(body), state)
	}
	delete(s.holders, body)
}

// believe takes an owner's state for a body, unless it breaks a limit. Then the
// grant is made again, which puts the owner back where the server has the body.
func (d *downlink) believe(tick physics.Tick, owned wire.Owned) {
	s := d.source
	i := slices.IndexFunc(d.charge, func(body physics.BodyID) bool {
		h := s.holders[body]
		return h != nil && h.by == d && h.number == owned.Grant
	})
	if i < 0 {
		return // it was sent before the grant ended
	}
	body := d.charge[i]
	h := s.holders[body]
	if h.following && tick <= h.tick {
		return
	}
	elapsed := float32(s.Tick()-h.heard) / float32(s.rate)
	h.allowance = min(h.allowance, s.MaxSpeed*speedSlack) + s.MaxSpeed*elapsed - owned.Pose.Position.Sub(h.position).Len()
	tooFast := s.MaxSpeed > 0 && (h.allowance < 0 || owned.Velocity.Len() > s.MaxSpeed)
	at := owned.Pose.Position
	limit := float32(coastLimit.Seconds())
	since := vec.Clamp(float32(s.Tick()-tick)/float32(s.rate), -limit, limit)
	pose := coast(owned.Pose, centerOf(s.Match().World(), body), owned.Velocity, owned.Spin, vec.Vec3{}, since)
	if tooFast || s.Bounds != [2]vec.Vec3{} && at != at.Max(s.Bounds[0]).Min(s.Bounds[1]) || s.piledUp(body, pose) {
		d.Inbox.Tally.Refused++
		s.reclaim(body)
		return
	}
	h.following, h.tick, h.heard, h.position = true, tick, s.Tick(), at
	s.mirror.Follow(uint64(body), worldsync.FollowsAndTouches)
	s.mirror.Place(uint64(body), worldsync.State{
		Pose: pose, Velocity: owned.Velocity, Spin: owned.Spin, Asleep: owned.Asleep, Teleports: h.teleports,
	})
}

// piledUp reports whether a body at a pose would be inside too many others, or outside the world.
func (s *Source) piledUp(body physics.BodyID, pose vec.Pose) bool {
	world := s.Match().World()
	def, _ := world.Def(body)
	def.Position, def.Rotation = pose.Position, pose.Rotation
	var room [maxObstacles + 1]physics.BodyID
	obstacles, err := world.AppendObstacles(room[:0], def, body, len(room))
	return err != nil || len(obstacles) > maxObstacles
}

// held returns the owned bodies in a fixed order.
func (s *Source) held() []physics.BodyID {
	if len(s.holders) == 0 {
		return nil
	}
	return slices.Sorted(maps.Keys(s.holders))
}

// holdStalled stops the bodies whose owners have fallen silent.
func (s *Source) holdStalled() {
	limit := s.rate.Ticks(coastLimit + s.interval())
	for _, body := range s.held() {
		if h := s.holders[body]; h.following && s.Tick() == h.heard+limit {
			state, _ := s.mirror.State(uint64(body))
			state.Velocity, state.Spin = vec.Vec3{}, vec.Vec3{}
			s.mirror.Place(uint64(body), state)
		}
	}
}

// reclaimTeleported takes back what the rules have moved or removed, so that
// the next update grants it afresh.
func (s *Source) reclaimTeleported() {
	for _, body := range s.held() {
		if state, ok := s.mirror.State(uint64(body)); !ok || state.Teleports != s.holders[body].teleports {
			s.reclaim(body)
		}
	}
}
