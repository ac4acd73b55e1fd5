package engine

import (
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/vec"
)

const (
	skin         = 0.002 // m; the gap that a body keeps from what it slides along
	stepHeight   = 0.35  // m
	walkable     = 0.7   // the least cosine between up and the normal of ground
	closingSpeed = 1e-3  // m/s; a slower approach is rounding
	maxSlides    = 4     // in one move
)

type walker struct{}

func (walker) Info() Info {
	return Info{Version: ownVersion, Features: Collisions | FastBodies | Forces | Avatars | Liquids | AllShapes, Exact: true}
}

func (walker) NewStepper() Stepper { return &walkerStepper{} }

// walkerStepper moves one body at a time, through the world as it was at the start of the step.
type walkerStepper struct {
	step *physics.EngineStep
	body *physics.EngineBody
	up   vec.Vec3
	hits []physics.Hit
}

// move is a body's position and velocity part way through a step, and what it has hit.
type move struct {
	position, velocity vec.Vec3
	hits               [maxSlides + 2]physics.Hit
	count              int
	hitWall            bool
}

func (c *move) addHit(hit physics.Hit) {
	c.hits[c.count] = hit
	c.count++
}

func (m *walkerStepper) Advance(s *physics.EngineStep) {
	m.step, m.up = s, s.Gravity.Unit().Neg()
	for i := range s.Bodies {
		if b := &s.Bodies[i]; b.Motion == physics.Dynamic && !b.Asleep {
			m.body = b
			m.walk()
		}
	}
}

func (m *walkerStepper) walk() {
	b := m.body
	gain := m.unlocked(m.step.Gravity.AddScaled(b.Force, b.InverseMass).Scale(m.step.TimeStep))
	start := move{position: b.Pose.Position, velocity: b.Velocity.Add(gain)}
	grounded := m.snapToGround(&start, gain)
	end := m.slide(start)
	if grounded && end.hitWall && !b.Avatar && b.Locked&physics.LinearAxes == 0 { // an avatar finds its own stairs
		end = m.stepUp(start, end)
	}
	for _, hit := range end.hits[:end.count] {
		m.step.Contacts = append(m.step.Contacts, physics.EngineContact{A: hit.Body, B: b.ID, Point: hit.Point, Normal: hit.Normal})
	}
	b.Pose.Position, b.Velocity, b.AngularVelocity = end.position, end.velocity, vec.Vec3{}
}

// snapToGround keeps a body on the ground, unless it is moving away, and applies its friction.
// Gain is what the step has added to its velocity. It reports whether the body is grounded.
func (m *walkerStepper) snapToGround(c *move, gain vec.Vec3) bool {
	const leaving = 0.1 // m/s
	lowered := *c
	ground := m.sweep(&lowered, m.up.Scale(-3*skin), 0)
	if ground.Body == 0 || !m.isWalkable(ground, c.position) {
		return false
	}
	surfaceVelocity, normal, gravityGain := m.velocityAt(ground), ground.Normal, -gain.Dot(m.up)
	if normal.Dot(m.up) < walkable {
		normal = m.up
	}
	slip := c.velocity.Sub(surfaceVelocity)
	if gravityGain <= 0 || slip.Dot(normal) > leaving {
		return false
	}
	if !m.body.Avatar { // an avatar handles slopes and stopping itself
		slip = slip.AddScaled(m.up, gravityGain)
		slip = slip.Sub(slip.ClampLen(float32(m.body.Material.Friction * gravityGain)))
	}
	c.position = c.position.AddScaled(m.up, lowered.position.Sub(c.position).Dot(m.up))
	c.velocity = m.unlocked(slip.AddScaled(normal, -slip.Dot(normal)).Add(surfaceVelocity))
	c.addHit(ground)
	return true
}

// slide moves for a step, and slides along whatever it hits.
func (m *walkerStepper) slide(c move) move {
	var last vec.Vec3 // the normal of the surface before
	for left, slides := m.step.TimeStep, 0; slides < maxSlides && left > 0; slides++ {
		hit := m.sweep(&c, c.velocity.Scale(left), left)
		if hit.Body == 0 {
			break
		}
		c.addHit(hit)
		c.hitWall = c.hitWall || hit.Normal.Dot(m.up) < walkable
		surfaceVelocity := m.velocityAt(hit)
		relative := c.velocity.Sub(surfaceVelocity)
		along := relative.AddScaled(hit.Normal, -relative.Dot(hit.Normal))
		if crease := last.Cross(hit.Normal).Unit(); along.Dot(last) < -closingSpeed {
			along = crease.Scale(relative.Dot(crease))
		}
		c.velocity = m.unlocked(along.Add(surfaceVelocity))
		last = hit.Normal
		left = float32(left * (1 - hit.Fraction))
	}
	return c
}

// stepUp tries a move again from higher up, and prefers that if it gets further and lands on ground.
func (m *walkerStepper) stepUp(start, plain move) move {
	over := start
	m.sweep(&over, m.up.Scale(stepHeight), 0)
	rise := over.position.Sub(start.position)
	over = m.slide(over)
	landing := m.sweep(&over, rise.AddScaled(m.up, 3*skin).Neg(), 0)
	progress := func(c *move) float32 { return m.horizontal(c.position.Sub(start.position)).Dot(start.velocity) }
	if landing.Body == 0 || !m.isWalkable(landing, start.position) || progress(&over) <= progress(&plain) {
		return plain
	}
	over.addHit(landing)
	return over
}

// isWalkable reports whether a hit is on ground, or on the edge of some that is within a step of the feet of the body at a position.
func (m *walkerStepper) isWalkable(hit physics.Hit, position vec.Vec3) bool {
	const inset = 0.02 // m
	if hit.Normal.Dot(m.up) >= walkable {
		return true
	}
	low, high := m.body.Shape.Bounds()
	up := m.body.Pose.Rotation.Unrotate(m.up)
	feet := low.Mul(up).Min(high.Mul(up)).Dot(vec.XYZ(1, 1, 1))
	if hit.Point.Sub(position).Dot(m.up)-feet > stepHeight+skin {
		return false
	}
	above := hit.Point.AddScaled(m.horizontal(hit.Normal).Unit(), -inset).AddScaled(m.up, 2*inset)
	top, _ := m.step.World.CastRay(above, m.up.Scale(-4*inset), m.query())
	return top.Normal.Dot(m.up) >= walkable
}

// sweep moves as far as it can along a translation that takes some seconds, and
// returns what stopped it. It ignores what it is not approaching, so a body can leave an overlap.
func (m *walkerStepper) sweep(c *move, translation vec.Vec3, seconds float32) physics.Hit {
	m.hits = m.hits[:0]
	if !m.body.Sensor {
		// A cast fails only past the world's limits, where nothing is in the way.
		pose := vec.Pose{Position: c.position, Rotation: m.body.Pose.Rotation}
		m.hits, _ = m.step.World.AppendShapeHits(m.hits, m.body.Shape, pose, translation, m.query())
	}
	for _, hit := range m.hits {
		if translation.AddScaled(m.velocityAt(hit), -seconds).Dot(hit.Normal) < float32(-closingSpeed*seconds) {
			c.position = c.position.AddScaled(translation, hit.Fraction).AddScaled(m.unlocked(hit.Normal), skin)
			return hit
		}
	}
	c.position = c.position.Add(translation)
	return physics.Hit{}
}

func (m *walkerStepper) query() physics.Query {
	return physics.Query{Filter: m.body.Filter, Ignore: m.body.ID}
}

// velocityAt returns the velocity of what was hit. A kinematic body carries and pushes; a dynamic one counts only when it moves away.
func (m *walkerStepper) velocityAt(hit physics.Hit) vec.Vec3 {
	other, _ := m.step.World.Body(hit.Body)
	if other.Motion == physics.Dynamic {
		return hit.Normal.Scale(vec.Min(other.Velocity.Dot(hit.Normal), 0))
	}
	return other.Velocity.Add(other.AngularVelocity.Cross(hit.Point.Sub(other.Center)))
}

func (m *walkerStepper) horizontal(v vec.Vec3) vec.Vec3 { return v.AddScaled(m.up, -v.Dot(m.up)) }

// unlocked zeroes the components on locked axes.
func (m *walkerStepper) unlocked(v vec.Vec3) vec.Vec3 {
	open := ^m.body.Locked
	return v.Mul(vec.XYZ(float32(open&1), float32(open>>1&1), float32(open>>2&1)))
}
