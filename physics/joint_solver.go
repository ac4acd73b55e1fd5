package physics

import (
	"cmp"
	"slices"

	"github.com/entrain/entrain/internal/limits"
	"github.com/entrain/entrain/physics/internal/solver"
	"github.com/entrain/entrain/vec"
)

// unbounded is an end of a range that nothing reaches.
const unbounded = 16 * limits.MaxCoordinate

// solverSettings turns a definition into the solver's terms. Drives come first, so that
// limits overrule them.
func (d *JointDef) solverSettings() solver.JointSettings {
	settings := solver.JointSettings{Locked: d.Locked}
	for _, drive := range d.Drives {
		settings.Rules = append(settings.Rules, solver.Rule{
			Axes: drive.Axis, Min: drive.Position, Max: drive.Position, Stiffness: drive.Stiffness, Damping: drive.Damping,
			Drive: true, Velocity: drive.Velocity, MaxForce: cmp.Or(drive.MaxForce, limits.MaxForce), PerMass: drive.Acceleration,
		})
	}
	for _, l := range d.Limits {
		rule := solver.Rule{Axes: l.Axes, Stiffness: l.Stiffness, Damping: l.Damping}
		rule.Min, rule.Max = l.bounds()
		switch pinned := l.Max == 0 && (l.Min == 0 || countAxes(l.Axes) > 1); {
		case pinned && l.Stiffness == 0 && l.Damping == 0:
			settings.Locked |= l.Axes
		case pinned: // a distance of zero has no direction, so each axis gets a spring
			for axis := LinearX; axis <= AngularZ; axis <<= 1 {
				if l.Axes&axis != 0 {
					rule.Axes, rule.Min = axis, 0
					settings.Rules = append(settings.Rules, rule)
				}
			}
		case !l.isTwist() || rule.Max-rule.Min < 2*vec.Pi:
			settings.Rules = append(settings.Rules, rule)
		}
	}
	// On locked axes a rule could only fight the lock.
	settings.Rules = slices.DeleteFunc(settings.Rules, func(r solver.Rule) bool { return r.Axes&^settings.Locked == 0 })
	return settings
}

func (l *Limit) isTwist() bool { return l.Axes&AngularAxes != 0 && countAxes(l.Axes) == 1 }

// bounds returns a finite range. An open end of a twist is half a turn.
func (l *Limit) bounds() (lowest, highest float32) {
	lowest, highest = vec.Max(l.Min, -unbounded), vec.Min(l.Max, unbounded)
	if countAxes(l.Axes) > 1 && lowest <= 0 {
		lowest = -unbounded
	}
	if l.isTwist() && lowest < -2*vec.Pi {
		lowest = vec.Min(-vec.Pi, highest)
	}
	if l.isTwist() && highest > 2*vec.Pi {
		highest = vec.Max(vec.Pi, lowest)
	}
	return lowest, highest
}

// sameRows reports whether the impulses of a joint with some settings mean the same with others.
func sameRows(a, b *solver.JointSettings) bool {
	return a.Locked == b.Locked && slices.EqualFunc(a.Rules, b.Rules, func(p, q solver.Rule) bool {
		return p.Axes == q.Axes && p.Drive == q.Drive
	})
}
