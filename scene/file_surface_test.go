package scene

import (
	"testing"

	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/shape"
)

func TestFilterJointsAndDynamicMeshes(t *testing.T) {
	const trough = `
[[body]]
name = "trough"
shape = { type = "mesh", vertices = [[-1, 1, 0], [0, 0, -1], [0, 0, 1], [1, 1, 0]], triangles = [[0, 1, 2], [1, 3, 2]] }

[[joint]]
type = "filter"
b = "trough"
`
	s := parse(t, aBall+trough+`a = "ball"`)
	wantEqual(t, s.Joints, []physics.JointDef{physics.FilterJoint(1, 2)})
	wantEqual(t, []any{s.Bodies[1].Motion, s.Bodies[1].Shape.Kind()}, []any{physics.Dynamic, shape.KindMesh})
	if _, err := Parse("test.toml", []byte(aBall+trough)); err == nil {
		t.Error("a filter joint with one body was accepted")
	}
}
