package rollback

import (
	"github.com/entrain/entrain/internal/netcode/delta"
	"github.com/entrain/entrain/internal/netcode/mode"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/vec"
)

// Every client simulates the whole match, so this mode sends no state and has no interest management.

// wholeWorld is every client's interest.
type wholeWorld struct{ server *Server }

func (w wholeWorld) HasBody(id physics.BodyID) bool {
	_, exists := w.server.Match().World().Body(id)
	return exists
}

func (wholeWorld) HasSphere(vec.Vec3, float32) bool { return true }

// UpdatesPerSecond is 0.
func (s *Server) UpdatesPerSecond() int { return 0 }

// SetUpdatesPerSecond does nothing.
func (s *Server) SetUpdatesPerSecond(int) {}

// LimitsInterest is false.
func (s *Server) LimitsInterest() bool { return false }

// SetRegions does nothing.
func (s *Server) SetRegions(uint16, []delta.Region) {}

// ConsoleInterest is the whole world.
func (s *Server) ConsoleInterest() mode.Interest { return wholeWorld{s} }

// NoInterest is the whole world too.
func (s *Server) NoInterest() mode.Interest { return wholeWorld{s} }

func (d *downlink) Interest() mode.Interest { return wholeWorld{d.server} }
func (d *downlink) AllowAnyViewpoint(bool)  {}
func (d *downlink) View() delta.View        { return delta.View{} }
