package solver

import (
	"github.com/entrain/entrain/physics/internal/sparse"
	"github.com/entrain/entrain/vec"
)

// directSolver solves all the joints of an articulation at once, in place of one pass of iteration.
//
// Its system has six unknowns for each body, and one for each row of each joint:
//
//	[ 1   Jᵀ ] [ change of velocity ]   [ known impulses ]
//	[ J   -C ] [ -change of impulse ] = [ -speed error   ]
//
// Velocities are scaled so that the mass matrix is 1, and C is a small compliance. Bodies are eliminated
// from the leaves inward, so a tree takes linear time (Baraff 1996).
type directSolver struct {
	bodies []directBody
	joints []directJoint
	rows   []directRow
	rules  []row
	closed bool    // it has a loop, perhaps through its anchors
	length float32 // the sum of its joints' spans, in metres

	linearCompliance, angularCompliance float32

	matrix sparse.Matrix
	x      []float64
}

type directJoint struct {
	scalarJoint
	bodies           [2]int32 // indices in directSolver.bodies, or none
	firstRow, endRow int32
	arms             [2]float32 // metres from each body's centre of mass
	// A rope, rod or spring has three rows for its geometric stiffness, after its locks and rules.
	isTether bool
	tether   [3]row
	// tetherMass is the geometric stiffness as a mass, in kg.
	tetherMass float32
}

// build lays the system out, and marks the joints that it takes. It leaves loops to iteration if they
// would make the factors too dense.
func (d *directSolver) build(s *step, as *articulations, a *articulation, keys []planKey, taken []bool) {
	d.closed = a.closed
	d.length = a.length
	d.listJoints(s, as, a, keys, true)
	size := d.layOut(s)
	if !d.matrix.Analyze(maxFactorsPerRow * size) {
		d.listJoints(s, as, a, keys, false)
		size = d.layOut(s)
		d.matrix.Analyze(maxFactorsPerRow * size) // a tree has fewer
	}
	d.x = resize(d.x, size)
	for i := range d.joints {
		taken[d.joints[i].item.index] = true
	}
}

// listJoints lists bodies and joints from the leaves inward.
func (d *directSolver) listJoints(s *step, as *articulations, a *articulation, keys []planKey, withLoops bool) {
	d.bodies = d.bodies[:0]
	for i := a.endLink - 1; i >= a.firstLink; i-- {
		d.bodies = append(d.bodies, directBody{slot: as.links[i].slot})
	}
	d.joints = d.joints[:0]
	for i := a.endJoint - 1; i >= a.firstJoint; i-- {
		index := as.joints[i]
		j := directJoint{bodies: [2]int32{none, none}, isTether: s.joints[index].Settings.tether() != nil}
		j.item = keys[index].kernelItem
		isInTree := false
		for side, slot := range j.item.outs() {
			if !s.isSink(slot) {
				j.bodies[side] = a.endLink - 1 - as.linkOf[slot]
				isInTree = isInTree || as.links[as.linkOf[slot]].joint == index
			}
		}
		if isInTree || withLoops {
			d.joints = append(d.joints, j)
		}
	}
}

// layOut numbers the unknowns, with each joint just after the first of its bodies, and returns how many there are.
func (d *directSolver) layOut(s *step) int {
	rules := 0
	for i := range d.joints {
		rules += len(s.joints[d.joints[i].item.index].Settings.Rules)
	}
	d.rules = resize(d.rules, rules)
	d.rows = d.rows[:0]
	free, next := d.rules, 0
	var size int32
	for b := range int32(len(d.bodies)) {
		d.bodies[b].unknown = size
		size += 6
		for ; next < len(d.joints) && (d.joints[next].bodies[0] == b || d.joints[next].bodies[1] == b); next++ {
			j := &d.joints[next]
			settings := s.joints[j.item.index].Settings
			j.rules = free[:len(settings.Rules)]
			free = free[len(settings.Rules):]
			size = d.addRows(j, settings.Locked.count(), size)
		}
	}
	d.matrix.Reset(int(size))
	for i := range d.joints {
		j := &d.joints[i]
		for _, r := range d.rowsOf(j) {
			for _, b := range j.bodies {
				for axis := int32(0); b != none && axis < 6; axis++ {
					d.matrix.Add(r.unknown, d.bodies[b].unknown+axis)
				}
			}
		}
	}
	return int(size)
}

// addRows numbers a joint's rows from unknown on, and returns the next number.
func (d *directSolver) addRows(j *directJoint, locks int, unknown int32) int32 {
	add := func(r *row) {
		d.rows = append(d.rows, directRow{row: r, unknown: unknown})
		unknown++
	}
	j.firstRow = int32(len(d.rows))
	for i := range locks {
		add(&j.locks.rows[i])
	}
	for i := range j.rules {
		add(&j.rules[i])
	}
	for i := 0; j.isTether && i < len(j.tether); i++ {
		add(&j.tether[i])
	}
	j.endRow = int32(len(d.rows))
	return unknown
}

func (d *directSolver) rowsOf(j *directJoint) []directRow { return d.rows[j.firstRow:j.endRow] }

func (d *directSolver) prepare(s *step) {
	var mass, inertia float32
	length := d.length
	for i := range d.bodies {
		b := &d.bodies[i]
		start := &s.starts[b.slot]
		b.before = velocity{linear: start.linear, angular: start.angular}
		b.beginSubstep()
		mass += reciprocal(s.bodies[b.slot].InverseMass)
		inertia += start.inverse.angular.leastInverse()
	}
	for i := range d.joints {
		j := &d.joints[i]
		from := &s.joints[j.item.index]
		if from.Settings.IsPointConstraint() {
			from.FrameA, from.FrameB = vec.Identity(), vec.Identity()
		}
		j.prepare(s)
		j.arms = [2]float32{from.AnchorA.Add(from.Gap).Len(), from.AnchorB.Len()}
		if j.isTether {
			j.arms[0] = from.AnchorA.Len()
		}
		length += from.Gap.Len()
	}
	compliance := float32(s.jointSoftness.impulseScale / s.jointSoftness.massScale)
	compliance = float32(compliance / pick(d.closed, closedStiffness, openStiffness))
	d.linearCompliance = float32(compliance * reciprocal(mass))
	d.angularCompliance = float32(compliance * reciprocal(inertia+float32(mass*length*length)))
}

// endSubstep notes the velocities that the next substep starts from.
func (d *directSolver) endSubstep(s *step) {
	for i := range d.bodies {
		d.bodies[i].before = s.velocities[d.bodies[i].slot]
	}
}

// warmStart corrects beginSubstep, which also repeated what geometric stiffness did.
func (d *directSolver) warmStart(s *step) {
	for i := range d.joints {
		d.joints[i].warmStart(s)
	}
	for i := range d.bodies {
		b := &d.bodies[i]
		s.velocities[b.slot].sub(&b.stiffnessDelta)
		b.beginSubstep()
	}
}

func (d *directSolver) solveWithBias(s *step) {
	for i := range d.joints {
		d.joints[i].tether = [3]row{}
		d.joints[i].tetherMass = 0
	}
	d.solve(s, true)
}

func (d *directSolver) relax(s *step) {
	for i := range d.joints {
		d.joints[i].beginRelax(s)
	}
	d.solve(s, false)
	for i := range d.joints {
		d.joints[i].endRelax(s)
	}
}

func (d *directSolver) finish(s *step) {
	for i := range d.joints {
		d.joints[i].finish(s)
	}
}

// solve is an active set method. It solves again while limits and drives start or stop acting, or the
// tension turns out far above what the geometric stiffness allowed for.
func (d *directSolver) solve(s *step, useBias bool) {
	for i := range d.joints {
		d.beginRows(s, &d.joints[i], useBias)
	}
	d.raiseStiffness(s, 1)
	for attempt := 1; ; attempt++ {
		d.fill(s)
		d.matrix.Factor()
		d.matrix.Solve(d.x)
		if !d.readSolution(s) {
			return
		}
		if attempt == maxDirectSolves {
			break
		}
		changed := d.raiseStiffness(s, stiffnessMargin)
		for i := range d.joints {
			// The last attempts only take rows out, so that they cannot cycle.
			changed = d.updateActiveSet(s, &d.joints[i], useBias, attempt < maxDirectSolves*3/4) || changed
		}
		if !changed {
			break
		}
	}
	d.apply(s)
}

// fill sets the matrix and the right-hand side.
func (d *directSolver) fill(s *step) {
	for i := range d.bodies {
		b := &d.bodies[i]
		b.setScale(&s.starts[b.slot].inverse)
		for axis, x := range b.scaled(vec.Vec3{}, b.stiffnessError(&s.velocities[b.slot])) {
			d.x[int(b.unknown)+axis] = x
			d.matrix.Diagonal[int(b.unknown)+axis] = 1
		}
	}
	values := d.matrix.Values
	for i := range d.joints {
		j := &d.joints[i]
		rows := d.rowsOf(j)
		for n := range rows {
			values = d.fillRow(s, j, &rows[n], values)
		}
	}
}

// fillRow sets a row's values, which are the first of those given, and returns the rest.
func (d *directSolver) fillRow(s *step, j *directJoint, r *directRow, values []float64) []float64 {
	var invMass float64
	for side, index := range j.bodies {
		if index == none {
			continue
		}
		b := &d.bodies[index]
		linear, lever := r.linear, r.leverB
		if side == 0 {
			linear, lever = linear.Neg(), r.leverA.Neg()
		}
		for axis, x := range b.scaled(linear, lever) {
			if r.active {
				values[axis] = x
				invMass += float64(x * x)
			} else {
				values[axis] = 0
				d.x[int(b.unknown)+axis] += float64(x * float64(r.next-r.impulse))
			}
		}
		values = values[6:]
	}
	d.x[r.unknown] = 0
	d.matrix.Diagonal[r.unknown] = -1
	if invMass > tiny {
		rate := r.rate(&s.velocities[j.item.a], &s.velocities[j.item.b])
		d.x[r.unknown] = -float64(r.speedError(rate, r.impulse))
		d.matrix.Diagonal[r.unknown] = -max(float64(r.compliance), float64(leastCompliance*invMass))
	}
	return values
}

// readSolution sets the next velocities and impulses, and reports whether all are within bounds. Only masses beyond
// the precision of the factors make it fail.
func (d *directSolver) readSolution(s *step) bool {
	for _, x := range d.x {
		if !(x > -maxImpulse && x < maxImpulse) {
			return false
		}
	}
	for i := range d.bodies {
		b := &d.bodies[i]
		b.next = b.unscaled(d.x[b.unknown:])
		b.next.add(&s.velocities[b.slot])
	}
	for i := range d.rows {
		if r := &d.rows[i]; r.active {
			r.next = vec.Clamp(r.impulse-float32(d.x[r.unknown]), -maxImpulse, maxImpulse)
		}
	}
	return true
}

// nextRate returns a row's rate at the next velocities.
func (d *directSolver) nextRate(s *step, j *directJoint, r *directRow) float32 {
	a, b := &s.velocities[j.item.a], &s.velocities[j.item.b]
	if j.bodies[0] != none {
		a = &d.bodies[j.bodies[0]].next
	}
	if j.bodies[1] != none {
		b = &d.bodies[j.bodies[1]].next
	}
	return r.rate(a, b)
}

// apply takes the solution. What the joints' own impulses do not explain is the work of geometric stiffness.
func (d *directSolver) apply(s *step) {
	for i := range d.joints {
		j := &d.joints[i]
		var sum jacobian
		for n, r := range d.rowsOf(j) {
			if n < j.locks.count+len(j.rules) {
				sum.addScaled(&r.jacobian, r.next-r.impulse)
			}
			r.impulse = r.next
		}
		j.applyImpulse(&s.velocities[j.item.outA], &s.velocities[j.item.outB], &sum)
	}
	for i := range d.bodies {
		b := &d.bodies[i]
		b.stiffnessDelta.add(&b.next)
		b.stiffnessDelta.sub(&s.velocities[b.slot])
		b.stiffnessImpulse = b.target.Sub(b.next.angular).Scale(b.addedInertia)
		s.velocities[b.slot] = b.next
	}
}

// outs returns the slots that a joint writes.
func (k *kernelItem) outs() [2]int32 { return [2]int32{k.outA, k.outB} }
