package property

import (
	"encoding/json"
	"testing"

	"github.com/entrain/entrain/internal/encoding/bodyprop"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/shape"
)

func TestADeclaredPropertyIsReadAndWritten(t *testing.T) {
	values := map[string]string{"flag": "true", "number": "2.5", "vector": "[1,0,-3]"}
	properties := declared([]bodyprop.Property{
		{ID: 1, Format: 2, Field: "NoSleep", Name: "flag"},
		{ID: 2, Format: 2, Field: "LinearDamping", Name: "number"},
		{ID: 3, Format: 2, Field: "Velocity", Name: "vector"},
	})
	if len(properties) != len(values) {
		t.Fatalf("got %d properties", len(properties))
	}
	for _, p := range properties {
		body := Body{Def: physics.BodyDef{Shape: shape.Sphere(1)}}
		err := p.Set(&body.Def, []byte(values[p.Name]))
		got, _ := json.Marshal(p.Get(&body))
		if err != nil || string(got) != values[p.Name] || p.Class != Parameter {
			t.Errorf("%s is %s in class %d, error %v", p.Name, got, p.Class, err)
		}
	}
}

func TestNamesAreUnique(t *testing.T) {
	seen := map[string]bool{}
	for _, p := range All {
		if seen[p.Name] {
			t.Errorf("two properties are called %s", p.Name)
		}
		seen[p.Name] = true
	}
}
