package geom

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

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
	flat      []bool // for each vertex, whether triangles of one plane surround it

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
	items := make([]treeItem, 0, len(m.triangles))
	for i := range m.triangles {
		t := m.corners(i)
		ab, ac := t[1].sub(t[0]), t[2].sub(t[0])
		if normal := ab.cross(ac); normal.dot(normal) > max(float64(1e-16*float64(ab.dot(ab)*ac.dot(ac))), 1e-36) {
			items = append(items, treeItem{m.boundsOf(i), uint32(i)})
		}
	}
	if len(items) == 0 {
		return invalidShape(kind, errors.New("none of its triangles has any area"))
	}
	m.linkFans(items)
	s := &Shape{kind: kind, mesh: m, tree: newTree(items, 4)}
	if kind == Mesh {
		s.decomposition = new(decomposition)
	}
	s.bounds = s.tree.nodes[0].bounds
	s.outerRadius = s.bounds.Min.Abs().Max(s.bounds.Max.Abs()).Len()
	return s.withHash()
}

// linkFans lists the triangles at each vertex, and finds the flat vertices.
func (m *mesh) linkFans(items []treeItem) {
	m.fanStart = make([]uint32, len(m.vertices)+1)
	for _, item := range items {
		for _, v := range m.triangles[item.index] {
			m.fanStart[v]++
		}
	}
	for v := range m.vertices {
		m.fanStart[v+1] += m.fanStart[v]
	}
	m.fans = make([]uint32, 3*len(items))
	normals := make([]vec.Vec3, len(m.triangles))
	for _, item := range items {
		for _, v := range m.triangles[item.index] {
			m.fanStart[v]--
			m.fans[m.fanStart[v]] = item.index
		}
		t := m.corners(int(item.index))
		normals[item.index] = triangleNormal(&t).narrow()
	}
	m.flat = make([]bool, len(m.vertices))
	for v := range uint32(len(m.vertices)) {
		fan := m.fan(v)
		level := true
		var unmatched uint32 // in a closed fan each neighbour comes once before the vertex and once after
		for _, i := range fan {
			t := &m.triangles[i]
			at := slices.Index(t[:], v)
			unmatched += scramble(t[(at+1)%3]) - scramble(t[(at+2)%3])
			level = level && normals[i].Sub(normals[fan[0]]).LenSq() < 1e-7
		}
		m.flat[v] = level && unmatched == 0
	}
}

func (m *mesh) fan(vertex uint32) []uint32 { return m.fans[m.fanStart[vertex]:m.fanStart[vertex+1]] }

func (m *mesh) corners(triangle int) [3]dvec {
	t := &m.triangles[triangle]
	return [3]dvec{widen(m.vertices[t[0]]), widen(m.vertices[t[1]]), widen(m.vertices[t[2]])}
}

func (m *mesh) boundsOf(triangle int) AABB {
	t := &m.triangles[triangle]
	a, b, c := m.vertices[t[0]], m.vertices[t[1]], m.vertices[t[2]]
	return AABB{a.Min(b).Min(c), a.Max(b).Max(c)}
}

// inFlatRegion reports whether a triangle and all that touch it lie in one plane.
func (m *mesh) inFlatRegion(triangle int) bool {
	t := &m.triangles[triangle]
	return m.flat[t[0]] && m.flat[t[1]] && m.flat[t[2]]
}

// neighbourSlope detects internal edges. It takes the edge or corner of a triangle that is farthest
// along normal, and returns the steepest slope, as a sine, at which a neighbour there extends farther.
// The normal is valid for a contact only if that is 0: at a seam in a flat surface, only the face
// normal is.
func (m *mesh) neighbourSlope(triangle int, normal dvec) (steepest float64) {
	const sinLevel = 2e-3 // well above the error in a normal found by iteration
	corners, ids := m.corners(triangle), &m.triangles[triangle]
	top := supportCorner(&corners, normal)
	end, edge := ids[top], dvec{} // the far end of the edge and its direction; for a corner, itself and none
	for _, i := range [2]int{(top + 1) % 3, (top + 2) % 3} {
		if along := corners[i].sub(corners[top]).unit(); along.dot(normal) > -sinLevel {
			end, edge = ids[i], along
		}
	}
	rise := func(v uint32) float64 {
		if v == end {
			return 0
		}
		offset := widen(m.vertices[v]).sub(corners[top])
		return offset.addScaled(edge, -offset.dot(edge)).unit().dot(normal)
	}
	for _, neighbour := range m.fan(ids[top]) {
		if t := &m.triangles[neighbour]; slices.Contains(t[:], end) {
			steepest = max(steepest, rise(t[0]), rise(t[1]), rise(t[2]))
		}
	}
	if steepest < sinLevel/10 {
		return 0
	}
	return steepest
}
