// Package friend holds the calls that one of this module's packages makes on a
// public type of another, and that are no part of the API. Each is set by the
// package of its first argument. This one lies below them, so it names types loosely.
//
// Once this file is gone, its subfolder internalapi moves up to internal/internalapi.
package friend

var (
	// MarkSaved tells a *sector.Sector that the ticks before one are stored.
	MarkSaved func(sector any, before int64)
	// View returns the replicate.View of the last update that a *sector.Server prepared for the client at a sector.Addr.
	View func(server, addr any) any
)
