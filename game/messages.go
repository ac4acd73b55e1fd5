package game

import "github.com/entrain/entrain/internal/match"

// Route says where a player's messages of one type go. A server may send any type.
type Route uint8

// The routes.
const (
	ToEveryone Route = iota // to the server and all players, the sender too
	ToServer                // to the server alone
	FromServer              // players may not send it
)

// NewMessage declares a type of message, such as chat. Messages arrive reliably
// and in order, outside the simulation: the rules never see them. T is any type
// that encoding/json can carry, in at most 4,096 bytes.
func NewMessage[T any](name string, route Route) Part {
	d := declare[T](match.MessageType, name)
	d.part.FromPlayers = route != FromServer
	d.part.Relayed = route == ToEveryone
	return d
}
