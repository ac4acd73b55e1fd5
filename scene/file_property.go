package scene

import (
	"github.com/entrain/entrain/internal/encoding/bodyprop"
	"github.com/entrain/entrain/internal/scenefile/tomlfile"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/vec"
)

var bodyProperties = bodyprop.Bind[physics.BodyDef](bodyprop.Declared)

// readProperties sets the declared properties that a table has keys for, and leaves the others.
func readProperties(table *tomlfile.Value, body *physics.BodyDef) {
	for _, p := range bodyProperties {
		v := table.Get(p.Name)
		if v == nil {
			continue
		}
		number := func(v *tomlfile.Value) float32 { return v.FloatIn(p.Min, p.Max) }
		switch field := p.Pointer(body).(type) {
		case *bool:
			*field = v.Bool()
		case *float32:
			*field = number(v)
		case *vec.Vec3:
			*field = readTriple(v, number)
		}
	}
}
