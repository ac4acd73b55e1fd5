package handoff

import (
	"slices"

	"github.com/entrain/entrain/physics"
)

const (
	maxBatch    = 256 // departures
	maxForwards = 4096
)

// Transfer is a player who is moving between two sectors.
type Transfer struct {
	Key           Key    `json:"key"`
	Name          string `json:"name"`
	Authenticated bool   `json:"vouched,omitzero"`
	Arrival       string `json:"arrival,omitzero"` // an encoded match.Arrival
	// Refusal says why they were sent back. Such a transfer is always accepted.
	Refusal string `json:"barred,omitzero"`
}

// Departure is a transfer that the target has not acknowledged.
type Departure struct {
	Transfer
	To     string `json:"to"`
	Number uint64 `json:"number"`
	// Superseded says that the player has since returned, so no Forward is to be kept.
	Superseded bool `json:"overtaken,omitzero"`
}

// Incoming is a transfer that has arrived. The player enters the match when their client connects.
type Incoming struct {
	Transfer
	Since physics.Tick `json:"since"`
}

// Forward says where a player went, for a client that missed the redirect.
type Forward struct {
	Key   Key          `json:"key"`
	To    string       `json:"to"`
	Since physics.Tick `json:"since"`
}

// Batch carries a sector's oldest departures for one target.
type Batch struct {
	From       string      `json:"from"`
	Origin     string      `json:"origin"`
	To         string      `json:"to"`
	Departures []Departure `json:"departures"`
}

// Depart adds a departure (step 1).
func (r *Roster) Depart(t Transfer, to string) {
	r.Sent++
	r.Departures = append(r.Departures, Departure{Transfer: t, To: to, Number: r.Sent})
}

// Batches groups a saved roster's departures by target (step 2). It omits those that a later roster has seen
// acknowledged.
func (r *Roster) Batches(from string, later *Roster) (batches []Batch) {
	for _, d := range r.Departures {
		if !slices.ContainsFunc(later.Departures, func(open Departure) bool { return open.Number == d.Number }) {
			continue
		}
		i := slices.IndexFunc(batches, func(b Batch) bool { return b.To == d.To })
		if i < 0 {
			i = len(batches)
			batches = append(batches, Batch{From: from, Origin: r.Origin, To: d.To})
		}
		if len(batches[i].Departures) < maxBatch {
			batches[i].Departures = append(batches[i].Departures, d)
		}
	}
	return batches
}

// Receive accepts a batch (step 3), and reports whether that changed anything. The function refusal says why a player
// may not stay, or returns "".
func (r *Roster) Receive(b Batch, now physics.Tick, refusal func(Transfer) string) (changed bool) {
	for _, d := range b.Departures {
		if d.Number <= r.Received[b.Origin] {
			continue
		}
		reason := refusal(d.Transfer)
		if r.Received == nil {
			r.Received = map[string]uint64{}
		}
		r.Received[b.Origin] = d.Number
		changed = true
		r.Forwards = slices.DeleteFunc(r.Forwards, func(f Forward) bool { return f.Key == d.Key })
		for i := range r.Departures {
			r.Departures[i].Superseded = r.Departures[i].Superseded || r.Departures[i].Key == d.Key
		}
		if reason != "" && d.Refusal == "" {
			d.Refusal = reason
			d.Arrival = ""
			r.Depart(d.Transfer, b.From)
		} else {
			r.Incoming = append(r.Incoming, Incoming{d.Transfer, now})
		}
	}
	return changed
}

// Ack returns a saved roster's ack for a batch (step 4).
func (r *Roster) Ack(b Batch) uint64 { return r.Received[b.Origin] }

// Acknowledge takes a target's ack (step 5), and reports whether that changed anything.
func (r *Roster) Acknowledge(to string, ack uint64, now physics.Tick) (changed bool) {
	r.Departures = slices.DeleteFunc(r.Departures, func(d Departure) bool {
		delivered := d.To == to && d.Number <= ack
		changed = changed || delivered
		if delivered && !d.Superseded {
			r.Forwards = append(r.Forwards[max(len(r.Forwards)+1-maxForwards, 0):], Forward{d.Key, to, now})
		}
		return delivered
	})
	return changed
}
