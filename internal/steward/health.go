package steward

import (
	"errors"
	"fmt"
	"strings"
)

// sectorsNamed is how many sectors an error lists.
const sectorsNamed = 12

// AtRisk names what would be lost if the process ended now, or is nil if nothing would.
func (s *Steward) AtRisk() error {
	var list []string
	for _, sl := range s.slots {
		r := sl.run
		if r == nil {
			continue
		}
		text := fmt.Sprintf("sector %q is not saved from tick %d on", sl.scene.Name, r.through)
		if r.last != nil {
			text += fmt.Sprintf(" (%.1f s)", float64(r.last.Through-r.through)/float64(r.room.Terms().TickRate))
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
