package physics

import "slices"

// stateDiff is the world's state at some time between two steps, stored as a difference from
// postStep, the state that the earlier step left. Game rules change few bodies, so it is small.
type stateDiff struct {
	changed []body   // awake, and missing or different in postStep; sorted by id
	removed []BodyID // awake only in postStep; sorted

	// The contacts and the active joints are stored only if they may differ from postStep's.
	ownsContacts, ownsJoints bool
	contacts                 contactSet
	joints                   []activeJoint

	other state // the rest, in full; read it through exceptAwake
}

// capture stores the world's present state.
func (d *stateDiff) capture(w *World, postStep *state) {
	d.captureAwake(w.awake, postStep.awake)
	d.contacts.reset()
	d.ownsContacts = w.sameContactsAs != postStep
	if d.ownsContacts {
		d.contacts.extend(&w.contacts)
	}
	joints := w.features.joints.active
	d.ownsJoints = !sameMemory(joints, postStep.features.joints.active)
	if d.ownsJoints {
		d.joints = append(d.joints[:0], joints...)
	}
	w.features.joints.active = nil // so that they are not copied
	d.other.copyExceptAwake(&w.state)
	w.features.joints.active = joints
}

func (d *stateDiff) captureAwake(now, old []body) {
	const block = 16 // bodies compared at once
	d.changed, d.removed = d.changed[:0], d.removed[:0]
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

// exceptAwake returns the state that the diff describes, less the awake bodies. It is read-only, and
// valid until the diff or postStep changes.
func (d *stateDiff) exceptAwake(postStep *state) *state {
	d.other.contacts = postStep.contacts
	if d.ownsContacts {
		d.other.contacts = d.contacts
	}
	d.other.features.joints.active = postStep.features.joints.active
	if d.ownsJoints {
		d.other.features.joints.active = d.joints
	}
	return &d.other
}

// diffApplier rebuilds whole states from diffs, in memory that it reuses.
type diffApplier struct {
	result state
	awake  []body
}

// apply returns the state that a diff describes. It is read-only, and valid until the next call.
func (a *diffApplier) apply(d *stateDiff, postStep *state) *state {
	a.result = *d.exceptAwake(postStep)
	a.result.awake = postStep.awake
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
