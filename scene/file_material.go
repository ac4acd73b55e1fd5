package scene

import (
	"github.com/entrain/entrain/internal/geom"
	"github.com/entrain/entrain/internal/scenefile/tomlfile"
	"github.com/entrain/entrain/shape"
)

// defaultFriction is that of a body with no material.
const defaultFriction = 0.5

func (r *reader) readMaterials(section *tomlfile.Value) {
	for _, name := range section.Keys() {
		v := section.Get(name)
		r.materials.define(name, v, readNewMaterial(v))
	}
}

// readMaterial reads a material's name or a table. An absent one gives nil.
func (r *reader) readMaterial(v *tomlfile.Value) *shape.Material {
	switch {
	case v == nil:
		return nil
	case v.Is(tomlfile.Text):
		return r.materials.find("material", v)
	}
	return readNewMaterial(v)
}

func readNewMaterial(v *tomlfile.Value) *shape.Material {
	m := &shape.Material{Friction: defaultFriction}
	if friction := v.Get("friction"); friction != nil {
		m.Friction = friction.FloatIn(0, geom.MaxFriction)
	}
	static := v.Get("static_friction")
	m.StaticFriction = static.FloatIn(0, geom.MaxFriction)
	m.RollingResistance = v.Get("rolling_resistance").FloatIn(0, geom.MaxFriction)
	m.Restitution = v.Get("restitution").FloatIn(0, 1)
	m.FrictionCombine = readCombine(v.Get("friction_combine"))
	m.RestitutionCombine = readCombine(v.Get("restitution_combine"))
	if v.Done() && m.StaticFriction < m.Friction {
		static.Fail("is %v, but cannot be less than friction, which is %v", m.StaticFriction, m.Friction)
	}
	return m
}

func readCombine(v *tomlfile.Value) shape.Combine {
	rules := [...]shape.Combine{shape.CombineAny, shape.CombineAverage, shape.CombineMinimum, shape.CombineMaximum, shape.CombineMultiply}
	return rules[v.Choice("any", "average", "minimum", "maximum", "multiply")]
}
