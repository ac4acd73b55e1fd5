package geom

import "github.com/entrain/entrain/vec"

// Mass holds the mass properties of a shape at a density of 1, in its own frame.
type Mass struct {
	Volume  float32  // m³; 0 if the shape is not solid
	Center  vec.Vec3 // the centre of mass
	Inertia vec.Mat3 // m⁵, about Center; times a density it is kg·m²
}

func boxMass(size vec.Vec3) Mass {
	volume := float32(float32(size.X*size.Y) * size.Z)
	sq := size.Mul(size)
	moments := vec.XYZ(sq.Y+sq.Z, sq.X+sq.Z, sq.X+sq.Y).Scale(float32(volume / 12))
	return Mass{Volume: volume, Inertia: vec.Diagonal(moments)}
}

// capsuleMass sums a cylinder and two half spheres.
func capsuleMass(r, halfHeight float32) Mass {
	rr, hh := float32(r*r), float32(halfHeight*halfHeight)
	tube := float32(float32(2*vec.Pi*rr) * halfHeight)
	ball := float32(float32(4.0/3*vec.Pi*rr) * r)
	along := float32(rr * (float32(0.5*tube) + float32(0.4*ball)))
	across := float32(tube*(float32(0.25*rr)+float32(hh/3))) +
		float32(ball*(float32(0.4*rr)+hh+float32(0.75*float32(halfHeight*r))))
	if halfHeight == 0 {
		across = along // to the bit, so that a sphere feels no gyroscopic torque
	}
	return Mass{Volume: tube + ball, Inertia: vec.Diagonal(vec.XYZ(across, along, across))}
}
