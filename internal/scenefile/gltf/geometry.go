package gltf

import (
	"cmp"
	"fmt"

	"github.com/entrain/entrain/internal/geom"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

// minThickness is the thickness, in metres, that a flat solid is given.
const minThickness = 1e-3

// geometry is what a collider or a trigger refers to: one of a primitive, a mesh and a node.
type geometry struct {
	primitive     *value
	mesh, weights *value
	node          *node
	hull, omi     bool
	concave       bool // it is a collider, whose mesh keeps its form even on a dynamic body
}

func (g *geometry) isPlane() bool { return g.primitive.get("type").text() == "plane" }

// solid is a shape, offset from its node.
type solid struct {
	shape  *shape.Shape
	offset vec.Vec3
}

type solidKey struct {
	source  string
	stretch vec.Mat3
	filled  bool
}

// geometryOf returns nil for a collider or trigger that only groups others.
func (im *importer) geometryOf(holder *value, omi bool) *geometry {
	v := cmp.Or(holder.get("geometry"), holder)
	g := &geometry{hull: v.get("convexHull").flag(), omi: omi, mesh: im.mesh(v.get("mesh")), node: im.node(v.get("node"))}
	if index := v.get("shape", "collider").unlessNone(); index != nil {
		return im.shapeAt(index, g)
	}
	if g.mesh == nil && g.node == nil {
		holder.get("geometry").fail("has no shape, mesh or node")
		return nil
	}
	return g
}

// shapeAt fills g from the list of shapes.
func (im *importer) shapeAt(index *value, g *geometry) *geometry {
	v := index.pick(im.shapeList(g.omi), "shapes")
	kind := v.require("type").text()
	switch details := cmp.Or(v.get(kind), v); kind {
	case "convex", "hull", "trimesh", "concave", "mesh":
		g.mesh, g.weights = im.mesh(details.require("mesh")), details.get("weights")
		g.hull = g.hull || kind == "convex" || kind == "hull" || details.get("convexHull").flag() || v.extension(khrBodies...).get("convexHull").flag()
	default:
		g.primitive = v
	}
	if im.err != nil {
		return nil
	}
	return g
}

// solidsOf makes a geometry's shapes at a stretch. They are filled if they must have a volume.
func (im *importer) solidsOf(at *value, g *geometry, stretch vec.Mat3, filled bool) []solid {
	if im.err != nil {
		return nil
	}
	if stretch.X.Cross(stretch.Y).Len()+stretch.Y.Cross(stretch.Z).Len()+stretch.Z.Cross(stretch.X).Len() == 0 {
		im.notes.add(at, "a collider that is scaled to nothing is left out")
		return nil
	}
	var solids []solid
	if g.primitive != nil {
		solids = im.primitive(at, g, stretch, filled)
	} else {
		solids = im.meshSolids(at, g, stretch, filled)
	}
	for _, s := range solids {
		at.check(s.shape.Err())
	}
	return solids
}

// cachedSolids builds the solids for a key only once.
func (im *importer) cachedSolids(key solidKey, build func() []solid) []solid {
	if _, known := im.solids[key]; !known {
		im.solids[key] = build()
	}
	return im.solids[key]
}

func (im *importer) meshSolids(at *value, g *geometry, stretch vec.Mat3, filled bool) []solid {
	asHull := g.hull || filled && !g.concave
	if asHull && !g.hull {
		im.notes.add(at, "a trigger cannot be a triangle mesh, so its convex hull is used")
	}
	source := g.mesh
	if source == nil {
		source = g.node.value
	}
	key := solidKey{fmt.Sprint(source.parent.key, source.index, g.hull, asHull, g.weights.numbers(g.weights.len())), stretch, filled}
	solids := im.cachedSolids(key, func() (solids []solid) {
		meshes := im.meshesOf(at, g, frame{identityFrame.Pose, stretch})
		if len(meshes) > 1 && (g.hull || !asHull) {
			for _, more := range meshes[1:] {
				meshes[0].add(more, identity, vec.Vec3{})
			}
			meshes = meshes[:1]
		}
		for _, t := range meshes {
			switch {
			case len(t.vertices) == 0 || !im.addWork(at, shapeWork):
			case asHull:
				solids = append(solids, solid{shape: im.hull(at, t, filled)})
			case filled || len(t.indices) > 0:
				mesh := shape.Mesh(t.vertices, t.indices)
				if filled && mesh.Err() != nil { // it may be only points or lines
					mesh = im.hull(at, t, filled)
				}
				solids = append(solids, solid{shape: mesh})
			}
		}
		return solids
	})
	if len(solids) == 0 {
		im.notes.add(at, "a mesh with no triangles does not collide")
	}
	return solids
}

// meshesOf returns copies of a geometry's meshes, in a frame. A node gives its own
// and its descendants', in its own space: where it stands in the file does not count.
func (im *importer) meshesOf(at *value, g *geometry, in frame) (meshes []*triangles) {
	mesh, weights := g.mesh, g.weights
	if mesh == nil {
		mesh, weights = im.mesh(g.node.get("mesh")), g.node.get("weights")
	}
	if mesh != nil {
		if t := im.triangles(mesh, weights); im.addWork(at, t.work()) {
			meshes = append(meshes, new(triangles))
			meshes[0].add(t, in.linear(), in.Position)
		}
	}
	if g.mesh != nil {
		return meshes
	}
	for _, child := range g.node.children {
		if im.states[child.index].motion == nil && im.addWork(at, instanceWork) {
			meshes = append(meshes, im.meshesOf(at, &geometry{node: child}, in.mul(child.local))...)
		}
	}
	return meshes
}

// hull copes with a flat mesh, such as a floor: it stays a mesh, or if it must be filled gets a thickness.
func (im *importer) hull(at *value, t *triangles, filled bool) *shape.Shape {
	hull := shape.Hull(t.vertices)
	if hull.Err() == nil || len(t.vertices) > geom.MaxHullPoints/8 {
		return hull
	}
	if !filled && len(t.indices) > 0 {
		return shape.Mesh(t.vertices, t.indices)
	}
	im.notes.add(at, "a flat collider is given a thickness")
	low, high := t.vertices[0], t.vertices[0]
	for _, p := range t.vertices {
		low, high = low.Min(p), high.Max(p)
	}
	half := vec.Max(minThickness/2, float32(high.Sub(low).Len()/4000))
	var points []vec.Vec3
	for _, p := range t.vertices {
		for _, axis := range [...]vec.Vec3{{X: half}, {Y: half}, {Z: half}} {
			points = append(points, p.Add(axis), p.Sub(axis))
		}
	}
	return shape.Hull(points)
}
