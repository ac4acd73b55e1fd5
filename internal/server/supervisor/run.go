package supervisor

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/entrain/entrain/internal/netcode/clock"
	"github.com/entrain/entrain/internal/panics"
	"github.com/entrain/entrain/internal/server/handoff"
	"github.com/entrain/entrain/internal/server/save"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/store"
)

// saveEvery is the longest that confirmed ticks wait to be written.
const saveEvery = 250 * time.Millisecond

// run is one stay of a sector on this server, from its claim to its last page.
type run struct {
	room   Room
	scene  *scene.Scene
	owner  string
	usedAt time.Duration

	writer   *save.Writer
	revision uint64
	page     *save.Page // not known to be written
	last     *save.Page // set once the sector is closed
	writing  chore
	cutAt    time.Duration
	fault    error         // of the last attempt
	failedAt time.Duration // when the attempts began to fail
	// inDoubt says that the log may not end as this run left it, so that the last page needs [Steward.reclaim].
	inDoubt bool

	// These are as of the last page written.
	through physics.Tick
	saved   *handoff.Ledger

	couriers map[string]*chore // by target
}

func (s *Steward) tend(now time.Duration, sl *slot) {
	r := sl.run
	if r.last == nil && r.room.Stopped() {
		sl.run, sl.start.next = nil, clock.Never // what it had saved stays, for a program whose game is mended
		return
	}
	if r.last == nil && !r.room.Empty() {
		r.usedAt = now
	}
	switch {
	case r.last != nil:
	case s.draining:
		s.putAway(sl, "the server is draining")
	case r.scene != sl.scene:
		s.putAway(sl, "its scene was reloaded")
	case s.config.Idle > 0 && now-r.usedAt >= s.config.Idle:
		s.putAway(sl, "it is empty")
	default:
		s.cut(now, r)
		s.dispatch(now, sl)
	}
	if sl.run != nil && (r.page != nil || r.last != nil) && r.writing.ready(now) {
		s.write(sl)
	}
}

func (s *Steward) cut(now time.Duration, r *run) {
	through, ledger, urgent := r.room.Confirmed()
	switch {
	case s.config.Store == nil:
		r.saved = ledger
	case r.page != nil:
	// Sectors save on the same beat, so that they share transactions.
	case ledger != r.saved || through > r.through && (urgent || now/saveEvery != r.cutAt/saveEvery):
		r.page, r.cutAt = r.writer.Cut(through, ledger), now
	}
}

func (s *Steward) putAway(sl *slot, reason string) {
	r := sl.run
	defer panics.Catch(func(p *panics.Panic) {
		s.hall.Warn(sl.scene.Name, p)
		sl.drop(reason)
	})
	final, ledger := r.room.Finish()
	if s.draining && s.cluster == nil {
		ledger.Places = nil // their clients are told that the server has stopped
	}
	r.room.Close(reason)
	r.writer.Add(final)
	r.last = r.writer.Cut(final.Tick, ledger)
}

// drop gives a sector up, and saves no more of it.
func (sl *slot) drop(reason string) {
	if sl.open() {
		sl.run.room.Close(reason)
	}
	sl.run = nil
}

// write tries the same page until it is known to be written, unless the last has made it needless.
func (s *Steward) write(sl *slot) {
	r, name := sl.run, sl.scene.Name
	if r.inDoubt {
		s.reclaim(sl)
		return
	}
	page, owner, revision := r.page, r.owner, r.revision
	if r.last != nil {
		page, owner = r.last, ""
	}
	s.begin(&r.writing, func(ctx context.Context) Result {
		revision, err := s.append(ctx, save.SectorLog(name), r.owner, revision, store.Page{Owner: owner, Fresh: page.Fresh, Data: page.Encode()})
		return func(now time.Duration) {
			switch {
			case sl.run != r:
			case errors.Is(err, errTakenOver) || errors.Is(err, errLogLost):
				s.suspend(sl, err.Error())
			case err != nil:
				s.failed(now, sl, err)
			case page == r.last:
				s.finished(now, sl)
			default:
				s.written(sl, page, revision)
			}
		}
	})
}

// failed tells the operator of the first failure, and of the first that is more than a short silence.
// That one stays the run's fault through later silences: a full store may well stop answering.
func (s *Steward) failed(now time.Duration, sl *slot, err error) {
	r := sl.run
	r.writing.next = now + retryDelay
	if r.fault == nil {
		r.failedAt = now
	}
	if errors.Is(err, store.ErrUnavailable) && now-r.failedAt > longestElection {
		err = fmt.Errorf("for over %v, %v", longestElection, err) //nolint:errorlint // it no longer counts as a short silence
	}
	wasSilence, isSilence := errors.Is(r.fault, store.ErrUnavailable), errors.Is(err, store.ErrUnavailable)
	if r.fault == nil || wasSilence && !isSilence {
		s.hall.Warn(sl.scene.Name, fmt.Errorf("saving has failed, and is being tried again: %w", err))
	}
	if r.fault == nil || wasSilence || !isSilence {
		r.fault = err
	}
}

func (s *Steward) succeeded(sl *slot) {
	if sl.run.fault != nil {
		s.hall.Warn(sl.scene.Name, errors.New("saving works again"))
	}
	sl.run.fault = nil
}

func (s *Steward) written(sl *slot, page *save.Page, revision uint64) {
	s.succeeded(sl)
	r := sl.run
	r.page, r.revision, r.through, r.saved = nil, revision, page.Through, page.Ledger
	if sl.open() {
		r.room.Saved(page.Through)
	}
}

// finished ends a run that has nothing more to write.
func (s *Steward) finished(now time.Duration, sl *slot) {
	s.succeeded(sl)
	sl.run, s.due, s.lease.renewal.next = nil, now, 0
}

// The ways in which a log can differ from what its run last wrote.
var (
	errTakenOver = errors.New("another server has taken it over")
	errLogLost   = errors.New("the store has lost what was saved of it")
)

// append tells an earlier attempt of the same run, whose answer was lost, from another writer and from a store that has lost pages.
func (s *Steward) append(ctx context.Context, log, run string, revision uint64, page store.Page) (uint64, error) {
	next, err := s.store.Append(ctx, log, revision, page)
	if !errors.Is(err, store.ErrConflict) {
		return next, err
	}
	tail, err := s.store.Tail(ctx, log)
	switch {
	case err != nil:
		return 0, err
	case tail.Revision < revision:
		return 0, errLogLost
	case tail.Owner != run:
		return 0, errTakenOver
	}
	next, err = s.store.Append(ctx, log, tail.Revision, page)
	return next, retryConflict(err)
}

// retryConflict leaves it to the next attempt to find out who else has written.
func retryConflict(err error) error {
	if errors.Is(err, store.ErrConflict) {
		return store.ErrUnavailable
	}
	return err
}
