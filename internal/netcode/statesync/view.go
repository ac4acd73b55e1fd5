package statesync

import (
	"slices"

	"github.com/entrain/entrain/internal/netcode/delta"
	"github.com/entrain/entrain/internal/netcode/mode"
)

// ViewOf returns a copy of the regions, and of the bodies beyond them, that a client's last update covered.
func ViewOf(client mode.Downlink) delta.View {
	d, ok := client.(*downlink)
	if !ok {
		return delta.View{}
	}
	return delta.View{Regions: slices.Clone(d.view.Regions), Always: slices.Clone(d.view.Always)}
}
