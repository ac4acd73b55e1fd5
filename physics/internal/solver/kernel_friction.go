package solver

import "github.com/entrain/entrain/vec"

// friction acts at the centre of a manifold: along two tangents, and about the normal.
type friction struct {
	coefficient            float32
	u, v                   tangent
	massUU, massUV, massVV float32
	inverseA, inverseB     vec.Vec3 // of the bodies' masses
	twist                  twist
}

type tangent struct {
	direction      vec.Vec3
	leverA, leverB vec.Vec3 // arm × direction
	spinA, spinB   vec.Vec3 // angular velocity per unit of impulse
	impulse        float32
}

type twist struct {
	spinA, spinB  vec.Vec3
	mass, impulse float32
}

func (f *friction) prepare(s *step, at *link, armA, armB vec.Vec3, a, b *motion) {
	from, massA, massB := &s.contacts[at.item], &s.masses[at.a], &s.masses[at.b]
	u, v := tangents(from.Normal)
	f.inverseA, f.inverseB = massA.inverse.linear, massB.inverse.linear
	f.u.prepare(u, armA, armB, &massA.inverse, &massB.inverse, from.Cache.Friction)
	f.v.prepare(v, armA, armB, &massA.inverse, &massB.inverse, from.Cache.Friction)

	// Locked axes can make the matrix singular, so its diagonal is raised a little.
	uu, uv, vv := f.yield(&f.u, &f.u), f.yield(&f.u, &f.v), f.yield(&f.v, &f.v)
	perTrace := reciprocal(uu + vv)
	uu, uv, vv = float32(uu*perTrace)+1e-5, float32(uv*perTrace), float32(vv*perTrace)+1e-5
	scale := float32(perTrace * reciprocal(float32(uu*vv)-float32(uv*uv)))
	f.massUU, f.massUV, f.massVV = float32(vv*scale), float32(-uv*scale), float32(uu*scale)

	slipU, slipV := f.slip(&motion{linear: massA.linear, angular: massA.angular}, &motion{linear: massB.linear, angular: massB.angular})
	sticks := float32(slipU*slipU)+float32(slipV*slipV) < stickSpeed*stickSpeed
	f.coefficient = pick(sticks, vec.Max(from.StaticFriction, from.Friction), from.Friction)
	f.apply(a, b, f.u.impulse, f.v.impulse)
}

func (t *tangent) prepare(direction, armA, armB vec.Vec3, a, b *response, cached vec.Vec3) {
	t.direction, t.impulse = direction, cached.Dot(direction)
	t.leverA, t.leverB = armA.Cross(direction), armB.Cross(direction)
	t.spinA, t.spinB = a.angular.apply(t.leverA), b.angular.apply(t.leverB)
}

// yield returns the slip along one tangent per unit of impulse along another.
func (f *friction) yield(p, q *tangent) float32 {
	return f.inverseA.Add(f.inverseB).Mul(p.direction).Dot(q.direction) + p.spinA.Dot(q.leverA) + p.spinB.Dot(q.leverB)
}

func (f *friction) slip(a, b *motion) (u, v float32) {
	linear := b.linear.Sub(a.linear)
	u = linear.Dot(f.u.direction) + (b.angular.Dot(f.u.leverB) - a.angular.Dot(f.u.leverA))
	v = linear.Dot(f.v.direction) + (b.angular.Dot(f.v.leverB) - a.angular.Dot(f.v.leverA))
	return u, v
}

func (f *friction) apply(a, b *motion, u, v float32) {
	impulse := f.u.direction.Scale(u).AddScaled(f.v.direction, v)
	a.linear = a.linear.Sub(f.inverseA.Mul(impulse))
	b.linear = b.linear.Add(f.inverseB.Mul(impulse))
	a.angular = a.angular.Sub(f.u.spinA.Scale(u).AddScaled(f.v.spinA, v))
	b.angular = b.angular.Add(f.u.spinB.Scale(u).AddScaled(f.v.spinB, v))
}

// resistSlip stops the slip, as far as an impulse along the normal allows.
func (f *friction) resistSlip(load float32, a, b *motion) {
	slipU, slipV := f.slip(a, b)
	u := f.u.impulse - (float32(f.massUU*slipU) + float32(f.massUV*slipV))
	v := f.v.impulse - (float32(f.massUV*slipU) + float32(f.massVV*slipV))
	scale := shrink(float32(u*u)+float32(v*v), float32(f.coefficient*load))
	u, v = float32(u*scale), float32(v*scale)
	f.apply(a, b, u-f.u.impulse, v-f.v.impulse)
	f.u.impulse, f.v.impulse = u, v
}

func (f *friction) prepareTwist(s *step, at *link, a, b *motion) {
	from, t := &s.contacts[at.item], &f.twist
	t.spinA, t.spinB = s.masses[at.a].inverse.angular.apply(from.Normal), s.masses[at.b].inverse.angular.apply(from.Normal)
	t.mass, t.impulse = reciprocal(t.spinA.Add(t.spinB).Dot(from.Normal)), from.Cache.Twist
	t.apply(a, b, t.impulse)
}

func (t *twist) apply(a, b *motion, impulse float32) {
	a.angular = a.angular.Sub(t.spinA.Scale(impulse))
	b.angular = b.angular.AddScaled(t.spinB, impulse)
}

// resistTwist stops turning about the normal. Leverage is the sum over the
// points of impulse times radius.
func (f *friction) resistTwist(normal vec.Vec3, leverage float32, a, b *motion) {
	t, limit := &f.twist, float32(f.coefficient*leverage)
	impulse := vec.Clamp(t.impulse-float32(t.mass*b.angular.Sub(a.angular).Dot(normal)), -limit, limit)
	t.apply(a, b, impulse-t.impulse)
	t.impulse = impulse
}

// roller is the row of a contact's rolling resistance. Few contacts have one.
type roller struct {
	a, b, mass symmetric
	limit      float32
	impulse    vec.Vec3
}

// prepareRoller takes its limit from the load of a step ago.
//
//kernel:lanes
func prepareRoller(s *step, at *link, r *roller) {
	from := &s.contacts[at.item]
	r.a, r.b = s.masses[at.a].inverse.angular, s.masses[at.b].inverse.angular
	r.mass = r.a.add(r.b).inverse(1e-5)
	count, load := float32(from.Count), from.Points[0].Impulse
	load += pick(count > 1, from.Points[1].Impulse, 0) + pick(count > 2, from.Points[2].Impulse, 0) + pick(count > 3, from.Points[3].Impulse, 0)
	r.limit = float32(from.RollingResistance * load)
	r.impulse = capped(from.Cache.Rolling, r.limit)
	r.apply(s, at, r.impulse)
}

func (r *roller) apply(s *step, at *link, impulse vec.Vec3) {
	a, b := s.motions[at.a], s.motions[at.b]
	a.angular, b.angular = a.angular.Sub(r.a.apply(impulse)), b.angular.Add(r.b.apply(impulse))
	s.motions[at.outA], s.motions[at.outB] = a, b
}

//kernel:lanes
func relaxRoller(s *step, at *link, r *roller) {
	rolling := s.motions[at.b].angular.Sub(s.motions[at.a].angular)
	impulse := capped(r.impulse.Sub(r.mass.apply(rolling)), r.limit)
	r.apply(s, at, impulse.Sub(r.impulse))
	r.impulse = impulse
}

//kernel:lanes
func finishRoller(s *step, at *link, r *roller) {
	s.contacts[at.item].Cache.Rolling = saneVec(r.impulse)
}
