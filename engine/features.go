package engine

import (
	"cmp"
	"fmt"
	"math/bits"
	"strings"

	"github.com/entrain/entrain/internal/geom"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

// Features is a set of things that an engine can do. Sensors, queries and
// kinematic bodies are the world's own work, so every engine has those.
type Features uint32

// The first three say what sort of engine it is, and no scene is refused for
// lacking them. An engine without Collisions takes any shape, filter and surface, and
// one without Dynamics any material.
const (
	Collisions Features = 1 << iota // bodies fall, stop at solid things, obey filters and report contacts
	Dynamics                        // they tumble, bounce, have friction and push each other
	FastBodies                      // however fast, they do not pass through walls

	Forces
	Joints // with limits, drives, springs and breaking
	Avatars
	Vehicles
	Liquids
	SoftBodies
	RollingResistance
	PartFilters // the parts of a compound may have filters of their own

	Spheres
	Boxes
	Capsules  // tapered ones too
	Cylinders // tapered ones and cones too
	Hulls
	Planes
	Meshes
	HeightFields
	Compounds

	SurfaceVelocities // conveyors
	OneWaySurfaces

	endOfFeatures

	// These two will not grow, so that no engine claims what it has not heard of. AllFeatures ends with Compounds.
	AllShapes   = Spheres | Boxes | Capsules | Cylinders | Hulls | Planes | Meshes | HeightFields | Compounds
	AllFeatures = Compounds<<1 - 1
)

// nativeFeatures is every feature, however new.
const nativeFeatures = endOfFeatures - 1

var featureNames = [...]string{
	"collisions", "dynamics", "fast bodies", "forces", "joints", "avatars", "vehicles", "liquids", "soft bodies", "rolling resistance",
	"part filters", "spheres", "boxes", "capsules", "cylinders", "hulls", "planes", "meshes", "height fields", "compounds",
	"surface velocities", "one-way surfaces",
}

var shapeFeatures = [...]Features{
	shape.KindSphere: Spheres, shape.KindBox: Boxes, shape.KindCapsule: Capsules, shape.KindTaperedCapsule: Capsules,
	shape.KindCylinder: Cylinders, shape.KindHull: Hulls, shape.KindPlane: Planes, shape.KindMesh: Meshes,
	shape.KindHeightField: HeightFields, shape.KindCompound: Compounds,
}

// Has reports whether f holds all of some features.
func (f Features) Has(some Features) bool { return f&some == some }

// String lists the features in words.
func (f Features) String() string {
	var names []string
	for i, name := range featureNames {
		if f.Has(1 << i) {
			names = append(names, name)
		}
	}
	return cmp.Or(strings.Join(names, ", "), "nothing")
}

// missing returns the needed features that an engine with f lacks, leaving out those that do not apply to it.
func (f Features) missing(needed Features) Features {
	if !f.Has(Collisions) {
		needed &^= AllShapes | PartFilters | SurfaceVelocities | OneWaySurfaces
	}
	if !f.Has(Dynamics) {
		needed &^= RollingResistance
	}
	return needed &^ f
}

func (f Features) when(used bool) Features {
	if used {
		return f
	}
	return 0
}

func neededBy(d *physics.BodyDef) Features {
	needed := Forces.when(len(d.Forces) > 0) | Avatars.when(d.Avatar != nil) | Vehicles.when(d.Vehicle != nil) | Liquids.when(d.Liquid != nil)
	if d.Sensor || d.Liquid != nil {
		return needed
	}
	s := d.Shape
	if d.Motion == physics.Dynamic {
		s = (*shape.Shape)((*geom.Shape)(s).Decomposed()) // as the engine will get it
	}
	needed |= Compounds.when(d.Avatar != nil && d.Avatar.Crouching) // a shorter capsule, off the origin
	needed |= SurfaceVelocities.when(d.SurfaceVelocity != vec.Vec3{}) | OneWaySurfaces.when(d.OneWay != vec.Vec3{})
	for _, part := range append(s.Parts(), shape.Part{Shape: s, Material: d.Material}) {
		needed |= shapeFeatures[part.Shape.Kind()] | PartFilters.when(part.Filter != nil) |
			RollingResistance.when(part.Material != nil && part.Material.RollingResistance > 0)
	}
	return needed
}

// Check names every feature that a world uses and a registered engine lacks, each with the first thing that uses it.
func Check(w *physics.World, name string) error {
	e, err := Lookup(name)
	if err != nil {
		return err
	}
	has := e.Info().Features
	if has == nativeFeatures {
		return nil
	}
	var named Features
	var faults []string
	note := func(needed Features, noun, name string, id uint64) {
		for fresh := has.missing(needed) &^ named; fresh != 0; fresh &= fresh - 1 {
			feature, user := Features(1)<<bits.TrailingZeros32(uint32(fresh)), fmt.Sprint(id)
			if name != "" {
				user = fmt.Sprintf("%.40q", name)
			}
			named |= feature
			faults = append(faults, fmt.Sprintf("%v (%s %s)", feature, noun, user))
		}
	}
	for body := range w.Bodies() {
		def, _ := w.Def(body.ID)
		note(neededBy(&def), "body", body.Name, uint64(body.ID))
	}
	for joint := range w.Joints() {
		note(Joints, "joint", joint.Name, uint64(joint.ID))
	}
	for soft := range w.Softs() {
		note(SoftBodies, "soft body", soft.Name, uint64(soft.ID))
	}
	if len(faults) > 0 {
		return fmt.Errorf("the engine %q lacks %s", name, strings.Join(faults, ", "))
	}
	return nil
}
