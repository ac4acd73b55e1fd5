package builtin

import (
	"errors"
	"slices"

	"github.com/entrain/entrain/examples/arena"
	"github.com/entrain/entrain/game"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/vec"
)

const (
	fallenY     = -30 // m; below where the arena's rules rescue a player's ball
	dropHeight  = 8   // m above a spawn point
	searchTicks = 32  // between searches for fallen bodies
)

// playgroundGame knows no body by id, so any scene can use it.
var playgroundGame = game.Register(game.Rules{Name: "playground", Version: 1, Uses: arena.Parts, Tick: tickPlayground})

func tickPlayground(m *game.Match) error {
	err := arena.Play(m)
	for _, event := range m.World().SensorEvents() {
		err = errors.Join(err, runMotor(m, event.Sensor))
	}
	if m.World().Tick()%searchTicks == 0 {
		err = errors.Join(err, returnFallen(m))
	}
	return err
}

// runMotor drives the joint that has a sensor's name: forward if a player is inside, else backward.
func runMotor(m *game.Match, sensor physics.BodyID) error {
	w := m.World()
	body, _ := w.Body(sensor)
	joint, found := w.FindJoint(body.Name)
	if !found {
		return nil
	}
	occupied := false
	for inside := range w.Sensed(sensor) {
		_, isPlayer := m.Controller(inside)
		occupied = occupied || isPlayer
	}
	return w.EditJoint(joint, func(def *physics.JointDef) {
		for i := range def.Drives {
			drive := &def.Drives[i]
			drive.Velocity = vec.Abs(drive.Velocity)
			if !occupied {
				drive.Velocity = -drive.Velocity
			}
		}
	})
}

// returnFallen drops the first body that has fallen out above a spawn point,
// with all that is joined to it. One at a time, they cannot land in each other.
func returnFallen(m *game.Match) (err error) {
	w := m.World()
	for body := range w.Bodies() {
		if body.Motion != physics.Dynamic || body.Position.Y >= fallenY {
			continue
		}
		group := joinedTo(w, body.ID)
		if slices.Contains(group, 0) { // It hangs from the world, so it belongs down there.
			continue
		}
		spawn := m.SpawnPoint(game.PlayerID(1 + m.RandomInt(16)))
		shift := spawn.Position.AddScaled(up, dropHeight).Sub(body.Position)
		for _, id := range group {
			pose, _ := w.Pose(id)
			pose.Position = pose.Position.Add(shift)
			err = errors.Join(err, w.Teleport(id, pose), w.SetVelocity(id, vec.Vec3{}))
		}
		break
	}
	return err
}

// joinedTo returns a body and all that joints connect it to. Any that is not dynamic is listed as 0.
func joinedTo(w *physics.World, first physics.BodyID) []physics.BodyID {
	group := []physics.BodyID{first}
	for i := 0; i < len(group) && group[i] != 0; i++ {
		for joint := range w.Joints() {
			other := joint.A
			if joint.A == group[i] {
				other = joint.B
			} else if joint.B != group[i] {
				continue
			}
			if body, _ := w.Body(other); body.Motion != physics.Dynamic {
				other = 0
			}
			if !slices.Contains(group, other) {
				group = append(group, other)
			}
		}
	}
	return group
}
