package statesync

import (
	"maps"
	"slices"

	"github.com/entrain/entrain/internal/match"
	"github.com/entrain/entrain/internal/netcode/wire"
	"github.com/entrain/entrain/internal/worldsync"
	"github.com/entrain/entrain/physics"
)

// furnisher brings a client's match into line with the facts. A rewind takes the
// match back to before some were applied, so each change is kept, with its
// revision, until no saved tick is older.
type furnisher struct {
	sceneFixtures map[uint64]bool // for each thing in the scene: whether it is there without being told
	changes       map[wire.Key]uint64
	furnished     uint64 // the revision that the match reflects
	due           []wire.Key
}

// empty takes out of the scene all that the server will tell of.
func (r *Replica) empty() {
	r.sceneFixtures, r.changes = map[uint64]bool{}, map[wire.Key]uint64{}
	for _, t := range slices.Backward(r.mirror.AppendThings(nil, nil)) {
		r.sceneFixtures[t.ID] = isFixture(&t)
		if !isFixture(&t) {
			r.mirror.Drop(t.ID)
		}
	}
}

// touch notes that a thing may have come, gone or changed.
func (r *Replica) touch(id uint64) { r.changes[wire.Key{Topic: wire.Definition, ID: id}] = r.revision }

func (r *Replica) touchFact(key wire.Key) {
	if key.Topic == wire.Removed || key.Topic == wire.Fixture {
		key.Topic = wire.Definition
	}
	r.changes[key] = r.revision
}

// furnish applies the changes that the match lacks.
func (r *Replica) furnish() {
	r.due = r.due[:0]
	for key, revision := range r.changes {
		if revision > r.furnished {
			r.due = append(r.due, key)
		}
	}
	r.furnished = r.revision
	slices.SortFunc(r.due, compareKeys)
	things := false
	for _, key := range r.due {
		// A game's state that cannot be read is another game's, which this client only watches.
		switch data := r.facts[key]; key.Topic {
		case wire.Roster:
			r.match.LoadPlayer(uint16(key.ID), data)
		case wire.Definition:
			r.furnishThing(key.ID)
			things = true
		case wire.Control:
			r.match.LoadControl(physics.BodyID(key.ID), data)
		case wire.BodyState:
			_ = r.match.LoadRows(match.PerBody, key.ID, data)
		case wire.PlayerState:
			_ = r.match.LoadRows(match.PerPlayer, key.ID, data)
		case wire.SharedState:
			_ = r.match.LoadRows(match.Shared, 0, data)
		case wire.Gravity:
			loadGravity(r.match, data)
		}
	}
	if things {
		r.furnishWaiting()
		r.retie()
	}
}

// definition returns what a thing is, and whether the client should hold it.
func (r *Replica) definition(id uint64) (data []byte, present bool) {
	if data, ok := r.facts[wire.Key{Topic: wire.Fixture, ID: id}]; ok {
		return data, true
	}
	fixture, inScene := r.sceneFixtures[id]
	if r.tracks[id] != nil || r.inCharge(physics.BodyID(id)) {
		data, told := r.facts[wire.Key{Topic: wire.Definition, ID: id}]
		return data, told || inScene && !fixture
	}
	_, removed := r.facts[wire.Key{Topic: wire.Removed, ID: id}]
	return nil, fixture && !removed
}

func (r *Replica) furnishThing(id uint64) {
	data, present := r.definition(id)
	isNew := !r.mirror.Has(id)
	// A joint may come before its bodies, and is then tried again with them.
	if !present || r.mirror.Adopt(id, data, r.match.Stage().Base()) != nil {
		r.mirror.Drop(id)
		return
	}
	t := r.tracks[id]
	if t == nil {
		return
	}
	body, rigid := r.match.World().Body(physics.BodyID(id))
	t.center, t.dynamic = centerOf(r.match.World(), body.ID), rigid && body.Motion == physics.Dynamic
	if isNew {
		r.follow(id, t, r.tick)
	}
}

// furnishWaiting adds the joints and soft bodies whose bodies have now come.
func (r *Replica) furnishWaiting() {
	var waiting []uint64
	for key := range r.facts {
		if key.Topic == wire.Fixture {
			waiting = append(waiting, key.ID)
		}
	}
	waiting = slices.AppendSeq(waiting, maps.Keys(r.tracks))
	waiting = slices.DeleteFunc(waiting, func(id uint64) bool {
		kind, _ := worldsync.Split(id)
		return kind == worldsync.Body || r.mirror.Has(id)
	})
	slices.Sort(waiting)
	for _, id := range waiting {
		r.furnishThing(id)
	}
}

// forgetChanges drops those that a revision, and so every saved tick, reflects.
func (r *Replica) forgetChanges(revision uint64) {
	maps.DeleteFunc(r.changes, func(_ wire.Key, changed uint64) bool { return changed <= revision })
}

// follow makes a thing follow its track, from where that puts it at a tick.
func (r *Replica) follow(id uint64, t *track, tick physics.Tick) {
	r.mirror.Follow(id, worldsync.Follows)
	if last := t.last(); last.points != nil {
		_ = r.mirror.PlacePoints(id, last.points) // they differ in number only until its new definition comes
	} else {
		r.mirror.Place(id, r.stateAt(t, tick))
	}
}

// stateAt returns a track's state, carried on to a tick.
func (r *Replica) stateAt(t *track, tick physics.Tick) worldsync.State {
	last := t.last()
	state := worldsync.State{Pose: last.Pose, Asleep: last.Asleep, Teleports: last.Teleports}
	if last.tick >= r.complete {
		state.Pose = r.extrapolate(t, float64(tick), false)
		state.Velocity, state.Spin = t.motion(len(t.samples)-1, float32(r.rate))
	}
	return state
}
