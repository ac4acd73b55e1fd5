//go:build bullet || ode

package cengine

// #include "backend.h"
import "C"

import (
	"cmp"
	"math/bits"

	"github.com/entrain/entrain/internal/limits"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/vec"
)

// Neither library has a joint with all of a JointDef's limits and drives. So
// its ball joint holds the anchors together, and its solver gets the rest as rows.

const (
	baumgarte   = 0.2 // of a row's error, what one step undoes: both libraries' default
	limitMargin = 0.2 // m or rad; a limit gets a row when a step may come this near
)

func isPinned(d *physics.JointDef) bool { return d.Locked&physics.LinearAxes == physics.LinearAxes }

// rowBuilder turns one joint into rows.
type rowBuilder struct {
	def     *physics.JointDef
	a, b    jointEnd
	seconds float32
	rows    []C.Row
}

// jointEnd is one side of a joint.
type jointEnd struct {
	*physics.EngineBody
	frame vec.Pose // in the world
}

func newRowBuilder(step *physics.EngineStep, j *physics.EngineJoint, rows []C.Row) rowBuilder {
	side := func(index int, frame vec.Pose) jointEnd {
		if index < 0 {
			return jointEnd{&worldBody, frame}
		}
		return jointEnd{&step.Bodies[index], step.Bodies[index].Pose.Mul(frame)}
	}
	return rowBuilder{j.Def, side(j.A, j.Def.FrameA), side(j.B, j.Def.FrameB), step.TimeStep, rows}
}

// worldBody is the end of a joint that has no body. It is only read.
var worldBody = physics.EngineBody{Motion: physics.Static, Pose: vec.At(vec.Vec3{})}

// coordinate is a distance or an angle of the joint, and the direction in which it grows.
type coordinate struct {
	value     float32
	direction vec.Vec3
	angular   bool
}

func (r *rowBuilder) addAll() {
	locked := r.def.Locked
	for _, d := range r.def.Drives {
		if d.Axis&locked == 0 {
			r.addDrive(d)
		}
	}
	for _, l := range r.def.Limits {
		switch held := l.Max == 0 && (l.Min == 0 || bits.OnesCount8(uint8(l.Axes)) > 1); {
		case l.Axes&^r.def.Locked == 0:
		case held && l.Stiffness == 0 && l.Damping == 0:
			locked |= l.Axes
		case held:
			eachAxis(l.Axes, func(axis physics.Axes) {
				r.addDrive(physics.Drive{Axis: axis, Stiffness: l.Stiffness, Damping: l.Damping})
			})
		default:
			r.addLimit(l)
		}
	}
	if isPinned(r.def) {
		locked &^= physics.LinearAxes
	}
	eachAxis(locked, func(axis physics.Axes) {
		g := r.measure(axis)
		if turning := locked & physics.AngularAxes; g.angular && turning != axis {
			// With several locked, the error is the part along this axis of the turn that would undo them all.
			whole := r.measure(turning)
			g.direction = r.a.frame.Rotation.Rotate(unitOf(axis))
			g.value = whole.value * whole.direction.Dot(g.direction)
		}
		r.add(g, C.Row{target: C.float(-baumgarte * g.value / r.seconds)})
	})
}

func eachAxis(axes physics.Axes, visit func(physics.Axes)) {
	for ; axes != 0; axes &= axes - 1 {
		visit(axes & -axes)
	}
}

// unitOf returns 1 in each component that is among the axes.
func unitOf(axes physics.Axes) vec.Vec3 {
	set := axes | axes>>3
	return vec.XYZ(float32(set&1), float32(set>>1&1), float32(set>>2&1))
}

// measure works out what physics.Limit describes.
func (r *rowBuilder) measure(axes physics.Axes) coordinate {
	relative, mask, first := r.a.frame.Relative(r.b.frame), unitOf(axes), unitOf(axes&-axes)
	q := relative.Rotation
	v, w := vec.XYZ(q.X, q.Y, q.Z), q.W
	if w < 0 {
		v, w = v.Neg(), -w
	}
	g := coordinate{angular: axes&physics.AngularAxes != 0}
	switch count := bits.OnesCount8(uint8(axes)); {
	case !g.angular && count == 1:
		g.value, g.direction = relative.Position.Dot(first), first
	case !g.angular:
		g.value, g.direction = relative.Position.Mul(mask).Len(), relative.Position.Mul(mask)
	case count == 1:
		g.value, g.direction = 2*vec.Atan2(v.Dot(first), w), first.Add(q.Rotate(first))
	case count == 2:
		third := vec.XYZ(1, 1, 1).Sub(mask)
		g.direction = third.Cross(q.Rotate(third))
		g.value = vec.Atan2(g.direction.Len(), third.Dot(q.Rotate(third)))
	default:
		g.value, g.direction = 2*vec.Atan2(v.Len(), w), v
	}
	g.direction = r.a.frame.Rotation.Rotate(cmp.Or(g.direction.Unit(), first))
	return g
}

// nearest returns, of the angles that a twist could stand for, the nearest to another.
func nearest(twist, other float32) float32 {
	return twist - 2*vec.Pi*vec.Round((twist-other)/(2*vec.Pi))
}

func (r *rowBuilder) add(g coordinate, row C.Row) {
	row.direction, row.angular, row.maxImpulse = toC(g.direction), C.bool(g.angular), cmp.Or(row.maxImpulse, limits.MaxForce)
	r.rows = append(r.rows, row)
}

// spring returns an implicit spring's row.
func (r *rowBuilder) spring(stretch, velocity, stiffness, damping float32) C.Row {
	gain := stiffness*r.seconds + damping
	return C.Row{target: C.float((damping*velocity - stiffness*stretch) / gain), softness: C.float(min(1/(gain*r.seconds), 1e18))}
}

func (r *rowBuilder) addDrive(d physics.Drive) {
	g, row := r.measure(d.Axis), C.Row{target: C.float(d.Velocity)}
	if g.angular {
		g.value = nearest(g.value, d.Position)
	}
	if d.Stiffness > 0 || d.Damping > 0 {
		row = r.spring(g.value-d.Position, d.Velocity, d.Stiffness, d.Damping)
		if d.Acceleration {
			row.softness *= C.float(r.inverseMassAlong(r.a, g) + r.inverseMassAlong(r.b, g))
		}
	}
	row.maxImpulse = C.float(d.MaxForce * r.seconds)
	r.add(g, row)
	// A library would put a slow motor to sleep.
	if d.Velocity != 0 && r.rate(g)/d.Velocity > 0.25 {
		for _, e := range [...]jointEnd{r.a, r.b} {
			if e.Motion == physics.Dynamic {
				e.Stirred = true
			}
		}
	}
}

func (r *rowBuilder) addLimit(l physics.Limit) {
	g, several := r.measure(l.Axes), bits.OnesCount8(uint8(l.Axes)) > 1
	if g.angular && !several {
		if l.Min < -2*vec.Pi {
			l.Min = min(-vec.Pi, l.Max)
		}
		if l.Max > 2*vec.Pi {
			l.Max = max(vec.Pi, l.Min)
		}
		if l.Max-l.Min >= 2*vec.Pi {
			return
		}
		g.value = nearest(g.value, (l.Min+l.Max)/2)
	}
	soft := l.Stiffness > 0 || l.Damping > 0
	if l.Min == l.Max && soft {
		r.add(g, r.spring(g.value-l.Min, 0, l.Stiffness, l.Damping))
		return
	}
	stop := func(g coordinate, room float32) {
		var row C.Row
		switch {
		case soft && room < 0:
			row = r.spring(room, 0, l.Stiffness, l.Damping)
		case room < 0:
			row.target = C.float(-baumgarte * room / r.seconds)
		case !soft && room+r.rate(g)*r.seconds < limitMargin:
			row.target = C.float(-room / r.seconds)
		default:
			return
		}
		row.pushOnly = true
		r.add(g, row)
	}
	if !several || l.Min > 0 {
		stop(g, g.value-l.Min)
	}
	stop(coordinate{direction: g.direction.Neg(), angular: g.angular}, l.Max-g.value)
}

// arm returns where the rows act, from a body's centre of mass.
func (r *rowBuilder) arm(e jointEnd) vec.Vec3 { return r.b.frame.Position.Sub(e.Pose.Apply(e.Center)) }

func (r *rowBuilder) rate(g coordinate) float32 {
	if g.angular {
		return r.b.AngularVelocity.Sub(r.a.AngularVelocity).Dot(g.direction)
	}
	velocity := func(e jointEnd) vec.Vec3 { return e.Velocity.Add(e.AngularVelocity.Cross(r.arm(e))) }
	return velocity(r.b).Sub(velocity(r.a)).Dot(g.direction)
}

// inverseMassAlong estimates the speed that a unit of impulse gives one end. A pinned body turns about its anchor.
func (r *rowBuilder) inverseMassAlong(e jointEnd, g coordinate) float32 {
	if !g.angular || e.InverseMass == 0 {
		return e.InverseMass
	}
	local := e.Pose.Rotation.Unrotate(g.direction)
	inverse := e.InverseInertia.Apply(local).Dot(local)
	if isPinned(r.def) {
		inverse /= 1 + inverse*r.arm(e).Cross(g.direction).LenSq()/e.InverseMass
	}
	return inverse
}
