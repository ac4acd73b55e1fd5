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

// AllowAnyViewpoint says whether a spectator may watch any place, and not only a spawn point.
func (s *Server) AllowAnyViewpoint(spectator mode.Downlink, allowed bool) {
	spectator.(*downlink).anyViewpoint = allowed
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

// Interest is the part of the world that one client may know of, where that is limited.
type Interest struct {
	server   *Server
	downlink *downlink // nil for a console
	regions  []delta.Region
}

// InterestOf returns that of a player or a spectator.
func (s *Server) InterestOf(client mode.Downlink) Interest {
	d := client.(*downlink)
	return Interest{s, d, d.regions}
}

// ConsoleInterest returns that of a player at the first spawn point.
func (s *Server) ConsoleInterest() Interest {
	return Interest{server: s, regions: []delta.Region{{Center: s.spawns()[0].Position, Radius: s.InterestRadius}}}
}

// NoInterest returns one that holds only the scene's static bodies, which every client downloads.
func (s *Server) NoInterest() Interest { return Interest{server: s} }

// HasBody reports whether a body exists, and the client may know of it.
func (in Interest) HasBody(id physics.BodyID) bool {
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
func (in Interest) HasSphere(center vec.Vec3, radius float32) bool {
	return slices.ContainsFunc(in.regions, func(r delta.Region) bool { return center.Sub(r.Center).Len()+radius <= r.Radius })
}
