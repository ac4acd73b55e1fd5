package statesync

import (
	"time"

	"github.com/entrain/entrain/internal/netcode/clock"
	"github.com/entrain/entrain/internal/netcode/drawtime"
	"github.com/entrain/entrain/internal/netcode/wire"
)

// bufferAt returns how far behind the packets that have arrived a client interpolates, at a rate of updates a second.
func bufferAt(updateRate int) time.Duration {
	return bufferedUpdates * time.Second / time.Duration(updateRate)
}

// exactBufferAt is bufferAt for a client with a neighbourhood. The server may take batchTime to send a cause.
func exactBufferAt(updateRate int) time.Duration { return max(bufferAt(updateRate), batchTime) }

// HasNeighbourhood reports whether the client has an exact neighbourhood.
func (r *Replica) HasNeighbourhood() bool { return r.exact.active }

// LastWord returns the time, in ticks, up to which the server has told the client all that happened. Streamed bodies are interpolated there.
func (r *Replica) LastWord(times clock.Times) float64 {
	return r.inTicks(r.renderTime(Interpolate, times))
}

// Lag returns how far the present at which the player acts is past the last word.
func (r *Replica) Lag() time.Duration { return r.viewDelay }

// Covers reports whether an entity's streamed states go back to a time in ticks.
func (r *Replica) Covers(id uint64, at float64) bool {
	t := r.tracks[id]
	return t != nil && float64(t.samples[0].tick) <= at
}

// View returns the client's picture, without its Travel.
func (r *Replica) View() drawtime.View {
	return drawtime.View{Match: r.match, Player: r.player, Draw: r.draw(), Lag: r.viewDelay}
}

func (s *ClientSettings) draw() wire.Draw {
	switch {
	case s.DrawPresent:
		return wire.DrawPresent
	case s.CanSimulate:
		return wire.DrawPast
	}
	return wire.DrawAllPast
}
