package solver

import "github.com/entrain/entrain/vec"

// friction acts at the centre of a manifold: along two tangents, and about the normal.
type friction struct {
	coefficient            float32
	u, v                   tangent
	massUU, massUV, massVV float32
	invMassA, invMassB     vec.Vec3 // along each world axis
	twist                  twist
}

type tangent struct {
	direction          vec.Vec3
	leverA, leverB     vec.Vec3 // arm × direction
	angularA, angularB vec.Vec3 // angular velocity per unit of impulse
	impulse            float32
	surfaceSpeed       float32 // the relative speed at which nothing slips
}

type twist struct {
	angularA, angularB vec.Vec3
	mass, impulse      float32
}

func (f *friction) prepare(s *step, item *kernelItem, armA, armB vec.Vec3, a, b *velocity) {
	from, massA, massB := &s.contacts[item.index], &s.starts[item.a], &s.starts[item.b]
	u, v := tangents(from.Normal)
	f.invMassA, f.invMassB = massA.inverse.linear, massB.inverse.linear
	f.u.prepare(u, armA, armB, &massA.inverse, &massB.inverse, from.Cache.Friction)
	f.v.prepare(v, armA, armB, &massA.inverse, &massB.inverse, from.Cache.Friction)
	f.u.surfaceSpeed = from.SurfaceVelocity.Dot(u)
	f.v.surfaceSpeed = from.SurfaceVelocity.Dot(v)

	// Locked axes can make the matrix singular, so its diagonal is raised a little.
	uu, uv, vv := f.invMass(&f.u, &f.u), f.invMass(&f.u, &f.v), f.invMass(&f.v, &f.v)
	invTrace := reciprocal(uu + vv)
	uu = float32(uu*invTrace) + 1e-5
	uv = float32(uv * invTrace)
	vv = float32(vv*invTrace) + 1e-5
	scale := float32(invTrace * reciprocal(float32(uu*vv)-float32(uv*uv)))
	f.massUU, f.massUV, f.massVV = float32(vv*scale), float32(-uv*scale), float32(uu*scale)

	slipU, slipV := f.slip(&velocity{linear: massA.linear, angular: massA.angular}, &velocity{linear: massB.linear, angular: massB.angular})
	sticks := float32(slipU*slipU)+float32(slipV*slipV) < stickSpeed*stickSpeed*s.toleranceScale(item)
	f.coefficient = pick(sticks, vec.Max(from.StaticFriction, from.Friction), from.Friction)
	f.apply(a, b, f.u.impulse, f.v.impulse)
}

func (t *tangent) prepare(direction, armA, armB vec.Vec3, a, b *inverseMass, cached vec.Vec3) {
	t.direction, t.impulse = direction, cached.Dot(direction)
	t.leverA, t.leverB = armA.Cross(direction), armB.Cross(direction)
	t.angularA, t.angularB = a.angular.apply(t.leverA), b.angular.apply(t.leverB)
}

// invMass returns the slip along one tangent per unit of impulse along another.
func (f *friction) invMass(p, q *tangent) float32 {
	return f.invMassA.Add(f.invMassB).Mul(p.direction).Dot(q.direction) + p.angularA.Dot(q.leverA) + p.angularB.Dot(q.leverB)
}

func (f *friction) slip(a, b *velocity) (u, v float32) {
	linear := b.linear.Sub(a.linear)
	u = linear.Dot(f.u.direction) + (b.angular.Dot(f.u.leverB) - a.angular.Dot(f.u.leverA))
	v = linear.Dot(f.v.direction) + (b.angular.Dot(f.v.leverB) - a.angular.Dot(f.v.leverA))
	return u - f.u.surfaceSpeed, v - f.v.surfaceSpeed
}

func (f *friction) apply(a, b *velocity, u, v float32) {
	impulse := f.u.direction.Scale(u).AddScaled(f.v.direction, v)
	a.linear = a.linear.Sub(f.invMassA.Mul(impulse))
	b.linear = b.linear.Add(f.invMassB.Mul(impulse))
	a.angular = a.angular.Sub(f.u.angularA.Scale(u).AddScaled(f.v.angularA, v))
	b.angular = b.angular.Add(f.u.angularB.Scale(u).AddScaled(f.v.angularB, v))
}

// solveSliding solves tangential friction, within the friction cone of normalImpulse.
func (f *friction) solveSliding(normalImpulse float32, a, b *velocity) {
	slipU, slipV := f.slip(a, b)
	u := f.u.impulse - (float32(f.massUU*slipU) + float32(f.massUV*slipV))
	v := f.v.impulse - (float32(f.massUV*slipU) + float32(f.massVV*slipV))
	scale := clampFactor(float32(u*u)+float32(v*v), float32(f.coefficient*normalImpulse))
	u, v = float32(u*scale), float32(v*scale)
	f.apply(a, b, u-f.u.impulse, v-f.v.impulse)
	f.u.impulse, f.v.impulse = u, v
}

func (f *friction) prepareTwist(s *step, item *kernelItem, a, b *velocity) {
	from, t := &s.contacts[item.index], &f.twist
	t.angularA = s.starts[item.a].inverse.angular.apply(from.Normal)
	t.angularB = s.starts[item.b].inverse.angular.apply(from.Normal)
	t.mass = reciprocal(t.angularA.Add(t.angularB).Dot(from.Normal))
	t.impulse = from.Cache.Twist
	t.apply(a, b, t.impulse)
}

func (t *twist) apply(a, b *velocity, impulse float32) {
	a.angular = a.angular.Sub(t.angularA.Scale(impulse))
	b.angular = b.angular.AddScaled(t.angularB, impulse)
}

// solveTwist solves friction about the normal. Leverage is the sum over the points of impulse times radius.
func (f *friction) solveTwist(normal vec.Vec3, leverage float32, a, b *velocity) {
	t, limit := &f.twist, float32(f.coefficient*leverage)
	impulse := vec.Clamp(t.impulse-float32(t.mass*b.angular.Sub(a.angular).Dot(normal)), -limit, limit)
	t.apply(a, b, impulse-t.impulse)
	t.impulse = impulse
}
