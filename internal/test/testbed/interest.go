package testbed

import (
	"slices"

	"github.com/entrain/entrain/internal/netcode/delta"
	"github.com/entrain/entrain/internal/worldsync"
	"github.com/entrain/entrain/vec"
)

// relevance says whether a client must, may or must not hold an entity.
type relevance uint8

const (
	forbidden relevance = iota
	optional            // near the edge of the client's area of interest, where hysteresis decides
	required
)

// edgeSlack, in metres, keeps rounding from deciding on which side of an edge a body is.
const edgeSlack = 0.01

// interest maps each entity's id to its relevance for one client. An entity that the server lacks is forbidden.
type interest map[uint64]relevance

// interestOf works out what lies in a view. Nil regions hold everything.
func interestOf(server *capture, view delta.View) interest {
	in := make(interest, len(server.entities))
	for i := range server.entities {
		if t := &server.entities[i]; t.Kind != worldsync.Joint {
			in[t.ID] = relevanceIn(view, t)
		}
	}
	for changed := true; changed; {
		changed = in.spreadOverJoints(server)
	}
	return in
}

func relevanceIn(view delta.View, t *worldsync.Entity) relevance {
	if view.Regions == nil || slices.Contains(view.Always, t.ID) {
		return required
	}
	// The server may test a sphere round the bounds, which reaches at most this far beyond them.
	beyond := t.Max.Sub(t.Min).Len()
	if t.Kind == worldsync.Body {
		beyond += 2 * distanceToBounds(t, t.Pose.Position)
	}
	if !moves(t) {
		beyond = 0
	}
	most := forbidden
	for _, region := range view.Regions {
		switch distance := distanceToBounds(t, region.Center); {
		case distance < region.Radius-edgeSlack:
			return required
		case distance < region.Radius*(1+delta.Hysteresis)+beyond+edgeSlack:
			most = optional
		}
	}
	return most
}

func distanceToBounds(t *worldsync.Entity, point vec.Vec3) float32 {
	return point.Max(t.Min).Min(t.Max).Sub(point).Len()
}

// spreadOverJoints gives each joint or pinned soft body, and the moving bodies attached to it, their
// highest relevance, since an island is sent whole. It reports whether it changed any.
func (in interest) spreadOverJoints(server *capture) (changed bool) {
	for i := range server.entities {
		t := &server.entities[i]
		if len(t.Attached) == 0 {
			continue
		}
		if t.Filter { // it comes with its bodies, and brings neither
			for _, id := range t.Attached {
				in[t.ID] = max(in[t.ID], in.ofMoving(server, id))
			}
			continue
		}
		members, most := []uint64{t.ID}, in[t.ID]
		for _, id := range t.Attached {
			if body := server.find(id); body != nil && moves(body) {
				members = append(members, id)
				most = max(most, in[id])
			}
		}
		for _, id := range members {
			if in[id] < most {
				in[id] = most
				changed = true
			}
		}
	}
	return changed
}

// ofMoving returns the relevance of a body that moves, and is otherwise forbidden.
func (in interest) ofMoving(server *capture, id uint64) relevance {
	if body := server.find(id); body != nil && moves(body) {
		return in[id]
	}
	return forbidden
}

// ofEntity returns the relevance of an entity itself, as opposed to that of its game state.
func (in interest) ofEntity(server *capture, t *worldsync.Entity) relevance {
	if t.Kind == worldsync.Body && t.Static && t.InBase {
		return required // it comes with the scene
	}
	least := in[t.ID]
	for _, id := range t.Attached {
		if body := server.find(id); body != nil && in.ofEntity(server, body) != required {
			least = min(least, optional) // it cannot exist without that body
		}
	}
	return least
}

// ofPlayer returns the relevance of a player's state: the highest of their bodies', or required if they have none.
func (in interest) ofPlayer(server *capture, id uint64) relevance {
	most, controlled := forbidden, false
	for body, c := range server.controls {
		if uint64(c.Player) == id {
			most = max(most, in[uint64(body)])
			controlled = true
		}
	}
	if !controlled {
		return required
	}
	return most
}
