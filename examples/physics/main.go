// Physics uses the engine alone, with no game and no network. It throws a ball
// at a tower, goes back to a snapshot, and finds that the same throw gives the same bits.
//
//	go run ./examples/physics
package main

import (
	"fmt"
	"log"

	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

func main() {
	w, err := physics.NewWorld(physics.Settings{TickRate: 60})
	check(err)
	add := func(def physics.BodyDef) physics.BodyID {
		id, err := w.Add(def)
		check(err)
		return id
	}
	add(physics.BodyDef{Motion: physics.Static, Shape: shape.Plane()})
	ball := add(physics.BodyDef{Shape: shape.Sphere(0.5), Mass: 80, Position: vec.XYZ(-6, 0.5, 0)})
	var top physics.BodyID
	for level := range 5 {
		top = add(physics.BodyDef{Shape: shape.Box(vec.XYZ(1, 1, 1)), Mass: 20, Position: vec.XYZ(0, float32(level)+0.5, 0)})
	}
	report := func(when string) {
		pose, _ := w.Pose(top)
		fmt.Printf("%s: tick %d, and the top crate is %.1f m up\n", when, w.Tick(), pose.Position.Y)
	}
	throw := func() (hash uint64) {
		check(w.SetVelocity(ball, vec.XYZ(12, 5, 0)))
		for range 300 {
			w.Step()
		}
		report("After a throw")
		return w.Hash()
	}

	var before physics.Snapshot
	w.Save(&before)
	report("Saved")
	first := throw()
	w.Restore(&before)
	report("Restored")
	fmt.Println("Both throws end in the same bits:", throw() == first)
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
