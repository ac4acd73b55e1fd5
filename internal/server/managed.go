package server

import (
	"iter"

	"github.com/entrain/entrain/game"
	"github.com/entrain/entrain/internal/match"
	"github.com/entrain/entrain/internal/netcode/mode"
	"github.com/entrain/entrain/internal/server/requests"
	"github.com/entrain/entrain/manager"
	"github.com/entrain/entrain/physics"
)

// managedSector is a sector as its manager sees it: a [requests.Sector].
type managedSector struct{ *Sector }

func (s managedSector) Describe() manager.Description {
	info := s.Info()
	return manager.Description{
		Sector: info.Name, Game: info.Game, GameVersion: s.offer.GameVersion, Mode: string(info.Mode),
		Engine: s.offer.Engine, EngineVersion: s.offer.EngineVersion,
		TickRate: info.TickRate, UpdateRate: info.UpdateRate, Tick: info.Tick, Players: info.Players,
	}
}

func (s managedSector) Players() iter.Seq[*requests.Player] {
	return func(yield func(*requests.Player) bool) {
		for _, p := range s.players {
			if !yield(&p.Player) {
				return
			}
		}
	}
}

func (s managedSector) Load() (connections int, overloaded bool) {
	return s.connections, s.pacing.overloaded
}

func (s managedSector) FirstOpenTick() physics.Tick { return s.netcode.FirstOpenTick() }

func (s managedSector) NextEntryTick() physics.Tick { return s.nextEntryTick() }

func (s managedSector) AddEntry(e match.Entry) { s.addEntry(e) }

func (s managedSector) TryAddEntry(e match.Entry) (physics.Tick, error) { return s.tryAddEntry(e) }

func (s managedSector) AddEntryNow(e match.Entry) {
	e.Tick = s.netcode.Tick()
	s.netcode.Accept(e)
}

func (s managedSector) LogAnswer(from game.Player, summary string, answer manager.Answer) {
	s.emit(Event{Kind: Requested, Player: from, Name: summary, Tick: answer.Tick, Reason: answer.Reason, Value: answer})
}

// managedConn is a session as its sector's manager sees it: a [requests.Conn].
type managedConn struct{ *session }

func (c managedConn) Player() *requests.Player {
	if c.member == nil || c.member.player == nil {
		return nil
	}
	return &c.member.player.Player
}

// Interest gives a console no more than a spectator could see.
func (c managedConn) Interest() mode.Interest {
	switch netcode := c.sector.netcode; {
	case !netcode.LimitsInterest():
		return nil
	case c.member != nil:
		return c.member.downlink.Interest()
	case c.sector.maxSpectators == 0:
		return netcode.NoInterest()
	default:
		return netcode.ConsoleInterest()
	}
}

// MarkSaved is [requests.Manager.MarkSaved], for a test that stands in for the store.
func (s *Sector) MarkSaved(before physics.Tick) { s.manager.MarkSaved(before) }
