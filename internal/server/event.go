package server

import (
	"net/netip"

	"github.com/entrain/entrain/game"
	"github.com/entrain/entrain/physics"
)

// EventKind is sector.EventKind.
type EventKind uint8

// The kinds of event. Package sector declares the same values, and says which fields each sets.
const (
	Joined EventKind = iota
	Left
	Lost
	Returned
	Refused
	Desynced
	Message
	Announced
	RulesFailed
	Stopped
	Requested
	Diagnosed
	Started
	PutAway
	Trouble
	Overloaded
	Recovered
	SaveReplaced
)

// Event is sector.Event.
type Event struct {
	Kind    EventKind
	Sector  string
	Player  game.Player
	Address netip.AddrPort
	Tick    physics.Tick
	Reason  string
	Name    string
	Value   any
}

// maxEvents bounds the events kept for a caller that does not take them.
const maxEvents = 4096

// Events returns what has happened since the last call.
func (s *Server) Events() []Event {
	events := s.events
	s.events = nil
	return events
}

func (s *Server) emit(e Event) {
	if len(s.events) == maxEvents {
		s.events = s.events[1:]
	}
	s.events = append(s.events, e)
}

func (s *Sector) emit(e Event) {
	e.Sector = s.Name()
	s.server.emit(e)
}
