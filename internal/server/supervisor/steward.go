// Package supervisor starts a server's sectors when they are wanted, saves them, carries travellers between
// them and puts them away. In a cluster it also holds the server's lease, and finds each sector one home.
//
// A steward is a state machine. It leaves all that is slow to a [Job], and reads a clock only to date backups.
package supervisor

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/entrain/entrain/internal/match"
	"github.com/entrain/entrain/internal/netcode/clock"
	"github.com/entrain/entrain/internal/server/handoff"
	"github.com/entrain/entrain/internal/server/save"
	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/store"
)

const (
	// round is how often the steward looks at each sector.
	round = 20 * time.Millisecond
	// retryDelay follows a fault that may pass.
	retryDelay = 250 * time.Millisecond
)

// Config sets up a steward.
type Config struct {
	// Store is nil for sectors that last only as long as the process.
	Store store.Store
	// Idle is how long a sector stays empty before it is put away. Zero is for ever.
	Idle time.Duration
	// RestartChanged starts a sector afresh if its scene is not the saved one. Otherwise the save takes the scene's edits.
	RestartChanged bool
	// Self has the ID of this run of the server, and in a cluster its Address and Key.
	Self Member
	// Met, if set, is given the addresses of the other members after each look at the directory.
	Met func(addresses []string)
}

// Job is work for another goroutine. Its result must go to [Steward.Finish].
type Job func(context.Context) Result

// Result is what a job found.
type Result func(now time.Duration)

// Steward looks after one server's sectors.
type Steward struct {
	config  Config
	hall    Hall
	store   store.Store
	cluster store.Cluster // nil for a server on its own

	slots  []*slot
	byName map[string]*slot
	starts int // tried so far

	lease    lease
	members  []Member // as last surveyed, without this one
	survey   chore
	draining bool

	jobs []Job
	due  time.Duration
}

// slot is a sector that the server may be asked for.
type slot struct {
	edition
	ran edition // the one with which it last started here
	run *run    // nil unless it is running here, or its last page is being written

	// yielded is the saved version that it runs in place of its own for as long as other servers hold that, or 0.
	yielded   save.Version
	openedAt  time.Duration
	reloading bool          // it is to start again even if it is empty, so that the log says what became of an edit
	restoreAt time.Duration // when a restore was first found under way, or 0

	start  chore
	called bool   // a convoy is bound for it
	home   string // the member that it was last found at
}

// edition is a scene that has been tried.
type edition struct {
	scene   *scene.Scene
	terms   Terms
	reloads int // the server's count of them, when it was given the scene
}

// chore is a job of which one runs at a time.
type chore struct {
	busy bool
	next time.Duration
}

func (c *chore) ready(now time.Duration) bool { return !c.busy && now >= c.next }

// New returns a steward that has started nothing. It builds each scene once, to find its faults.
func New(hall Hall, config Config, scenes []*scene.Scene) (*Steward, error) {
	s := &Steward{config: config, hall: hall, store: config.Store, byName: map[string]*slot{}}
	s.cluster, _ = s.store.(store.Cluster)
	if s.store == nil {
		s.store = &store.Memory{}
	}
	var names []string
	for _, sc := range scenes {
		terms, err := s.Try(sc)
		if err != nil {
			return nil, err
		}
		if s.byName[sc.Name] != nil {
			return nil, fmt.Errorf("there is already a sector named %q", sc.Name)
		}
		s.byName[sc.Name] = &slot{edition: edition{scene: sc, terms: terms}}
		s.slots, names = append(s.slots, s.byName[sc.Name]), append(names, sc.Name)
	}
	for _, sc := range scenes {
		for _, p := range sc.Play.Portals {
			if s.byName[p.To] == nil {
				hall.Warn(sc.Name, fmt.Errorf("a portal is shut, since the sector %q is not served", p.To))
			}
		}
	}
	hall.Cater(names)
	s.listVersions()
	return s, nil
}

// Try builds a scene's sector, and throws it away. It may run on any goroutine.
func (s *Steward) Try(sc *scene.Scene) (terms Terms, err error) {
	stage, err := match.OpenStage(sc)
	if err != nil {
		return terms, err
	}
	match, err := match.Start(stage)
	if err != nil {
		return terms, err
	}
	room, err := s.hall.Build(sc, match, &handoff.Ledger{})
	if err != nil {
		return terms, err
	}
	terms = room.Terms()
	terms.version = save.VersionOf(room.Header().SceneHash, terms.Game)
	return terms, nil
}

// Reload gives a sector a scene that has been tried.
func (s *Steward) Reload(sc *scene.Scene, terms Terms) error {
	sl := s.byName[sc.Name]
	if sl == nil {
		return fmt.Errorf("there is no sector named %q to reload", sc.Name)
	}
	if sl.start.next == clock.Never {
		return fmt.Errorf("sector %q has stopped because of a fault in its game", sc.Name)
	}
	s.config.Self.Reloads++
	sl.reloading = sl.reloading || sl.run != nil
	sl.edition = edition{sc, terms, s.config.Self.Reloads}
	s.listVersions()
	return nil
}

// Begin does, on the caller's goroutine, what must go right before players are let in. In a cluster it takes
// a lease. A server on its own checks what is saved, and starts the first sector or, with no Idle, all.
func (s *Steward) Begin(ctx context.Context, now func() time.Duration) error {
	if s.cluster != nil {
		return s.enlist(ctx, now)
	}
	var opened []opening
	for i, sl := range s.slots {
		if i > 0 && s.config.Idle > 0 {
			if err := s.newErrand(sl).inspect(ctx); err != nil {
				return err
			}
			continue
		}
		o := s.newErrand(sl).run(ctx)
		opened = append(opened, o)
		if o.err != nil {
			return o.err
		}
	}
	for i, o := range opened {
		if err := s.open(now(), s.slots[i], o); err != nil {
			return err
		}
	}
	return nil
}

// Advance does what is due. Call it after the server's own, and Check before.
func (s *Steward) Advance(now time.Duration) {
	s.Check(now)
	if now < s.due {
		return
	}
	s.due = now + round
	s.keepLease(now)
	for _, sl := range s.slots {
		if sl.run != nil {
			s.reconsider(now, sl)
			s.tend(now, sl)
		}
	}
	for _, name := range s.hall.Wanted() {
		s.byName[name].called = true
	}
	for _, sl := range s.slots {
		if (sl.called || sl.reloading || s.config.Idle == 0 && s.cluster == nil) && sl.run == nil && sl.start.ready(now) && s.mayServe(now) {
			s.seek(now, sl)
		}
		sl.called = false
	}
}

// Deadline returns the time by which Advance should next be called.
func (s *Steward) Deadline() time.Duration { return s.due }

// Jobs returns those that have arisen since the last call. They may run together, and end in any order.
func (s *Steward) Jobs() []Job {
	jobs := s.jobs
	s.jobs = nil
	return jobs
}

// Finish takes a job's result.
func (s *Steward) Finish(now time.Duration, result Result) {
	s.Check(now)
	result(now)
}

func (s *Steward) begin(c *chore, job Job) {
	c.busy = true
	s.jobs = append(s.jobs, func(ctx context.Context) Result {
		result := job(ctx)
		return func(now time.Duration) {
			c.busy = false
			result(now)
		}
	})
}

// Drain puts every sector away, and starts no more. In a cluster they move, and their clients follow.
func (s *Steward) Drain() { s.draining, s.lease.renewal.next, s.survey.next, s.due = true, 0, 0, 0 }

// Drained reports whether Drain has done all that it can.
func (s *Steward) Drained() bool {
	for _, sl := range s.slots {
		if sl.run != nil || sl.start.busy {
			return false
		}
	}
	hasHeir := slices.ContainsFunc(s.members, func(m Member) bool { return !m.Draining })
	return s.draining && !s.survey.busy && (!hasHeir || !s.hall.Busy())
}

func (sl *slot) open() bool { return sl.run != nil && sl.run.last == nil }
