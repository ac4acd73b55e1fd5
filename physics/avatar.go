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
	case b.def.gait == nil:
		return bodyError(id, errors.New("it is not an avatar"))
	}
	if err := intent.check(); err != nil || b.def.Motion != Dynamic {
		return bodyError(id, err)
	}
	walkers := &w.features.avatars.roster
	if intent != (AvatarIntent{}) {
		w.wake(id)
	} else if walkers.find(id) == nil {
		return nil
	}
	walkers.enter(id).intend(intent)
	return nil
}

func (i *AvatarIntent) check() error {
	return cmp.Or(checkVector("intended velocity", i.Velocity, limits.MaxSpeed), checkVector("direction to face", i.Face, 2*limits.MaxCoordinate))
}

// Avatar returns an avatar's situation as it is now, awake or asleep.
func (w *World) Avatar(id BodyID) (Avatar, bool) {
	b, _ := w.lookup(id)
	if b == nil || b.def.gait == nil {
		return Avatar{}, false
	}
	w.placeAwake()
	s := w.findStance(b, new(orDefault(w.features.avatars.find(id), walker{})))
	a := Avatar{Def: b.def.gait.AvatarDef, Climbing: s.footing == climbing, Swimming: s.footing == swimming, GroundVelocity: s.velocity}
	if s.on != nil {
		a.Ground, a.GroundNormal = s.on.id, s.surface
	}
	return a, true
}

// footing is what an avatar steers by.
type footing uint8

const (
	airborne footing = iota
	standing
	climbing
	swimming
)

// walker is what an awake avatar carries from step to step. It has no padding, since it is hashed as memory.
type walker struct {
	wish, face vec.Vec3 // for the next step
	carried    vec.Vec3 // the velocity of what it last stood on, to which steering in the air is relative
	rise       float32  // its upward speed after the last step on the ground; a gain since is a launch

	footing footing // in the last step
	jump    bool    // for the next step
	jumped  bool    // and has not let go since
	_       uint8
}

func (k *walker) intend(i AvatarIntent) { k.wish, k.face, k.jump = i.Velocity, i.Face, i.Jump }

func (k *walker) write(out *bitpack.Writer) {
	for _, v := range [...]vec.Vec3{k.wish, k.face, k.carried} {
		if out.Bool(!quantize.Identical(v, vec.Vec3{})) {
			quantize.WriteVector(out, v)
		}
	}
	quantize.WriteFloat(out, k.rise)
	out.Bits(uint64(k.footing), 2)
	out.Bool(k.jump)
	out.Bool(k.jumped)
}

func (k *walker) read(in *bitpack.Reader) error {
	for _, v := range [...]*vec.Vec3{&k.wish, &k.face, &k.carried} {
		if in.Bool() {
			*v = quantize.ReadVector(in)
		}
	}
	k.rise, k.footing, k.jump, k.jumped = quantize.ReadFloat(in), footing(in.Bits(2)), in.Bool(), in.Bool()
	return cmp.Or(
		(&AvatarIntent{Velocity: k.wish, Face: k.face}).check(),
		checkVector("an avatar's ground velocity", k.carried, limits.MaxSpeed),
		checkRange("an avatar's upward speed", k.rise, -limits.MaxSpeed, limits.MaxSpeed),
	)
}

// avatarSet is the feature that holds what a world's awake avatars remember.
// Their bounds take in all that they feel, which is how they link islands.
type avatarSet struct {
	noHooks
	roster[walker, *walker]

	stances []stance // of this step, by id; no part of the state
}

func (as *avatarSet) copyFrom(from *features) { as.assign(&from.avatars.roster) }

func (as *avatarSet) hash(d *digest) { as.addTo(d, "avatars") }

func (as *avatarSet) changing(_ *World, id BodyID) {
	if k := as.find(id); k != nil {
		k.footing, k.carried, k.rise = airborne, vec.Vec3{}, 0
	}
}

func (as *avatarSet) removing(_ *World, id BodyID) { as.strike(id) }

func (as *avatarSet) slept(_ *World, bodies []body) {
	for i := range bodies {
		if bodies[i].def.gait != nil {
			as.strike(bodies[i].id)
		}
	}
}

func (d *definition) walks() bool { return d.gait != nil && d.Motion == Dynamic }

// beforeStep lets the avatars on the roster take stairs and jump, so that the step's contacts allow for it.
func (as *avatarSet) beforeStep(w *World) {
	as.stances = as.stances[:0]
	for i := 0; i < len(as.ids); {
		b, resting := w.lookup(as.ids[i])
		if resting != nil || !b.def.walks() {
			as.strike(b.id)
			continue
		}
		w.placeAwake()
		w.noteReach(b.id, w.index.Box(w.proxies[b.id]))
		as.stances = append(as.stances, w.stride(b, &as.records[i]))
		i++
	}
}

func (as *avatarSet) beforeSolve(w *World) {
	known := as.stances
	for _, i := range w.steered {
		b := &w.awake[i]
		if !b.def.walks() {
			continue
		}
		k := as.enter(b.id)
		if len(known) > 0 && known[0].id == b.id {
			w.propel(i, k, &known[0])
			known = known[1:]
		} else {
			s := w.findStance(b, k)
			k.footing = s.footing
			w.propel(i, k, &s)
		}
	}
}

func (as *avatarSet) afterSolve(w *World) {
	for i, id := range as.ids {
		b, _ := w.lookup(id)
		k := &as.records[i]
		b.turnToward(cmp.Or(level(k.face), level(k.wish)), float32(b.def.gait.TurnSpeed*w.settings.timeStep))
		k.rise = 0
		if k.footing == standing {
			k.rise = b.velocity.Y
		}
		k.intend(AvatarIntent{})
	}
}

var up = vec.Vec3{Y: 1}

// level returns the horizontal part of v.
func level(v vec.Vec3) vec.Vec3 { return vec.Vec3{X: v.X, Z: v.Z} }

// across returns the part of v at right angles to a unit vector.
func across(v, normal vec.Vec3) vec.Vec3 { return v.AddScaled(normal, -v.Dot(normal)) }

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
