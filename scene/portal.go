package scene

import (
	"errors"
	"fmt"

	"github.com/entrain/entrain/internal/limits"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/vec"
)

// PortalKind is the kind of body that the page draws as a portal.
const PortalKind = "portal"

// Portal sends a player whose body enters a sensor to another sector of the same server or cluster.
// The body that they are given there has their colour and their velocity, in the world's axes.
type Portal struct {
	Body    physics.BodyID // the sensor
	To      string         // the sector's name
	Arrival *vec.Vec3      // where in that sector; nil: where its game puts a newcomer
}

func (p Portal) check(w *physics.World) error {
	def, _ := w.Def(p.Body)
	switch {
	case !def.Sensor:
		return errors.New("only a sensor can be a portal")
	case p.To == "" || len(p.To) > maxNameSize:
		return fmt.Errorf("the name of the sector that it leads to has 1 to %d bytes", maxNameSize)
	case p.Arrival != nil && !(p.Arrival.Len() <= limits.MaxCoordinate):
		return fmt.Errorf("its arrival is %v, which is outside the world", *p.Arrival)
	}
	if _, err := w.AppendOverlaps(nil, def.Shape, vec.At(def.Position), physics.Query{}); err != nil {
		return fmt.Errorf("its shape will not do: %w", err)
	}
	return nil
}

func (p Play) checkPortals(w *physics.World) error {
	if len(p.Portals) > limits.MaxPortals {
		return fmt.Errorf("there are %d portals; the limit is %d", len(p.Portals), limits.MaxPortals)
	}
	for i, portal := range p.Portals {
		if err := portal.check(w); err != nil {
			return fmt.Errorf("portal %d: %w", i+1, err)
		}
	}
	return nil
}
