package scene

import (
	"testing"

	"github.com/entrain/entrain/internal/encoding/bodyprop"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/vec"
)

func TestADeclaredPropertyHasAKey(t *testing.T) {
	declared := bodyProperties
	t.Cleanup(func() { bodyProperties = declared })
	bodyProperties = bodyprop.Bind[physics.BodyDef]([]bodyprop.Property{
		{ID: 1, Format: 2, Field: "NoSleep", Name: "flag"},
		{ID: 2, Format: 2, Field: "LinearDamping", Name: "number", Max: 5},
		{ID: 3, Format: 2, Field: "Velocity", Name: "vector", Min: -5, Max: 5},
	})
	body := parse(t, aBall+"flag = true\nnumber = 2\nvector = [1, 0, -3]").Bodies[0]
	wantEqual(t, []any{body.NoSleep, body.LinearDamping, body.Velocity}, []any{true, float32(2), vec.XYZ(1, 0, -3)})

	_, err := Parse("test.toml", []byte(aBall+"vector = [6, 0, 0]"))
	wantError(t, err, `test.toml:4: body "ball": vector is 6, but must be from -5 to 5`)

	dir := t.TempDir()
	save(t, dir, "spinner.gltf", spinner)
	_, w := openBeside(t, dir, `include = [{ file = "spinner.gltf", body = [{ name = "*", flag = true, number = 2 }, { name = "Disc", flag = false }] }]`)
	body = bodyNamed(t, w, "Disc")
	wantEqual(t, []any{body.NoSleep, body.LinearDamping}, []any{false, float32(2)})
}
