package gltf

import (
	"math"

	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

const (
	defaultFriction = 0.6
	// defaultGroup is that of players, and of all else from outside the file. No filter of the file can name it.
	defaultGroup = 1
	// noSystem stands for the systems that no filter names, in a file where that matters.
	noSystem = "(no system)"
)

// material reads a collider's material, or gives the default.
func (im *importer) material(collider *value, omi bool) *shape.Material {
	v := collider.get("physicsMaterial").unlessNone().pick(im.table(omi, "physicsMaterials"), "physics materials")
	im.noteUnknownKeys(v, "staticFriction dynamicFriction restitution frictionCombine restitutionCombine")
	combine := func(v *value) shape.Combine {
		if v == nil && omi {
			return shape.CombineAverage
		}
		rules := [...]shape.Combine{shape.CombineAny, shape.CombineAverage, shape.CombineMinimum, shape.CombineMaximum, shape.CombineMultiply}
		return rules[1+v.choice("average", "minimum", "maximum", "multiply")]
	}
	m := &shape.Material{
		Friction: v.get("dynamicFriction").size(defaultFriction), StaticFriction: v.get("staticFriction").size(defaultFriction),
		Restitution:     v.get("restitution").size(0),
		FrictionCombine: combine(v.get("frictionCombine")), RestitutionCombine: combine(v.get("restitutionCombine")),
	}
	if m.StaticFriction < m.Friction && v.get("staticFriction") != nil {
		im.notes.add(v, "a static friction below the dynamic one is raised to it")
	}
	if m.Restitution > 1 {
		im.notes.add(v, "a restitution over 1 is taken as 1")
	}
	m.Restitution = vec.Min(m.Restitution, 1)
	v.check(m.Check())
	return m
}

type filterKey struct {
	omi   bool
	index int
}

// findUsedSystems finds the systems that need a bit: those that one filter is in and one tests for.
func (im *importer) findUsedSystems() {
	filters := append(im.table(false, "collisionFilters").items(), im.table(true, "collisionFilters").items()...)
	tested := map[string]bool{}
	im.systems = map[string]bool{}
	for _, v := range filters {
		im.noteUnknownKeys(v, "collisionSystems collideWithSystems notCollideWithSystems")
		for _, name := range append(v.get("collideWithSystems").items(), v.get("notCollideWithSystems").items()...) {
			tested[name.text()] = true
		}
		if v.get("collideWithSystems") != nil {
			im.systems[noSystem] = true
		}
	}
	for _, v := range filters {
		for _, name := range v.get("collisionSystems").items() {
			im.systems[name.text()] = im.systems[name.text()] || tested[name.text()]
		}
	}
}

// filter reads a collider's or a trigger's filter. Whatever collides with anything
// also collides with the default group, or players would fall through every floor from Blender.
func (im *importer) filter(holder *value, omi bool) shape.Filter {
	index := holder.get("collisionFilter").unlessNone()
	v, key := index.pick(im.table(omi, "collisionFilters"), "collision filters"), filterKey{omi, index.integer(-1)}
	if f, known := im.filters[key]; known {
		return f
	}
	f := shape.Filter{Groups: im.groups(v.get("collisionSystems")), Ignore: im.groups(v.get("notCollideWithSystems"))}
	if f.Groups == 0 {
		f.Groups = im.group(holder, noSystem)
	}
	switch only := v.get("collideWithSystems"); {
	case only.len() > 0:
		f.Mask = im.groups(only) | defaultGroup
	case only != nil && v.get("notCollideWithSystems").len() == 0:
		f.Ignore = math.MaxUint32
	}
	im.filters[key] = f
	return f
}

func (im *importer) groups(names *value) (set uint32) {
	for _, name := range names.items() {
		set |= im.group(name, name.text())
	}
	return set
}

func (im *importer) group(at *value, name string) uint32 {
	if !im.systems[name] {
		return 0
	}
	bit, err := im.Group(name)
	at.check(err)
	return bit
}
