package bridge

import (
	"cmp"
	"strconv"

	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

// shapeView is Shape in page/src/client/model.ts: its fields depend on its kind.
type shapeView map[string]any

func shapeKey(s *shape.Shape) string { return strconv.FormatUint(s.Hash(), 36) }

// describeShape gives dimensions where the page has a smooth primitive, and triangles elsewhere.
func describeShape(s *shape.Shape) shapeView {
	switch s.Kind() {
	case shape.KindSphere:
		return shapeView{"kind": "sphere", "radius": s.Radius()}
	case shape.KindCapsule:
		return shapeView{"kind": "capsule", "radius": s.Radius(), "halfHeight": s.HalfHeight()}
	case shape.KindCylinder:
		return shapeView{"kind": "cylinder", "radius": s.Radius(), "topRadius": s.TopRadius(), "halfHeight": s.HalfHeight()}
	case shape.KindBox:
		return shapeView{"kind": "box", "size": xyz(s.Size())}
	case shape.KindPlane:
		return shapeView{"kind": "plane"}
	case shape.KindCompound:
		var parts []shapeView
		for _, part := range s.Parts() {
			q := cmp.Or(part.Rotation, vec.Identity())
			parts = append(parts, shapeView{"shape": describeShape(part.Shape), "position": xyz(part.Position), "rotation": []float32{q.X, q.Y, q.Z, q.W}})
		}
		return shapeView{"kind": "compound", "parts": parts}
	}
	points, indices := s.Triangles()
	vertices := make([]float32, 0, 3*len(points))
	for _, p := range points {
		vertices = appendPoint(vertices, p)
	}
	return shapeView{"kind": "triangles", "vertices": vertices, "indices": orEmpty(indices)}
}

func xyz(v vec.Vec3) []float32 { return []float32{v.X, v.Y, v.Z} }
