package sector

import (
	"errors"
	"fmt"

	"github.com/entrain/entrain/internal/match"
	"github.com/entrain/entrain/manager"
)

// nameObstacle adds to a refusal for want of space what is in the way, if the caller may read that body.
func (c *caller) nameObstacle(err error) error {
	occupied, ok := errors.AsType[*match.OccupiedError](err)
	ses := c.session
	if !ok || ses == nil || ses.sector == nil {
		return err
	}
	if ses.judge(ses.newOrder(manager.Request{Action: manager.Read, Body: occupied.Obstacle})) != nil {
		return err
	}
	body, _ := ses.sector.Match().World().Body(occupied.Obstacle)
	switch {
	case body.Name != "":
		return fmt.Errorf("%w by %.64q (body %d)", err, body.Name, body.ID)
	case body.Kind != "":
		return fmt.Errorf("%w by body %d, of the kind %.64q", err, body.ID, body.Kind)
	}
	return fmt.Errorf("%w by body %d", err, body.ID)
}
