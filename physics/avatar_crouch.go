package physics

import (
	"cmp"
	"fmt"

	"github.com/entrain/entrain/internal/encoding/bitpack"
	"github.com/entrain/entrain/internal/geom"
	"github.com/entrain/entrain/internal/limits"
	"github.com/entrain/entrain/physics/internal/broadphase"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

// An avatar has two definitions, one for each stance: standing and crouching. They differ only in
// AvatarDef.Crouching and in the geometry. So a stance is saved, hashed, rolled back and replicated as any
// edit is. The origin and the feet stay where they are, so a pose means the same in both.

const (
	defaultCrouchShare = 0.6 // of the standing height
	// standingClearance is the share of its radius by which an avatar may overlap a wall, and still stand up.
	standingClearance = 0.03
	// crouchFormat is the first world keyframe format that has crouching.
	crouchFormat = 2
)

// crouchNumbers are those that world keyframe format 1 lacks. Their defaults depend on the rest.
func (a *AvatarDef) crouchNumbers() []numberField {
	return []numberField{
		{"crouch height", &a.CrouchHeight, 0, 4 * geom.MaxSize},
		{"crouch speed", &a.CrouchSpeed, 0, limits.MaxDriveSpeed},
	}
}

// format returns the oldest world keyframe format that holds an avatar, which may be nil.
func (a *AvatarDef) format() int {
	if a != nil && (a.Crouching || a.CrouchHeight != 0 || a.CrouchSpeed != 0) {
		return crouchFormat
	}
	return minWrittenFormat
}

func (a *AvatarDef) writeCrouch(w *bitpack.Writer) {
	if w.Bool(a.format() == crouchFormat) {
		writeNumbers(w, a.crouchNumbers())
		w.Bool(a.Crouching)
	}
}

func (a *AvatarDef) readCrouch(r *bitpack.Reader, format int) {
	if !r.Bool() {
		return
	}
	if format < crouchFormat {
		r.Fail("an avatar cannot crouch in format %d", format)
	}
	readNumbers(r, a.crouchNumbers())
	a.Crouching = r.Bool()
}

// capsuleSize returns the radius of a capsule or a sphere, and its whole height.
func capsuleSize(s *shape.Shape) (radius, height float32) {
	g := (*geom.Shape)(s)
	radius, _ = g.Radii()
	return radius, float32(2 * (radius + g.HalfHeight()))
}

func (a *AvatarDef) checkCrouch(standing *shape.Shape) error {
	const rounding = 1e-5
	if err := checkNumbers("avatar", a.crouchNumbers()); err != nil || a.CrouchHeight == 0 {
		return err
	}
	radius, height := capsuleSize(standing)
	if a.CrouchHeight < float32(radius*(2-rounding)) || a.CrouchHeight > float32(height*(1+rounding)) {
		return fmt.Errorf("avatar crouch height is %v; it must be from the shape's width, %v, to its height, %v", a.CrouchHeight, float32(2*radius), height)
	}
	return nil
}

// crouchHeight returns CrouchHeight, or its default.
func (a *AvatarDef) crouchHeight(standing *shape.Shape) float32 {
	radius, height := capsuleSize(standing)
	return vec.Clamp(cmp.Or(a.CrouchHeight, float32(defaultCrouchShare*height)), float32(2*radius), height)
}

func (d *BodyDef) isCrouching() bool { return d.Avatar != nil && d.Avatar.Crouching }

// crouchingGeometry returns a shorter capsule whose lowest point is that of the avatar's own shape.
func (d *BodyDef) crouchingGeometry() *geom.Shape {
	radius, standing := capsuleSize(d.Shape)
	height := d.Avatar.crouchHeight(d.Shape)
	if height == standing {
		return d.givenGeometry()
	}
	part := geom.Part{Shape: geom.NewSphere(radius), Pose: vec.At(vec.Vec3{Y: float32(0.5 * (height - standing))})}
	if half := float32(0.5*height) - radius; half >= geom.MinSize {
		part.Shape = geom.NewCapsule(radius, half)
	}
	return geom.NewCompound([]geom.Part{part})
}

// givenGeometry returns the shape that is stored, which a crouching avatar does not collide with.
func (d *BodyDef) givenGeometry() *geom.Shape { return (*geom.Shape)(d.Shape) }

// presentShape returns the shape that was given, or that of a crouching avatar.
func (d *definition) presentShape() *shape.Shape {
	if d.isCrouching() {
		return (*shape.Shape)(d.geometry)
	}
	return d.Shape
}

// addOtherStance gives a new avatar's definition its counterpart.
func (d *definition) addOtherStance() error {
	def := d.deepCopy()
	def.Avatar.Crouching = !def.Avatar.Crouching
	other, err := newSingleDefinition(&def)
	if err != nil {
		return err
	}
	d.avatar.otherStance = other
	other.avatar.otherStance = d
	standing, crouching := d.inStance(false), d.inStance(true)
	crouching.geometry = d.crouchingGeometry()

	// The head's path from one stance to the other.
	p := standing.avatar
	top := p.upperCenter + float32(p.radius*float32(0.9*standingClearance))
	half := vec.Max(float32(0.5*(top-crouching.avatar.upperCenter)), geom.MinSize)
	crouching.avatar.headroom = geom.NewCapsule(vec.Max(float32(p.radius*(1-standingClearance)), geom.MinSize), half)
	crouching.avatar.headroomCenter = top - half
	return cmp.Or(crouching.geometry.Err(), crouching.avatar.headroom.Err())
}

// inStance returns a body's definition for a stance. It must not be a follower's.
func (d *definition) inStance(crouching bool) *definition {
	if d.avatar == nil || d.avatar.Crouching == crouching {
		return d
	}
	return d.avatar.otherStance
}

// setStance makes a simulated avatar crouch or stand, whatever is in the way. It keeps its footing.
func (w *World) setStance(id BodyID, crouching bool) {
	current, _ := w.lookup(id)
	b := *current
	b.def = b.def.inStance(crouching)
	if b.def != current.def {
		w.detach(id)
		w.insert(b)
		w.invalidateContacts(id)
	}
}

// hasHeadroom reports whether a crouching avatar has room to stand.
func (w *World) hasHeadroom(b *body) bool {
	w.updateAwakeSlots()
	self, p := &w.slots[w.proxies[b.id]], b.def.avatar
	pose := vec.At(b.pose.Position.AddScaled(up, p.headroomCenter))
	w.nearby = w.broadPhase.AppendSwept(w.nearby[:0], broadphase.Box(p.headroom.Bounds(pose)), vec.Vec3{})
	for _, proxy := range w.nearby {
		other := &w.slots[proxy]
		if !w.blocksProbe(other, self) || !other.stopsAlong(up.Neg()) {
			continue
		}
		accept := func(part int) bool { return other.def.partFilter(part).Collides(b.def.Filter) }
		if geom.Overlap(other.def.geometry, p.headroom, other.pose.Relative(pose), accept, &w.geometry) {
			return false
		}
	}
	return true
}
