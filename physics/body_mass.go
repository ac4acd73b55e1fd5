package physics

import (
	"cmp"
	"fmt"
	"math"

	"github.com/entrain/entrain/internal/geom"
	"github.com/entrain/entrain/internal/limits"
	"github.com/entrain/entrain/vec"
)

const (
	defaultDensity = 1000 // kg/m³
	minMoment      = 1e-20
	maxMoment      = 1e27 // kg·m²
)

// massProperties are all zero, but for center, unless the body is dynamic.
type massProperties struct {
	center         vec.Vec3 // in the shape's frame
	mass           float32  // 0 if infinite
	inverseMass    float32
	inverseInertia vec.Mat3 // in the shape's frame
}

func isInfinite(x float32) bool { return x > math.MaxFloat32 }

func (d *BodyDef) checkMass() error {
	if d.Mass != 0 && !isInfinite(d.Mass) {
		if err := checkRange("mass", d.Mass, limits.MinMass, limits.MaxMass); err != nil {
			return err
		}
	}
	for _, moment := range [...]float32{d.Inertia.X, d.Inertia.Y, d.Inertia.Z} {
		if valid := isInfinite(moment) || moment >= minMoment && moment <= maxMoment; !valid && !isZero(d.Inertia) {
			return fmt.Errorf("inertia is %v; each moment must be from %v to %v, or +Inf", d.Inertia, minMoment, maxMoment)
		}
	}
	return cmp.Or(
		checkRange("density", d.Density, 0, limits.MaxMass),
		checkVector("center of mass", orDefault(d.CenterOfMass, vec.Vec3{}), geom.MaxSize),
		checkRotation("inertia rotation", d.InertiaRotation),
	)
}

// computeMass works out the mass properties that the definition leaves to its shape.
func (d *definition) computeMass() (massProperties, error) {
	solid := d.geometry.Mass()
	m := massProperties{center: orDefault(d.CenterOfMass, solid.Center)}
	if d.Motion != Dynamic {
		return m, nil
	}
	mass := d.Mass
	if mass == 0 || isInfinite(mass) {
		mass = float32(cmp.Or(d.Density, defaultDensity) * solid.Volume)
		if err := checkRange("mass, from density and volume,", mass, limits.MinMass, limits.MaxMass); err != nil {
			return m, err
		}
	}
	if !isInfinite(d.Mass) {
		m.mass, m.inverseMass = mass, float32(1/mass)
	}
	if !isZero(d.Inertia) {
		axes := d.InertiaRotation.Unit().Mat3()
		inverse := vec.XYZ(float32(1/d.Inertia.X), float32(1/d.Inertia.Y), float32(1/d.Inertia.Z))
		m.inverseInertia = axes.Mul(vec.Diagonal(inverse)).Mul(axes.Transpose())
		return m, nil
	}
	// At a trace of 1, the determinant stays within float32 for any size.
	trace := solid.Inertia.X.X + solid.Inertia.Y.Y + solid.Inertia.Z.Z
	moments := float32(float32(trace/solid.Volume) * mass)
	m.inverseInertia = solid.Inertia.Scale(float32(1 / trace)).Inverse().Scale(float32(1 / moments))
	if i := &m.inverseInertia; !i.X.Finite() || !i.Y.Finite() || !i.Z.Finite() {
		return m, fmt.Errorf("this %v is too thin to have an inertia; give one", d.Shape.Kind())
	}
	return m, nil
}
