package physics

import (
	"cmp"
	"slices"

	"github.com/entrain/entrain/internal/limits"
	"github.com/entrain/entrain/physics/internal/soft"
	"github.com/entrain/entrain/physics/internal/solver"
	"github.com/entrain/entrain/vec"
)

// softScratch is working memory, which means nothing between steps.
type softScratch struct {
	solver    soft.Solver
	problem   soft.Problem
	companies []softCompany // for each awake soft body
	rigids    []BodyID      // sorted; for each of the problem's
	drowsy    []drowsySoft
	digest    digest
}

// softCompany is what an awake soft body has to do with in a step.
type softCompany struct {
	mover
	held, near []BodyID // sorted
	leader     BodyID   // a dynamic one among them, to which the others are linked; or 0
	stirred    bool     // one of them is kinematic, and moves

	pins       []soft.Pin
	neighbours []soft.Neighbour
	frictions  []float32
	pools      []soft.Pool
}

// link puts all the dynamic bodies that a soft one may touch, or is pinned to, in one island.
func (ss *softSet) link(w *World) {
	ss.wakeDisturbed(w)
	ss.companies, ss.rigids = ss.companies[:0], ss.rigids[:0]
	dt := w.settings.timeStep
	for i := range ss.awake {
		b, c := &ss.awake[i], grow(&ss.companies)
		c.held, c.near, c.pools, c.leader, c.stirred = c.held[:0], c.near[:0], c.pools[:0], 0, false
		for _, pin := range b.pins {
			c.held = append(c.held, pin.body)
		}
		slices.Sort(c.held)
		c.held = slices.Compact(c.held)

		box := b.reach(dt)
		box.Sweep(w.settings.gravity.Scale(float32(dt * dt)))
		c.mover = mover{softThing(b.id), box}
		w.nearby = w.index.AppendReached(w.nearby[:0], box, vec.Vec3{})
		for _, p := range w.nearby {
			s := &w.slots[p]
			switch _, held := slices.BinarySearch(c.held, s.id); {
			case !b.meets(s.def):
			case s.def.Liquid != nil:
				c.admit(w, s)
				c.pools = append(c.pools, w.softPool(s.id))
			case !held || b.CollidePinned || s.motion == Static:
				c.near = append(c.near, s.id)
			}
		}
		first := len(ss.rigids)
		ss.rigids = append(append(ss.rigids, c.held...), c.near...)
		for _, id := range ss.rigids[first:] {
			c.admit(w, w.slotOrWorld(id))
		}
	}
	slices.Sort(ss.rigids)
	ss.rigids = slices.Compact(ss.rigids)
}

func (w *World) softPool(id BodyID) soft.Pool {
	b, _ := w.lookup(id)
	l, bounds := b.def.Liquid, b.def.geometry.LocalBounds()
	return soft.Pool{
		Pose: b.pose, Min: bounds.Min, Max: bounds.Max, Current: b.current(),
		Density: l.density(), Viscosity: l.Viscosity, Drag: cmp.Or(l.Drag, 1),
	}
}

func (c *softCompany) admit(w *World, s *slot) {
	switch {
	case s.motion == Kinematic:
		c.stirred = c.stirred || s.island == nil && w.awake[s.index].moving()
	case s.motion != Dynamic:
	case s.island != nil:
		w.waking = append(w.waking, s.island)
	case c.leader == 0:
		c.leader = s.id
	default:
		w.link(c.leader, s.id)
	}
}

// beforeSolve has the rigid bodies expect the loads of the last step, so that
// their own contacts and joints can bear them.
func (ss *softSet) beforeSolve(w *World) {
	rigids := ss.problem.Rigids[:0]
	for _, id := range ss.rigids {
		s, r := w.slotOrWorld(id), grow(&rigids)
		*r = soft.Rigid{Shape: s.def.geometry, Center: s.def.center, From: s.pose, To: s.pose, Props: r.Props[:0]}
		if !s.yields() {
			continue
		}
		solving := &w.problem.Bodies[s.index]
		r.Gain, r.SpinGain = solving.Velocity.Neg(), solving.AngularVelocity.Neg()
		r.InverseMass = s.def.unlocked(vec.XYZ(1, 1, 1), LinearX).Scale(s.def.inverseMass)
		axes := vec.Diagonal(s.def.unlocked(vec.XYZ(1, 1, 1), AngularX)).Mul(s.basis)
		r.InverseInertia = axes.Mul(s.def.inverseInertia).Mul(axes.Transpose())
		if i, found := ss.searchLoads(id); found {
			r.Force, r.Torque = ss.loads[i].force, ss.loads[i].torque
			solving.Force, solving.Torque = solving.Force.Add(r.Force), solving.Torque.Add(r.Torque)
			tame(solving)
		}
	}
	ss.problem.Rigids = rigids
}

func (ss *softSet) afterSolve(w *World) {
	ss.loads, ss.drowsy = ss.loads[:0], ss.drowsy[:0]
	if len(ss.awake) == 0 {
		return
	}
	p := &ss.problem
	p.TickRate, p.Gravity, p.Bound, p.Bodies = w.settings.tickRate, w.settings.gravity, limits.MaxCoordinate, p.Bodies[:0]
	for i, id := range ss.rigids {
		if b, r := w.awakeOrNil(id), &p.Rigids[i]; b != nil {
			r.To = b.pose
			if w.slotOrWorld(id).yields() {
				r.Gain, r.SpinGain = r.Gain.Add(b.velocity), r.SpinGain.Add(b.spin)
			}
		}
	}
	for i := range ss.awake {
		*grow(&p.Bodies) = ss.load(w, &ss.awake[i], &ss.companies[i])
		ss.awake[i].stepped = true
	}
	ss.findProps(w)
	ss.solver.Step(p)
	for i, id := range ss.rigids {
		if r := &p.Rigids[i]; w.slotOrWorld(id).yields() && (!isZero(r.Velocity) || !isZero(r.Spin) || !isZero(r.Force)) {
			ss.loads = append(ss.loads, softLoad{id, r.Force, r.Torque})
			w.awakeOrNil(id).yieldTo(r)
		}
	}
	ss.noteStillness(w)
}

// bears reports whether soft bodies held a body up in the last step, with a
// force of at least some newtons, and not by a pin.
func (ss *softSet) bears(id BodyID, force float32) bool {
	if i, found := ss.searchLoads(id); !found || ss.loads[i].force.Y <= force {
		return false
	}
	return !slices.ContainsFunc(ss.awake, func(b softBody) bool {
		return slices.ContainsFunc(b.pins, func(p softPin) bool { return p.body == id })
	})
}

func (w *World) awakeOrNil(id BodyID) *body {
	if i, found := w.findAwake(id); found {
		return &w.awake[i]
	}
	return nil
}

// findProps tells the solver where its rigid bodies touch static and kinematic ones.
func (ss *softSet) findProps(w *World) {
	const touching = 0.005 // m
	immovable := func(i int32) bool { return i == solver.Static || w.problem.Bodies[i].Kinematic }
	toForce := float32(solver.Substeps * w.settings.tickRate)
	for i := range w.problem.Contacts {
		c := &w.problem.Contacts[i]
		onB := immovable(c.A)
		if onB == immovable(c.B) {
			continue
		}
		seat, normal := c.A, c.Normal.Neg()
		if onB {
			seat, normal = c.B, c.Normal
		}
		rigid, found := slices.BinarySearch(ss.rigids, w.awake[seat].id)
		for _, point := range c.Points[:c.Count] {
			if found && (point.Impulse > 0 || point.Separation < touching) {
				prop := soft.Prop{Arm: point.AnchorA, Normal: normal, Force: float32(point.Impulse * toForce), Friction: c.Friction}
				if onB {
					prop.Arm = point.AnchorB
				}
				*grow(&ss.problem.Rigids[rigid].Props) = prop
			}
		}
	}
}

// load describes a soft body to the solver.
func (ss *softSet) load(w *World, b *softBody, c *softCompany) soft.Body {
	c.pins, c.neighbours, c.frictions = c.pins[:0], c.neighbours[:0], c.frictions[:0]
	for _, pin := range b.pins {
		rigid, _ := slices.BinarySearch(ss.rigids, pin.body)
		c.pins = append(c.pins, soft.Pin{Point: pin.point, Rigid: rigid, Anchor: pin.anchor})
	}
	for _, id := range c.near {
		d, first := w.slotOrWorld(id).def, len(c.frictions)
		for part := range max(1, len(d.geometry.Parts())) {
			friction := float32(-1)
			if d.partFilter(part).Collides(b.Filter) {
				friction = b.material.Mix(*d.partMaterial(part)).Friction
			}
			c.frictions = append(c.frictions, friction)
		}
		rigid, _ := slices.BinarySearch(ss.rigids, id)
		c.neighbours = append(c.neighbours, soft.Neighbour{Rigid: rigid, Friction: c.frictions[first:]})
	}
	return soft.Body{
		Model: b.model, Points: b.points, Mass: b.mass, Radius: b.radius, Damping: b.damping, Drag: b.drag,
		Pins: c.pins, Neighbours: c.neighbours, Pools: c.pools,
	}
}

// yieldTo takes what soft bodies did beyond what was expected. No contact checks
// this move, so it is kept too short to pass through a wall.
func (b *body) yieldTo(r *soft.Rigid) {
	d := b.def
	shift := r.Shift.ClampLen(vec.Max(d.thinness, b.pose.Position.Sub(r.From.Position).Len()))
	if !isZero(r.Spin) && isUnit(r.Turn) {
		rotation := r.Turn.Mul(b.pose.Rotation).Unit()
		shift = shift.Add(b.pose.Rotation.Rotate(d.center).Sub(rotation.Rotate(d.center)))
		b.pose.Rotation = rotation
	}
	b.pose.Position = confine(b.pose.Position.Add(shift), limits.MaxCoordinate)
	b.velocity, b.spin = capped(b.velocity.Add(r.Velocity), limits.MaxSpeed), capped(b.spin.Add(r.Spin), limits.MaxAngularSpeed)
}
