package gltf

import (
	"cmp"
	"slices"

	"github.com/entrain/entrain/vec"
)

// instances returns where a node's mesh stands within it: once, unless the node repeats it.
func (f *File) instances(n *node) []frame {
	v := n.extension("EXT_mesh_gpu_instancing").get("attributes")
	positions, rotations, scales := f.accessor(v.get("TRANSLATION")), f.accessor(v.get("ROTATION")), f.accessor(v.get("SCALE"))
	first := cmp.Or(positions, rotations, scales)
	if first == nil {
		return []frame{identityFrame}
	}
	for _, a := range [...]*accessor{positions, rotations, scales} {
		if a != nil && (a.count != first.count || a.compressed) {
			v.fail("must all have one count, and no compression")
		}
	}
	if !f.addWork(v, first.count*instanceWork) {
		return nil
	}
	frames := slices.Repeat([]frame{identityFrame}, first.count)
	for i, position := range positions.vectors() {
		frames[i].Position = position
	}
	for i, rotation := range rotations.rotations() {
		frames[i].Rotation = rotation
	}
	for i, scale := range scales.vectors() {
		frames[i].stretch = vec.Diagonal(scale)
	}
	return frames
}

func (a *accessor) rotations() []vec.Quat {
	if !a.holds(4, "rotations, so its type must be VEC4") {
		return nil
	}
	c, step := a.component, a.component.size()
	return elements(a, func(data []byte) vec.Quat {
		return vec.Quat{X: c.number(data, true), Y: c.number(data[step:], true), Z: c.number(data[2*step:], true), W: c.number(data[3*step:], true)}.Unit()
	})
}
