package scene

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/entrain/entrain/internal/limits"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/vec"
)

// Play is what a scene asks of its game. It reaches every node, and any rules
// may read it. The game "walk", of package control, acts on all of it.
type Play struct {
	// Control names the scheme by which players steer; "": "intended-velocity".
	Control string
	// Body is what each player is given at a spawn point; nil: one that suits the scheme.
	Body  *physics.BodyDef
	Lifts []Lift
	// Portals work in any game, since it is the sector that acts on them.
	Portals []Portal
	// RespawnBelow is the height at which a player has fallen out of the world; nil: 50 m below their spawn point.
	RespawnBelow *float32
}

// Lift sends a kinematic body to and fro at a steady speed. The body should start at From.
type Lift struct {
	Body     physics.BodyID
	From, To vec.Vec3
	Time     time.Duration // each way
	Pause    time.Duration // at each end
}

// controls are the names that Play.Control may have.
var controls = []string{"intended-velocity", "intended-position", "direct-velocity", "direct-position", "buttons", "forces", "driving"}

// maxLiftTime limits a lift's Time and Pause.
const maxLiftTime = time.Hour

// Check returns what is wrong with p, given the world that its scene builds.
func (p Play) Check(w *physics.World) error {
	if p.Control != "" && !slices.Contains(controls, p.Control) {
		return fmt.Errorf("the control scheme %.40q is not one of %s", p.Control, strings.Join(controls, ", "))
	}
	if err := p.checkBody(); err != nil {
		return fmt.Errorf("the player's body: %w", err)
	}
	if y := p.RespawnBelow; y != nil && !vec.Finite(*y) {
		return fmt.Errorf("players respawn below %v, which must be a finite height", *y)
	}
	for i, lift := range p.Lifts {
		if err := lift.check(w); err != nil {
			return fmt.Errorf("lift %d: %w", i+1, err)
		}
	}
	return p.checkPortals(w)
}

func (p Play) checkBody() error {
	switch b := p.Body; {
	case b == nil:
		return nil
	case b.Motion != physics.Dynamic:
		return fmt.Errorf("it is %v, but must be dynamic", b.Motion)
	case p.Control == "driving" && b.Vehicle == nil:
		return fmt.Errorf("the scheme %q needs a vehicle", p.Control)
	case b.Avatar == nil && !slices.Contains([]string{"driving", "forces", "direct-velocity", "direct-position"}, p.Control):
		return fmt.Errorf("the scheme %q needs an avatar", cmp.Or(p.Control, controls[0]))
	}
	return p.Body.Check()
}

func (l Lift) check(w *physics.World) error {
	if b, _ := w.Body(l.Body); b.Motion != physics.Kinematic {
		return errors.New("only a kinematic body can be a lift")
	}
	if l.Time <= 0 || l.Time > maxLiftTime || l.Pause < 0 || l.Pause > maxLiftTime {
		return fmt.Errorf("its time is %v and its pause %v; the first must be above 0, and neither over %v", l.Time, l.Pause, maxLiftTime)
	}
	if speed := float32(l.To.Sub(l.From).Len() / float32(l.Time.Seconds())); !(speed <= limits.MaxDriveSpeed) {
		return fmt.Errorf("it would move at %v m/s; the most is %v", speed, limits.MaxDriveSpeed)
	}
	return nil
}
