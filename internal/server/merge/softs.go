package merge

import (
	"fmt"
	"slices"

	"github.com/entrain/entrain/physics"
)

func (m *merger) mergeSofts() error {
	for soft := range m.old.Softs() {
		if _, kept := m.new.Soft(soft.ID); !kept {
			m.report.remove(softTitle(m.old, soft.ID))
			_ = m.world.RemoveSoft(soft.ID) // it may be gone already
		}
	}
	for soft := range m.new.Softs() {
		if err := m.mergeSoft(soft.ID); err != nil {
			return fmt.Errorf("%s: %w", softTitle(m.new, soft.ID), err)
		}
	}
	return nil
}

func (m *merger) mergeSoft(id physics.SoftID) error {
	edited, _ := editorOf(m.new).SoftDef(id)
	old, existed := editorOf(m.old).SoftDef(id)
	saved, present := editorOf(m.world).SoftDef(id)
	// A pin that went with a body comes back with it.
	old.Pins = slices.DeleteFunc(old.Pins, func(pin physics.SoftPin) bool { return m.restored[pin.Body] && present })
	title, merged, keepPoints := softTitle(m.new, id), edited, false
	switch {
	case !existed:
		m.report.Added = append(m.report.Added, title)
	case same(old, edited):
		return nil
	case !present:
		m.report.override("the removal of " + title)
	default:
		merged, keepPoints = m.mergeSoftDef(title, old, edited, saved)
	}
	for _, pin := range merged.Pins {
		if err := m.restoreBody(pin.Body); err != nil {
			return err
		}
	}
	return editorOf(m.world).SetSoft(id, merged, keepPoints)
}

// mergeSoftDef also reports whether the lattice is the same, so that the points may stay where they are.
func (m *merger) mergeSoftDef(title string, old, edited, saved physics.SoftDef) (merged physics.SoftDef, sameLattice bool) {
	lattice := func(def physics.SoftDef) uint64 { return digest(def.Form, def.Origin, def.Edges, def.Points) }
	sameLattice = lattice(old) == lattice(edited)
	oldPins, newPins := old.Pins, edited.Pins
	old.Pins = nil
	edited.Pins = nil
	c := mergeFields(old, edited, &saved)
	if old.Points == edited.Points {
		saved.Pins = mergeList(&c, "pins", oldPins, newPins, saved.Pins, func(pin physics.SoftPin) int { return pin.Point })
	} else {
		saved.Pins = newPins // the points have other numbers
	}
	saved.Asleep = false
	m.report.note(title, c)
	return saved, sameLattice
}
