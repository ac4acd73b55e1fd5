package geom

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/entrain/entrain/internal/geom/bvh"
	"github.com/entrain/entrain/vec"
)

// MaxParts is the limit on a compound's parts, counting those of nested compounds.
const MaxParts = 4096

// Part is one piece of a compound.
type Part struct {
	Shape    *Shape
	Pose     vec.Pose
	Material *Material // nil: the body's
	Filter   *Filter   // nil: the body's
}

// NewCompound returns a shape made of parts, and keeps their materials and
// filters. A part that is a compound is replaced by its own parts, which
// inherit its material and filter if they have none.
func NewCompound(parts []Part) *Shape {
	var flat []Part
	for i, p := range parts {
		if err := p.check(); err != nil {
			return invalidShape(Compound, fmt.Errorf("part %d: %w", i, err))
		}
		p.Pose.Rotation = unitRotation(p.Pose.Rotation)
		if p.Shape.kind != Compound {
			flat = append(flat, p)
		}
		for _, child := range p.Shape.parts {
			pose := p.Pose.Mul(child.Pose)
			pose.Rotation = unitRotation(pose.Rotation)
			if err := checkPoint("the position of one of its parts", pose.Position); err != nil {
				return invalidShape(Compound, fmt.Errorf("part %d: %w", i, err))
			}
			flat = append(flat, Part{child.Shape, pose, cmp.Or(child.Material, p.Material), cmp.Or(child.Filter, p.Filter)})
		}
		if len(flat) > MaxParts {
			return invalidShape(Compound, fmt.Errorf("it has over %d parts", MaxParts))
		}
	}
	if len(flat) == 0 {
		return invalidShape(Compound, errors.New("it has no parts"))
	}
	s := &Shape{kind: Compound, parts: flat, mass: compoundMass(flat), innerRadius: MaxSize}
	items := make([]bvh.Item, len(flat))
	for i, p := range flat {
		items[i] = bvh.Item{Box: bvh.Box(p.Shape.Bounds(p.Pose)), ID: int32(i)}
		s.meanPartRadius += float32(p.Shape.outerRadius / float32(len(flat)))
		s.innerRadius = vec.Min(s.innerRadius, p.Shape.innerRadius)
		s.outerRadius = vec.Max(s.outerRadius, p.Pose.Apply(p.Shape.mass.Center).Sub(s.mass.Center).Len()+p.Shape.outerRadius)
	}
	if slices.ContainsFunc(flat, isMeshPart) {
		s.decomposition = new(decomposition)
	}
	s.bounds = boundsOfItems(items)
	s.tree = bvh.Build(items)
	return s.withHash()
}

func (p *Part) check() error {
	if err := cmp.Or(p.Shape.Err(), checkPoint("position", p.Pose.Position)); err != nil {
		return err
	}
	if q := p.Pose.Rotation; !vec.Finite(q.Dot(q)) {
		return fmt.Errorf("rotation %v is not finite", q)
	}
	if p.Material != nil {
		return p.Material.Check()
	}
	return nil
}

// unitRotation returns q at length 1. It leaves its own results as they are,
// so decoding a compound gives the same bits.
func unitRotation(q vec.Quat) vec.Quat {
	if vec.Abs(q.Dot(q)-1) < 1e-6 {
		return q
	}
	return q.Unit()
}

// piece is a shape that is not a compound, at a pose.
type piece struct {
	shape *Shape
	pose  vec.Pose
}

// MeanPartRadius returns the mean of the outer radii of a compound's parts.
func (s *Shape) MeanPartRadius() float32 { return s.meanPartRadius }

// PieceCount returns the number of parts, taking any other shape as its own only part.
func (s *Shape) PieceCount() int { return max(len(s.parts), 1) }

func (s *Shape) piece(i int) piece {
	if s.kind != Compound {
		return piece{s, vec.At(vec.Vec3{})}
	}
	return piece{s.parts[i].Shape, s.parts[i].Pose}
}

// eachNear visits the pieces that may meet a box, until visit returns false.
func (s *Shape) eachNear(box AABB, visit func(part int) bool) {
	if s.kind == Compound {
		s.tree.Overlap((*bvh.Box)(&box), func(part int32) bool { return visit(int(part)) })
	} else if s.bounds.Overlaps(box) {
		visit(0)
	}
}

// eachAlong visits the pieces that a path may meet. Visit may lower the path's Limit.
func (s *Shape) eachAlong(path *sweptBox, visit func(part int32)) {
	if s.kind == Compound {
		s.tree.Sweep(&path.Path, visit)
	} else if s.kind == Plane || path.Meets((*bvh.Box)(&s.bounds)) {
		visit(0)
	}
}

// eachPair visits the pairs of pieces that may be within margin, both posed in
// a's frame, until visit returns false.
func eachPair(a, b *Shape, pose vec.Pose, margin float32, visit func(partA, partB int, pieceA, pieceB piece) bool) {
	going := true
	b.eachNear(a.Bounds(pose.Inverse()).Grow(margin), func(partB int) bool {
		pieceB := b.piece(partB)
		pieceB.pose = pose.Mul(pieceB.pose)
		a.eachNear(pieceB.shape.Bounds(pieceB.pose).Grow(margin), func(partA int) bool {
			going = visit(partA, partB, a.piece(partA), pieceB)
			return going
		})
		return going
	})
}
