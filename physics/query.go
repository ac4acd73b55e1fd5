package physics

import (
	"cmp"
	"errors"
	"slices"

	"github.com/entrain/entrain/internal/geom"
	"github.com/entrain/entrain/internal/limits"
	"github.com/entrain/entrain/physics/internal/broadphase"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

// Query says which bodies a cast or an overlap test sees. The zero Query sees
// all that a body with the zero Filter would collide with.
type Query struct {
	Filter  shape.Filter // the query acts as a body with this filter
	Ignore  BodyID       // it does not see this body
	Sensors bool         // it sees sensors too
	// Accept, if set, decides on each remaining body. It may read the world, but not change it.
	Accept func(BodyID) bool
}

// Hit is where a cast first meets a body. A shape that starts inside a body
// hits it at Fraction 0; a ray ignores a convex shape that it starts inside.
type Hit struct {
	Body     BodyID  // 0 for a miss
	Fraction float32 // of the translation
	Point    vec.Vec3
	Normal   vec.Vec3 // out of the body
	Part     int      // of a compound
}

// CastRay returns the first hit from origin to origin plus translation. Of
// equally near bodies, the lowest id wins.
func (w *World) CastRay(origin, translation vec.Vec3, q Query) (Hit, error) {
	return w.firstHit(probe{pose: vec.At(origin), translation: translation}, &q)
}

// AppendRayHits appends a hit for each body along a ray, nearest first, then by id.
func (w *World) AppendRayHits(dst []Hit, origin, translation vec.Vec3, q Query) ([]Hit, error) {
	return w.appendHits(dst, probe{pose: vec.At(origin), translation: translation}, &q)
}

// CastShape is like [World.CastRay], for a solid shape that moves without turning.
func (w *World) CastShape(s *shape.Shape, pose vec.Pose, translation vec.Vec3, q Query) (Hit, error) {
	if err := checkProbeShape(s); err != nil {
		return Hit{}, err
	}
	return w.firstHit(probe{(*geom.Shape)(s).Decomposed(), pose, translation}, &q)
}

// AppendShapeHits is like [World.AppendRayHits], for a solid shape that moves without turning.
func (w *World) AppendShapeHits(dst []Hit, s *shape.Shape, pose vec.Pose, translation vec.Vec3, q Query) ([]Hit, error) {
	if err := checkProbeShape(s); err != nil {
		return dst, err
	}
	return w.appendHits(dst, probe{(*geom.Shape)(s).Decomposed(), pose, translation}, &q)
}

// AppendOverlaps appends the bodies that overlap a solid shape, in id order.
func (w *World) AppendOverlaps(dst []BodyID, s *shape.Shape, pose vec.Pose, q Query) ([]BodyID, error) {
	if err := checkProbeShape(s); err != nil {
		return dst, err
	}
	p := probe{shape: (*geom.Shape)(s).Decomposed(), pose: pose}
	if err := p.prepare(); err != nil {
		return dst, err
	}
	w.eachCandidate(&p, &q, func(_ broadphase.Proxy, s *slot) {
		accept := func(part int) bool { return s.def.partFilter(part).Collides(q.Filter) }
		if geom.Overlap(s.def.geometry, p.shape, s.pose.Relative(p.pose), accept, &w.geometry) {
			dst = append(dst, s.id)
		}
	})
	return dst, nil
}

// probe is a shape to cast, or a ray if the shape is nil.
type probe struct {
	shape       *geom.Shape
	pose        vec.Pose
	translation vec.Vec3
}

func checkProbeShape(s *shape.Shape) error {
	if err := s.Err(); err != nil {
		return err
	}
	if !(*geom.Shape)(s).Decomposed().Solid() {
		return errors.New("a query's shape must have a volume, or be a mesh")
	}
	return nil
}

// bounds has a margin, so that rounding in a box test never hides a hit.
func (p *probe) bounds() broadphase.Box {
	box := broadphase.Box{Min: p.pose.Position, Max: p.pose.Position}
	if p.shape != nil {
		box = broadphase.Box(p.shape.Bounds(p.pose))
	}
	box.Grow(boundsMargin)
	return box
}

// prepare checks a probe, and normalises its rotation.
func (p *probe) prepare() error {
	if err := checkPose(p.pose); err != nil {
		return err
	}
	p.pose.Rotation = normalized(p.pose.Rotation)
	return checkVector("translation", p.translation, 2*limits.MaxCoordinate)
}

// sees applies all of a query but its Accept.
func (q *Query) sees(s *slot) bool {
	return s.def != nil && s.id != q.Ignore && (q.Sensors || !s.def.Sensor) && s.def.accepts(q.Filter)
}

// eachCandidate visits in id order the bodies whose bounds a prepared probe
// reaches. It uses w.candidates as a stack, so that Accept may make queries.
func (w *World) eachCandidate(p *probe, q *Query, visit func(broadphase.Proxy, *slot)) {
	w.updateAwakeSlots()
	start := len(w.candidates)
	w.candidates = w.broadPhase.AppendSwept(w.candidates, p.bounds(), p.translation)
	for _, proxy := range w.candidates[start:] {
		s := &w.slots[proxy]
		if !q.sees(s) {
			continue
		}
		if id := s.id; (q.Accept == nil || q.Accept(id)) && s.id == id {
			visit(proxy, s)
		}
	}
	w.candidates = w.candidates[:start]
}

func (w *World) firstHit(p probe, q *Query) (Hit, error) {
	if err := p.prepare(); err != nil {
		return Hit{}, err
	}
	if q.Accept != nil {
		return w.firstAcceptedHit(&p, q), nil
	}
	w.updateAwakeSlots()
	return w.nearestHit(&p, q, &w.geometry), nil
}

// nearestHit takes bodies nearest first, and skips those behind the best hit. The query must have no Accept.
func (w *World) nearestHit(p *probe, q *Query, scratch *geom.Scratch) (first Hit) {
	limit := float32(1)
	w.broadPhase.Cast(p.bounds(), p.translation, func(proxy broadphase.Proxy) float32 {
		s := &w.slots[proxy]
		if !q.sees(s) {
			return limit
		}
		hit, found := p.cast(s, q.Filter, scratch)
		if found && (first.Body == 0 || hit.Fraction < limit || hit.Fraction == limit && hit.Body < first.Body) {
			first, limit = hit, hit.Fraction
		}
		return limit
	})
	return first
}

// firstAcceptedHit takes bodies in id order. Accept is the game's code, so the calls to it must be the same on every node.
func (w *World) firstAcceptedHit(p *probe, q *Query) (first Hit) {
	var start broadphase.Box
	w.eachCandidate(p, q, func(proxy broadphase.Proxy, s *slot) {
		if box := w.broadPhase.Box(proxy); first.Body != 0 && !box.OverlapsSwept(&start, p.translation.Scale(first.Fraction)) {
			return
		}
		if hit, found := w.cast(p, s, q.Filter); found && (first.Body == 0 || hit.Fraction < first.Fraction) {
			first, start = hit, p.bounds()
		}
	})
	return first
}

func (w *World) appendHits(dst []Hit, p probe, q *Query) ([]Hit, error) {
	if err := p.prepare(); err != nil {
		return dst, err
	}
	start := len(dst)
	w.eachCandidate(&p, q, func(_ broadphase.Proxy, s *slot) {
		if hit, found := w.cast(&p, s, q.Filter); found {
			dst = append(dst, hit)
		}
	})
	slices.SortStableFunc(dst[start:], func(a, b Hit) int { return cmp.Compare(a.Fraction, b.Fraction) })
	return dst, nil
}

func (w *World) cast(p *probe, s *slot, filter shape.Filter) (Hit, bool) {
	return p.cast(s, filter, &w.geometry)
}

func (p *probe) cast(s *slot, filter shape.Filter, scratch *geom.Scratch) (Hit, bool) {
	accept := func(part int) bool { return s.def.partFilter(part).Collides(filter) }
	translation := s.pose.Rotation.Unrotate(p.translation)
	var hit geom.Hit
	var found bool
	if p.shape == nil {
		hit, found = geom.RayCast(s.def.geometry, s.pose.Unapply(p.pose.Position), translation, accept, scratch)
	} else {
		hit, found = geom.Cast(s.def.geometry, p.shape, s.pose.Relative(p.pose), translation, accept, scratch)
	}
	if !found {
		return Hit{}, false
	}
	return Hit{s.id, hit.Fraction, s.pose.Apply(hit.Point), s.pose.Rotation.Rotate(hit.Normal), s.def.geometry.OriginalPart(hit.Part)}, true
}
