package geom

import (
	"cmp"
	"fmt"

	"github.com/entrain/entrain/internal/encoding/bitpack"
	"github.com/entrain/entrain/internal/encoding/quantize"
	"github.com/entrain/entrain/vec"
)

// Combine says how the coefficients of two surfaces make one. When the
// surfaces disagree, the earlier of average, minimum, maximum and multiply wins.
type Combine uint8

// The rules for combining coefficients.
const (
	CombineAny Combine = iota // no preference; two of these average
	CombineAverage
	CombineMinimum
	CombineMaximum
	CombineMultiply
)

// MaxFriction is the limit on each kind of friction.
const MaxFriction = 1000

// Material describes a surface. The zero Material is frictionless and does not bounce.
type Material struct {
	Friction          float32 // the coefficient while sliding
	StaticFriction    float32 // the coefficient at rest; one below Friction counts as Friction
	RollingResistance float32 // the torque against rolling, per unit of normal force and of radius
	Restitution       float32 // the share of the approach speed that a bounce returns, from 0 to 1

	FrictionCombine, RestitutionCombine Combine
}

// Check returns an error that names the first field out of range.
func (m Material) Check() error {
	within := func(what string, v, limit float32) error {
		if v >= 0 && v <= limit {
			return nil
		}
		return fmt.Errorf("%s is %g, but must be from 0 to %g", what, v, limit)
	}
	if rule := max(m.FrictionCombine, m.RestitutionCombine); rule > CombineMultiply {
		return fmt.Errorf("combine rule %d is unknown", rule)
	}
	return cmp.Or(
		within("friction", m.Friction, MaxFriction),
		within("static friction", m.StaticFriction, MaxFriction),
		within("rolling resistance", m.RollingResistance, MaxFriction),
		within("restitution", m.Restitution, 1),
	)
}

// Mix returns the coefficients of a contact between two surfaces. The greater
// rolling resistance wins. The order of the two does not matter.
func (m Material) Mix(n Material) Material {
	friction := m.FrictionCombine.agree(n.FrictionCombine)
	restitution := m.RestitutionCombine.agree(n.RestitutionCombine)
	return Material{
		Friction:           friction.apply(m.Friction, n.Friction),
		StaticFriction:     friction.apply(vec.Max(m.StaticFriction, m.Friction), vec.Max(n.StaticFriction, n.Friction)),
		RollingResistance:  vec.Max(m.RollingResistance, n.RollingResistance),
		Restitution:        restitution.apply(m.Restitution, n.Restitution),
		FrictionCombine:    friction,
		RestitutionCombine: restitution,
	}
}

func (c Combine) agree(d Combine) Combine {
	if c == CombineAny || d == CombineAny {
		return max(c, d)
	}
	return min(c, d)
}

func (c Combine) apply(a, b float32) float32 {
	switch c {
	case CombineMinimum:
		return vec.Min(a, b)
	case CombineMaximum:
		return vec.Max(a, b)
	case CombineMultiply:
		return float32(a * b)
	default:
		return float32((a + b) * 0.5)
	}
}

// EncodeMaterial writes a material exactly.
func EncodeMaterial(w *bitpack.Writer, m Material) {
	for _, v := range [...]float32{m.Friction, m.StaticFriction, m.RollingResistance, m.Restitution} {
		quantize.WriteFloat(w, v)
	}
	w.Bits(uint64(m.FrictionCombine), 3)
	w.Bits(uint64(m.RestitutionCombine), 3)
}

// DecodeMaterial reads what [EncodeMaterial] wrote, and fails r if it is out of range.
func DecodeMaterial(r *bitpack.Reader) Material {
	m := Material{quantize.ReadFloat(r), quantize.ReadFloat(r), quantize.ReadFloat(r), quantize.ReadFloat(r), Combine(r.Bits(3)), Combine(r.Bits(3))}
	if err := m.Check(); err != nil {
		r.Fail("%w", err)
	}
	return m
}
