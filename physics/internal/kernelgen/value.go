package main

import (
	"fmt"
	"go/types"
)

// Every target lays out structs of 4-byte fields alike. Only the step, with its
// slices, depends on the size of a word, and only assembly uses its offsets.
var sizes = types.SizesFor("gc", "amd64")

// value is a variable or a result while a kernel is traced.
type value struct {
	node     *node     // a float32, or a comparison of them
	constant int       // an int, or a bool as 0 or 1, that is the same on every run
	fields   []*value  // a struct or an array
	target   *value    // a pointer, or a slice of a whole array
	location *location // the memory behind it, if any

	elementType types.Type // a slice in the step
}

// deref returns what v refers to, or v itself if it is no pointer or slice.
func deref(v *value) *value {
	if v.target != nil {
		return v.target
	}
	return v
}

// assemble returns a value of type t. It calls leaf for each part that has no
// parts, with its path and offset.
func assemble(t types.Type, path string, offset int64, leaf func(types.Type, string, int64) *value) *value {
	v := &value{}
	switch t := t.Underlying().(type) {
	case *types.Struct:
		var fields []*types.Var
		for f := range t.Fields() {
			fields = append(fields, f)
		}
		for i, at := range sizes.Offsetsof(fields) {
			v.fields = append(v.fields, assemble(fields[i].Type(), path+"."+fields[i].Name(), offset+at, leaf))
		}
	case *types.Array:
		for i := range t.Len() {
			v.fields = append(v.fields, assemble(t.Elem(), fmt.Sprintf("%s[%d]", path, i), offset+i*sizes.Sizeof(t.Elem()), leaf))
		}
	default:
		return leaf(t, path, offset)
	}
	return v
}

// zero returns a new variable.
func (g *graph) zero(t types.Type) *value {
	return assemble(t, "", 0, func(t types.Type, _ string, _ int64) *value {
		if t == types.Typ[types.Float32] {
			return &value{node: g.constant(0)}
		}
		return &value{}
	})
}

// memory returns a variable whose reads are loads and whose writes are stores.
func memory(t types.Type, s space, e *element) *value {
	return assemble(t, "", 0, func(t types.Type, path string, offset int64) *value {
		if path[len(path)-2:] == "._" {
			if e != nil {
				e.padding[offset] = true
			}
			return &value{}
		}
		v := &value{location: &location{s, e, path, offset}}
		if slice, ok := t.(*types.Slice); ok {
			v.elementType = slice.Elem()
		}
		return v
	})
}

// read returns the node that a scalar holds, or nil if it is an int or bool constant.
func (g *graph) read(v *value) *node {
	if v.node == nil && v.location != nil {
		v.node = g.intern(node{op: opLoad, location: v.location})
	}
	return v.node
}

// copyOf returns v's current value, detached from its memory location.
func (g *graph) copyOf(v *value) *value {
	c := &value{node: g.read(v), constant: v.constant, target: v.target}
	for _, f := range v.fields {
		c.fields = append(c.fields, g.copyOf(f))
	}
	return c
}

func (g *graph) assign(to, from *value) {
	to.node, to.constant, to.target = from.node, from.constant, from.target
	if to.location != nil {
		g.store(to.location, from.node)
	}
	for i, f := range to.fields {
		g.assign(f, from.fields[i])
	}
}
