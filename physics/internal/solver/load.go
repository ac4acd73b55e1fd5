package solver

import (
	"github.com/entrain/entrain/physics/internal/workers"
	"github.com/entrain/entrain/vec"
)

// A soft contact sags by its load, over its effective mass, over its stiffness. This file estimates the
// loads, and asks for the substeps that keep the sag small. It goes by which body rests on which, and
// not by the last step's impulses: those come a step too late for an impact, and would make the choice
// flicker.

// loads is the working memory of the estimate.
type loads struct {
	stiffnesses stiffnesses
	extremes    []extremes // by worker
	bodies      []bodyLoad
	supports    []support
	ready       []int32 // bodies whose loads are complete, and not yet passed on
}

// extremes are those of the dynamic bodies of a problem.
type extremes struct {
	weight, inverseMass, gyrationSq                float32 // the greatest
	leastInverseMass, innerRadius, leastGyrationSq float32 // the least
}

// bodyLoad is what a body passes on to its supports. A body's weight is the force on it, from gravity
// and all else. Its column is the heaviest run of bodies that each rest on the next, ending with itself.
type bodyLoad struct {
	down        vec.Vec3 // the direction of its weight, or zero
	inverseMass float32
	innerRadius float32
	gyrationSq  float32
	jointed     bool

	weight   float32 // N
	heaviest float32 // the greatest weight of a body that it bears, or of its cargo together
	above    float32 // the weight of the rest of its column
	sag      float32 // of the contacts in that column together, times the stiffness, in m/s²

	// Its cargo are the much heavier or much narrower bodies that rest on it, as on a pallet. Its burden
	// is the mass that they put on it over its own. It counts in whole burdenUnits, so that the order of the
	// sum changes nothing.
	cargo  int32
	burden int64

	waiting      int32 // bodies that rest on it, and have not passed on their loads
	firstSupport int32 // or -1
}

// support is a contact, as seen by the body that rests on it.
type support struct {
	lower int32   // Static for any body that is not dynamic
	next  int32   // of the same body, or -1
	gap   float32 // the least separation, in metres
}

func (b *Body) acceleration(gravity vec.Vec3) vec.Vec3 {
	return clampFinite(gravity.Scale(b.GravityScale).AddScaled(b.Force, b.InverseMass))
}

const burdenUnit = 1.0 / 64

// gyrationSq returns a measure of a body's width: about a third of the square of its radius of gyration.
// It is 0 for a body that cannot turn.
func (b *Body) gyrationSq() float32 {
	m := &b.InverseInertia
	return float32(b.InverseMass * reciprocal(m.X.X+m.Y.Y+m.Z.Z))
}

// isSmall reports whether a body is too small for ordinary contacts to be trusted with a column of its like.
func (l *loads) isSmall(innerRadius float32) bool {
	return float32(innerRadius*l.stiffnesses[0]) < smallRadius*ordinaryStiffness
}

// isSlowRate reports whether ordinary contacts are softer than at 60 steps a second.
func (l *loads) isSlowRate() bool { return l.stiffnesses[0] < ordinaryStiffness }

// findExtremes bounds the sag in a worker's range of bodies.
func (v *Solver) findExtremes(part workers.Part) {
	p := v.problem
	e := extremes{leastInverseMass: huge, innerRadius: huge, leastGyrationSq: huge}
	var weightSq float32
	for i, end := part.Span(len(p.Bodies)); i < end; i++ {
		b := &p.Bodies[i]
		if b.Kinematic || b.InverseMass == 0 {
			continue
		}
		weightSq = vec.Max(weightSq, p.Gravity.Scale(float32(b.GravityScale/b.InverseMass)).Add(b.Force).LenSq())
		e.inverseMass = vec.Max(e.inverseMass, b.InverseMass)
		e.leastInverseMass = vec.Min(e.leastInverseMass, b.InverseMass)
		e.innerRadius = vec.Min(e.innerRadius, b.InnerRadius)
		if size := b.gyrationSq(); size > 0 {
			e.gyrationSq = vec.Max(e.gyrationSq, size)
			e.leastGyrationSq = vec.Min(e.leastGyrationSq, size)
		}
	}
	e.weight = vec.Sqrt(weightSq)
	v.loads.extremes[part.Index] = e
}

// contactsMaySag reports false only if no contact would ask for more substeps or passes.
func (v *Solver) contactsMaySag() bool {
	l := &v.loads
	parts := v.Pool.Parts(len(v.problem.Bodies), keyGrain)
	l.extremes = resize(l.extremes, parts)
	v.stage.Run(v.Pool, parts, v, (*Solver).findExtremes)
	all := l.extremes[0]
	for _, e := range l.extremes[1:] {
		all = extremes{
			max(all.weight, e.weight), max(all.inverseMass, e.inverseMass), max(all.gyrationSq, e.gyrationSq),
			min(all.leastInverseMass, e.leastInverseMass), min(all.innerRadius, e.innerRadius), min(all.leastGyrationSq, e.leastGyrationSq),
		}
	}
	const bothBodies, rounding = 2, 1.01
	isStiff := float32(all.weight*all.inverseMass) < float32(l.stiffnesses[0]*(maxSag/bothBodies/rounding))
	return l.isSlowRate() || l.isSmall(all.innerRadius) || !isStiff || all.inverseMass > cargoRatio*all.leastInverseMass ||
		all.gyrationSq > wideRatioSq*all.leastGyrationSq
}

// requireStiffContacts asks for the substeps and passes that the contacts' loads need.
func (v *Solver) requireStiffContacts() {
	p, l := v.problem, &v.loads
	if len(p.Contacts) == 0 {
		return
	}
	l.stiffnesses.set(p.TimeStep)
	if !v.contactsMaySag() {
		return
	}
	l.findSupports(p)

	// Loads pass downward in topological order. Only maxima and integer sums are taken, so the order changes no bit.
	l.ready = l.ready[:0]
	for i := range l.bodies {
		if l.bodies[i].waiting == 0 {
			l.ready = append(l.ready, int32(i))
		}
	}
	for next := 0; next < len(l.ready); next++ {
		l.passOn(&l.bodies[l.ready[next]])
	}

	// Bodies that rest on each other in a ring have only the loads from outside it.
	for i := range l.bodies {
		upper := &l.bodies[i]
		v.refinement.requireEffort(p, int32(i), makeEffort(0, passesFor(upper.cargoBurden())))
		for k := upper.firstSupport; k >= 0; k = l.supports[k].next {
			lower := l.supports[k].lower
			level := l.stiffnesses.levelFor(l.stiffnessNeeded(upper, lower))
			v.refinement.require(p, int32(i), level)
			v.refinement.require(p, lower, level)
		}
	}
}

func (l *loads) findSupports(p *Problem) {
	l.bodies = resize(l.bodies, len(p.Bodies))
	for i := range p.Bodies {
		b, load := &p.Bodies[i], &l.bodies[i]
		*load = bodyLoad{firstSupport: -1}
		if b.Kinematic || b.InverseMass == 0 {
			continue
		}
		acceleration := b.acceleration(p.Gravity)
		size := acceleration.Len()
		load.down = acceleration.Scale(reciprocal(size))
		load.inverseMass = b.InverseMass
		load.innerRadius = b.InnerRadius
		load.gyrationSq = b.gyrationSq()
		load.weight = float32(size / b.InverseMass)
		load.heaviest = load.weight
	}
	for i := range p.Joints {
		for _, body := range [2]int32{p.Joints[i].A, p.Joints[i].B} {
			if body != Static {
				l.bodies[body].jointed = true
			}
		}
	}
	l.supports = l.supports[:0]
	for i := range p.Contacts {
		c := &p.Contacts[i]
		if c.B != Static && l.bodies[c.B].down.Dot(c.Normal) < -minSupportCosine {
			l.addSupport(c.B, c.A, c.leastSeparation())
		}
		if c.A != Static && l.bodies[c.A].down.Dot(c.Normal) > minSupportCosine {
			l.addSupport(c.A, c.B, c.leastSeparation())
		}
	}
}

func (c *Contact) leastSeparation() float32 {
	least := c.Points[0].Separation
	for i := int32(1); i < c.Count; i++ {
		least = min(least, c.Points[i].Separation)
	}
	return least
}

func (l *loads) addSupport(upper, lower int32, gap float32) {
	if lower == Static || l.bodies[lower].inverseMass == 0 {
		lower = Static
	}
	if last := l.bodies[upper].firstSupport; last >= 0 && l.supports[last].lower == lower {
		l.supports[last].gap = vec.Min(l.supports[last].gap, gap)
		return // another manifold of the same pair
	}
	if lower != Static {
		l.bodies[lower].waiting++
	}
	l.supports = append(l.supports, support{lower, l.bodies[upper].firstSupport, gap})
	l.bodies[upper].firstSupport = int32(len(l.supports) - 1)
}

// passOn adds a body's load to the dynamic bodies that it rests on.
func (l *loads) passOn(upper *bodyLoad) {
	burden := int64(-1) // until it is needed
	for k := upper.firstSupport; k >= 0; k = l.supports[k].next {
		index := l.supports[k].lower
		if index == Static {
			continue
		}
		lower := &l.bodies[index]
		lower.heaviest = max(lower.heaviest, upper.heaviest)
		if lower.jointed { // its joints spread the load and steady it, so a column ends there
			lower.above = max(lower.above, upper.heaviest)
		} else {
			lower.above = max(lower.above, upper.above+upper.weight)
			lower.sag = max(lower.sag, upper.columnSag(upper.inverseMass+lower.inverseMass))
		}
		if upper.isCargoOf(lower) {
			if burden < 0 {
				burden = l.burdenOf(upper)
			}
			lower.cargo++
			lower.burden += burden
		}
		lower.waiting--
		if lower.waiting == 0 {
			lower.heaviest = max(lower.heaviest, float32(lower.cargoBurden()*lower.weight))
			l.ready = append(l.ready, index)
		}
	}
}

// burdenOf returns the mass of a body's column over that of its supports together, in units of burdenUnit.
// It is 0 if one of them is immovable. What lies beyond a thin support does not count.
func (l *loads) burdenOf(upper *bodyLoad) int64 {
	reach := float32(huge)
	for k := upper.firstSupport; k >= 0; k = l.supports[k].next {
		if s := &l.supports[k]; s.lower != Static {
			reach = vec.Min(reach, s.gap+l.bodies[s.lower].innerRadius)
		}
	}
	var supportMass float32
	for k := upper.firstSupport; k >= 0; k = l.supports[k].next {
		lower := l.supports[k].lower
		if l.supports[k].gap > reach {
			continue
		}
		if lower == Static {
			return 0
		}
		supportMass += reciprocal(l.bodies[lower].inverseMass)
	}
	column := 1 + float32(upper.above*reciprocal(upper.weight))
	burden := float32(column * reciprocal(float32(supportMass*upper.inverseMass)))
	const most = 1e6
	return int64(vec.Min(finiteOrZero(burden), most) / burdenUnit)
}

// cargoBurden returns a body's burden, or 0 if it bears only one column.
func (b *bodyLoad) cargoBurden() float32 {
	if b.cargo < 2 {
		return 0
	}
	return float32(float32(b.burden) * burdenUnit)
}

func (b *bodyLoad) isCargoOf(lower *bodyLoad) bool {
	return lower.inverseMass > cargoRatio*b.inverseMass || b.gyrationSq > 0 && lower.gyrationSq > wideRatioSq*b.gyrationSq
}

// columnSag returns the sag of a body's column down to a contact under it, times the stiffness.
func (b *bodyLoad) columnSag(inverseMass float32) float32 {
	return b.sag + float32(max(b.above+b.weight, b.heaviest)*inverseMass)
}

// stiffnessNeeded returns the stiffness per unit of mass that a support needs, in 1/s².
func (l *loads) stiffnessNeeded(upper *bodyLoad, lower int32) float32 {
	inverseMass := float32(upper.inverseMass / (staticFactor * staticFactor))
	radius := upper.innerRadius
	if lower != Static {
		inverseMass = upper.inverseMass + l.bodies[lower].inverseMass
		radius = min(radius, l.bodies[lower].innerRadius)
	}
	stiffness := float32(upper.heaviest * inverseMass / maxSag)
	if l.isSmall(radius) {
		if lower == Static {
			inverseMass = float32(inverseMass * cornerSagRatio)
		}
		stiffness = max(stiffness, float32(upper.columnSag(inverseMass)/(maxColumnSag*radius)))
	}
	if l.isSlowRate() {
		stiffness = max(stiffness, min(float32(upper.columnSag(inverseMass)/maxSlowColumnSag), ordinaryStiffness))
	}
	return stiffness
}
