package statesync

import "github.com/entrain/entrain/physics"

// seenBy rewinds for lag compensation. It returns the world as a player's client draws it, or nil if that is the present.
func (s *Server) seenBy(player uint16) *physics.World {
	for _, d := range s.downlinks {
		if d.Player != player || player == 0 {
			continue
		}
		// The rules run at the end of their tick, and an input is given in its middle.
		back := s.rate.Tick(min(d.viewDelay, s.LagLimit) + s.rate.Time(1))
		if s.Past(max(s.Tick()-back, s.Confirmed()), s.past) {
			s.lagCompensated = true
			return s.past.World()
		}
	}
	return nil
}
