package sector

import (
	"fmt"
	"time"

	"github.com/entrain/entrain/internal/netcode/rollback"
)

// A server's sectors take turns on one goroutine. Each Advance gives each a time slice, in which it
// runs the ticks that are due. A tick cannot be interrupted, so a slice may be overrun by one.

const (
	maxSlice = 25 * time.Millisecond
	maxRound = 100 * time.Millisecond // all the slices together
	// maxLag is how far a sector may be behind and still catch up. Time past that is lost, and its clients follow.
	maxLag = 250 * time.Millisecond

	overloadReminder = time.Minute     // between events about one overload
	recoveryTime     = 5 * time.Second // with no time lost, after which an overload is over
)

// pacing is a sector's account of the time that it takes. Without a stopwatch it stays zero.
type pacing struct {
	work   time.Duration // on its ticks and its clients, since its last turn began
	debt   time.Duration // by which its last turn overran; it waits that long while other sectors have ticks to run
	behind bool          // its last turn left ticks that were due

	overloaded         bool
	lostAt, reportedAt time.Duration
	lost               time.Duration // in this overload
}

func (s *Server) stopwatch() time.Duration {
	if s.config.Stopwatch == nil {
		return 0
	}
	return s.config.Stopwatch()
}

// charge counts a session's work, begun at a reading of the stopwatch, as its sector's.
func (ses *session) charge(began time.Duration) {
	if ses.sector != nil {
		ses.sector.pacing.work += ses.server.stopwatch() - began
	}
}

// round is what the sectors' turns in one Advance have in common.
type round struct {
	slice time.Duration
	// blamed is the least work in a turn for which lost time is a sector's own fault, and not another's.
	blamed time.Duration
}

func (s *Server) advanceSectors(now time.Duration) {
	slice := min(maxSlice, maxRound/time.Duration(max(len(s.sectors), 1)))
	r, contended := round{slice: slice, blamed: slice}, false
	for _, sector := range s.sectors {
		r.blamed = max(r.blamed, sector.pacing.work/2)
		contended = contended || sector.pacing.debt < slice && now >= sector.nextTick()
	}
	for _, sector := range s.sectors {
		if contended && sector.pacing.debt >= slice {
			sector.pacing.debt -= slice
			sector.noteBehind(now)
		} else {
			s.advanceSector(now, r, sector)
		}
	}
}

// time converts the server's time to the sector's. That stands still while the sector is behind,
// since clients infer from it which ticks have run.
func (s *Sector) time(now time.Duration) time.Duration {
	if s.pacing.behind {
		now = min(now, s.nextTick()-1)
	}
	return now - s.origin
}

func (s *Sector) nextTick() time.Duration { return s.origin + s.rate.Time(s.netcode.Tick()+1) }

// runDueTicks is the sector's turn. It runs at least one tick, if one is due.
func (s *Sector) runDueTicks(now time.Duration, r round) {
	s.dropLag(now, r.blamed)
	began := s.server.stopwatch()
	s.netcode.Advance(s.netcode.Tick(), s.confirmed) // runs again what late inputs have changed
	leader, rollsBack := s.netcode.(*rollback.Server)
	ended := s.server.stopwatch()
	for now >= s.nextTick() {
		tickBegan := ended
		s.netcode.Advance(s.netcode.Tick()+1, s.confirmed)
		s.stopCostlySpawns()
		ended = s.server.stopwatch()
		if rollsBack {
			leader.RecordTickCost(ended - tickBegan)
			s.watchPortals() // after each tick, so that nobody passes through one unseen
		}
		if ended-began >= r.slice {
			break
		}
	}
	s.pacing.work, s.pacing.debt = ended-began, max(ended-began-r.slice, 0)
	s.noteBehind(now)
	if rollsBack && now-s.nextTick() > maxLag/2 {
		leader.CloseLateWindow()
	}
}

func (s *Sector) noteBehind(now time.Duration) { s.pacing.behind = now >= s.nextTick() }

// dropLag gives up the time that the sector cannot make up. It is overloaded if its own work is to blame.
func (s *Sector) dropLag(now, blamed time.Duration) {
	p, stats := &s.pacing, &s.server.stats
	lost := max(now-s.nextTick()-maxLag, 0)
	s.origin += lost
	stats.LostTime += lost
	switch {
	case lost > 0 && p.work >= blamed:
		begins := !p.overloaded
		if begins {
			p.overloaded, p.lost = true, 0
			stats.Overloads++
		}
		p.lost += lost
		p.lostAt = now
		if begins || now-p.reportedAt >= overloadReminder {
			p.reportedAt = now
			s.reportOverload()
		}
	case p.overloaded && now-p.lostAt >= recoveryTime:
		p.overloaded = false
		s.emit(Event{Kind: Recovered, Tick: s.netcode.Tick(), Reason: fmt.Sprintf("it keeps up again, having lost %v", p.lost.Round(time.Millisecond))})
	}
}

func (s *Sector) reportOverload() {
	bodies, awake := s.Match().World().Count()
	reason := fmt.Sprintf("it runs slower than real time: its last turn took %v, with %d of %d bodies awake and %d clients",
		s.pacing.work.Round(time.Millisecond), awake, bodies, s.connections)
	s.emit(Event{Kind: Overloaded, Tick: s.netcode.Tick(), Reason: reason})
}
