package statesync

import (
	"cmp"
	"slices"

	"github.com/entrain/entrain/internal/match"
	"github.com/entrain/entrain/internal/netcode/drawtime"
	"github.com/entrain/entrain/internal/worldsync"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/vec"
)

// airborneSpeed is the vertical speed, in m/s, above which a body is taken to be off the ground.
const airborneSpeed = 0.5

// lagCompensation rebuilds what clients drew.
type lagCompensation struct {
	inputTicks map[uint16][]physics.Tick // of each player's recent changes of input, ascending
	leads      drawtime.Leads
	awake      []uint64
	seen       []seenBody
}

// seenBody is a body that a client drew at another time than its last word.
type seenBody struct {
	id   uint64
	tick physics.Tick // at which it was drawn
	// known is the last tick up to which the client predicted it rightly. It is before tick if its player has since changed their input.
	known physics.Tick
	state worldsync.State

	platform uint64       // that it rides, if that was drawn at another tick
	under    vec.Pose     // the platform's pose, as of known
	carrier  physics.Tick // at which the platform was drawn
}

// noteEntry keeps the ticks of inputs, as far back as lag compensation reaches.
func (s *Server) noteEntry(e match.Entry) {
	switch e.Kind {
	case match.Leave:
		delete(s.inputTicks, e.Player)
	case match.Input:
		ticks := s.inputTicks[e.Player]
		old, _ := slices.BinarySearch(ticks, s.Confirmed())
		ticks = slices.Delete(ticks, 0, old)
		if i, found := slices.BinarySearch(ticks, e.Tick); !found {
			ticks = slices.Insert(ticks, i, e.Tick)
		}
		s.inputTicks[e.Player] = ticks
	}
}

// seenBy rewinds for lag compensation. It returns the world as a player's client draws it, or nil if that is the present.
func (s *Server) seenBy(player uint16) *physics.World {
	for _, d := range s.downlinks {
		if d.Player != player || player == 0 {
			continue
		}
		// The rules run at the end of their tick, and an input is given in its middle.
		back := s.rate.Tick(min(d.viewDelay, s.LagLimit) + s.rate.Time(1))
		oldest := max(s.Tick()-back, s.Confirmed())
		if !s.Past(oldest, s.past) {
			continue
		}
		s.lagCompensated = true
		if d.neighbourhood != nil {
			s.findSeen(d, oldest)
			s.placeSeen(oldest)
		}
		return s.past.World()
	}
	return nil
}

// findSeen lists the bodies that a client drew otherwise than s.past has them, which is at the tick oldest.
func (s *Server) findSeen(d *downlink, oldest physics.Tick) {
	past := worldsync.Of(s.past.World())
	travel := func(id physics.BodyID) float32 {
		from, existed := past.State(uint64(id))
		to, _ := s.world.State(uint64(id))
		if !existed || from.Teleports != to.Teleports {
			return 0
		}
		return to.Pose.Position.Sub(from.Pose.Position).Len()
	}
	s.leads.Reset(drawtime.View{Match: s.Match(), Player: d.Player, Draw: d.subscription.Draw, Lag: d.viewDelay, Travel: travel})
	drawnAt := func(id physics.BodyID) physics.Tick {
		if controller, _ := s.Match().Controller(id); controller.Player != d.Player && !d.neighbourhood.holds(uint64(id)) {
			return oldest
		}
		back := float64(1-s.leads.Body(id)) * float64(s.rate.Tick(d.viewDelay+s.rate.Time(1)))
		return max(s.Tick()-physics.Tick(back+0.5), oldest)
	}

	s.awake = s.awake[:0]
	collect := func(id uint64, _ worldsync.State) { s.awake = append(s.awake, id) }
	past.EachAwake(collect)
	s.world.EachAwake(collect)
	slices.Sort(s.awake)
	s.seen = s.seen[:0]
	for _, id := range slices.Compact(s.awake) {
		body := physics.BodyID(id)
		if !d.neighbourhood.holds(id) && !d.inInterest(body) {
			continue
		}
		seen := seenBody{id: id, tick: drawnAt(body)}
		seen.known = s.predictedUntil(body, d.Player, oldest, seen.tick)
		if platform := drawtime.Platform(s.Match().World(), body); platform != 0 && travel(platform) > 0 && drawnAt(platform) != seen.tick {
			seen.platform = uint64(platform)
			seen.carrier = drawnAt(platform)
		}
		if seen.tick > oldest || seen.platform != 0 {
			s.seen = append(s.seen, seen)
		}
	}
}

// predictedUntil returns the tick of the first change of a body's input that a viewer had not heard of, or else the tick last.
func (s *Server) predictedUntil(body physics.BodyID, viewer uint16, oldest, last physics.Tick) physics.Tick {
	controller, controlled := s.Match().Controller(body)
	if !controlled || controller.Player == viewer {
		return last
	}
	// A client hears of a change within exactBuffer, and then takes about as long again to show all of it.
	heard := oldest + s.rate.Tick(exactBuffer/4)
	ticks := s.inputTicks[controller.Player]
	if i, _ := slices.BinarySearch(ticks, heard); i < len(ticks) {
		return min(ticks[i], last)
	}
	return last
}

// placeSeen leaves s.past at the tick oldest, with each listed body where it was drawn.
func (s *Server) placeSeen(oldest physics.Tick) {
	slices.SortStableFunc(s.seen, func(a, b seenBody) int { return cmp.Compare(a.known, b.known) })
	shown := oldest
	worldAt := func(tick physics.Tick) worldsync.World {
		if tick == s.Tick() {
			return s.world
		}
		if tick != shown && s.Past(tick, s.past) {
			shown = tick
		}
		return worldsync.Of(s.past.World())
	}
	kept := s.seen[:0]
	for _, seen := range s.seen {
		world := worldAt(seen.known)
		var exists bool
		seen.state, exists = world.State(seen.id)
		under, _ := world.State(seen.platform)
		seen.under = under.Pose
		if exists {
			s.extrapolateSeen(&seen, under.Velocity)
			kept = append(kept, seen)
		}
	}
	slices.SortStableFunc(kept, func(a, b seenBody) int { return cmp.Compare(a.carrier, b.carrier) })
	for i := range kept {
		seen := &kept[i]
		if seen.platform == 0 {
			continue
		}
		if drawn, exists := worldAt(seen.carrier).State(seen.platform); exists && seen.under != (vec.Pose{}) {
			seen.state.Pose = drawtime.Carry(seen.state.Pose, seen.under, drawn.Pose)
		}
	}
	past := worldAt(oldest)
	for _, seen := range kept {
		past.SetState(seen.id, seen.state)
	}
}

// extrapolateSeen carries a body on, from the change of input that its viewer had not heard of, at its velocity over the ground.
// A jump or a fall that had begun goes as it really did.
func (s *Server) extrapolateSeen(seen *seenBody, groundVelocity vec.Vec3) {
	if seen.known == seen.tick {
		return
	}
	velocity := seen.state.Velocity.Sub(groundVelocity)
	pose := &seen.state.Pose
	height := pose.Position.Y
	seconds := float32(s.rate.Time(seen.tick - seen.known).Seconds())
	*pose = extrapolatePose(*pose, vec.Vec3{}, velocity, seen.state.AngularVelocity, vec.Vec3{}, seconds)
	if present, exists := s.world.State(seen.id); exists && vec.Abs(velocity.Y) > airborneSpeed {
		share := float32(seen.tick-seen.known) / float32(s.Tick()-seen.known)
		pose.Position.Y = height + share*(present.Pose.Position.Y-height)
	}
}
