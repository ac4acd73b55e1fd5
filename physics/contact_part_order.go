package physics

import (
	"cmp"
	"slices"

	"github.com/entrain/entrain/physics/internal/solver"
)

// The solver takes a body's contacts in order, and that order steers a compound as it lands. So for the
// solve, its contacts with static and kinematic bodies are in the order of its own parts, however the surface is divided.

// partOrder holds for one step.
type partOrder struct {
	byPart, byIndex []partContact
	moved           []solver.Contact
}

type partContact struct{ body, part, contact int32 }

// sort reorders the contacts that stand for some groups.
func (o *partOrder) sort(w *World, groups []contactGroup) {
	o.byPart = o.byPart[:0]
	for _, g := range groups {
		if g.isCompound && g.obstacle.motion != Dynamic {
			o.byPart = append(o.byPart, partContact{w.problem.Contacts[g.contact].B, int32(w.contacts.manifolds[g.contact].partB()), g.contact})
		}
	}
	o.byIndex = append(o.byIndex[:0], o.byPart...)
	slices.SortFunc(o.byIndex, func(a, b partContact) int {
		return cmp.Or(cmp.Compare(a.body, b.body), cmp.Compare(a.contact, b.contact))
	})
	slices.SortFunc(o.byPart, func(a, b partContact) int {
		return cmp.Or(cmp.Compare(a.body, b.body), cmp.Compare(a.part, b.part), cmp.Compare(a.contact, b.contact))
	})
	o.move(w.problem.Contacts, o.byPart, o.byIndex)
}

// restore undoes sort.
func (o *partOrder) restore(w *World) { o.move(w.problem.Contacts, o.byIndex, o.byPart) }

func (o *partOrder) move(contacts []solver.Contact, from, to []partContact) {
	o.moved = o.moved[:0]
	for i := range from {
		if from[i] != to[i] {
			o.moved = append(o.moved, contacts[from[i].contact])
		}
	}
	next := 0
	for i := range from {
		if from[i] != to[i] {
			contacts[to[i].contact] = o.moved[next]
			next++
		}
	}
}
