package physics

import (
	"github.com/entrain/entrain/internal/geom"
	"github.com/entrain/entrain/physics/internal/broadphase"
	"github.com/entrain/entrain/vec"
)

// cradleWidth, in radii, is how near a wheel must be to both sides of a gap or a rut to rest on both.
const cradleWidth = 0.03

// wheelContact is where a wheel meets the ground.
type wheelContact struct {
	ground        *slot // nil in the air
	point, normal vec.Vec3
	compression   float32 // metres above the bottom of its travel
	onFace        bool    // a flat face bears it
}

// suspension returns the line on which a wheel's hub moves, in the world. The heading is in the body's frame.
func (s *slot) suspension(wheel int, heading vec.Vec3) geom.Suspension {
	return geom.Suspension{
		Top:  s.pose.Position.Add(s.basis.Apply(s.def.vehicle.Wheels[wheel].Position)),
		Up:   s.basis.Y,
		Axle: s.basis.Apply(up.Cross(heading)),
	}
}

// wheelBounds returns a box about all that a wheel can touch, however it is steered.
func (s *slot) wheelBounds(wheel int) broadphase.Box {
	params := s.def.vehicle
	box := broadphase.Box(s.suspension(wheel, vec.Vec3{}).Bounds(&params.tyres[wheel], params.Travel))
	box.Grow(boundsMargin + float32(cradleWidth*params.Wheels[wheel].Radius))
	return box
}

// includeWheels widens a vehicle's bounds to cover all that its wheels can touch.
func (s *slot) includeWheels(box *broadphase.Box) {
	params := s.def.vehicle
	for i := range params.Wheels {
		reached := s.wheelBounds(i)
		*box = unionBox(*box, &reached)
		reach := params.Wheels[i].Position.Sub(s.def.center).Len() + params.Travel + float32((1+cradleWidth)*params.Wheels[i].Radius)
		s.boundingRadius = vec.Max(s.boundingRadius, reach+boundsMargin)
	}
}

// castWheel lowers a wheel onto the ground. Call updateAwakeSlots first.
func (w *World) castWheel(self *slot, wheel int, path geom.Suspension) wheelContact {
	params := self.def.vehicle
	drop := params.Travel
	var c wheelContact
	w.nearby = w.broadPhase.AppendSwept(w.nearby[:0], self.wheelBounds(wheel), vec.Vec3{})
	for _, p := range w.nearby {
		other := &w.slots[p]
		if !w.blocksProbe(other, self) {
			continue
		}
		accept := func(part int) bool { return other.def.partFilter(part).Collides(self.def.Filter) }
		hit, found := geom.CastTyre(other.def.geometry, &params.tyres[wheel], path.In(other.pose), drop, accept, &w.geometry)
		if !found || other.def.surface.IsOneWay && !oneWayBears(other, self, &hit) {
			continue
		}
		drop = hit.Drop
		c = wheelContact{
			ground: other, point: other.pose.Apply(hit.Point), normal: other.basis.Apply(hit.Normal),
			compression: params.Travel - drop, onFace: hit.OnFace,
		}
	}
	return c
}

// oneWayBears reports whether a wheel is on the solid side of a one-way body, and is not passing through it.
func oneWayBears(ground, vehicle *slot, hit *geom.TyreHit) bool {
	descent := vec.Max(ground.travel.Sub(vehicle.travel).Dot(vehicle.basis.Y), 0)
	return ground.def.surface.StopsAlong(hit.Normal) && hit.Drop >= -oneWayDepth-descent
}

// cradle lets a slow wheel rest on both sides of a gap, which would otherwise push it to and fro. If the
// other side is near, the contact gets the mean slope of the hub's path. Travel is relative to the ground.
func (w *World) cradle(c *wheelContact, self *slot, wheel int, path geom.Suspension, travel vec.Vec3) {
	const cosLevel = 0.995
	width := float32(cradleWidth * self.def.vehicle.Wheels[wheel].Radius)
	cos := c.normal.Dot(path.Up)
	if cos > cosLevel {
		return
	}
	slant := perpendicularPart(c.normal, path.Up)
	downhill := slant.Unit()
	if vec.Abs(travel.Dot(downhill)) > width {
		return
	}
	path.Top = path.Top.AddScaled(downhill, width)
	other := w.castWheel(self, wheel, path)
	if other.normal.Dot(downhill) >= 0 {
		return
	}
	behind, ahead := float32(slant.Len()/cos), float32((c.compression-other.compression)/width)
	c.normal = path.Up.AddScaled(downhill, vec.Clamp(float32(0.5*(behind+ahead)), 0, behind)).Unit()
}

// limitClimb tilts the normal of an edge toward the suspension's axis, until a step's travel along the contact
// lifts the wheel no higher than the edge. A fast wheel is over a kerb within a step, so the edge's own normal
// would act as a ramp that is not there. Travel is relative to the ground, and height is
// that of the edge above the bottom of the tyre.
func (c *wheelContact) limitClimb(axis, travel vec.Vec3, height float32) {
	intoEdge, intoLevel := -travel.Dot(c.normal), -travel.Dot(axis)
	allowed := vec.Max(intoLevel, 0) + vec.Max(height, 0)
	if intoEdge > allowed {
		c.normal = c.normal.Lerp(axis, float32((intoEdge-allowed)/(intoEdge-intoLevel))).Unit()
	}
}
