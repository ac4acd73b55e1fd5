package testbed_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/entrain/entrain/client"
	"github.com/entrain/entrain/manager"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

func TestStaticSpawnsThatJamASceneBodyBecomeSensors(t *testing.T) {
	const count = 40
	sc := pen()
	sc.Mode, sc.Access.Quota = scene.Authoritative, manager.Quota{Spawns: 100, Requests: 100}
	var rods []shape.Part
	for i := range 256 {
		rods = append(rods, shape.Part{Shape: shape.Cylinder(0.1, 0.1), Position: vec.XYZ(float32(i%8), float32(i/64), float32(i/8%8)).Scale(0.2)})
	}
	sc.Add(physics.BodyDef{Name: "lattice", Shape: shape.Compound(rods...), Position: vec.XYZ(40, 0.1, 0)})
	r := managedRig(t, sc, manager.Spawn, manager.Edit, manager.SetState)
	a := r.requester(client.Config{}, nearby)
	discs := allAsk([]*requester{a}, count, func(n int) manager.Request {
		return manager.Request{Action: manager.Spawn, Shape: "cylinder", Size: vec.XYZ(2, 0.02, 2), Position: vec.XYZ(20, 0.01+0.02*float32(n), 0)}
	})
	allAsk([]*requester{a}, count, func(n int) manager.Request {
		return set(fmt.Sprintf("bodies/#%d/motion", discs[n].Body), `"static"`)
	})
	world := r.Sector.Match().World()
	id, _ := world.Find("lattice")
	r.must(world.Teleport(id, vec.At(vec.XYZ(19.3, 0.1, -0.7))))
	r.await("bodies to be stopped", time.Second, func() bool { return r.Server.Stats().CostlySpawns > 0 })
	r.await("a step within its budget", 2*time.Second, func() bool { return stepCost(r.Bed) < 150_000 })
	sensors := 0
	for _, disc := range discs {
		body, exists := world.Body(disc.Body)
		if !exists {
			t.Fatalf("body %d is lost", disc.Body)
		}
		if body.Sensor {
			sensors++
		}
	}
	if lattice, _ := world.Body(id); sensors == 0 || lattice.Motion != physics.Dynamic {
		t.Errorf("%d discs are sensors, and the scene's body is %v", sensors, lattice.Motion)
	}
}
