package statesync

import (
	"cmp"
	"slices"

	"github.com/entrain/entrain/internal/geom"
	"github.com/entrain/entrain/internal/netcode/delta"
	"github.com/entrain/entrain/internal/netcode/mode"
	"github.com/entrain/entrain/internal/worldsync"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/vec"
)

// defaultSpawns is where players start in a scene that has no spawn points.
var defaultSpawns = []vec.Pose{vec.At(vec.XYZ(0, 2, 0))}

func (s *Server) spawns() []vec.Pose {
	if spawns := s.Match().Stage().Spawns(); len(spawns) > 0 {
		return spawns
	}
	return defaultSpawns
}

// defaultRegion returns the interest of a client that controls no body.
func (d *downlink) defaultRegion() delta.Region {
	spawns := d.server.spawns()
	center := spawns[0].Position
	switch {
	case d.Player != 0: // who could otherwise spy while waiting to respawn
		center = spawns[int(d.Player-1)%len(spawns)].Position
	case d.subscription.HasViewpoint && d.anyViewpoint:
		center = d.subscription.Viewpoint
	case d.subscription.HasViewpoint:
		center = slices.MinFunc(spawns, func(a, b vec.Pose) int {
			return cmp.Compare(a.Position.Sub(d.subscription.Viewpoint).LenSq(), b.Position.Sub(d.subscription.Viewpoint).LenSq())
		}).Position
	}
	return delta.Region{Center: center, Radius: d.server.InterestRadius}
}

// interest implements [mode.Interest].
type interest struct {
	server   *Server
	downlink *downlink // nil for a console
	regions  []delta.Region
}

// LimitsInterest reports whether the sector has an interest radius.
func (s *Server) LimitsInterest() bool { return s.InterestRadius > 0 }

// SetRegions adds regions to a player's interest, beside those around their bodies.
func (s *Server) SetRegions(player uint16, regions []delta.Region) { s.regions[player] = regions }

func (d *downlink) Interest() mode.Interest { return interest{d.server, d, d.regions} }

func (d *downlink) AllowAnyViewpoint(allowed bool) { d.anyViewpoint = allowed }

func (d *downlink) View() delta.View {
	return delta.View{Regions: slices.Clone(d.view.Regions), Always: slices.Clone(d.view.Always)}
}

// ConsoleInterest returns the interest of a spectator at the first spawn point.
func (s *Server) ConsoleInterest() mode.Interest {
	return interest{server: s, regions: []delta.Region{{Center: s.spawns()[0].Position, Radius: s.InterestRadius}}}
}

// NoInterest returns an interest that holds only the scene's static bodies, which every client downloads.
func (s *Server) NoInterest() mode.Interest { return interest{server: s} }

// HasBody reports whether a body exists, and the client may know of it.
func (in interest) HasBody(id physics.BodyID) bool {
	match := in.server.Match()
	body, exists := match.World().Body(id)
	if !exists {
		return false
	}
	if in.downlink != nil && in.downlink.inInterest(id) {
		return true
	}
	base := worldsync.Of(match.Stage().Base())
	if body.Motion == physics.Static && base.DefinitionHash(uint64(id)) == in.server.world.DefinitionHash(uint64(id)) {
		return true
	}
	bounds := (*geom.Shape)(body.Shape).Bounds(body.Pose())
	return slices.ContainsFunc(in.regions, func(r delta.Region) bool {
		return boxDistance(&worldsync.Entity{Min: bounds.Min, Max: bounds.Max}, r.Center, r.Center) <= r.Radius
	})
}

// HasSphere reports whether all of a sphere is in one region.
func (in interest) HasSphere(center vec.Vec3, radius float32) bool {
	return slices.ContainsFunc(in.regions, func(r delta.Region) bool { return center.Sub(r.Center).Len()+radius <= r.Radius })
}
