package mode

import (
	"time"

	"github.com/entrain/entrain/internal/match"
	"github.com/entrain/entrain/internal/netcode/wire"
)

// maxInputLead is how far past the server's present an input may be put.
const maxInputLead = 4 * time.Second

// accept puts an input into the match. One for a closed tick is late, and moves to the present; one too
// far ahead is refused. In rollback mode the ticks of the late window are open, and the server rolls back.
// It reports whether the input kept its tick.
func (in *Inbox) accept(input wire.Input) bool {
	present := in.server.Tick()
	requested := wire.Expand(input.Tick, present)
	tick := requested
	if tick < in.server.FirstOpenTick() {
		tick = present
	}
	// A press and its release never share a tick, even when both were moved.
	tick = max(tick, in.source.next[input.Controller])
	in.dropApplied()
	in.next++
	if tick > present+in.rate.Ticks(maxInputLead) {
		in.Stats.Refused++
		in.ticks = append(in.ticks, present)
		return false
	}
	in.Stats.Accepted++
	if tick != requested {
		in.Stats.Moved++
	}
	if requested < present {
		in.Stats.Late++
	}
	in.source.next[input.Controller] = tick + 1
	in.ticks = append(in.ticks, tick)
	in.server.Accept(match.Entry{Tick: tick, Kind: match.Input, Player: in.source.Player, Index: input.Controller, Data: input.Data})
	return tick == requested
}
