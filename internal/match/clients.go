package match

import (
	"cmp"
	"fmt"

	"github.com/entrain/entrain/scene"
)

// SetClients sets the game's settings for clients. It must be called before the rules are registered.
func (r *Rules) SetClients(clients scene.Clients) {
	r.clients = clients
	if err := clients.Check(); err != nil && r.err == nil {
		r.err = fmt.Errorf("game %q: %w", r.name, err)
	}
}

// Clients returns a scene's settings for clients, with what it leaves empty taken from the game, or else the default.
func (r *Rules) Clients(ofScene scene.Clients) scene.Clients {
	return scene.Clients{
		Predict:   cmp.Or(ofScene.Predict, r.clients.Predict, "nearby"),
		Remote:    cmp.Or(ofScene.Remote, r.clients.Remote),
		Draw:      cmp.Or(ofScene.Draw, r.clients.Draw, "past"),
		ClockLead: cmp.Or(ofScene.ClockLead, r.clients.ClockLead, new(true)),
	}
}
