package scene

import "github.com/entrain/entrain/internal/scenefile/tomlfile"

func readClients(table *tomlfile.Value) Clients {
	c := Clients{
		Predict:   table.Get("predict").Word(predictions...),
		Remote:    table.Get("remote").Word(remotes...),
		Draw:      table.Get("draw").Word(draws...),
		ClockLead: optional(table.Get("clock_lead"), (*tomlfile.Value).Bool),
	}
	table.Done()
	return c
}
