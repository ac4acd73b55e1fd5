package physics

import (
	"github.com/entrain/entrain/internal/encoding/bitpack"
	"github.com/entrain/entrain/internal/encoding/quantize"
	"github.com/entrain/entrain/internal/geom"
)

// writeParameters writes a definition, but for its shape. The
// definition's hash comes from these bits, so whatever it covers is also sent.
func writeParameters(w *bitpack.Writer, d *BodyDef) {
	w.Bits(uint64(d.Motion), 2)
	w.Bits(uint64(d.Locked), 6)
	for _, flag := range [...]bool{d.Sensor, d.NoGyroscopic, d.NoSleep} {
		w.Bool(flag)
	}
	for _, x := range [...]float32{d.Density, d.Mass, d.LinearDamping, d.AngularDamping} {
		quantize.WriteFloat(w, x)
	}
	quantize.WriteVector(w, d.Inertia)
	quantize.WriteQuat(w, d.InertiaRotation)
	geom.EncodeFilter(w, d.Filter)
	writeForces(w, d.Forces)
	writeLiquid(w, d.Liquid)
	writeAvatarOrVehicle(w, d)
	if w.Bool(d.CenterOfMass != nil) {
		quantize.WriteVector(w, *d.CenterOfMass)
	}
	if w.Bool(d.GravityScale != nil) {
		quantize.WriteFloat(w, *d.GravityScale)
	}
	if w.Bool(d.Material != nil) {
		geom.EncodeMaterial(w, *d.Material)
	}
	if d.Sensor {
		writeField(w, d.Field)
	}
}

func readParameters(r *bitpack.Reader, d *BodyDef) {
	d.Motion, d.Locked = Motion(r.Bits(2)), Axes(r.Bits(6))
	d.Sensor, d.NoGyroscopic, d.NoSleep = r.Bool(), r.Bool(), r.Bool()
	for _, x := range [...]*float32{&d.Density, &d.Mass, &d.LinearDamping, &d.AngularDamping} {
		*x = quantize.ReadFloat(r)
	}
	d.Inertia, d.InertiaRotation, d.Filter = quantize.ReadVector(r), quantize.ReadQuat(r), geom.DecodeFilter(r)
	d.Forces, d.Liquid = readForces(r), readLiquid(r)
	readAvatarOrVehicle(r, d)
	d.CenterOfMass, d.GravityScale, d.Material = nil, nil, nil
	if r.Bool() {
		d.CenterOfMass = new(quantize.ReadVector(r))
	}
	if r.Bool() {
		d.GravityScale = new(quantize.ReadFloat(r))
	}
	if r.Bool() {
		d.Material = new(geom.DecodeMaterial(r))
	}
	d.Field = nil
	if d.Sensor {
		d.Field = readField(r)
	}
}
