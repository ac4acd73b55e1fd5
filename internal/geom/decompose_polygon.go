package geom

import "math"

// halfSpace is the points p with p·normal under offset, which are behind its plane.
type halfSpace struct {
	normal dvec
	offset float64
}

func halfSpaceAt(normal, point dvec) halfSpace { return halfSpace{normal, normal.dot(point)} }

func (h halfSpace) height(p dvec) float64 { return p.dot(h.normal) - h.offset }

func (h halfSpace) flipped() halfSpace { return halfSpace{h.normal.neg(), -h.offset} }

// clip appends the part of a convex polygon that is in the half space. Corners within slop of the plane are on it.
func (h halfSpace) clip(dst, corners []dvec, slop float64) []dvec {
	for i, from := range corners {
		to := corners[(i+1)%len(corners)]
		fromHeight, toHeight := h.height(from), h.height(to)
		if fromHeight <= slop {
			dst = append(dst, from)
		}
		crosses := min(fromHeight, toHeight) < -slop && max(fromHeight, toHeight) > slop
		if crosses && (len(corners) > 2 || i == 0) {
			dst = append(dst, from.addScaled(to.sub(from), float64(fromHeight/(fromHeight-toHeight))))
		}
	}
	return dst
}

// sourceFace is a triangle of a component, or an edge on the border of a shell, from which polygons are cut.
type sourceFace struct {
	normal  dvec        // outward; of a border, along the shell
	front   dvec        // the triangle's normal
	folded  bool        // see topology
	creases []halfSpace // the planes that bisect its edges, where those may be concave
}

// surfacePolygon is the part of a sourceFace that is in one cell. That of a border has two corners.
type surfacePolygon struct {
	*sourceFace
	corners []dvec
}

func (p *surfacePolygon) isBorder() bool { return len(p.corners) == 2 }

// polygons returns the component's triangles, and a shell's borders.
func (c *component) polygons() (list []surfacePolygon) {
	for _, i := range c.members {
		t := c.corners(i)
		front := triangleNormal(&t)
		if front == (dvec{}) {
			continue
		}
		f := &sourceFace{normal: front, front: front, folded: c.folded[i]}
		list = append(list, surfacePolygon{f, t[:]})
		for k, other := range c.across[i] {
			from, to := t[k], t[(k+1)%3]
			along := to.sub(from).unit()
			inward := front.cross(along)
			if other < 0 {
				if !c.closed {
					list = append(list, surfacePolygon{&sourceFace{normal: inward.neg(), front: front}, []dvec{from, to}})
				}
				continue
			}
			neighbour := c.corners(other)
			onward := centroidOf(neighbour[:]).sub(from)
			onward = onward.addScaled(along, -onward.dot(along)).unit()
			const leastBend = 1e-3 // as a sine
			if bend := onward.dot(front); bend > leastBend || !c.closed && bend < -leastBend {
				f.creases = append(f.creases, halfSpaceAt(inward.sub(onward).unit(), from))
			}
		}
	}
	return list
}

func centroidOf(points []dvec) (sum dvec) {
	for _, p := range points {
		sum = sum.add(p)
	}
	return sum.scale(float64(1 / float64(len(points))))
}

// area counts a border as a strip of some width.
func (p *surfacePolygon) area(borderWidth float64) float64 {
	if p.isBorder() {
		return float64(p.corners[1].sub(p.corners[0]).len() * borderWidth)
	}
	var sum dvec
	for i := 2; i < len(p.corners); i++ {
		sum = sum.add(p.corners[i-1].sub(p.corners[0]).cross(p.corners[i].sub(p.corners[0])))
	}
	return float64(0.5 * sum.len())
}

// appendBehind appends the parts of polygons that are in a half space. One that lies in the plane is
// there if what it bounds is. New corners are appended to memory, which is returned too.
func (h halfSpace) appendBehind(dst, polygons []surfacePolygon, memory []dvec, slop float64) ([]surfacePolygon, []dvec) {
	for _, p := range polygons {
		low, high := math.Inf(1), math.Inf(-1)
		for _, corner := range p.corners {
			height := h.height(corner)
			low, high = min(low, height), max(high, height)
		}
		switch {
		case low >= -slop && high <= slop:
			facing := p.normal.dot(h.normal)
			if math.Abs(facing) < 1e-3 {
				facing = p.front.dot(h.normal)
			}
			if facing >= 0 {
				dst = append(dst, p)
			}
		case high <= slop:
			dst = append(dst, p)
		case low < -slop:
			start := len(memory)
			memory = h.clip(memory, p.corners, slop)
			dst = append(dst, surfacePolygon{p.sourceFace, memory[start:]})
		}
	}
	return dst, memory
}
