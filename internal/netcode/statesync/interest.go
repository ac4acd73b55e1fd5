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

func (s *Source) spawns() []vec.Pose {
	if spawns := s.Match().Stage().Spawns(); len(spawns) > 0 {
		return spawns
	}
	return defaultSpawns
}

// AllowAnyViewpoint says whether a spectator may watch any place, and not only a spawn point.
func (s *Source) AllowAnyViewpoint(spectator mode.Downlink, allowed bool) {
	spectator.(*downlink).anyViewpoint = allowed
}

// bodilessRegion returns the interest of a client that controls no body.
func (d *downlink) bodilessRegion() delta.Region {
	spawns := d.source.spawns()
	center := spawns[0].Position
	switch {
	case d.Player != 0: // who could otherwise spy while waiting to respawn
		center = spawns[int(d.Player-1)%len(spawns)].Position
	case d.wish.Looks && d.anyViewpoint:
		center = d.wish.At
	case d.wish.Looks:
		center = slices.MinFunc(spawns, func(a, b vec.Pose) int {
			return cmp.Compare(a.Position.Sub(d.wish.At).LenSq(), b.Position.Sub(d.wish.At).LenSq())
		}).Position
	}
	return delta.Region{Center: center, Radius: d.source.InterestRadius}
}

// Interest is the part of the world that one client may know of, where that is limited.
type Interest struct {
	source   *Source
	downlink *downlink // nil for a console
	regions  []delta.Region
}

// InterestOf returns that of a player or a spectator.
func (s *Source) InterestOf(client mode.Downlink) Interest {
	d := client.(*downlink)
	return Interest{s, d, d.regions}
}

// ConsoleInterest returns that of a player at the first spawn point.
func (s *Source) ConsoleInterest() Interest {
	return Interest{source: s, regions: []delta.Region{{Center: s.spawns()[0].Position, Radius: s.InterestRadius}}}
}

// NoInterest returns one that holds only the scene's static bodies, which every client downloads.
func (s *Source) NoInterest() Interest { return Interest{source: s} }

// HasBody reports whether a body exists, and the client may know of it.
func (in Interest) HasBody(id physics.BodyID) bool {
	match := in.source.Match()
	body, exists := match.World().Body(id)
	if !exists {
		return false
	}
	if in.downlink != nil && in.downlink.sees(id) {
		return true
	}
	base := worldsync.Of(match.Stage().Base())
	if body.Motion == physics.Static && base.DefinitionHash(uint64(id)) == in.source.mirror.DefinitionHash(uint64(id)) {
		return true
	}
	bounds := (*geom.Shape)(body.Shape).Bounds(body.Pose())
	return slices.ContainsFunc(in.regions, func(r delta.Region) bool {
		return gap(&worldsync.Thing{Min: bounds.Min, Max: bounds.Max}, r.Center, r.Center) <= r.Radius
	})
}

// HasSphere reports whether all of a sphere is in one region.
func (in Interest) HasSphere(center vec.Vec3, radius float32) bool {
	return slices.ContainsFunc(in.regions, func(r delta.Region) bool { return center.Sub(r.Center).Len()+radius <= r.Radius })
}
