package physics

import "slices"

// stateDiff is the world's state at some time between two steps, stored as a difference from
// postStep, the state that the earlier step left. Game rules change few bodies, so it is small.
type stateDiff struct {
	other        state    // all but the awake bodies, in full; it has contacts only if ownsContacts
	ownsContacts bool     // the contacts may differ from postStep's
	changed      []body   // awake, and missing or different in postStep; sorted by id
	removed      []BodyID // awake only in postStep; sorted
}

// capture stores the world's present state.
func (d *stateDiff) capture(w *World, postStep *state) {
	d.other.copyExceptAwake(&w.state)
	d.other.contacts.reset()
	d.ownsContacts = w.sameContactsAs != postStep
	if d.ownsContacts {
		d.other.contacts.extend(&w.contacts)
	}
	const block = 16 // bodies compared at once
	d.changed, d.removed = d.changed[:0], d.removed[:0]
	old, now := postStep.awake, w.awake
	for len(old) > 0 && len(now) > 0 {
		n := min(block, len(old), len(now))
		if sameMemory(old[:n], now[:n]) {
			old, now = old[n:], now[n:]
			continue
		}
		for range n {
			switch {
			case old[0].id < now[0].id:
				d.removed = append(d.removed, old[0].id)
				old = old[1:]
			case old[0].id > now[0].id:
				d.changed = append(d.changed, now[0])
				now = now[1:]
			default:
				if !sameMemory(old[:1], now[:1]) {
					d.changed = append(d.changed, now[0])
				}
				old, now = old[1:], now[1:]
			}
		}
	}
	for i := range old {
		d.removed = append(d.removed, old[i].id)
	}
	d.changed = append(d.changed, now...)
}

func (d *stateDiff) contacts(postStep *state) *contactSet {
	if d.ownsContacts {
		return &d.other.contacts
	}
	return &postStep.contacts
}

// diffApplier rebuilds whole states from diffs, in memory that it reuses.
type diffApplier struct {
	result state
	awake  []body
}

// apply returns the state that a diff describes. It is read-only, and valid until the next call.
func (a *diffApplier) apply(d *stateDiff, postStep *state) *state {
	a.result = d.other
	a.result.awake, a.result.contacts = postStep.awake, *d.contacts(postStep)
	if len(d.changed) == 0 && len(d.removed) == 0 {
		return &a.result
	}
	old, changed, removed := postStep.awake, d.changed, d.removed
	a.awake = slices.Grow(a.awake[:0], len(old)+len(changed))
	for i := range old {
		replaced := false
		for ; len(changed) > 0 && changed[0].id <= old[i].id; changed = changed[1:] {
			a.awake = append(a.awake, changed[0])
			replaced = changed[0].id == old[i].id
		}
		if len(removed) > 0 && removed[0] == old[i].id {
			removed = removed[1:]
		} else if !replaced {
			a.awake = append(a.awake, old[i])
		}
	}
	a.awake = append(a.awake, changed...)
	a.result.awake = a.awake
	return &a.result
}
