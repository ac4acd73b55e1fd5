package testbed

import (
	"slices"

	"github.com/entrain/entrain/internal/netcode/delta"
	"github.com/entrain/entrain/internal/worldsync"
	"github.com/entrain/entrain/vec"
)

// relevance says whether a client is to hold something.
type relevance uint8

const (
	forbidden relevance = iota
	optional            // it is near the edge of the client's interest, where what came before decides
	required
)

// edgeSlack, in metres, keeps rounding from deciding on which side of an edge a body is.
const edgeSlack = 0.01

// interest gives a client's need of each thing on the server, by id. One that the server lacks is forbidden.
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

// spreadOverJoints gives each joint or pinned soft body, and the moving bodies that it holds,
// the greatest need of any of them: an island is sent whole. It reports whether it changed any.
func (in interest) spreadOverJoints(server *capture) (changed bool) {
	for i := range server.entities {
		t := &server.entities[i]
		if len(t.Attached) == 0 {
			continue
		}
		members, most := []uint64{t.ID}, in[t.ID]
		for _, id := range t.Attached {
			if body := server.find(id); body != nil && moves(body) {
				members, most = append(members, id), max(most, in[id])
			}
		}
		for _, id := range members {
			if in[id] < most {
				in[id], changed = most, true
			}
		}
	}
	return changed
}

// ofEntity returns the need of a thing itself, as opposed to that of its game state.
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

// ofPlayer returns the need of a player's state, which goes where their bodies do, or everywhere if they have none.
func (in interest) ofPlayer(server *capture, id uint64) relevance {
	most, controlled := forbidden, false
	for body, c := range server.controls {
		if uint64(c.Player) == id {
			most, controlled = max(most, in[uint64(body)]), true
		}
	}
	if !controlled {
		return required
	}
	return most
}
