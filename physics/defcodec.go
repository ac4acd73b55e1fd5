package physics

import (
	"math"

	"github.com/entrain/entrain/internal/bitpack"
	"github.com/entrain/entrain/internal/geom"
	"github.com/entrain/entrain/internal/quantize"
)

// writeLabels writes what physics ignores, where it differs from a guess.
func writeLabels(w *bitpack.Writer, d, guess *BodyDef) {
	for _, text := range [...][2]string{{d.Name, guess.Name}, {d.Kind, guess.Kind}, {d.Look.Model, guess.Look.Model}} {
		if w.Bool(text[0] != text[1]) {
			w.Text(text[0])
		}
	}
	if w.Bool(d.Look.Color != guess.Look.Color) {
		w.Bits(uint64(d.Look.Color), 24)
	}
	w.Int(int64(d.Owner)-int64(guess.Owner), 0)
}

// readLabels changes d, which starts as the guess.
func readLabels(r *bitpack.Reader, d *BodyDef) {
	for _, text := range [...]*string{&d.Name, &d.Kind, &d.Look.Model} {
		if r.Bool() {
			*text = r.Text("a body's label", MaxTextLen)
		}
	}
	if r.Bool() {
		d.Look.Color = uint32(r.Bits(24))
	}
	owner := int64(d.Owner) + r.Int(0)
	if owner < 0 || owner > math.MaxUint16 {
		r.Fail("owner %d is out of range", owner)
	}
	d.Owner = uint16(owner)
}

// writeParameters writes the rest of a definition, but for its shape. The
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
	if w.Bool(d.CenterOfMass != nil) {
		quantize.WriteVector(w, *d.CenterOfMass)
	}
	if w.Bool(d.GravityScale != nil) {
		quantize.WriteFloat(w, *d.GravityScale)
	}
	if w.Bool(d.Material != nil) {
		geom.EncodeMaterial(w, *d.Material)
	}
}

func readParameters(r *bitpack.Reader, d *BodyDef) {
	d.Motion, d.Locked = Motion(r.Bits(2)), Axes(r.Bits(6))
	d.Sensor, d.NoGyroscopic, d.NoSleep = r.Bool(), r.Bool(), r.Bool()
	for _, x := range [...]*float32{&d.Density, &d.Mass, &d.LinearDamping, &d.AngularDamping} {
		*x = quantize.ReadFloat(r)
	}
	d.Inertia, d.InertiaRotation, d.Filter = quantize.ReadVector(r), quantize.ReadQuat(r), geom.DecodeFilter(r)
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
}
