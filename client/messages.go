package client

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/entrain/entrain/game"
	"github.com/entrain/entrain/internal/match"
	"github.com/entrain/entrain/internal/netcode/wire"
)

// Send gives the server a message, whose type must be one of the game's. A
// client may send 10 a second, and 20 at once.
func (c *Client) Send(message any) error {
	return c.send(func() (*wire.Custom, *match.Part, error) { return wire.NewCustom(c.rules, message) })
}

// SendJSON is Send for a caller that lacks the message's type, and knows its name.
func (c *Client) SendJSON(name string, message json.RawMessage) error {
	return c.send(func() (*wire.Custom, *match.Part, error) { return wire.NamedCustom(c.rules, name, message) })
}

func (c *Client) send(pack func() (*wire.Custom, *match.Part, error)) error {
	if c.err != nil {
		return c.err
	}
	if c.conn.netcode == nil || c.player == 0 {
		return errors.New("the client is not a player in a sector")
	}
	custom, part, err := pack()
	switch {
	case err != nil:
		return err
	case !part.FromPlayers:
		return fmt.Errorf("only the server may send the message %q", part.Name)
	case !c.messages.Take(c.now, wire.MessageLimit):
		return errors.New("too many messages: the limit is 10 a second")
	}
	return c.queue(custom)
}

func (c *Client) handleCustom(m *wire.Custom) error {
	value, part, err := m.Value(c.rules)
	if err != nil {
		return fmt.Errorf("the server sent a bad message: %w", err)
	}
	c.emit(Event{Kind: Message, Name: part.Name, Value: value, From: game.Player{ID: game.PlayerID(m.From), Name: m.Name}})
	return nil
}
