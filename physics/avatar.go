package physics

import (
	"cmp"
	"errors"

	"github.com/entrain/entrain/internal/encoding/bitpack"
	"github.com/entrain/entrain/internal/encoding/quantize"
	"github.com/entrain/entrain/internal/limits"
	"github.com/entrain/entrain/vec"
)

// AvatarIntent is what an avatar means to do during one step.
type AvatarIntent struct {
	// Velocity is in world axes, and relative to the ground, the ladder or the
	// current. It is cut down to the avatar's top speed. Y counts only when
	// climbing or swimming. Moving toward a ladder climbs it, and away descends.
	Velocity vec.Vec3
	// Face is a direction to turn toward. Zero: that of Velocity.
	Face vec.Vec3
	// Jump jumps as soon as the avatar stands, climbs or floats; under water it
	// swims up. It must be let go between jumps.
	Jump bool
}

// Avatar is an avatar's situation, for reading.
type Avatar struct {
	Def AvatarDef // with the defaults filled in

	Ground         BodyID   // what it stands on or climbs; 0 in the air, and when swimming
	GroundNormal   vec.Vec3 // out of that surface
	GroundVelocity vec.Vec3 // of that surface, or of the liquid in which it swims
	Climbing       bool
	Swimming       bool
}

// MoveAvatar sets an avatar's intent for the next step, and wakes it unless that
// is zero. Like a force, it is used up by the step: left alone, an avatar stops.
func (w *World) MoveAvatar(id BodyID, intent AvatarIntent) error {
	b, _ := w.lookup(id)
	switch {
	case b == nil:
		return errNoBody(id)
	case b.def.avatar == nil:
		return bodyError(id, errors.New("it is not an avatar"))
	}
	if err := intent.check(); err != nil || b.def.Motion != Dynamic {
		return bodyError(id, err)
	}
	walkers := &w.features.avatars.bodyTable
	if intent != (AvatarIntent{}) {
		w.wake(id)
	} else if walkers.find(id) == nil {
		return nil
	}
	walkers.findOrAdd(id).setIntent(intent)
	return nil
}

func (i *AvatarIntent) check() error {
	return cmp.Or(checkVector("intended velocity", i.Velocity, limits.MaxSpeed), checkVector("direction to face", i.Face, 2*limits.MaxCoordinate))
}

// Avatar returns an avatar's situation as it is now, awake or asleep.
func (w *World) Avatar(id BodyID) (Avatar, bool) {
	b, _ := w.lookup(id)
	if b == nil || b.def.avatar == nil {
		return Avatar{}, false
	}
	w.updateAwakeSlots()
	s := w.findSupport(b, new(orDefault(w.features.avatars.find(id), avatarState{})))
	a := Avatar{Def: b.def.avatar.AvatarDef, Climbing: s.mode == climbing, Swimming: s.mode == swimming, GroundVelocity: s.velocity}
	if s.other != nil {
		a.Ground, a.GroundNormal = s.other.id, s.surfaceNormal
	}
	return a, true
}

// moveMode is what an avatar steers by.
type moveMode uint8

const (
	airborne moveMode = iota
	standing
	climbing
	swimming
)

// avatarState is what an awake avatar carries from step to step. It has no padding, since it is hashed as memory.
type avatarState struct {
	targetVelocity, targetFacing vec.Vec3 // for the next step
	groundVelocity               vec.Vec3 // the velocity of what it last stood on, to which steering in the air is relative
	upSpeed                      float32  // its upward speed after the last step on the ground; a gain since is a launch

	mode   moveMode // in the last step
	jump   bool     // for the next step
	jumped bool     // and has not let go since
	_      uint8
}

func (k *avatarState) setIntent(i AvatarIntent) {
	k.targetVelocity, k.targetFacing, k.jump = i.Velocity, i.Face, i.Jump
}

func (k *avatarState) write(out *bitpack.Writer) {
	for _, v := range [...]vec.Vec3{k.targetVelocity, k.targetFacing, k.groundVelocity} {
		if out.Bool(!quantize.Identical(v, vec.Vec3{})) {
			quantize.WriteVector(out, v)
		}
	}
	quantize.WriteFloat(out, k.upSpeed)
	out.Bits(uint64(k.mode), 2)
	out.Bool(k.jump)
	out.Bool(k.jumped)
}

func (k *avatarState) read(in *bitpack.Reader) error {
	for _, v := range [...]*vec.Vec3{&k.targetVelocity, &k.targetFacing, &k.groundVelocity} {
		if in.Bool() {
			*v = quantize.ReadVector(in)
		}
	}
	k.upSpeed, k.mode, k.jump, k.jumped = quantize.ReadFloat(in), moveMode(in.Bits(2)), in.Bool(), in.Bool()
	return cmp.Or(
		(&AvatarIntent{Velocity: k.targetVelocity, Face: k.targetFacing}).check(),
		checkVector("an avatar's ground velocity", k.groundVelocity, limits.MaxSpeed),
		checkRange("an avatar's upward speed", k.upSpeed, -limits.MaxSpeed, limits.MaxSpeed),
	)
}

// avatarSet is the feature that holds what a world's awake avatars remember.
// Their bounds take in all that they feel, which is how they link islands.
type avatarSet struct {
	noHooks
	bodyTable[avatarState, *avatarState]

	supports []avatarSupport // of this step, by id; no part of the state
}

func (as *avatarSet) copyFrom(from *features) { as.assign(&from.avatars.bodyTable) }

func (as *avatarSet) hash(d *digest) { as.addTo(d, "avatars") }

func (as *avatarSet) beforeChange(_ *World, id BodyID) {
	if k := as.find(id); k != nil {
		k.mode, k.groundVelocity, k.upSpeed = airborne, vec.Vec3{}, 0
	}
}

func (as *avatarSet) beforeRemove(_ *World, id BodyID) { as.remove(id) }

func (as *avatarSet) afterSleep(_ *World, bodies []body) {
	for i := range bodies {
		if bodies[i].def.avatar != nil {
			as.remove(bodies[i].id)
		}
	}
}

func (d *definition) isActiveAvatar() bool { return d.avatar != nil && d.Motion == Dynamic }

// beforeStep lets the avatars on the roster take stairs and jump, so that the step's contacts allow for it.
func (as *avatarSet) beforeStep(w *World) {
	as.supports = as.supports[:0]
	for i := 0; i < len(as.ids); {
		b, resting := w.lookup(as.ids[i])
		if resting != nil || !b.def.isActiveAvatar() {
			as.remove(b.id)
			continue
		}
		w.updateAwakeSlots()
		w.traceBox(b.id, w.broadPhase.Box(w.proxies[b.id]))
		as.supports = append(as.supports, w.stepUpAndJump(b, &as.records[i]))
		i++
	}
}

func (as *avatarSet) beforeSolve(w *World) {
	known := as.supports
	for _, i := range w.avatarsAndVehicles {
		b := &w.awake[i]
		if !b.def.isActiveAvatar() {
			continue
		}
		k := as.findOrAdd(b.id)
		if len(known) > 0 && known[0].id == b.id {
			w.applyAvatarForce(i, k, &known[0])
			known = known[1:]
		} else {
			s := w.findSupport(b, k)
			k.mode = s.mode
			w.applyAvatarForce(i, k, &s)
		}
	}
}

func (as *avatarSet) afterSolve(w *World) {
	for i, id := range as.ids {
		b, _ := w.lookup(id)
		k := &as.records[i]
		b.turnToward(cmp.Or(horizontal(k.targetFacing), horizontal(k.targetVelocity)), float32(b.def.avatar.TurnSpeed*w.settings.timeStep))
		k.upSpeed = 0
		if k.mode == standing {
			k.upSpeed = b.velocity.Y
		}
		k.setIntent(AvatarIntent{})
	}
}

var up = vec.Vec3{Y: 1}

// horizontal returns the horizontal part of v.
func horizontal(v vec.Vec3) vec.Vec3 { return vec.Vec3{X: v.X, Z: v.Z} }

// perpendicularPart returns the part of v at right angles to a unit vector.
func perpendicularPart(v, normal vec.Vec3) vec.Vec3 { return v.AddScaled(normal, -v.Dot(normal)) }

// turnToward stands a body upright, and turns it by at most an angle toward a level direction.
func (b *body) turnToward(direction vec.Vec3, most float32) {
	q := &b.pose.Rotation
	if q.X != 0 || q.Z != 0 {
		*q = vec.Quat{Y: q.Y, W: q.W}.Unit()
	}
	if isZero(direction) {
		return
	}
	local := q.Unrotate(direction)
	if angle := vec.Atan2(local.X, local.Z); vec.Abs(angle) > 1e-3 {
		*q = q.Mul(vec.AxisAngle(up, vec.Clamp(angle, -most, most))).Unit()
	}
}
