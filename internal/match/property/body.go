// Package property names the parts of a body that a client can read and write, and encodes their values in JSON.
package property

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/entrain/entrain/internal/encoding/bodyprop"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

// Class says who may write a property.
type Class uint8

// The classes.
const (
	Fixed     Class = iota // nobody
	State                  // whoever may bypass physics
	Control                // whoever controls the body, through inputs and requests for forces
	Parameter              // whoever may edit
)

// Property is one part of a body.
type Property struct {
	Name  string
	Class Class
	// Get returns a value for encoding/json.
	Get func(*Body) any
	set func(def *physics.BodyDef, value []byte) error
}

// Body is all that there is to read of a body.
type Body struct {
	physics.Body
	Def physics.BodyDef

	// What the match knows of it.
	Controller, Holder uint16
	Scheme             string
	Input              any
}

type force struct {
	Name   string       `json:"name"`
	Vector Vector       `json:"vector"`
	Torque Vector       `json:"torque,omitzero"`
	At     *Vector      `json:"at,omitzero"`
	Local  bool         `json:"local,omitzero"`
	Until  physics.Tick `json:"until,omitzero"`
}

type def = physics.BodyDef

// All lists the properties. Names and kinds are fixed because access rules go by them.
var All = append([]Property{
	{Name: "id", Get: func(b *Body) any { return strconv.FormatUint(uint64(b.ID), 10) }},
	{Name: "name", Get: func(b *Body) any { return b.Name }},
	{Name: "kind", Get: func(b *Body) any { return b.Kind }},
	{Name: "shape", Get: func(b *Body) any { return b.Shape.Kind().String() }},
	{Name: "asleep", Get: func(b *Body) any { return b.Asleep }},
	{Name: "controller", Get: func(b *Body) any { return b.Controller }},
	{Name: "scheme", Get: func(b *Body) any { return b.Scheme }},
	{Name: "holder", Get: func(b *Body) any { return b.Holder }},

	field("position", State, func(d *def) *Vector { return (*Vector)(&d.Position) }),
	field("rotation", State, func(d *def) *Rotation { return (*Rotation)(&d.Rotation) }),
	field("velocity", State, func(d *def) *Vector { return (*Vector)(&d.Velocity) }),
	field("angular_velocity", State, func(d *def) *Vector { return (*Vector)(&d.AngularVelocity) }),
	{"motion", State, func(b *Body) any { return b.Motion.String() }, setMotion},
	field("sensor", State, func(d *def) *bool { return &d.Sensor }),

	{Name: "input", Class: Control, Get: func(b *Body) any { return b.Input }},
	{Name: "forces", Class: Control, Get: listForces},

	{"mass", Parameter, func(b *Body) any { return b.Mass }, setMass},
	field("friction", Parameter, func(d *def) *float32 { return &material(d).Friction }),
	{"static_friction", Parameter, staticFriction, field("", Parameter, func(d *def) *float32 { return &material(d).StaticFriction }).set},
	field("rolling_resistance", Parameter, func(d *def) *float32 { return &material(d).RollingResistance }),
	field("restitution", Parameter, func(d *def) *float32 { return &material(d).Restitution }),
	field("linear_damping", Parameter, func(d *def) *float32 { return &d.LinearDamping }),
	field("angular_damping", Parameter, func(d *def) *float32 { return &d.AngularDamping }),
	field("gravity_scale", Parameter, func(d *def) *float32 {
		d.GravityScale = new(*cmp.Or(d.GravityScale, new(float32(1))))
		return d.GravityScale
	}),
	field("color", Parameter, func(d *def) *color { return (*color)(&d.Look.Color) }),
}, declared(bodyprop.Declared)...)

// declared makes a parameter of each property that package bodyprop declares.
func declared(properties []bodyprop.Property) (list []Property) {
	for _, p := range bodyprop.Bind[def](properties) {
		switch p.Pointer(new(def)).(type) {
		case *bool:
			list = append(list, field(p.Name, Parameter, func(d *def) *bool { return p.Pointer(d).(*bool) }))
		case *float32:
			list = append(list, field(p.Name, Parameter, func(d *def) *float32 { return p.Pointer(d).(*float32) }))
		case *vec.Vec3:
			list = append(list, field(p.Name, Parameter, func(d *def) *Vector { return (*Vector)(p.Pointer(d).(*vec.Vec3)) }))
		}
	}
	return list
}

// Find returns the property with a name.
func Find(name string) (Property, error) {
	if i := slices.IndexFunc(All, func(p Property) bool { return p.Name == name }); i >= 0 {
		return All[i], nil
	}
	names := make([]string, len(All))
	for i, p := range All {
		names[i] = p.Name
	}
	return Property{}, fmt.Errorf("a body has no property %.40q; it has %v", name, names)
}

// Set changes a definition to hold a value given in JSON, and checks the result.
func (p Property) Set(d *physics.BodyDef, value []byte) error {
	if p.set == nil {
		return fmt.Errorf("%s cannot be set", p.Name)
	}
	if err := p.set(d, value); err != nil {
		return fmt.Errorf("%s: %w", p.Name, err)
	}
	return d.Check()
}

func field[T any](name string, class Class, pointer func(*def) *T) Property {
	return Property{
		name, class,
		func(b *Body) any { return *pointer(&b.Def) },
		func(d *def, value []byte) (err error) {
			*pointer(d), err = Decode[T](value)
			return err
		},
	}
}

// material gives a definition a material of its own, and returns it.
func material(d *def) *shape.Material {
	d.Material = new(*cmp.Or(d.Material, &shape.Material{Friction: 0.5}))
	return d.Material
}

// staticFriction gives the coefficient that acts, which is never less than the sliding one.
func staticFriction(b *Body) any {
	m := material(&b.Def)
	return max(m.StaticFriction, m.Friction)
}

// setMass scales a given inertia too, so that the body still turns as its shape suggests.
func setMass(d *def, value []byte) error {
	mass, err := Decode[float32](value)
	if err == nil && mass <= 0 {
		err = errors.New("it must be above 0")
	}
	if d.Mass > 0 && vec.Finite(d.Mass) {
		d.Inertia = d.Inertia.Scale(float32(mass / d.Mass))
	}
	d.Mass, d.Density = mass, 0
	return err
}

func setMotion(d *def, value []byte) error {
	name, err := Decode[string](value)
	for motion := range physics.Static + 1 {
		if motion.String() != name {
			continue
		}
		d.Motion = motion
		if motion != physics.Dynamic {
			d.Velocity, d.AngularVelocity = vec.Vec3{}, vec.Vec3{}
		}
		return nil
	}
	return cmp.Or(err, fmt.Errorf("%.40q is not dynamic, kinematic or static", name))
}

func listForces(b *Body) any {
	list := []force{}
	for _, f := range b.Def.Forces {
		list = append(list, force{f.Name, Vector(f.Push()), Vector(f.Torque), (*Vector)(f.At), f.Local, f.Until})
	}
	return list
}
