package match

import (
	"errors"
	"fmt"
	"slices"

	"github.com/entrain/entrain/internal/limits"
	"github.com/entrain/entrain/manager"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/vec"
)

const (
	maxHeldSpeed = 30 // m/s, of a body that is dragged or thrown
	// grabResponse is the rate at which a grab corrects velocity, in 1/s. Half the tick rate is used if that is less.
	grabResponse       = 30
	grabApproach       = 0.3 // the rate at which it corrects position, as a fraction of the response
	grabAngularDamping = 0.2 // the rate at which it damps angular velocity, likewise
)

// hold is a body that a player has grabbed (a mouse joint) or is flying (noclip). A body has at most one hold, and a
// player one of each sort.
type hold struct {
	Body   physics.BodyID
	Player uint16
	// Flying means that the body has been made a kinematic sensor. Otherwise it is grabbed.
	Flying   bool
	Anchor   vec.Vec3 // the grabbed point, in the body's frame
	Target   vec.Vec3 // where that is pulled to
	Strength float32  // a grab's maximum force in N; for a flight, landsClear or 0
}

// landsClear marks a flight that must not end inside anything, even if its player leaves.
const landsClear = 1

// Holder returns the player who has grabbed a body or flies it, or 0.
func (m *Match) Holder(body physics.BodyID) uint16 { return m.holdOn(body).Player }

func (m *Match) holdOn(body physics.BodyID) hold {
	if i := slices.IndexFunc(m.holds, func(h hold) bool { return h.Body == body }); i >= 0 {
		return m.holds[i]
	}
	return hold{}
}

func (m *Match) startHold(cmd *Command, def *physics.BodyDef) error {
	w, r := m.world, &cmd.Request
	old, flying := m.holdOn(r.Body), r.Action == manager.Fly
	switch {
	case !m.present(cmd.Player):
		return fmt.Errorf("only a player can %s a body", r.Action)
	case old.Player != 0 && old.Player != cmd.Player:
		holder, _ := m.Player(old.Player)
		return fmt.Errorf("%q is holding the body", holder.Name)
	case flying && r.Vector.Len() > limits.MaxDriveSpeed:
		return fmt.Errorf("a body flies at up to %d m/s", limits.MaxDriveSpeed)
	case flying && old.Flying:
		return w.SetVelocity(r.Body, r.Vector)
	case def.Motion != physics.Dynamic || def.Sensor:
		return errors.New("only a solid, dynamic body can be moved that way")
	}
	if err := checkWithin(r.At, def); err != nil {
		return err
	}
	m.beforeEdit(r.Body)
	h := hold{Body: r.Body, Player: cmd.Player, Flying: flying}
	if flying {
		err := w.Edit(r.Body, func(d *physics.BodyDef) {
			d.Motion = physics.Kinematic
			d.Sensor = true
			d.Velocity = r.Vector
			d.AngularVelocity = vec.Vec3{}
		})
		if err != nil {
			return err
		}
		if cmd.CheckSpace {
			h.Strength = landsClear
		}
	} else {
		body, _ := w.Body(r.Body)
		h.Anchor = body.Rotation.Unrotate(body.Center.Sub(body.Position))
		if r.At != nil {
			h.Anchor = *r.At
		}
		h.Target = body.Pose().Apply(h.Anchor)
		h.Strength = cmd.Limit
	}
	m.endHolds(func(other hold) bool {
		return other.Body == h.Body || other.Player == h.Player && other.Flying == flying
	})
	m.holds = with(m.holds, h)
	return nil
}

func (m *Match) drag(cmd *Command) error {
	i := slices.IndexFunc(m.holds, func(h hold) bool { return h.Player == cmd.Player && !h.Flying })
	if i < 0 {
		return errors.New("you have grabbed nothing")
	}
	m.holds = slices.Clone(m.holds)
	m.holds[i].Target = cmd.Request.Position
	cmd.Request.Body = m.holds[i].Body
	return nil
}

// release lets a body go. A throw past the quota is weakened, since a refusal would leave the body held.
func (m *Match) release(cmd *Command) error {
	r := &cmd.Request
	if cmd.Player == 0 || m.Holder(r.Body) != cmd.Player {
		return errors.New("you are not holding the body")
	}
	m.endHolds(func(h hold) bool { return h.Body == r.Body })
	if body, _ := m.world.Body(r.Body); r.Vector != (vec.Vec3{}) {
		change := r.Vector.ClampLen(maxHeldSpeed).Sub(body.Velocity)
		_ = m.world.ApplyImpulse(r.Body, change.Scale(body.Mass).ClampLen(vec.Min(cmd.Limit, limits.MaxForce/2))) // it is within range
	}
	return nil
}

func (m *Match) endPlayerHolds(player uint16) {
	m.endHolds(func(h hold) bool { return h.Player == player })
}

func (m *Match) endHolds(which func(hold) bool) {
	for _, h := range m.holds {
		if h.Flying && which(h) {
			m.endFlight(h)
		}
	}
	m.holds = without(m.holds, which)
}

// endFlight makes a body solid again, above whatever it is inside.
func (m *Match) endFlight(h hold) {
	def, exists := m.world.Def(h.Body)
	if !exists {
		return
	}
	def.Motion = physics.Dynamic
	def.Sensor = false
	if h.Strength == landsClear {
		_ = m.raise(&def, h.Body, maxLandingSteps) // with no free place it stays where it is
	}
	// It fails only if the rules have given the body a shape that cannot fall.
	_ = m.world.Edit(h.Body, func(d *physics.BodyDef) { *d = def })
}

// pullHeld pulls each grabbed body toward its target. It uses only forces, so walls stop the body, in any engine.
func (m *Match) pullHeld() {
	w := m.world
	for _, h := range m.holds {
		body, ok := w.Body(h.Body)
		if !ok || h.Flying || body.Mass == 0 {
			continue
		}
		settings := w.Settings()
		response := vec.Min(grabResponse, float32(float32(settings.TickRate)/2))
		wanted := h.Target.Sub(body.Pose().Apply(h.Anchor)).Scale(float32(response * grabApproach)).ClampLen(maxHeldSpeed)
		acceleration := wanted.Sub(body.Velocity).Scale(response).Sub(*settings.Gravity)
		kept := 1 - float32(float32(response*grabAngularDamping)*w.TimeStep())
		m.Fail(w.ApplyForce(h.Body, acceleration.Scale(body.Mass).ClampLen(vec.Min(h.Strength, limits.MaxForce/2))))
		m.Fail(w.SetAngularVelocity(h.Body, body.AngularVelocity.Scale(kept)))
	}
}
