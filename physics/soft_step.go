package physics

import (
	"cmp"
	"slices"

	"github.com/entrain/entrain/internal/limits"
	"github.com/entrain/entrain/physics/internal/broadphase"
	"github.com/entrain/entrain/physics/internal/soft"
	"github.com/entrain/entrain/physics/internal/solver"
	"github.com/entrain/entrain/vec"
)

// softScratch is working memory, which means nothing between steps.
type softScratch struct {
	solver         soft.Solver
	problem        soft.Problem
	neighbourhoods []softNeighbourhood // for each awake soft body
	rigids         []BodyID            // sorted; parallel to problem.Rigids
	readyToSleep   []softSleepCandidate
	digest         digest
}

// softNeighbourhood is the rigid bodies and liquids that an awake soft body may interact with in a step.
type softNeighbourhood struct {
	entityBox
	pinned, near      []BodyID // sorted
	islandBody        BodyID   // a dynamic one among them, to which the others are linked; or 0
	nearMovingSurface bool     // one of them is a conveyor, or is kinematic and moves

	pins       []soft.Pin
	neighbours []soft.Neighbour
	frictions  []float32
	liquids    []soft.Liquid
}

// link puts all the dynamic bodies that a soft one may touch, or is pinned to, in one island.
func (ss *softSet) link(w *World) {
	ss.wakeDisturbed(w)
	ss.neighbourhoods, ss.rigids = ss.neighbourhoods[:0], ss.rigids[:0]
	dt := w.settings.timeStep
	for i := range ss.awake {
		b := &ss.awake[i]
		n := pushBack(&ss.neighbourhoods)
		n.pinned = n.pinned[:0]
		n.near = n.near[:0]
		n.liquids = n.liquids[:0]
		n.islandBody = 0
		n.nearMovingSurface = false
		for _, pin := range b.pins {
			n.pinned = append(n.pinned, pin.body)
		}
		slices.Sort(n.pinned)
		n.pinned = slices.Compact(n.pinned)

		box := b.sweptBounds(dt)
		box.Sweep(w.settings.gravity.Scale(float32(dt * dt)))
		n.entityBox = entityBox{softEntity(b.id), box}
		w.nearby = w.broadPhase.AppendSwept(w.nearby[:0], box, vec.Vec3{})
		for _, p := range w.nearby {
			s := &w.slots[p]
			switch _, pinned := slices.BinarySearch(n.pinned, s.id); {
			case !b.interactsWith(s.def):
			case s.def.Liquid != nil:
				n.linkBody(w, s)
				n.liquids = append(n.liquids, w.softLiquid(s.id))
			case !pinned || b.CollidePinned || s.motion == Static:
				n.near = append(n.near, s.id)
			}
		}
		first := len(ss.rigids)
		ss.rigids = append(append(ss.rigids, n.pinned...), n.near...)
		for _, id := range ss.rigids[first:] {
			n.linkBody(w, w.slotOrWorld(id))
		}
	}
	slices.Sort(ss.rigids)
	ss.rigids = slices.Compact(ss.rigids)
}

func (w *World) softLiquid(id BodyID) soft.Liquid {
	b, _ := w.lookup(id)
	l, bounds := b.def.Liquid, b.def.geometry.LocalBounds()
	return soft.Liquid{
		Pose: b.pose, Min: bounds.Min, Max: bounds.Max, Current: b.current(),
		Density: l.density(), Viscosity: l.Viscosity, Drag: cmp.Or(l.Drag, 1),
	}
}

func (n *softNeighbourhood) linkBody(w *World, s *slot) {
	n.nearMovingSurface = n.nearMovingSurface || s.def.surface.Moves
	switch {
	case s.motion == Kinematic:
		n.nearMovingSurface = n.nearMovingSurface || s.island == nil && w.awake[s.index].moving()
	case s.motion != Dynamic:
	case s.island != nil:
		w.wakeQueue = append(w.wakeQueue, s.island)
	case n.islandBody == 0:
		n.islandBody = s.id
	default:
		w.link(n.islandBody, s.id)
	}
}

// beforeSolve applies the last step's reactions to the rigid bodies as an estimate of this step's, so
// that their own contacts and joints can resist them.
func (ss *softSet) beforeSolve(w *World) {
	rigids := ss.problem.Rigids[:0]
	for _, id := range ss.rigids {
		s := w.slotOrWorld(id)
		r := pushBack(&rigids)
		*r = soft.Rigid{Shape: s.def.geometry, Surface: s.def.surface, Center: s.def.center, Supports: r.Supports[:0]}
		r.From, r.FromRemainder = s.pose, s.remainder
		r.To, r.ToRemainder = s.pose, s.remainder
		if !s.isAwakeDynamic() {
			continue
		}
		solving := &w.problem.Bodies[s.index]
		r.DeltaVelocity, r.DeltaAngularVelocity = solving.Velocity.Neg(), solving.AngularVelocity.Neg()
		r.InverseMass = s.def.applyLocks(vec.XYZ(1, 1, 1), LinearX).Scale(s.def.inverseMass)
		axes := vec.Diagonal(s.def.applyLocks(vec.XYZ(1, 1, 1), AngularX)).Mul(s.basis)
		r.InverseInertia = axes.Mul(s.def.inverseInertia).Mul(axes.Transpose())
		if i, found := ss.searchReactions(id); found {
			r.Force, r.Torque = ss.reactions[i].force, ss.reactions[i].torque
			solving.Force, solving.Torque = solving.Force.Add(r.Force), solving.Torque.Add(r.Torque)
			limitAcceleration(solving)
		}
	}
	ss.problem.Rigids = rigids
}

func (ss *softSet) afterSolve(w *World) {
	ss.reactions, ss.readyToSleep = ss.reactions[:0], ss.readyToSleep[:0]
	if len(ss.awake) == 0 {
		return
	}
	p := &ss.problem
	p.TickRate = w.settings.tickRate
	p.Gravity = w.settings.gravity
	p.Bound = limits.MaxCoordinate
	p.Bodies = p.Bodies[:0]
	for i, id := range ss.rigids {
		if b, r := w.awakeOrNil(id), &p.Rigids[i]; b != nil {
			r.To, r.ToRemainder = b.pose, b.remainder
			if w.slotOrWorld(id).isAwakeDynamic() {
				r.DeltaVelocity = r.DeltaVelocity.Add(b.velocity)
				r.DeltaAngularVelocity = r.DeltaAngularVelocity.Add(b.angularVelocity)
			}
		}
	}
	for i := range ss.awake {
		*pushBack(&p.Bodies) = ss.solverBody(w, &ss.awake[i], &ss.neighbourhoods[i])
		ss.awake[i].stepped = true
	}
	ss.findSupports(w)
	ss.solver.Step(p)
	for i, id := range ss.rigids {
		if r := &p.Rigids[i]; w.slotOrWorld(id).isAwakeDynamic() && (!isZero(r.Velocity) || !isZero(r.AngularVelocity) || !isZero(r.Force)) {
			ss.reactions = append(ss.reactions, softReaction{id, r.Force, r.Torque})
			b := w.awakeOrNil(id)
			from := b.pose
			b.applySoftReaction(r)
			w.keepOutOfStatic(b, from)
		}
	}
	ss.updateSleepTimers(w)
}

// supports reports whether soft bodies held a body up in the last step, with a
// force of at least some newtons, and not by a pin.
func (ss *softSet) supports(rigid *body, force float32) bool {
	if i, found := ss.searchReactions(rigid.id); !found || ss.reactions[i].force.Y <= force {
		return false
	}
	box := broadphase.Box(rigid.def.geometry.Bounds(rigid.pose))
	box.Grow(supportReach)
	near := false // the one that gave the reaction may have been removed
	for i := range ss.awake {
		b := &ss.awake[i]
		if slices.ContainsFunc(b.pins, func(p softPin) bool { return p.body == rigid.id }) {
			return false
		}
		near = near || b.interactsWith(rigid.def) && box.Overlaps(new(b.sweptBounds(0)))
	}
	return near
}

// findSupports tells the solver where its rigid bodies touch static and kinematic ones.
func (ss *softSet) findSupports(w *World) {
	const touching = 0.005 // m
	immovable := func(i int32) bool { return i == solver.Static || w.problem.Bodies[i].Kinematic }
	toForce := float32(solver.Substeps * w.settings.tickRate)
	for i := range w.problem.Contacts {
		c := &w.problem.Contacts[i]
		onB := immovable(c.A)
		if onB == immovable(c.B) {
			continue
		}
		index, normal := c.A, c.Normal.Neg()
		if onB {
			index, normal = c.B, c.Normal
		}
		rigid, found := slices.BinarySearch(ss.rigids, w.awake[index].id)
		for _, point := range c.Points[:c.Count] {
			if found && (point.Impulse > 0 || point.Separation < touching) {
				support := soft.Support{Arm: point.AnchorA, Normal: normal, Force: float32(point.Impulse * toForce), Friction: c.Friction}
				if onB {
					support.Arm = point.AnchorB
				}
				*pushBack(&ss.problem.Rigids[rigid].Supports) = support
			}
		}
	}
}

// solverBody describes a soft body to the solver.
func (ss *softSet) solverBody(w *World, b *softBody, n *softNeighbourhood) soft.Body {
	n.pins, n.neighbours, n.frictions = n.pins[:0], n.neighbours[:0], n.frictions[:0]
	for _, pin := range b.pins {
		rigid, _ := slices.BinarySearch(ss.rigids, pin.body)
		n.pins = append(n.pins, soft.Pin{Point: pin.point, Rigid: rigid, Anchor: pin.anchor})
	}
	for _, id := range n.near {
		d, first := w.slotOrWorld(id).def, len(n.frictions)
		for part := range max(1, len(d.geometry.Parts())) {
			friction := float32(-1)
			if d.partFilter(part).Collides(b.Filter) {
				friction = b.material.Mix(*d.partMaterial(part)).Friction
			}
			n.frictions = append(n.frictions, friction)
		}
		rigid, _ := slices.BinarySearch(ss.rigids, id)
		n.neighbours = append(n.neighbours, soft.Neighbour{Rigid: rigid, Friction: n.frictions[first:]})
	}
	return soft.Body{
		Model: b.model, Points: b.points, Mass: b.mass, Radius: b.radius, Damping: b.damping, Drag: b.drag,
		Pins: n.pins, Neighbours: n.neighbours, Liquids: n.liquids,
	}
}

// applySoftReaction applies what soft bodies did beyond the estimate of beforeSolve. No contact checks
// this move, so it is kept short.
func (b *body) applySoftReaction(r *soft.Rigid) {
	d := b.def
	shift := r.Shift.ClampLen(vec.Max(d.innerRadius, b.pose.Position.Sub(r.From.Position).Len()))
	if !isZero(r.AngularVelocity) && isUnit(r.Turn) {
		rotation := r.Turn.Mul(b.pose.Rotation).Unit()
		shift = shift.Add(b.pose.Rotation.Rotate(d.center).Sub(rotation.Rotate(d.center)))
		b.pose.Rotation = rotation
	}
	b.translate(shift)
	b.pose.Position = clampComponents(b.pose.Position, limits.MaxCoordinate)
	b.velocity = limitVector(b.velocity.Add(r.Velocity), limits.MaxSpeed)
	b.angularVelocity = limitVector(b.angularVelocity.Add(r.AngularVelocity), limits.MaxAngularSpeed)
}
