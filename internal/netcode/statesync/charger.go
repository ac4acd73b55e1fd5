package statesync

import (
	"slices"

	"github.com/entrain/entrain/internal/netcode/wire"
	"github.com/entrain/entrain/internal/worldsync"
	"github.com/entrain/entrain/physics"
)

// A body counts as touched once it could be before the client can hear of it.
const (
	leastReach   = 0.3 // m
	mostReach    = 4   // m
	keptDistance = 8   // m, within which a touched body stays predicted while it moves
)

// charger decides which bodies a client simulates.
type charger struct {
	charge     []physics.BodyID // ascending
	newCharge  *wire.Charge     // to be sent
	chargedAt  physics.Tick
	needsExact bool
	grants     uint16 // made so far, in relay mode
	wanted     []physics.BodyID
	touched    []physics.BodyID // those in the charge that are not the player's own
}

// reviewCharge chooses the client's bodies, and sends them if they have changed,
// or if the client has asked and a round trip has passed since they last went.
func (d *downlink) reviewCharge() {
	s := d.source
	d.wanted = d.wanted[:0]
	if d.wish.Prediction != wire.PredictNothing && !d.Light && d.Player != 0 {
		d.wantOwn()
		own := len(d.wanted)
		if s.Relay && s.PassAuthority || !s.Relay && d.wish.Prediction == wire.PredictTouched {
			d.wantTouched()
		}
		d.touched = append(d.touched[:0], d.wanted[own:]...)
	}
	slices.Sort(d.wanted)
	changed := !slices.Equal(d.wanted, d.charge)
	if s.Relay {
		changed = d.handOver(d.wanted) || changed
	} else if d.needsExact && s.Tick() > d.chargedAt+s.rate.Ticks(d.Inbox.Lag+s.interval()) {
		changed = true
	}
	if !changed {
		return
	}
	d.charge, d.chargedAt, d.needsExact = append(d.charge[:0], d.wanted...), s.Tick(), false
	d.newCharge = &wire.Charge{Tick: s.Tick()}
	var ids []uint64
	for _, body := range d.charge {
		grant := wire.Grant{Body: body}
		if h := s.holders[body]; h != nil {
			state, _ := s.mirror.State(uint64(body))
			grant.Number, grant.Motion = h.number, wire.Motion{Pose: state.Pose, Velocity: state.Velocity, Spin: state.Spin, Asleep: state.Asleep}
			grant.Push, h.push = h.push, worldsync.Push{}
		}
		d.newCharge.Grants, ids = append(d.newCharge.Grants, grant), append(ids, uint64(body))
	}
	if !s.Relay && len(ids) > 0 {
		d.newCharge.Exact = s.mirror.AppendExact(nil, ids)
	}
}

// wantOwn takes the player's own bodies. One in a jointed island is not
// predicted; in relay mode the client owns the whole island, if it is small.
func (d *downlink) wantOwn() {
	s, c := d.source, &d.source.census
	own := c.controlled[d.Player]
	if s.Relay {
		own = slices.Concat(own, c.owned[d.Player])
	}
	for _, body := range own {
		i, ok := c.find(uint64(body))
		switch {
		case !ok || c.things[i].Static || s.Relay && !d.mayOwn(body):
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
	match := d.source.Match()
	if match.Holder(body) != 0 {
		return false
	}
	if owner := match.Owner(body); owner != 0 {
		return owner == d.Player
	}
	seat, controlled := match.Seat(body)
	return !controlled || seat.Player == d.Player
}

func (d *downlink) want(body physics.BodyID) {
	if len(d.wanted) < wire.MaxCharge && !slices.Contains(d.wanted, body) {
		d.wanted = append(d.wanted, body)
	}
}

func (d *downlink) wantIsland(group int32) {
	c := &d.source.census
	var island []physics.BodyID
	for i := int(group); i < len(c.things); i++ {
		if c.groups[i] != group {
			continue
		}
		body := physics.BodyID(c.things[i].ID)
		island = append(island, body)
		if c.things[i].Kind != worldsync.Body || !d.mayOwn(body) || len(d.wanted)+len(island) > wire.MaxCharge {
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
	s, c, own := d.source, &d.source.census, len(d.wanted)
	world := s.Match().World()
	for _, id := range d.sender.Interest() {
		if i, ok := c.find(id); ok && d.reaches(d.wanted[:own], &c.things[i], 0) && d.mayTake(i, true) {
			d.want(physics.BodyID(id))
		}
	}
	for _, body := range d.touched {
		i, ok := c.find(uint64(body))
		if ok && !c.things[i].Asleep && (s.Relay || d.reaches(d.wanted[:own], &c.things[i], keptDistance)) && d.mayTake(i, false) {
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
func (d *downlink) reaches(bodies []physics.BodyID, t *worldsync.Thing, least float32) bool {
	c := &d.source.census
	warning := float32((d.Inbox.Lag + 2*d.source.interval()).Seconds())
	return slices.ContainsFunc(bodies, func(body physics.BodyID) bool {
		i, ok := c.find(uint64(body))
		if !ok {
			return false
		}
		own := &c.things[i]
		reach := min(leastReach+warning*own.Velocity.Sub(t.Velocity).Len(), mostReach)
		return gap(t, own.Min, own.Max) <= max(reach, least)
	})
}

// mayTake reports whether a thing is a loose body that the client may simulate.
// In a contest the holder wins, unless only the challenger is within reach.
func (d *downlink) mayTake(i int32, withinReach bool) bool {
	s, t := d.source, &d.source.census.things[i]
	body, _ := s.Match().World().Body(physics.BodyID(t.ID))
	if t.Kind != worldsync.Body || s.census.groups[i] >= 0 || body.Motion != physics.Dynamic || body.Sensor || !d.mayOwn(body.ID) {
		return false
	}
	h := s.holders[body.ID]
	return h == nil || h.by == d || withinReach && !h.by.reaches(s.census.controlled[h.by.Player], t, 0)
}
