package physics

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/entrain/entrain/internal/encoding/bitpack"
	"github.com/entrain/entrain/internal/encoding/quantize"
	"github.com/entrain/entrain/internal/geom"
	"github.com/entrain/entrain/internal/limits"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

// Liquid makes a static or kinematic body a volume of liquid. The body's shape
// is a box, whose top is the surface, or a plane for a sea with no shore. It is a
// sensor, so it reports what enters and leaves it, and its filter says what it
// acts on. The zero Liquid is still water.
type Liquid struct {
	Density   float32  // kg/m³; 0: 1000
	Viscosity float32  // Pa·s: water has 0.001, honey 10
	Drag      float32  // the drag coefficient of what moves through it; 0: 1
	Current   vec.Vec3 // m/s, in world axes; the body's own velocity adds to it
}

// Immersion says how a body lies in liquid.
type Immersion struct {
	Share float32 // of the body's volume that is under, from 0 to 1

	// The rest is about the liquid that holds most of it, and zero if none does.
	Liquid  BodyID
	Density float32  // kg/m³
	Current vec.Vec3 // the liquid's velocity
	Center  vec.Vec3 // of the part that is under, in the world
}

// Immersion returns how a body lies in liquid now. It is zero for one that is
// dry or missing, and for a sensor.
func (w *World) Immersion(id BodyID) (most Immersion) {
	b, _ := w.lookup(id)
	if b == nil || !w.hadLiquid || !b.def.geometry.Solid() || b.def.Sensor {
		return most
	}
	w.updateAwakeSlots()
	var total float32
	for _, p := range w.queryNear(b) {
		if s := &w.slots[p]; s.def.Liquid != nil && !s.def.isInert() && b.def.accepts(s.def.Filter) {
			liquidBody, _ := w.lookup(s.id)
			under := measureSubmersion(b, liquidBody)
			total += under.fraction
			if under.fraction > most.Share {
				most = Immersion{under.fraction, s.id, liquidBody.def.Liquid.density(), liquidBody.current(), b.center().Add(under.arm)}
			}
		}
	}
	most.Share = vec.Min(total, 1)
	return most
}

func (l *Liquid) density() float32 { return cmp.Or(l.Density, defaultDensity) }

func (b *body) current() vec.Vec3 { return b.def.Liquid.Current.Add(b.velocity) }

// submersion is the part of a body that is in one liquid.
type submersion struct {
	fraction  float32  // of the body's volume
	displaced float32  // m³: that part, and the cavities under the surface that are dry
	arm       vec.Vec3 // from the centre of mass to the centroid of what is displaced, in world axes
	up        vec.Vec3 // the surface's normal, in world axes
	waterline float32  // the area that the surface cuts out of the body, in m²
}

// measureSubmersion measures a solid body against a liquid. The cut by the surface is exact.
// Each other face of a box of liquid takes off the share of the whole body that
// is past it, so two boxes side by side act as one.
func measureSubmersion(b, liquidBody *body) submersion {
	g, half := b.def.geometry, vec.Vec3{}
	whole, frame := g.Mass(), b.pose.Relative(liquidBody.pose)
	axes := frame.Rotation.Mat3()
	isBox := liquidBody.def.geometry.Kind() == geom.Box
	if isBox {
		half = liquidBody.def.geometry.LocalBounds().Max
	}
	level := frame.Position.Dot(axes.Y) + half.Y
	volume, centroid := g.Submerged(axes.Y, level)
	if volume == 0 {
		return submersion{}
	}
	rise := float32(0.1 * g.InnerRadius())
	deeper, _ := g.Submerged(axes.Y, level+rise)
	share := vec.Min(float32(volume/whole.Volume), 1)
	dry, dryCentroid := g.DryVolume(axes.Y, level, level)
	dryRatio := float32(dry / volume)
	if dry > 0 {
		deeperDry, _ := g.DryVolume(axes.Y, level+rise, level)
		volume += dry
		deeper += deeperDry
		centroid = centroid.Lerp(dryCentroid, float32(dry/volume))
	}
	waterline := vec.Max(float32((deeper-volume)/rise), 0)
	if isBox {
		normals := [...]vec.Vec3{axes.X, axes.X.Neg(), axes.Z, axes.Z.Neg(), axes.Y.Neg()}
		for i, reach := range [...]float32{half.X, half.X, half.Z, half.Z, half.Y} {
			inside, middle := g.Submerged(normals[i], frame.Position.Dot(normals[i])+reach)
			kept := vec.Min(float32(inside/whole.Volume), 1)
			share, waterline = float32(share*kept), float32(waterline*kept)
			centroid = centroid.AddScaled(normals[i], middle.Sub(whole.Center).Dot(normals[i]))
		}
	}
	turn := b.pose.Rotation
	displaced := float32(float32(share*whole.Volume) * (1 + dryRatio))
	return submersion{share, displaced, turn.Rotate(centroid.Sub(b.def.center)), turn.Rotate(axes.Y), waterline}
}

func (d *BodyDef) checkLiquid() error {
	l := d.Liquid
	switch kind := d.Shape.Kind(); {
	case l == nil:
		return nil
	case d.Motion == Dynamic:
		return errors.New("a liquid cannot be dynamic; make it static or kinematic")
	case kind != shape.KindBox && kind != shape.KindPlane:
		return fmt.Errorf("a liquid's shape must be a box or a plane, not a %v", kind)
	}
	return cmp.Or(
		checkRange("the liquid's density", l.Density, 0, limits.MaxLiquidDensity),
		checkRange("the liquid's viscosity", l.Viscosity, 0, limits.MaxViscosity),
		checkRange("the liquid's drag", l.Drag, 0, limits.MaxDrag),
		checkVector("the liquid's current", l.Current, limits.MaxSpeed),
	)
}

func writeLiquid(w *bitpack.Writer, l *Liquid) {
	if w.Bool(l != nil) {
		quantize.WriteVector(w, vec.XYZ(l.Density, l.Viscosity, l.Drag))
		quantize.WriteVector(w, l.Current)
	}
}

func readLiquid(r *bitpack.Reader) *Liquid {
	if !r.Bool() {
		return nil
	}
	v := quantize.ReadVector(r)
	return &Liquid{Density: v.X, Viscosity: v.Y, Drag: v.Z, Current: quantize.ReadVector(r)}
}
