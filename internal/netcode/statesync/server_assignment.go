package statesync

import (
	"slices"

	"github.com/entrain/entrain/internal/netcode/wire"
	"github.com/entrain/entrain/internal/worldsync"
	"github.com/entrain/entrain/physics"
)

// A body counts as touched once it could be before the client can hear of it.
const (
	minReach     = 0.3 // m
	maxReach     = 4   // m
	keptDistance = 8   // m, within which a touched body stays predicted while it moves
)

// assignment decides which bodies a client simulates.
type assignment struct {
	assigned          []physics.BodyID // ascending
	pendingAssignment *wire.Assignment // to be sent
	assignedAt        physics.Tick
	needsExact        bool
	grants            uint16 // made so far, in relay mode
	wanted            []physics.BodyID
	touched           []physics.BodyID // those in the charge that are not the player's own
}

// updateAssignment chooses the client's bodies, and sends them if they have changed,
// or if the client has asked and a round trip has passed since they last went.
func (d *downlink) updateAssignment() {
	s := d.server
	d.wanted = d.wanted[:0]
	if d.subscription.Prediction != wire.PredictNothing && !d.Light && d.Player != 0 {
		d.wantOwn()
		own := len(d.wanted)
		if s.Relay && s.PassAuthority || !s.Relay && d.subscription.Prediction == wire.PredictTouched {
			d.wantTouched()
		}
		d.touched = append(d.touched[:0], d.wanted[own:]...)
	}
	slices.Sort(d.wanted)
	changed := !slices.Equal(d.wanted, d.assigned)
	if s.Relay {
		changed = d.grant(d.wanted) || changed
	} else if d.needsExact && s.Tick() > d.assignedAt+s.rate.Ticks(d.Inbox.Lag+s.interval()) {
		changed = true
	}
	if !changed {
		return
	}
	d.assigned, d.assignedAt, d.needsExact = append(d.assigned[:0], d.wanted...), s.Tick(), false
	d.pendingAssignment = &wire.Assignment{Tick: s.Tick()}
	var ids []uint64
	for _, body := range d.assigned {
		grant := wire.Grant{Body: body}
		if h := s.owners[body]; h != nil {
			state, _ := s.world.State(uint64(body))
			grant.Number, grant.Motion = h.number, wire.Motion{Pose: state.Pose, Velocity: state.Velocity, AngularVelocity: state.AngularVelocity, Asleep: state.Asleep}
			grant.Push, h.push = h.push, worldsync.Push{}
		}
		d.pendingAssignment.Grants, ids = append(d.pendingAssignment.Grants, grant), append(ids, uint64(body))
	}
	if !s.Relay && len(ids) > 0 {
		d.pendingAssignment.Exact = s.world.AppendExact(nil, ids)
	}
}

// wantOwn takes the player's own bodies. One in a jointed island is not
// predicted; in relay mode the client owns the whole island, if it is small.
func (d *downlink) wantOwn() {
	s, c := d.server, &d.server.index
	own := c.controlled[d.Player]
	if s.Relay {
		own = slices.Concat(own, c.owned[d.Player])
	}
	for _, body := range own {
		i, ok := c.find(uint64(body))
		switch {
		case !ok || c.entities[i].Static || s.Relay && !d.mayOwn(body):
		case c.groups[i] < 0:
			d.want(body)
		case s.Relay:
			d.wantIsland(c.groups[i])
		}
	}
}

// mayOwn reports whether a body is no other player's: by the rules' gift, or else by control.
// One that is grabbed or flown stays with the server, whose requests move it.
func (d *downlink) mayOwn(body physics.BodyID) bool {
	match := d.server.Match()
	if match.Holder(body) != 0 {
		return false
	}
	if owner := match.Owner(body); owner != 0 {
		return owner == d.Player
	}
	controller, controlled := match.Controller(body)
	return !controlled || controller.Player == d.Player
}

func (d *downlink) want(body physics.BodyID) {
	if len(d.wanted) < wire.MaxAssigned && !slices.Contains(d.wanted, body) {
		d.wanted = append(d.wanted, body)
	}
}

func (d *downlink) wantIsland(group int32) {
	c := &d.server.index
	var island []physics.BodyID
	for i := int(group); i < len(c.entities); i++ {
		if c.groups[i] != group {
			continue
		}
		body := physics.BodyID(c.entities[i].ID)
		island = append(island, body)
		if c.entities[i].Kind != worldsync.Body || !d.mayOwn(body) || len(d.wanted)+len(island) > wire.MaxAssigned {
			return
		}
	}
	for _, body := range island {
		d.want(body)
	}
}

// wantTouched adds the loose bodies within reach of the player's own, those that
// they touch in turn, and those that it had before and that have not come to rest.
func (d *downlink) wantTouched() {
	s, c, own := d.server, &d.server.index, len(d.wanted)
	world := s.Match().World()
	for _, id := range d.sender.Interest() {
		if i, ok := c.find(id); ok && d.reaches(d.wanted[:own], &c.entities[i], 0) && d.mayTake(i, true) {
			d.want(physics.BodyID(id))
		}
	}
	for _, body := range d.touched {
		i, ok := c.find(uint64(body))
		if ok && !c.entities[i].Asleep && (s.Relay || d.reaches(d.wanted[:own], &c.entities[i], keptDistance)) && d.mayTake(i, false) {
			d.want(body)
		}
	}
	for next := own; next < len(d.wanted); next++ {
		for contact := range world.Contacts(d.wanted[next]) {
			if i, ok := c.find(uint64(contact.Other)); ok && d.mayTake(i, false) {
				d.want(contact.Other)
			}
		}
	}
}

// reaches reports whether one of some bodies is within reach of a thing, or within a least distance.
func (d *downlink) reaches(bodies []physics.BodyID, t *worldsync.Entity, atLeast float32) bool {
	c := &d.server.index
	lookahead := float32((d.Inbox.Lag + 2*d.server.interval()).Seconds())
	return slices.ContainsFunc(bodies, func(body physics.BodyID) bool {
		i, ok := c.find(uint64(body))
		if !ok {
			return false
		}
		own := &c.entities[i]
		reach := min(minReach+lookahead*own.Velocity.Sub(t.Velocity).Len(), maxReach)
		return boxDistance(t, own.Min, own.Max) <= max(reach, atLeast)
	})
}

// mayTake reports whether a thing is a loose body that the client may simulate.
// In a contest the holder wins, unless only the challenger is within reach.
func (d *downlink) mayTake(i int32, withinReach bool) bool {
	s, t := d.server, &d.server.index.entities[i]
	body, _ := s.Match().World().Body(physics.BodyID(t.ID))
	if t.Kind != worldsync.Body || s.index.groups[i] >= 0 || body.Motion != physics.Dynamic || body.Sensor || !d.mayOwn(body.ID) {
		return false
	}
	h := s.owners[body.ID]
	return h == nil || h.owner == d || withinReach && !h.owner.reaches(s.index.controlled[h.owner.Player], t, 0)
}
