package geom

import (
	"slices"

	"github.com/entrain/entrain/internal/geom/bvh"
	"github.com/entrain/entrain/vec"
)

// What a mesh knows of each triangle's neighbours, so that collision can tell internal edges from real ones.

// triangleEdges describes the surface around a triangle.
type triangleEdges struct {
	// spread is the sine of the greatest angle between the triangle's normal and that of a contact with it.
	// It is 0 in a flat region, and sharpSpread at a border or near a sharp edge.
	spread float32
	// bends has, for the edge after each corner, the sine of the angle by which the neighbour falls away from
	// the front. It is set unless the spread is sharpSpread.
	bends [3]float32
}

const (
	sharpSpread  = 1
	cosSharp     = 0.7  // of the angle between two normals
	sinLevel     = 2e-3 // well above the error in a normal found by iteration
	maxSmoothFan = 16   // a vertex with more triangles counts as sharp unless it is flat, which keeps the work linear
)

// vertexFlags describe the triangles around a vertex.
type vertexFlags uint8

const (
	smoothVertex vertexFlags = 1 << iota // they surround it, and are few
	flatVertex                           // they surround it in one plane
	frontPeak                            // a plane can touch it from the front; set only if it is smooth
	backPeak
)

// linkFans lists the triangles at each vertex.
func (m *mesh) linkFans(items []bvh.Item) {
	m.fanStart = make([]uint32, len(m.vertices)+1)
	for _, item := range items {
		for _, v := range m.triangles[item.ID] {
			m.fanStart[v]++
		}
	}
	for v := range m.vertices {
		m.fanStart[v+1] += m.fanStart[v]
	}
	m.fans = make([]uint32, 3*len(items))
	for _, item := range items {
		for _, v := range m.triangles[item.ID] {
			m.fanStart[v]--
			m.fans[m.fanStart[v]] = uint32(item.ID)
		}
	}
}

func (m *mesh) fan(vertex uint32) []uint32 { return m.fans[m.fanStart[vertex]:m.fanStart[vertex+1]] }

// around returns the corners of a triangle that come after and before one of them.
func (m *mesh) around(triangle, vertex uint32) (next, previous uint32) {
	switch t := &m.triangles[triangle]; vertex {
	case t[0]:
		return t[1], t[2]
	case t[1]:
		return t[2], t[0]
	default:
		return t[0], t[1]
	}
}

// classify fills in the flags of the vertices, and the edges of the triangles that have an area.
func (m *mesh) classify(items []bvh.Item, normals []vec.Vec3) {
	m.flags = make([]vertexFlags, len(m.vertices))
	for v := range m.flags {
		m.flags[v] = m.classifyVertex(uint32(v), normals)
	}
	m.edges = make([]triangleEdges, len(m.triangles))
	for _, item := range items {
		m.edges[item.ID] = m.classifyEdges(uint32(item.ID), normals)
	}
}

func (m *mesh) classifyVertex(v uint32, normals []vec.Vec3) vertexFlags {
	fan := m.fan(v)
	level := true
	var unmatched uint32 // in a closed fan each neighbour comes once before the vertex and once after
	for _, i := range fan {
		next, previous := m.around(i, v)
		unmatched += scramble(next) - scramble(previous)
		level = level && sameDirection(normals[i], normals[fan[0]])
	}
	switch {
	case unmatched != 0:
		return 0
	case level:
		return flatVertex
	case len(fan) > maxSmoothFan:
		return 0
	}
	return smoothVertex | m.peakFlags(v, normals[fan[0]])
}

// peakFlags finds the sides from which a plane can touch a vertex. If any plane can, one through two of its edges can.
func (m *mesh) peakFlags(v uint32, front vec.Vec3) (flags vertexFlags) {
	var room [maxSmoothFan]dvec
	spokes := room[:0]
	for _, i := range m.fan(v) {
		next, _ := m.around(i, v)
		spokes = append(spokes, widen(m.vertices[next]).sub(widen(m.vertices[v])).unit())
	}
	for i := range spokes {
		for k := range i {
			normal := spokes[i].cross(spokes[k])
			if normal.dot(widen(front)) < 0 {
				normal = normal.neg()
			}
			tolerance := float64(0.1 * sinLevel * normal.len())
			possible := frontPeak | backPeak
			for j := 0; j < len(spokes) && possible != 0; j++ {
				if rise := spokes[j].dot(normal); rise >= tolerance {
					possible &^= frontPeak
				} else if rise <= -tolerance {
					possible &^= backPeak
				}
			}
			flags |= possible
		}
	}
	return flags
}

func (m *mesh) classifyEdges(triangle uint32, normals []vec.Vec3) (e triangleEdges) {
	sharp, normal := triangleEdges{spread: sharpSpread}, normals[triangle]
	for k, v := range m.triangles[triangle] {
		if m.flags[v]&flatVertex != 0 {
			continue
		}
		if m.flags[v]&smoothVertex == 0 {
			return sharp
		}
		end, _ := m.around(triangle, v)
		neighbours, widestSq := 0, float32(0)
		for _, other := range m.fan(v) {
			if normal.Dot(normals[other]) < cosSharp {
				return sharp
			}
			turn := normal.Cross(normals[other])
			widestSq = max(widestSq, turn.LenSq())
			if _, previous := m.around(other, v); previous == end {
				neighbours++
				e.bends[k] = float32(widen(m.vertices[end]).sub(widen(m.vertices[v])).unit().dot(widen(turn)))
			}
		}
		if neighbours != 1 {
			return sharp
		}
		e.spread = max(e.spread, vec.Sqrt(widestSq)+sinLevel)
	}
	return e
}

// inFlatRegion reports whether a triangle and all that touch it lie in one plane.
func (m *mesh) inFlatRegion(t meshTriangle) bool { return m.spreadOf(t) == 0 }

// neighbourSlope detects internal edges. It takes the edge or corner of a triangle that is farthest
// along normal, and returns the steepest slope, as a sine, at which a neighbour there extends farther.
// The normal is valid for a contact only if that is 0: at a seam in a flat surface, only the face
// normal is.
func (m *mesh) neighbourSlope(triangle int, corners *[3]dvec, normal dvec) (steepest float64) {
	ids := &m.triangles[triangle]
	top := supportCorner(corners, normal)
	end, edge := ids[top], dvec{} // the far end of the edge and its direction; for a corner, itself and none
	for _, i := range [2]int{(top + 1) % 3, (top + 2) % 3} {
		along := corners[i].sub(corners[top])
		if fall := along.dot(normal); float64(fall*fall) < float64(sinLevel*sinLevel*along.dot(along)) {
			end, edge = ids[i], along.unit()
		}
	}
	for _, neighbour := range m.fan(ids[top]) {
		t := &m.triangles[neighbour]
		if !slices.Contains(t[:], end) {
			continue
		}
		for _, v := range t {
			if v == end || v == ids[top] {
				continue
			}
			offset := widen(m.vertices[v]).sub(corners[top])
			offset = offset.addScaled(edge, -offset.dot(edge))
			if offset.dot(normal) > 0 {
				steepest = max(steepest, offset.unit().dot(normal))
			}
		}
	}
	if steepest < sinLevel/10 {
		return 0
	}
	return steepest
}
