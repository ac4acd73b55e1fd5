package statesync

import (
	"slices"

	"github.com/entrain/entrain/internal/mode"
	"github.com/entrain/entrain/internal/replicate"
)

// ViewOf returns a copy of the regions, and of the bodies beyond them, that a client's last update covered.
func ViewOf(client mode.Downlink) replicate.View {
	d, ok := client.(*downlink)
	if !ok {
		return replicate.View{}
	}
	return replicate.View{Regions: slices.Clone(d.view.Regions), Always: slices.Clone(d.view.Always)}
}
