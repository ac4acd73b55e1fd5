package geom

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/entrain/entrain/internal/geom/bvh"
	"github.com/entrain/entrain/vec"
)

// Limits on meshes and height fields.
const (
	MaxTriangles    = 1 << 21
	MaxMeshVertices = 3 * MaxTriangles
)

// mesh is a set of triangles that know their neighbours.
type mesh struct {
	vertices  []vec.Vec3
	triangles [][3]uint32
	fanStart  []uint32 // for each vertex, where its triangles start in fans
	fans      []uint32
	flags     []vertexFlags   // by vertex
	edges     []triangleEdges // by triangle
	tree      bvh.Tree        // over the blocks
	blocks    []triangleBlock

	columns            int // of a height field's samples
	spacingX, spacingZ float32
}

// NewMesh returns a surface of triangles, with three indices for each.
func NewMesh(vertices []vec.Vec3, indices []uint32) *Shape {
	switch {
	case len(indices) == 0 || len(indices)%3 != 0:
		return invalidShape(Mesh, fmt.Errorf("it has %d indices, but needs three for each triangle, and at least one triangle", len(indices)))
	case len(indices) > 3*MaxTriangles:
		return invalidShape(Mesh, fmt.Errorf("it has %d triangles, over the limit of %d", len(indices)/3, MaxTriangles))
	case len(vertices) > MaxMeshVertices:
		return invalidShape(Mesh, fmt.Errorf("it has %d vertices, over the limit of %d", len(vertices), MaxMeshVertices))
	}
	if err := checkPoints("vertex", vertices); err != nil {
		return invalidShape(Mesh, err)
	}
	m := &mesh{triangles: make([][3]uint32, len(indices)/3)}
	// Weld vertices with equal positions, so that the triangles around them are neighbours.
	welded := make(map[vec.Vec3]uint32, min(len(vertices), len(indices)))
	for i, index := range indices {
		if uint64(index) >= uint64(len(vertices)) {
			return invalidShape(Mesh, fmt.Errorf("triangle %d uses vertex %d, but there are only %d", i/3, index, len(vertices)))
		}
		id, known := welded[vertices[index]]
		if !known {
			id = uint32(len(m.vertices))
			welded[vertices[index]] = id
			m.vertices = append(m.vertices, vertices[index])
		}
		m.triangles[i/3][i%3] = id
	}
	return m.shape(Mesh)
}

// NewHeightField returns a grid of heights centred on the Y axis. The heights
// come in rows of columns samples; a row runs along X.
func NewHeightField(heights []float32, columns int, spacingX, spacingZ float32) *Shape {
	if columns < 2 || len(heights)%columns != 0 || len(heights)/columns < 2 {
		return invalidShape(HeightField, fmt.Errorf("%d heights do not fill two or more rows of %d columns, of which there must be two or more", len(heights), columns))
	}
	rows := len(heights) / columns
	if cells := (columns - 1) * (rows - 1); cells > MaxTriangles/2 {
		return invalidShape(HeightField, fmt.Errorf("it has %d cells, over the limit of %d", cells, MaxTriangles/2))
	}
	width, depth := float32(float32(columns-1)*spacingX), float32(float32(rows-1)*spacingZ)
	err := cmp.Or(
		checkSize("spacing x", spacingX, MinSize), checkSize("spacing z", spacingZ, MinSize),
		checkSize("width", width, MinSize), checkSize("depth", depth, MinSize),
	)
	if err != nil {
		return invalidShape(HeightField, err)
	}
	m := &mesh{vertices: make([]vec.Vec3, len(heights)), columns: columns, spacingX: spacingX, spacingZ: spacingZ}
	for i, height := range heights {
		column, row := i%columns, i/columns
		if !vec.Finite(height) || vec.Abs(height) > MaxSize {
			return invalidShape(HeightField, fmt.Errorf("the height in row %d, column %d is %g, but must be within %g m of 0", row, column, height, float32(MaxSize)))
		}
		x := float32(float32(column)*spacingX) - float32(0.5*width)
		z := float32(float32(row)*spacingZ) - float32(0.5*depth)
		m.vertices[i] = vec.XYZ(x, height, z)
		if column > 0 && row > 0 {
			here, behind := uint32(i), uint32(i-columns)
			m.triangles = append(m.triangles, [3]uint32{behind - 1, here - 1, behind}, [3]uint32{behind, here - 1, here})
		}
	}
	return m.shape(HeightField)
}

// shape builds the tree over the triangles. Degenerate ones keep their indices, but are left out of it.
func (m *mesh) shape(kind Kind) *Shape {
	items := make([]bvh.Item, 0, len(m.triangles))
	normals := make([]vec.Vec3, len(m.triangles))
	for i := range m.triangles {
		t := m.corners(i)
		ab, ac := t[1].sub(t[0]), t[2].sub(t[0])
		if normal := ab.cross(ac); normal.dot(normal) > max(float64(1e-16*float64(ab.dot(ab)*ac.dot(ac))), 1e-36) {
			items = append(items, bvh.Item{Box: bvh.Box(m.boundsOf(i)), ID: int32(i)})
			normals[i] = normal.unit().narrow()
		}
	}
	if len(items) == 0 {
		return invalidShape(kind, errors.New("none of its triangles has any area"))
	}
	s := &Shape{kind: kind, mesh: m, bounds: boundsOfItems(items)}
	m.linkFans(items)
	m.classify(items, normals)
	m.buildTree(items, normals)
	if kind == Mesh {
		s.decomposition = new(decomposition)
	}
	s.outerRadius = s.bounds.Min.Abs().Max(s.bounds.Max.Abs()).Len()
	return s.withHash()
}

// boundsOfItems returns the bounds of one or more items.
func boundsOfItems(items []bvh.Item) AABB {
	bounds := AABB(items[0].Box)
	for i := range items {
		bounds = bounds.Union(AABB(items[i].Box))
	}
	return bounds
}

func (m *mesh) corners(triangle int) [3]dvec {
	t := &m.triangles[triangle]
	return [3]dvec{widen(m.vertices[t[0]]), widen(m.vertices[t[1]]), widen(m.vertices[t[2]])}
}

func (m *mesh) boundsOf(triangle int) AABB {
	t := &m.triangles[triangle]
	a, b, c := m.vertices[t[0]], m.vertices[t[1]], m.vertices[t[2]]
	return AABB{a.Min(b).Min(c), a.Max(b).Max(c)}
}
