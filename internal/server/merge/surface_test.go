package merge

import (
	"testing"

	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/vec"
)

func TestAFloorThatBecomesAConveyorWakesItsLoad(t *testing.T) {
	edited := yard()
	edited.Bodies[0].SurfaceVelocity = vec.Vec3{Z: 1}
	m, _ := merged(t, pushed(yard()), shifted(edited))
	run(m, 60)
	wantAt(t, m, "crate", vec.XYZ(10, 0.5, 0.9))
}

func TestABodyStaysInWhatItMayPassThrough(t *testing.T) {
	oneWay, exempt := yard(), yard()
	wall := block("wall", vec.XYZ(4, 4, 4), vec.XYZ(10, 2, 0))
	exempt.Joints = append(exempt.Joints, physics.FilterJoint(2, exempt.Add(wall)))
	wall.OneWay = vec.Vec3{Y: 1}
	oneWay.Add(wall)
	m, _ := merged(t, pushed(yard()), shifted(exempt))
	run(m, 30)
	wantAt(t, m, "crate", vec.XYZ(10, 0.5, 0))
	m, _ = merged(t, pushed(yard()), oneWay)
	run(m, 30)
	wantAt(t, m, "crate", vec.XYZ(10, 0.5, 0))

	oneWay.Bodies[2].OneWay = vec.Vec3{}
	if _, report := merged(t, m, oneWay); len(report.Moved) != 1 {
		t.Errorf("when the wall became solid, the bodies moved were %v", report.Moved)
	}
}
