// Package handoff keeps track of who is in a sector, and hands travellers from one sector to another.
//
// A traveller is in exactly one place, whatever crashes:
//
//  1. The source drops the player and notes a numbered departure, in one saved page.
//  2. Once that is saved, it sends its departures for the target in a [Batch], again and again.
//  3. The target lets in those whose numbers it has not had, and notes the highest, in one saved page.
//  4. Once that is saved, it gives the number as a receipt.
//  5. The source then swaps each departure for a forwarding address, and tells the client.
//
// So a departure counts only while its number is above the target's. A target never refuses: it sends
// a traveller back by a departure of its own. The package is plain data, with no I/O.
package handoff

import (
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"slices"

	"github.com/entrain/entrain/physics"
)

const (
	maxBatch    = 256
	maxForwards = 4096
)

// Key names a player in every sector. It is a hash of the secret with which their client comes back.
type Key string

// KeyOf returns a secret's key.
func KeyOf(secret [16]byte) Key {
	sum := sha256.Sum256(secret[:])
	return Key(hex.EncodeToString(sum[:16]))
}

// Resident ties a player of the match to their client.
type Resident struct {
	Player  uint16 `json:"player"`
	Key     Key    `json:"key"`
	Vouched bool   `json:"vouched,omitzero"` // their name is that in a token
}

// Traveller is a player between two matches.
type Traveller struct {
	Key     Key    `json:"key"`
	Name    string `json:"name"`
	Vouched bool   `json:"vouched,omitzero"`
	Arrival string `json:"arrival,omitzero"` // an encoded sim.Arrival
	// Barred says why they were sent back. Such a traveller is always let in.
	Barred string `json:"barred,omitzero"`
}

// Departure is a traveller whom the target may not have yet.
type Departure struct {
	Traveller
	To     string `json:"to"`
	Number uint64 `json:"number"`
	// Overtaken says that they have been back since, so there is no address to keep.
	Overtaken bool `json:"overtaken,omitzero"`
}

// Incoming is a traveller who has arrived, and enters the match when their client does.
type Incoming struct {
	Traveller
	Since physics.Tick `json:"since"`
}

// Forward says where a player went, for a client that has not heard.
type Forward struct {
	Key   Key          `json:"key"`
	To    string       `json:"to"`
	Since physics.Tick `json:"since"`
}

// Roster is all that a sector knows of its people, beside the match. The zero Ledger is empty.
type Roster struct {
	Places     []Resident  `json:"places,omitempty"`
	Guests     []Incoming  `json:"guests,omitempty"`
	Departures []Departure `json:"departures,omitempty"` // by number
	Forwards   []Forward   `json:"forwards,omitempty"`   // oldest first

	// Origin is unique, so that a sector which starts afresh under an old name may count from 1 again.
	Origin   string            `json:"origin,omitzero"`
	Sent     uint64            `json:"sent,omitzero"`
	Received map[string]uint64 `json:"received,omitempty"` // the highest number from each origin
}

// Batch carries a sector's oldest departures for one target.
type Batch struct {
	From       string      `json:"from"`
	Origin     string      `json:"origin"`
	To         string      `json:"to"`
	Departures []Departure `json:"departures"`
}

// Clone returns a copy that shares nothing.
func (l *Roster) Clone() *Roster {
	return &Roster{
		slices.Clone(l.Places), slices.Clone(l.Guests), slices.Clone(l.Departures), slices.Clone(l.Forwards),
		l.Origin, l.Sent, maps.Clone(l.Received),
	}
}

// AddResident notes a player's place. Places are in order of id.
func (l *Roster) AddResident(p Resident) {
	at, _ := slices.BinarySearchFunc(l.Places, p, func(a, b Resident) int { return int(a.Player) - int(b.Player) })
	l.Places = slices.Insert(l.Places, at, p)
}

// RemoveResident forgets a player's place.
func (l *Roster) RemoveResident(player uint16) {
	l.Places = slices.DeleteFunc(l.Places, func(p Resident) bool { return p.Player == player })
}

// Depart is step 1.
func (l *Roster) Depart(t Traveller, to string) {
	l.Sent++
	l.Departures = append(l.Departures, Departure{Traveller: t, To: to, Number: l.Sent})
}

// Batches is step 2, for a ledger that has been saved. It leaves out what a later ledger has settled.
func (l *Roster) Batches(from string, later *Roster) (batches []Batch) {
	for _, d := range l.Departures {
		if !slices.ContainsFunc(later.Departures, func(open Departure) bool { return open.Number == d.Number }) {
			continue
		}
		i := slices.IndexFunc(batches, func(c Batch) bool { return c.To == d.To })
		if i < 0 {
			i, batches = len(batches), append(batches, Batch{From: from, Origin: l.Origin, To: d.To})
		}
		if len(batches[i].Departures) < maxBatch {
			batches[i].Departures = append(batches[i].Departures, d)
		}
	}
	return batches
}

// Receive is step 3, and reports whether it changed anything. Bar says why a traveller may not stay, or is "".
func (l *Roster) Receive(c Batch, now physics.Tick, refusal func(Traveller) string) (changed bool) {
	for _, d := range c.Departures {
		if d.Number <= l.Received[c.Origin] {
			continue
		}
		reason := refusal(d.Traveller)
		if l.Received == nil {
			l.Received = map[string]uint64{}
		}
		l.Received[c.Origin], changed = d.Number, true
		l.Forwards = slices.DeleteFunc(l.Forwards, func(f Forward) bool { return f.Key == d.Key })
		for i := range l.Departures {
			l.Departures[i].Overtaken = l.Departures[i].Overtaken || l.Departures[i].Key == d.Key
		}
		if reason != "" && d.Barred == "" {
			d.Barred, d.Arrival = reason, ""
			l.Depart(d.Traveller, c.From)
		} else {
			l.Guests = append(l.Guests, Incoming{d.Traveller, now})
		}
	}
	return changed
}

// Ack is step 4, for a ledger that has been saved.
func (l *Roster) Ack(c Batch) uint64 { return l.Received[c.Origin] }

// Acknowledge is step 5, and reports whether it changed anything.
func (l *Roster) Acknowledge(to string, ack uint64, now physics.Tick) (changed bool) {
	l.Departures = slices.DeleteFunc(l.Departures, func(d Departure) bool {
		delivered := d.To == to && d.Number <= ack
		changed = changed || delivered
		if delivered && !d.Overtaken {
			l.Forwards = append(l.Forwards[max(len(l.Forwards)+1-maxForwards, 0):], Forward{d.Key, to, now})
		}
		return delivered
	})
	return changed
}

// Locate says which sector a player has left for, if any, and whether they are known to be there.
func (l *Roster) Locate(key Key) (sector string, delivered bool) {
	if i := slices.IndexFunc(l.Departures, func(d Departure) bool { return d.Key == key && !d.Overtaken }); i >= 0 {
		return l.Departures[i].To, false
	}
	if i := slices.IndexFunc(l.Forwards, func(f Forward) bool { return f.Key == key }); i >= 0 {
		return l.Forwards[i].To, true
	}
	return "", false
}

// TakeIncoming takes a guest out of the ledger, if there is one with the key.
func (l *Roster) TakeIncoming(key Key) (Traveller, bool) {
	i := slices.IndexFunc(l.Guests, func(g Incoming) bool { return g.Key == key })
	if i < 0 {
		return Traveller{}, false
	}
	t := l.Guests[i].Traveller
	l.Guests = slices.Delete(l.Guests, i, i+1)
	return t, true
}

// Expire forgets the guests and the forwarding addresses from before two ticks, and reports whether there were any.
func (l *Roster) Expire(incoming, forwards physics.Tick) (changed bool) {
	for len(l.Guests) > 0 && l.Guests[0].Since < incoming {
		l.Guests, changed = l.Guests[1:], true
	}
	for len(l.Forwards) > 0 && l.Forwards[0].Since < forwards {
		l.Forwards, changed = l.Forwards[1:], true
	}
	return changed
}

// Forget drops a forwarding address, unless it is newer than a tick, and reports whether it did.
func (l *Roster) Forget(key Key, tick physics.Tick) bool {
	before := len(l.Forwards)
	l.Forwards = slices.DeleteFunc(l.Forwards, func(f Forward) bool { return f.Key == key && f.Since <= tick })
	return len(l.Forwards) < before
}

// Restart fits the ledger to a new match, at tick 0 and with no players.
func (l *Roster) Restart() {
	l.Places = nil
	for i := range l.Guests {
		l.Guests[i].Since = 0
	}
	for i := range l.Forwards {
		l.Forwards[i].Since = 0
	}
}
