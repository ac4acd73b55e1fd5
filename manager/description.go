package manager

import "github.com/entrain/entrain/physics"

// Description says how a sector works, and what one client may do in it.
type Description struct {
	Sector        string `json:"sector"`
	Game          string `json:"game"`
	GameVersion   int    `json:"game_version"`
	Engine        string `json:"engine"`
	EngineVersion string `json:"engine_version"`
	Mode          string `json:"mode"`

	TickRate   int          `json:"tick_rate"`
	UpdateRate int          `json:"update_rate"` // 0 in rollback mode
	Tick       physics.Tick `json:"tick"`
	Players    int          `json:"players"`
	Schemes    []Scheme     `json:"schemes"`

	Guests   bool `json:"guests"`   // it admits those with no token
	Enforced bool `json:"enforced"` // only the manager and superusers write state
	Policy   bool `json:"policy"`   // a function has the last word, so Rights are only a guide

	You       Identity `json:"you"`
	Superuser bool     `json:"superuser"`
	Rights    []Rule   `json:"rights"` // the rules that apply to the client
	Quota     Quota    `json:"quota"`
}

// Scheme is a way to control a body.
type Scheme struct {
	Name   string   `json:"name"`
	Fields []string `json:"fields"` // of its input
}
