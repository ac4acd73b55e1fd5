package orbit_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/entrain/entrain/engine/enginetest"
	"github.com/entrain/entrain/examples/orbit"
	"github.com/entrain/entrain/game"
	"github.com/entrain/entrain/lab"
	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/vec"
)

func TestConformance(t *testing.T) { enginetest.Run(t, orbit.EngineName) }

func TestPlayersStayInSyncInEveryMode(t *testing.T) {
	for _, mode := range []scene.Mode{scene.Rollback, scene.Authoritative, scene.Relay} {
		s, _ := scene.Lookup("orbit")
		s.Mode = mode
		var strayed float32
		result, err := lab.Run(t.Context(), lab.Config{
			Scene: s, Players: 3, Duration: 4 * time.Second, ChangesPerSecond: 3,
			Links: []lab.Link{lab.Symmetric(lab.Path{Delay: 50 * time.Millisecond, Loss: 0.02})},
			Check: func(m *game.Match) error {
				for ship := range orbit.Thrusters.Bodies(m) {
					pose, _ := m.World().Pose(ship)
					strayed = max(strayed, vec.Abs(pose.Position.Len()-16))
				}
				return nil
			},
		})
		if err != nil || result.Err() != nil || strayed < 0.5 {
			t.Errorf("%s: %v, %v; thrusters took a ship %v m from its orbit", mode, err, result.Err(), strayed)
		}
	}
}

func Example() {
	s, _ := scene.Lookup("orbit")
	w, _ := s.Build()
	planet, _ := w.Find("planet0")
	for range 3600 {
		w.Step()
	}
	pose, _ := w.Pose(planet)
	fmt.Printf("%.0f m from the sun after a minute\n", pose.Position.Len())
	// Output: 5 m from the sun after a minute
}
