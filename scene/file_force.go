package scene

import (
	"math"

	"github.com/entrain/entrain/internal/limits"
	"github.com/entrain/entrain/internal/scenefile/tomlfile"
	"github.com/entrain/entrain/physics"
)

func readForces(list *tomlfile.Value) (forces []physics.Force) {
	for _, v := range list.Tables(limits.MaxForcesPerBody) {
		f := physics.Force{
			Name:   readName(v.Require("name"), limits.MaxTextLen),
			Vector: readVectorIn(v.Get("vector"), limits.MaxForce),
			Torque: readVectorIn(v.Get("torque"), limits.MaxForce),
			At:     optional(v.Get("at"), readVector),
			Local:  v.Get("local").Bool(),
			Until:  physics.Tick(v.Get("until").Int(1, math.MaxInt32)),
		}
		if v.Get("direction") != nil || v.Get("magnitude") != nil {
			v.Get("vector").Fail("cannot be given together with a direction or a magnitude")
			f.Direction, f.Magnitude = readDirection(v.Require("direction")), v.Require("magnitude").FloatIn(-limits.MaxForce, limits.MaxForce)
		}
		forces = append(forces, f)
	}
	return forces
}

func readLiquid(v *tomlfile.Value) physics.Liquid {
	return physics.Liquid{
		Density:   readPositive(v.Get("density")),
		Viscosity: v.Get("viscosity").FloatIn(0, limits.MaxViscosity),
		Drag:      readPositive(v.Get("drag")),
		Current:   readVectorIn(v.Get("current"), limits.MaxSpeed),
	}
}

func (r *reader) readField(v *tomlfile.Value) physics.Field {
	f := physics.Field{
		Strength:     v.Require("strength").FloatIn(-limits.MaxGravity, limits.MaxGravity),
		Direction:    readDirection(v.Get("direction")),
		Ring:         readPositive(v.Get("ring")),
		UnitDistance: readPositive(v.Get("unit_distance")),
		Priority:     int16(v.Get("priority").Int(math.MinInt16, math.MaxInt16)),
		Replace:      v.Get("replace").Bool(),
		Stop:         v.Get("stop").Bool(),
	}
	if toward := v.Get("toward"); toward != nil {
		f.Toward = r.readShape(toward)
	}
	return f
}
