package match

import (
	"slices"

	"github.com/entrain/entrain/internal/encoding/bitpack"
	"github.com/entrain/entrain/internal/encoding/fields"
	"github.com/entrain/entrain/physics"
)

// State sync sends the game's state as separate items, so that each client gets only those relevant to it. An item that
// holds only zeros is empty.

// Keys appends the keys under which any state of a role is set. They may repeat.
func (m *Match) Keys(dst []uint64, role Role) []uint64 {
	for i, p := range m.stage.rules.parts {
		if p.Role == role {
			dst = append(dst, m.tables[i].keys...)
		}
	}
	return dst
}

// AppendRows appends the item that holds all state of a role under one key.
func (m *Match) AppendRows(dst []byte, role Role, key uint64) []byte {
	w := bitpack.NewWriter(dst)
	for i, p := range m.stage.rules.parts {
		if p.Role != role {
			continue
		}
		if row := m.Get(p, key); row != nil {
			w.Count(i)
			w.Bytes(fields.Trim(row))
		}
	}
	return w.Data()
}

// LoadRows undoes AppendRows. It is safe on any bytes.
func (m *Match) LoadRows(role Role, key uint64, item []byte) error {
	for _, p := range m.stage.rules.parts {
		if p.Role == role {
			m.Set(p, key, m.zeroRow(p))
		}
	}
	r := bitpack.NewReader(item)
	for r.Left() >= 8 && r.Err() == nil {
		index := r.Limited("a part", MaxParts)
		if p, ok := m.stage.rules.Part(index, role); ok {
			row := m.zeroRow(p)
			copy(row, r.Bytes("a row's size", len(row)))
			m.Set(p, key, row)
		} else {
			r.Fail("part %d is not that kind of state", index)
		}
	}
	return r.Err()
}

func (m *Match) zeroRow(p *Part) []byte {
	row := m.Scratch(p)[:p.Layout.Size()]
	clear(row)
	return row
}

// AppendControl appends the item that says who controls and who owns a body.
func (m *Match) AppendControl(dst []byte, body physics.BodyID) []byte {
	controller, _ := m.Controller(body)
	owner := m.Owner(body)
	item := [...]byte{byte(controller.Player), byte(controller.Player >> 8), controller.Number, controller.Scheme, byte(owner), byte(owner >> 8)}
	return append(dst, fields.Trim(item[:])...)
}

// LoadControl undoes AppendControl, and keeps the input of a controller that stays. It is safe on any bytes.
func (m *Match) LoadControl(body physics.BodyID, data []byte) {
	var item [6]byte
	copy(item[:], data)
	controller := Controller{Body: body, Player: uint16(item[0]) | uint16(item[1])<<8, Number: item[2] % ControllerNumbers, Scheme: item[3]}
	if old, ok := m.Controller(body); ok && old.Player == controller.Player && old.Number == controller.Number && old.Scheme == controller.Scheme {
		controller = old
	}
	m.Release(body)
	if _, ok := m.stage.rules.Part(int(controller.Scheme), Scheme); ok && controller.Player != 0 {
		at, _ := m.findController(body)
		m.controllers = slices.Insert(m.controllers, at, controller)
	}
	at, found := m.findOwner(body)
	if found {
		m.owners = slices.Delete(m.owners, at, at+1)
	}
	if owner := uint16(item[4]) | uint16(item[5])<<8; owner != 0 {
		m.owners = slices.Insert(m.owners, at, Ownership{body, owner})
	}
}

// Append appends the item that introduces a player.
func (p Player) Append(dst []byte) []byte {
	if p.Away {
		return append(append(dst, 2), p.Name...)
	}
	return append(append(dst, 1), p.Name...)
}

// LoadPlayer undoes Player.Append; an empty item removes the player.
func (m *Match) LoadPlayer(id uint16, item []byte) {
	at, found := m.findPlayer(id)
	if found {
		m.players = slices.Delete(m.players, at, at+1)
	}
	if len(item) > 0 {
		m.players = slices.Insert(m.players, at, Player{ID: id, Away: item[0] == 2, Name: string(item[1:])})
	}
}

// SetInput puts an input in a body's controller.
func (m *Match) SetInput(body physics.BodyID, input string) {
	if i, ok := m.findController(body); ok {
		m.controllers[i].Input = input
	}
}
