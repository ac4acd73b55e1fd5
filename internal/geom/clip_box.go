package geom

import "github.com/entrain/entrain/vec"

// boxManifold is the part of one box's face that lies over a face of another.
type boxManifold struct {
	points [8]Point
	count  int
}

// boxCorner is a point over the reference face: u and v run along that face.
type boxCorner struct {
	u, v, height float32
	planes       uint32
}

// boxPolygon has room for four cuts of a quadrilateral. Indices are masked, so
// rounding cannot overrun it.
type boxPolygon [8]boxCorner

// clip clips the incident box against the reference box's face on axis, and returns that face's
// normal. The incident box's axes and centre, and the results, are in the reference box's frame. In
// feature ids, the reference box's plane bits are shifted by referenceShift.
func (p *boxManifold) clip(referenceHalf, incidentHalf vec.Vec3, axes *vec.Mat3, center vec.Vec3, axis int, referenceShift uint, margin, slop float32) vec.Vec3 {
	referenceHalf, center = toLast(referenceHalf, axis), toLast(center, axis)
	x, y, z := toLast(axes.X, axis), toLast(axes.Y, axis), toLast(axes.Z, axis)
	up, faces := float32(1), planeBit(axis, referenceShift)
	if center.Z < 0 {
		up, faces = -1, faces<<1
	}

	// The incident face is the one most nearly opposite the reference face.
	incidentAxis, _, _ := maxComponent(vec.XYZ(x.Z, y.Z, z.Z).Abs())
	incidentHalf = toLast(incidentHalf, incidentAxis)
	switch incidentAxis {
	case 0:
		x, y, z = y, z, x
	case 1:
		x, y, z = z, x, y
	}
	incidentShift := planesB - referenceShift
	if float32(z.Z*up) > 0 {
		center = center.AddScaled(z, -incidentHalf.Z)
		faces |= planeBit(incidentAxis, incidentShift) << 1
	} else {
		center = center.AddScaled(z, incidentHalf.Z)
		faces |= planeBit(incidentAxis, incidentShift)
	}
	x, y = x.Scale(incidentHalf.X), y.Scale(incidentHalf.Y)
	planeX := planeBit(incidentAxis+1, incidentShift)
	planeY := planeBit(incidentAxis+2, incidentShift)
	at := func(q vec.Vec3, planes uint32) boxCorner {
		return boxCorner{q.X, q.Y, float32(q.Z*up) - referenceHalf.Z, planes}
	}
	var first, second boxPolygon
	polygon, spare, count := &first, &second, 4
	right, left := center.Add(x), center.Sub(x)
	first[0], first[1] = at(right.Add(y), planeX|planeY), at(left.Add(y), planeX<<1|planeY)
	first[2], first[3] = at(left.Sub(y), planeX<<1|planeY<<1), at(right.Sub(y), planeX|planeY<<1)

	// A side plane that the face crosses by less than slop does not clip it, so boxes stacked flush keep
	// their four corners.
	reach := x.Abs().Add(y.Abs())
	planeU, planeV := planeBit(axis+1, referenceShift), planeBit(axis+2, referenceShift)
	if center.X+reach.X > referenceHalf.X+slop {
		count = spare.clipToPlane(polygon, count, 1, 0, referenceHalf.X, planeU)
		polygon, spare = spare, polygon
	}
	if reach.X-center.X > referenceHalf.X+slop {
		count = spare.clipToPlane(polygon, count, -1, 0, referenceHalf.X, planeU<<1)
		polygon, spare = spare, polygon
	}
	if center.Y+reach.Y > referenceHalf.Y+slop {
		count = spare.clipToPlane(polygon, count, 0, 1, referenceHalf.Y, planeV)
		polygon, spare = spare, polygon
	}
	if reach.Y-center.Y > referenceHalf.Y+slop {
		count = spare.clipToPlane(polygon, count, 0, -1, referenceHalf.Y, planeV<<1)
		polygon = spare
	}
	for i := range count {
		if c := &polygon[i&7]; c.height <= margin {
			position := vec.XYZ(c.u, c.v, float32((referenceHalf.Z+float32(0.5*c.height))*up))
			p.points[p.count&7] = Point{fromLast(position, axis), c.height, c.planes | faces}
			p.count++
		}
	}
	return fromLast(vec.Vec3{Z: up}, axis)
}

// planeBit returns the id bit of the positive face on an axis. Axes 3 and 4 wrap around to 0 and 1.
func planeBit(axis int, shift uint) uint32 {
	return [8]uint32{1, 4, 16, 1, 4}[axis&7] << (shift & 7)
}

// clipToPlane sets p to the part of a polygon where u·du + v·dv is at most limit, and
// returns its number of corners.
func (p *boxPolygon) clipToPlane(polygon *boxPolygon, count int, du, dv, limit float32, plane uint32) (kept int) {
	from := polygon[(count-1)&7]
	fromOut := float32(from.u*du) + float32(from.v*dv) - limit
	for i := range count {
		to := polygon[i&7]
		toOut := float32(to.u*du) + float32(to.v*dv) - limit
		if (fromOut > 0) != (toOut > 0) {
			t := float32(fromOut / (fromOut - toOut))
			p[kept&7] = boxCorner{
				from.u + float32((to.u-from.u)*t),
				from.v + float32((to.v-from.v)*t),
				from.height + float32((to.height-from.height)*t),
				from.planes&to.planes | plane,
			}
			kept++
		}
		if toOut <= 0 {
			p[kept&7] = to
			kept++
		}
		from, fromOut = to, toOut
	}
	return min(kept, len(p))
}
