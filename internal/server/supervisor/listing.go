package supervisor

import (
	"github.com/entrain/entrain/internal/server/save"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/scene"
)

// Settings is the part of a listing that comes from the sector's scene.
type Settings struct {
	Name       string     `json:"name"`
	Game       string     `json:"game"`
	Mode       scene.Mode `json:"mode"`
	Engine     string     `json:"engine"`
	TickRate   int        `json:"tick_rate"`
	UpdateRate int        `json:"update_rate"`
	MaxPlayers int        `json:"max_players"`

	version save.Version
}

// Occupancy is who is in a running sector.
type Occupancy struct {
	Tick       physics.Tick `json:"tick"`
	Players    int          `json:"players"`
	Spectators int          `json:"spectators"`
	Names      []string     `json:"names,omitempty"` // of the first few players
}

// Listing is a sector as a lobby shows it.
type Listing struct {
	Settings
	Occupancy
	Running bool   `json:"running"`
	Server  string `json:"server,omitzero"` // the address of the member that runs it
}

// Listings returns every sector, in the order given. What it says of other servers is a few seconds old.
func (s *Supervisor) Listings() []Listing {
	listings := make([]Listing, len(s.slots))
	for i, sl := range s.slots {
		listings[i].Settings = sl.settings
		if sl.open() {
			listings[i] = Listing{sl.run.sector.Settings(), sl.run.sector.Occupancy(), true, s.config.Self.Address}
			continue
		}
		for _, m := range s.members {
			if occupancy, ok := m.Sectors[sl.scene.Name]; ok {
				listings[i] = Listing{sl.settings, occupancy, true, m.Address}
			}
		}
	}
	return listings
}

// Scenes returns the scenes that the sectors start from.
func (s *Supervisor) Scenes() (scenes []*scene.Scene) {
	for _, sl := range s.slots {
		scenes = append(scenes, sl.scene)
	}
	return scenes
}
