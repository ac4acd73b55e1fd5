package physics

import (
	"github.com/zeebo/xxh3"

	"github.com/entrain/entrain/internal/encoding/bitpack"
	"github.com/entrain/entrain/internal/geom"
	"github.com/entrain/entrain/internal/worldsync"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

// definition is what a step does not change about a body. It is immutable, so
// bodies, snapshots and worlds share it; an edit makes another.
type definition struct {
	geometry *geom.Shape
	material shape.Material
	massProperties
	gravityScale float32
	outerRadius  float32 // from the centre of mass to the farthest point
	turnRadius   float32 // m; the most that turning by a radian moves the surface
	innerRadius  float32 // half the least thickness
	sleepSpeed   float32 // m/s
	hasRim       bool

	// A pair keeps its manifolds while this body's squared move, plus the squared
	// sine of half its turn times reuseLeverSq, is under reuseDriftSq.
	reuseLeverSq, reuseDriftSq float32

	surface geom.ContactSurface

	materialKey uint64 // a hash of the material; 0 for a compound, whose parts may differ
	hash        uint64

	original *definition // of a follower: the definition that it was given
	mode     worldsync.Mode
	avatar   *avatarParams  // of an avatar
	vehicle  *vehicleParams // of a vehicle

	BodyDef // as given, without label, pose, velocities and Asleep
}

func newDefinition(given *BodyDef) (*definition, error) {
	d, err := newSingleDefinition(given)
	if err == nil && d.avatar != nil {
		err = d.addOtherStance()
	}
	return d, err
}

// newSingleDefinition leaves out an avatar's other stance.
func newSingleDefinition(given *BodyDef) (*definition, error) {
	if err := given.checkParameters(); err != nil {
		return nil, err
	}
	d := &definition{
		BodyDef:      given.deepCopy(),
		geometry:     given.collisionShape(),
		material:     orDefault(given.Material, shape.Material{Friction: 0.5}),
		gravityScale: orDefault(given.GravityScale, 1),
	}
	d.Position, d.Rotation, d.Velocity, d.AngularVelocity, d.Asleep = vec.Vec3{}, vec.Quat{}, vec.Vec3{}, vec.Vec3{}, false
	d.setLabel(&label{})
	if err := bodyProperties.Check(&d.BodyDef); err != nil {
		return nil, err
	}
	if !d.Sensor {
		d.surface = geom.NewContactSurface(d.SurfaceVelocity, d.OneWay)
	}
	var err error
	d.massProperties, err = d.computeMass()
	if err != nil {
		return nil, err
	}
	if d.inverseMass == 0 {
		d.gravityScale = 0
	}
	offCenter := d.center.Sub(d.geometry.Mass().Center).Len()
	d.outerRadius, d.innerRadius = d.geometry.OuterRadius()+offCenter, d.geometry.InnerRadius()
	d.sleepSpeed = sleepSpeedFor(d.outerRadius)
	d.hasRim = hasRim(d.geometry)
	d.turnRadius = d.outerRadius
	if d.geometry.Kind() == geom.Sphere {
		d.turnRadius = offCenter
	}

	drift := vec.Min(reuseDistance, float32(d.innerRadius*0.1))
	if d.geometry.Kind() == geom.Sphere { // its normal turns as it drifts, by the drift over its radius
		drift = vec.Min(drift, float32(d.innerRadius*0.02))
	}
	d.reuseLeverSq, d.reuseDriftSq = float32(float32(4*d.outerRadius)*d.outerRadius), float32(drift*drift)

	var w bitpack.Writer
	geom.EncodeMaterial(&w, d.material)
	if len(d.geometry.Parts()) == 0 {
		d.materialKey = xxh3.Hash(w.Data())
	}
	d.initAvatarOrVehicle()
	w.Bits(d.geometry.Hash(), 64)
	writeParameters(&w, &d.BodyDef)
	d.hash = xxh3.Hash(w.Data())
	return d, nil
}

// internDefinition returns a recent definition equal to d, or else d, so that a thousand
// identical bodies keep one definition in the processor's cache.
func (w *World) internDefinition(d *definition) *definition {
	recent := w.definitionCacheEntry(d.hash)
	if *recent == nil || (*recent).hash != d.hash {
		*recent = d
	}
	return *recent
}

func (w *World) definitionCacheEntry(hash uint64) **definition {
	return &w.recentDefinitions[hash%uint64(len(w.recentDefinitions))]
}

// partMaterial returns the material of a part, which is 0 unless the shape is a compound.
func (d *definition) partMaterial(part int) *shape.Material {
	if parts := d.geometry.Parts(); part < len(parts) && parts[part].Material != nil {
		return parts[part].Material
	}
	return &d.material
}

func (d *definition) partFilter(part int) shape.Filter {
	if parts := d.geometry.Parts(); part < len(parts) && parts[part].Filter != nil {
		return *parts[part].Filter
	}
	return d.Filter
}

// partRadius returns the radius on which a part rolls, or 0 if it is not round.
func (d *definition) partRadius(part int) float32 {
	g := d.geometry
	if parts := g.Parts(); part < len(parts) {
		g = parts[part].Shape
	}
	return vec.Max(g.Radii())
}

// accepts reports whether any part collides with a filter.
func (d *definition) accepts(f shape.Filter) bool {
	for part := range max(1, len(d.geometry.Parts())) {
		if d.partFilter(part).Collides(f) {
			return true
		}
	}
	return false
}

func (d *definition) wantsContacts() bool {
	return d.Motion == Dynamic || d.mode == worldsync.FollowsAndTouches
}

// canPair reports whether two bodies can collide, or one sense the other.
func (d *definition) canPair(e *definition) bool {
	senses := d.Sensor != e.Sensor && d.mode != worldsync.Follows && e.mode != worldsync.Follows
	if d.isInert() || e.isInert() || d.Sensor && e.Sensor || !d.wantsContacts() && !e.wantsContacts() && !senses {
		return false
	}
	for part := range max(1, len(e.geometry.Parts())) {
		if d.accepts(e.partFilter(part)) {
			return true
		}
	}
	return false
}

// applyLocks zeroes the components of v on the locked axes among the three from first.
func (d *definition) applyLocks(v vec.Vec3, first Axes) vec.Vec3 {
	if d.Motion != Dynamic {
		return v
	}
	if d.Locked&first != 0 {
		v.X = 0
	}
	if d.Locked&(first<<1) != 0 {
		v.Y = 0
	}
	if d.Locked&(first<<2) != 0 {
		v.Z = 0
	}
	return v
}
