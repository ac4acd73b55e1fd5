package physics

import (
	"slices"

	"github.com/entrain/entrain/internal/geom"
	"github.com/entrain/entrain/vec"
)

// A one-way body stops only what comes from the side that its OneWay points to. It needs no state
// beyond the pair's touching flag: a body that is deep inside it, and was not resting on it, is passing through.

// oneWayDepth is the most, in metres, by which a body that is passing through is lifted onto the surface.
const oneWayDepth = 0.02

// stopsAlong reports whether a body's surface is solid where it has an outward normal, in world axes.
func (s *slot) stopsAlong(normal vec.Vec3) bool {
	return !s.def.surface.IsOneWay || s.def.surface.StopsAlong(s.basis.ApplyTransposed(normal))
}

// oneWayPair is two bodies of which either may be one-way. All is in the frame of a.
type oneWayPair struct {
	a, b     *definition
	rotation vec.Quat // of b
	travel   vec.Vec3 // of b, in a step
	touching bool     // b rests on a, or a on b
}

// stopsAlong takes a normal from a toward b.
func (p *oneWayPair) stopsAlong(normal vec.Vec3) bool {
	return p.a.surface.StopsAlong(normal) && p.b.surface.StopsAlong(p.rotation.Unrotate(normal.Neg()))
}

// passing reports whether the bodies overlap by more than they could have if they were apart a step ago.
func (p *oneWayPair) passing(m *geom.Manifold) bool {
	if p.touching {
		return false
	}
	limit := vec.Min(oneWayDepth, float32(0.25*p.passerRadius()))
	if p.stopsAlong(m.Normal) {
		limit += vec.Max(-p.travel.Dot(m.Normal), 0)
	}
	return slices.ContainsFunc(m.Points[:m.Count], func(at geom.Point) bool { return at.Separation < -limit })
}

func (p *oneWayPair) passerRadius() float32 {
	if p.a.surface.IsOneWay {
		return p.b.innerRadius
	}
	return p.a.innerRadius
}

// filter removes the manifolds that stop nothing. While any part of a compound is passing through
// a one-way piece, so are its other parts.
func (p *oneWayPair) filter(manifolds []geom.Manifold) []geom.Manifold {
	var crossed [geom.MaxParts / 64]uint64 // a bit for each part of the one-way body
	parts := func(m *geom.Manifold) (oneWay int32, passerIsCompound bool) {
		if p.a.surface.IsOneWay {
			return m.PartA, len(p.b.geometry.Parts()) > 0
		}
		return m.PartB, len(p.a.geometry.Parts()) > 0
	}
	for i := range manifolds {
		m := &manifolds[i]
		if part, compound := parts(m); compound && partsCollide(p.a, p.b, m) && p.passing(m) {
			crossed[part/64] |= 1 << (part % 64)
		}
	}
	kept := 0
	for i := range manifolds {
		m := &manifolds[i]
		if part, _ := parts(m); crossed[part/64]>>(part%64)&1 == 0 && p.stopsAlong(m.Normal) && !p.passing(m) {
			manifolds[kept] = *m
			kept++
		}
	}
	return manifolds[:kept]
}

// dropOneWay removes from the manifolds of two bodies those that a one-way surface lets through.
// Rotation is that of the second in the frame of the first.
func dropOneWay(manifolds []geom.Manifold, first, second *slot, rotation vec.Quat, touching bool) []geom.Manifold {
	if !first.def.surface.IsOneWay && !second.def.surface.IsOneWay {
		return manifolds
	}
	travel := first.basis.ApplyTransposed(second.travel.Sub(first.travel))
	p := oneWayPair{a: first.def, b: second.def, rotation: rotation, travel: travel, touching: touching}
	return p.filter(manifolds)
}

// oneWayStopsSweep reports whether a sweep of b that starts at a pose in a's frame, and hits a, is stopped by it.
func oneWayStopsSweep(a, b *definition, from vec.Pose, hit *geom.Hit, scratch *geom.Scratch) bool {
	if !a.surface.IsOneWay && !b.surface.IsOneWay || a.Sensor || b.Sensor {
		return true
	}
	p := oneWayPair{a: a, b: b, rotation: from.Rotation}
	if !p.stopsAlong(hit.Normal) {
		return false
	}
	manifolds := geom.Collide(a.geometry, b.geometry, from, 0, scratch)
	for i := range manifolds {
		if m := &manifolds[i]; partsCollide(a, b, m) && p.passing(m) && (m.PartA == int32(hit.Part) || b.surface.IsOneWay) {
			return false
		}
	}
	return true
}
