package gltf

import (
	"fmt"
	"slices"

	"github.com/entrain/entrain/vec"
)

const draco = "KHR_draco_mesh_compression"

// The modes of a primitive that have area.
const (
	triangleList = 4 + iota
	triangleStrip
	triangleFan
)

// triangles is a mesh, with three indices for each. Lines and points add only to its vertices.
type triangles struct {
	vertices []vec.Vec3
	indices  []uint32
}

// add appends a mesh, transformed.
func (t *triangles) add(more *triangles, linear vec.Mat3, offset vec.Vec3) {
	for _, i := range more.indices {
		t.indices = append(t.indices, uint32(len(t.vertices))+i)
	}
	for _, p := range more.vertices {
		t.vertices = append(t.vertices, linear.Apply(p).Add(offset))
	}
}

func (t *triangles) work() int { return len(t.vertices) + len(t.indices)/3 }

// meshKey names a mesh, with the weights of its morph targets.
type meshKey struct {
	index   int
	weights string
}

func (f *File) mesh(v *value) *value { return v.pick(f.root.get("meshes"), "meshes") }

// checkMeshes checks the references even of meshes that are only drawn.
func (f *File) checkMeshes() {
	for _, mesh := range f.root.get("meshes").items() {
		for _, primitive := range mesh.get("primitives").items() {
			primitive.require("attributes")
			primitive.get("material").pick(f.root.get("materials"), "materials")
			if f.isCompressed(primitive) {
				f.notes.add(mesh, "a compressed mesh is not drawn; export without compression")
			}
		}
	}
}

func (f *File) isCompressed(primitive *value) bool {
	references := []*value{primitive.get("indices")}
	for _, set := range append(primitive.get("targets").items(), primitive.get("attributes")) {
		for _, name := range set.keys() {
			references = append(references, set.get(name))
		}
	}
	compressed := primitive.extension(draco) != nil
	for _, reference := range references {
		a := f.accessor(reference)
		compressed = compressed || a != nil && a.compressed
	}
	return compressed
}

// triangles decodes a mesh. Weights, if present, override its own.
func (f *File) triangles(mesh, weights *value) *triangles {
	if weights == nil {
		weights = mesh.get("weights")
	}
	amounts := weights.numbers(weights.len())
	key := meshKey{mesh.index, fmt.Sprint(amounts)}
	if f.meshes[key] == nil {
		whole := new(triangles)
		for _, primitive := range mesh.get("primitives").items() {
			whole.add(f.readPrimitive(primitive, amounts), identity, vec.Vec3{})
		}
		f.meshes[key] = whole
	}
	return f.meshes[key]
}

func (f *File) readPrimitive(v *value, weights []float32) *triangles {
	if f.isCompressed(v) {
		v.fail("is compressed with Draco or meshopt, but is needed for collision; export without compression")
	}
	positions := f.accessor(v.get("attributes").get("POSITION"))
	if positions == nil || f.err != nil {
		return new(triangles)
	}
	t := &triangles{vertices: positions.vectors()}
	for i, weight := range weights {
		if target := f.accessor(v.get("targets").at(i).get("POSITION")); target != nil && weight != 0 {
			shifts := target.vectors()
			for k := range min(len(shifts), len(t.vertices)) {
				t.vertices[k] = t.vertices[k].AddScaled(shifts[k], weight)
			}
		}
	}
	var order []uint32
	if indices := f.accessor(v.get("indices")); indices != nil {
		order = indices.indices()
	} else {
		for i := range t.vertices {
			order = append(order, uint32(i))
		}
	}
	if len(order) > 0 && slices.Max(order) >= uint32(len(t.vertices)) {
		v.fail("uses vertex %d, but has only %d", slices.Max(order), len(t.vertices))
	}
	if f.err != nil {
		return new(triangles)
	}
	switch mode := v.get("mode").integer(triangleList); mode {
	case triangleList:
		t.indices = order[:len(order)-len(order)%3]
	case triangleStrip, triangleFan:
		for i := 2; i < len(order); i++ {
			if mode == triangleFan {
				t.indices = append(t.indices, order[0], order[i-1], order[i])
			} else {
				t.indices = append(t.indices, order[i-2+i%2], order[i-1-i%2], order[i])
			}
		}
	}
	return t
}
