package statesync

import (
	"github.com/entrain/entrain/internal/netcode/delta"
	"github.com/entrain/entrain/internal/netcode/mode"
)

// Interest is [mode.Interest].
type Interest = mode.Interest

// ViewOf is [mode.Downlink.View].
func ViewOf(client mode.Downlink) delta.View { return client.View() }

// InterestOf is [mode.Downlink.Interest].
func (s *Server) InterestOf(client mode.Downlink) mode.Interest { return client.Interest() }

// AllowAnyViewpoint is [mode.Downlink.AllowAnyViewpoint].
func (s *Server) AllowAnyViewpoint(spectator mode.Downlink, allowed bool) {
	spectator.AllowAnyViewpoint(allowed)
}
