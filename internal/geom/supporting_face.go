package geom

import "github.com/entrain/entrain/vec"

// Face is a flat face of one part of a shape, or a line along its round side, in the shape's frame.
type Face struct {
	Normal  vec.Vec3
	Corners []Point // only their positions and ids are set; for a disc, they are points of the rim
	Slop    float32 // lengths under this do not matter to the part, in metres
	isBox   bool
}

// SupportingFace returns the face of a part of b that looks most nearly along a unit vector, if one does.
// Its corners last until the next use of s.
func SupportingFace(b *Shape, part int, direction vec.Vec3, s *Scratch) (Face, bool) {
	piece := b.piece(part)
	if piece.shape.kind == Sphere || piece.shape.kind > Hull {
		return Face{}, false
	}
	if piece.shape.kind == Box {
		face := s.boxFace(piece, direction)
		return face, face.Normal.Dot(direction) > cosShallow
	}
	s.b.place(piece.shape, piece.pose)
	c := &s.clip
	c.b.find(&s.b, widen(direction), ownerB)
	c.points = c.points[:0]
	for _, corner := range c.b.corners {
		c.points = append(c.points, Point{Position: corner.at.narrow(), ID: corner.id})
	}
	normal := c.b.normal.narrow()
	if len(c.points) == 2 {
		along := c.points[1].Position.Sub(c.points[0].Position).Unit()
		normal = direction.AddScaled(along, -direction.Dot(along)).Unit()
	}
	return Face{Normal: normal, Corners: c.points, Slop: slopOf(piece.shape, piece.shape)}, normal.Dot(direction) > cosShallow
}

// boxFace lists the corners in the order in which collideBoxes gives them.
func (s *Scratch) boxFace(box piece, direction vec.Vec3) Face {
	local := box.pose.Rotation.Unrotate(direction)
	axis, _, _ := maxComponent(local.Abs())
	half, side := toLast(box.shape.half, axis), float32(1)
	if toLast(local, axis).Z < 0 {
		side = -1
	}
	c := &s.clip
	c.points = c.points[:0]
	for i, sign := range [4]vec.Vec3{{X: 1, Y: 1, Z: side}, {X: -1, Y: 1, Z: side}, {X: -1, Y: -1, Z: side}, {X: 1, Y: -1, Z: side}} {
		c.points = append(c.points, Point{Position: box.pose.Apply(fromLast(half.Mul(sign), axis)), ID: uint32(i)})
	}
	return Face{box.pose.Rotation.Rotate(fromLast(vec.Vec3{Z: side}, axis)), c.points, slopOf(box.shape, box.shape), true}
}

// Manifold returns up to four of the corners, given their separations along a normal. There must be at least one.
func (f *Face) Manifold(normal vec.Vec3) Manifold {
	m := Manifold{Normal: normal}
	if f.isBox {
		m.Count = int32(copy(m.Points[:], f.Corners))
	} else {
		m.reduce(f.Corners, f.Slop)
	}
	return m
}
