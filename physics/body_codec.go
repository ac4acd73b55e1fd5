package physics

import (
	"github.com/entrain/entrain/internal/encoding/bitpack"
	"github.com/entrain/entrain/internal/encoding/bodyprop"
	"github.com/entrain/entrain/internal/encoding/quantize"
	"github.com/entrain/entrain/internal/geom"
)

// bodyProperties are the parameters that are stored by id. Add a new one to [bodyprop.Declared]:
// the parameters below are stored by position, and any change to them changes every keyframe and hash.
var bodyProperties = bodyprop.Bind[BodyDef](bodyprop.Declared)

// propertiesFollow is the unused value of the two bits of a Motion. After it come the properties, and then the Motion.
const propertiesFollow = 3

// writeParameters writes a definition except for its shape, label, pose and velocities.
// The definition's hash is that of these bits, so whatever is hashed is also sent.
func writeParameters(w *bitpack.Writer, d *BodyDef) {
	if bodyProperties.Format(d) != 0 {
		w.Bits(propertiesFollow, 2)
		bodyProperties.Write(w, d)
	}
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

// readParameters reads what writeParameters wrote in a world keyframe format, into a definition that has no parameters yet.
func readParameters(r *bitpack.Reader, d *BodyDef, format int) {
	motion := r.Bits(2)
	if motion == propertiesFollow {
		*d = readProperties(r, *d, format)
		motion = r.Bits(2)
	}
	d.Motion = Motion(motion)
	d.Locked = Axes(r.Bits(6))
	d.Sensor = r.Bool()
	d.NoGyroscopic = r.Bool()
	d.NoSleep = r.Bool()
	for _, x := range [...]*float32{&d.Density, &d.Mass, &d.LinearDamping, &d.AngularDamping} {
		*x = quantize.ReadFloat(r)
	}
	d.Inertia = quantize.ReadVector(r)
	d.InertiaRotation = quantize.ReadQuat(r)
	d.Filter = geom.DecodeFilter(r)
	d.Forces = readForces(r)
	d.Liquid = readLiquid(r)
	readAvatarOrVehicle(r, d, format)
	if r.Bool() {
		d.CenterOfMass = new(quantize.ReadVector(r))
	}
	if r.Bool() {
		d.GravityScale = new(quantize.ReadFloat(r))
	}
	if r.Bool() {
		d.Material = new(geom.DecodeMaterial(r))
	}
	if d.Sensor {
		d.Field = readField(r)
	}
}

// readProperties takes a copy, so that only a definition with properties moves to the heap.
func readProperties(r *bitpack.Reader, d BodyDef, format int) BodyDef {
	bodyProperties.Read(r, &d, format)
	if bodyProperties.Format(&d) == 0 {
		r.Fail("a body's list of properties is empty")
	}
	return d
}
