package supervisor

import (
	"github.com/entrain/entrain/internal/server/save"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/scene"
)

// Terms is what a sector's scene says of it.
type Terms struct {
	Name       string     `json:"name"`
	Game       string     `json:"game"`
	Mode       scene.Mode `json:"mode"`
	Engine     string     `json:"engine"`
	TickRate   int        `json:"tick_rate"`
	UpdateRate int        `json:"update_rate"`
	MaxPlayers int        `json:"max_players"`

	version save.Version
}

// Company is who is in a running sector.
type Company struct {
	Tick       physics.Tick `json:"tick"`
	Players    int          `json:"players"`
	Spectators int          `json:"spectators"`
	Names      []string     `json:"names,omitempty"` // of the first few players
}

// Listing is a sector as a lobby shows it.
type Listing struct {
	Terms
	Company
	Running bool   `json:"running"`
	Server  string `json:"server,omitzero"` // the address of the member that runs it
}

// Listings returns every sector, in the order given. What it says of other servers is a few seconds old.
func (s *Steward) Listings() []Listing {
	listings := make([]Listing, len(s.slots))
	for i, sl := range s.slots {
		listings[i].Terms = sl.terms
		if sl.open() {
			listings[i] = Listing{sl.run.room.Terms(), sl.run.room.Company(), true, s.config.Self.Address}
			continue
		}
		for _, m := range s.members {
			if company, ok := m.Sectors[sl.scene.Name]; ok {
				listings[i] = Listing{sl.terms, company, true, m.Address}
			}
		}
	}
	return listings
}

// Scenes returns those that the sectors start from.
func (s *Steward) Scenes() (scenes []*scene.Scene) {
	for _, sl := range s.slots {
		scenes = append(scenes, sl.scene)
	}
	return scenes
}
