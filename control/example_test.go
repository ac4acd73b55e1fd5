package control_test

import (
	"fmt"

	"github.com/entrain/entrain/control"
	"github.com/entrain/entrain/game"
	"github.com/entrain/entrain/vec"
)

// This game adds one rule to "walk": Use throws the player into the air.
func Example() {
	rules := game.Register(game.Rules{Name: "fleas", Version: 1, Uses: control.Parts, Tick: func(m *game.Match) error {
		if err := control.Tick(m); err != nil {
			return err
		}
		for player := range m.Players() {
			if body, used := control.Used(m, player.ID); used {
				if err := m.World().SetVelocity(body, vec.XYZ(0, 15, 0)); err != nil {
					return err
				}
			}
		}
		return nil
	}})
	fmt.Println(rules.Name(), rules.Err())
	// Output: fleas <nil>
}
