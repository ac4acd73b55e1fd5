package physics

import (
	"cmp"
	"math"
	"math/bits"

	"github.com/entrain/entrain/internal/encoding/bitpack"
	"github.com/entrain/entrain/internal/encoding/quantize"
	"github.com/entrain/entrain/internal/limits"
	"github.com/entrain/entrain/vec"
)

// effort is the part of a body's state that one step uses up: its force, and its avatar's or vehicle's intent.
// It has no padding, since it is compared as memory.
type effort struct {
	force, torque    vec.Vec3
	velocity, facing vec.Vec3 // of an avatar
	driving          vec.Vec3 // throttle, steer and brake
	jump             bool
	_                [3]uint8
}

// cause is an effort that is repeated in each step, until it changes. Most stay the same for many steps.
type cause struct {
	effort
	// mover is the first player whose move function added to the effort, or 0. That player's client predicts
	// its own part, and so starts from unmoved: the effort as it was before.
	mover   uint32
	unmoved effort
}

func (e *effort) vectors() [5]*vec.Vec3 {
	return [...]*vec.Vec3{&e.force, &e.torque, &e.velocity, &e.facing, &e.driving}
}

func (e *effort) avatarIntent() AvatarIntent {
	return AvatarIntent{Velocity: e.velocity, Face: e.facing, Jump: e.jump}
}

func (e *effort) vehicleIntent() VehicleIntent {
	return VehicleIntent{Throttle: e.driving.X, Steer: e.driving.Y, Brake: e.driving.Z}
}

// movesAvatar and drivesVehicle tell -0 from 0, so that the intent is copied bit for bit.
func (e *effort) movesAvatar() bool {
	return e.jump || !quantize.Identical(e.velocity, vec.Vec3{}) || !quantize.Identical(e.facing, vec.Vec3{})
}

func (e *effort) drivesVehicle() bool { return !quantize.Identical(e.driving, vec.Vec3{}) }

// wakes reports whether the calls that give this effort wake a body.
func (e *effort) wakes() bool {
	return !isZero(e.force) || !isZero(e.torque) || e.avatarIntent() != AvatarIntent{} || e.driving.X != 0 || e.driving.Y != 0
}

// effortOf returns what the next step will use up of a body's state.
func (s *state) effortOf(b *body) effort {
	e := effort{force: b.force, torque: b.torque}
	if b.def.avatar != nil {
		if a := s.features.avatars.find(b.id); a != nil {
			e.velocity = a.targetVelocity
			e.facing = a.targetFacing
			e.jump = a.jump
		}
	}
	if b.def.vehicle != nil {
		if v := s.features.vehicles.find(b.id); v != nil {
			e.driving = vec.XYZ(v.Throttle, v.Steer, v.Brake)
		}
	}
	return e
}

// applyEffort gives a simulated body an effort, in place of any that it has.
func (w *World) applyEffort(id BodyID, e *effort) {
	b, resting := w.lookup(id)
	if b == nil || b.def.Motion == Static {
		return
	}
	if e.wakes() {
		b = w.wake(id)
		resting = nil
	}
	if resting == nil {
		b.force = e.force
		b.torque = e.torque
	}
	if e.movesAvatar() && b.def.avatar != nil {
		w.features.avatars.findOrAdd(id).setIntent(e.avatarIntent())
	}
	if e.drivesVehicle() && b.def.vehicle != nil {
		w.features.vehicles.findOrAdd(id).VehicleIntent = e.vehicleIntent()
	}
}

func (c *cause) write(out *bitpack.Writer, old *cause) {
	c.effort.write(out, &old.effort)
	if out.Bool(c.mover != old.mover) {
		out.Count(int(c.mover))
	}
	if out.Bool(!sameBits(&c.unmoved, &old.unmoved)) {
		c.unmoved.write(out, &old.unmoved)
	}
}

// read changes a cause from the old one that was written against.
func (c *cause) read(in *bitpack.Reader) {
	c.effort.read(in)
	if in.Bool() {
		c.mover = uint32(in.Limited("a player", math.MaxUint16))
	}
	if in.Bool() {
		c.unmoved.read(in)
	}
}

func (e *effort) write(out *bitpack.Writer, old *effort) {
	was := old.vectors()
	for i, v := range e.vectors() {
		if out.Bool(!quantize.Identical(*v, *was[i])) {
			writeVectorChange(out, *v, *was[i])
		}
	}
	out.Bool(e.jump)
}

func (e *effort) read(in *bitpack.Reader) {
	for _, v := range e.vectors() {
		if in.Bool() {
			*v = readVectorChange(in, *v)
		}
	}
	e.jump = in.Bool()
	err := cmp.Or(
		checkVector("force", e.force, limits.MaxForce), checkVector("torque", e.torque, limits.MaxForce),
		new(e.avatarIntent()).check(), new(e.vehicleIntent()).check(),
	)
	if err != nil {
		in.Fail("%w", err)
	}
}

// writeVectorChange writes a vector exactly, in fewer bits the nearer it is to an old one.
func writeVectorChange(out *bitpack.Writer, v, old vec.Vec3) {
	was := floatsOf(&old)
	for i, x := range floatsOf(&v) {
		now := math.Float32bits(x)
		differing := now ^ math.Float32bits(was[i])
		if !out.Bool(differing != 0) || !out.Bool(now != 0) {
			continue
		}
		highest := bits.Len32(differing) - 1
		out.Bits(uint64(highest), 5)
		out.Bits(uint64(differing), highest)
	}
}

// readVectorChange undoes writeVectorChange. The caller checks the result, which may hold NaN.
func readVectorChange(in *bitpack.Reader, old vec.Vec3) vec.Vec3 {
	floats := floatsOf(&old)
	for i, was := range floats {
		if !in.Bool() {
			continue
		}
		floats[i] = 0
		if in.Bool() {
			highest := int(in.Bits(5))
			differing := uint32(1)<<highest | uint32(in.Bits(highest))
			floats[i] = math.Float32frombits(math.Float32bits(was) ^ differing)
		}
	}
	return old
}
