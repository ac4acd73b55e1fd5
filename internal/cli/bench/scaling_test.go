package bench

import (
	"testing"

	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/vec"
)

func TestCopiesOfASceneMoveAlike(t *testing.T) {
	s := ball("")
	s.Joints = []physics.JointDef{{B: 1, Locked: physics.LinearAxes, FrameA: vec.At(vec.XYZ(2, 0, 0)), FrameB: vec.At(vec.XYZ(2, 0, 0))}}
	s.Joints = append(s.Joints, physics.BallJoint(0, 1, vec.XYZ(2, 0, 0), vec.XYZ(1, 0, 0))) // the same, given in the world
	all := repeated(s)
	w, err := all.Build()
	if err != nil {
		t.Fatal(err)
	}
	for range 30 {
		w.Step()
	}
	first, _ := w.Pose(1)
	last, _ := w.Pose(Copies)
	if moved := last.Position.Sub(all.Bodies[Copies-1].Position); moved.Len() < 0.5 || moved.Sub(first.Position).Len() > 0.001 {
		t.Errorf("the first swung to %v, and the last to %v", first.Position, moved)
	}
	if r, err := MeasureScaling(t.Context(), s, 2, 1); err != nil || r.CopiesBytes <= r.Bytes || r.SharedSeconds == 0 {
		t.Errorf("got %+v, %v", r, err)
	}
}
