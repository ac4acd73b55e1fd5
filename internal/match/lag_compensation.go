package match

import "github.com/entrain/entrain/physics"

// SetLagCompensation sets the function that returns the past world which a player was seeing. That function returns nil
// for the present.
func (m *Match) SetLagCompensation(pastWorld func(player uint16) *physics.World) {
	m.pastWorld = pastWorld
}

// SeenBy returns the world as a player's client drew it, for hit tests. Without lag compensation it is the present
// world.
func (m *Match) SeenBy(player uint16) *physics.World {
	if m.pastWorld != nil {
		if past := m.pastWorld(player); past != nil {
			return past
		}
	}
	return m.world
}
