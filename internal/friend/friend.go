// Package friend holds the calls that one of this module's packages makes on a
// public type of another, and that are no part of the API. Each is set by the
// package of its first argument. This one lies below them, so it names types loosely.
package friend

import "time"

var (
	// SetEngine has an engine move a *physics.World's bodies from now on; nil is its own solver.
	// The engine has the methods of physics' type externalEngine. Restore and Reset keep it.
	SetEngine func(world, engine any)
	// Engine returns what SetEngine last gave a world.
	Engine func(world any) any
	// GameSource says, for a message, where a *scene.Scene names its game: as "yard.toml:3" if it is from a file.
	GameSource func(scene any) string
	// MarkSaved tells a *sector.Sector that the ticks before one are stored.
	MarkSaved func(sector any, before int64)
	// View returns the replicate.View of the last update that a *sector.Server prepared for the client at a sector.Addr.
	View func(server, addr any) any
)

// Timer is an engine that wraps a library, and can tell that library's work from its own copying.
type Timer interface {
	// LibraryTime returns the CPU time that the library's steps have taken so far.
	LibraryTime() time.Duration
}
