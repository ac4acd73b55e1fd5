package football

import (
	"errors"

	"github.com/entrain/entrain/game"
	"github.com/entrain/entrain/physics"
)

// assignCars gives a bot's car to each player who has none. With six playing, the rest
// watch until a car is free. A bot takes over from a player whose connection is lost.
func assignCars(m *game.Match) (err error) {
	for player := range m.Players() {
		var car physics.BodyID
		for car = range m.Controls(player.ID) {
			if player.Away {
				m.Release(car)
			}
		}
		if car != 0 || player.Away {
			continue
		}
		if free, ok := freeCar(m); ok {
			err = errors.Join(err, Driving.Give(m, player.ID, free))
		}
	}
	return err
}

// freeCar returns a bot's car, from the team that has fewer players.
func freeCar(m *game.Match) (physics.BodyID, bool) {
	var free [2]physics.BodyID
	var players [2]int
	for car := firstCar + carCount - 1; car >= firstCar; car-- {
		if _, taken := m.Controller(car); taken {
			players[TeamOf(car)]++
		} else {
			free[TeamOf(car)] = car
		}
	}
	if players[Orange] < players[Blue] {
		return free[Orange], true
	}
	return free[Blue], free[Blue] != 0
}
