package supervisor

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/entrain/entrain/store"
)

// sectorsNamed is how many sectors an error lists.
const sectorsNamed = 12

// Fault says why the server is not fit for players, if it is not.
func (s *Supervisor) Fault(now time.Duration) error {
	switch {
	case s.draining:
		return errors.New("the server is draining")
	case !s.mayServe(now):
		return errors.New("the server has no lease")
	case s.lease.isRefused:
		return errors.New("the server's lease cannot be renewed; its log says why")
	}
	if err := s.Unsaved(); err != nil && !errors.Is(err, store.ErrUnavailable) {
		return errors.New("the server cannot save; its log says why")
	}
	return nil
}

// Unsaved returns the error of a sector whose last attempt to save failed, if there is one.
func (s *Supervisor) Unsaved() error {
	for _, sl := range s.slots {
		if sl.run != nil && sl.run.fault != nil {
			return fmt.Errorf("sector %q is not saved: %w", sl.scene.Name, sl.run.fault)
		}
	}
	return nil
}

// AtRisk names what would be lost if the process ended now, or is nil if nothing would.
func (s *Supervisor) AtRisk() error {
	var list []string
	for _, sl := range s.slots {
		r := sl.run
		if r == nil {
			continue
		}
		text := fmt.Sprintf("sector %q is not saved from tick %d on", sl.scene.Name, r.through)
		if r.last != nil {
			text += fmt.Sprintf(" (%.1f s)", float64(r.last.Through-r.through)/float64(r.sector.Settings().TickRate))
		}
		list = append(list, text)
	}
	if rest := len(list) - sectorsNamed; rest > 0 {
		list = append(list[:sectorsNamed], fmt.Sprintf("nor are %d more", rest))
	}
	if len(list) == 0 {
		return nil
	}
	return errors.New(strings.Join(list, "; "))
}
