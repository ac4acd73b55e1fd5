package scene

import (
	"testing"

	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/vec"
)

const aSea = "[[body]]\nmotion = 'static'\nshape = { type = 'plane' }\n"

func TestForcesAndLiquids(t *testing.T) {
	bodies := parse(t, aBall+`forces = [
		{ name = "wind", vector = [1, 2, 3] },
		{ name = "jet", direction = [0, 2, 0], magnitude = 9, torque = [4, 5, 6], at = [0, -1, 0], local = true, until = 90 }]
	`+aSea+"liquid = { density = 1400, viscosity = 10, drag = 0.5, current = [1, 0, 0] }\n"+aSea+"liquid = {}").Bodies
	forces := []physics.Force{
		{Name: "wind", Vector: vec.XYZ(1, 2, 3)},
		{Name: "jet", Direction: vec.Vec3{Y: 2}, Magnitude: 9, Torque: vec.XYZ(4, 5, 6), At: &vec.Vec3{Y: -1}, Local: true, Until: 90},
	}
	honey := physics.Liquid{Density: 1400, Viscosity: 10, Drag: 0.5, Current: vec.Vec3{X: 1}}
	wantEveryField(t, forces...)
	wantEveryField(t, honey)
	wantEqual(t, bodies[0].Forces, forces)
	wantEqual(t, bodies[1].Liquid, &honey)
	wantEqual(t, bodies[2].Liquid, &physics.Liquid{})
}

func TestForceAndLiquidFaults(t *testing.T) {
	for _, c := range [][2]string{
		{aBall + "forces = [{ vector = [1, 0, 0] }]", `needs the key "name"`},
		{aBall + "forces = [{ name = 'a', magnitude = 1 }]", `needs the key "direction"`},
		{aBall + "forces = [{ name = 'a', vector = [1, 0, 0], direction = [1, 0, 0], magnitude = 1 }]", `cannot be given together`},
		{aBall + "forces = [{ name = 'a' }, { name = 'a' }]", `two forces have the name "a"`},
		{aBall + "liquid = {}", `:1: body "ball": a liquid cannot be dynamic`},
		{aSea + "liquid = { density = 0 }", `:4: body 1: liquid.density is 0`},
		{aSea + "liquid = { viscocity = 1 }", `did you mean "viscosity"?`},
	} {
		_, err := Parse("test.toml", []byte(c[0]))
		wantError(t, err, c[1])
	}
}
