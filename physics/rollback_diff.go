package physics

import (
	"bytes"
	"slices"
	"unsafe"
)

// stateDiff is a state between two steps, with its bodies and contacts stored
// as differences from the landing: the state as the first of them left it.
type stateDiff struct {
	other        state // it has no awake bodies, and contacts only if ownsContacts
	ownsContacts bool
	changed      []body   // sorted; awake, and not as in the landing
	removed      []BodyID // sorted; awake in the landing alone
}

// capture makes r the world's present state.
func (r *stateDiff) capture(w *World, postStep *state) {
	r.other.copyExceptAwake(&w.state)
	r.other.contacts.reset()
	r.ownsContacts = w.sameContactsAs != postStep
	if r.ownsContacts {
		r.other.contacts.extend(&w.contacts)
	}
	const block = 16 // bodies compared at once
	r.changed, r.removed = r.changed[:0], r.removed[:0]
	old, now := postStep.awake, w.awake
	for len(old) > 0 && len(now) > 0 {
		if n := min(block, len(old), len(now)); sameMemory(old[:n], now[:n]) {
			old, now = old[n:], now[n:]
			continue
		}
		for range min(block, len(old), len(now)) {
			switch {
			case old[0].id < now[0].id:
				r.removed, old = append(r.removed, old[0].id), old[1:]
			case old[0].id > now[0].id:
				r.changed, now = append(r.changed, now[0]), now[1:]
			default:
				if !sameMemory(old[:1], now[:1]) {
					r.changed = append(r.changed, now[0])
				}
				old, now = old[1:], now[1:]
			}
		}
	}
	for i := range old {
		r.removed = append(r.removed, old[i].id)
	}
	r.changed = append(r.changed, now...)
}

func (r *stateDiff) contacts(postStep *state) *contactSet {
	if r.ownsContacts {
		return &r.other.contacts
	}
	return &postStep.contacts
}

// diffApplier puts revisions together again.
type diffApplier struct {
	result state
	awake  []body
}

// apply returns a revision as a state that is only to be read, and lasts until the next call.
func (v *diffApplier) apply(r *stateDiff, postStep *state) *state {
	v.result = r.other
	v.result.awake, v.result.contacts = postStep.awake, *r.contacts(postStep)
	if len(r.changed) == 0 && len(r.removed) == 0 {
		return &v.result
	}
	old, changed, gone := postStep.awake, r.changed, r.removed
	v.awake = slices.Grow(v.awake[:0], len(old)+len(changed))
	for i := range old {
		replaced := false
		for ; len(changed) > 0 && changed[0].id <= old[i].id; changed = changed[1:] {
			v.awake, replaced = append(v.awake, changed[0]), changed[0].id == old[i].id
		}
		if len(gone) > 0 && gone[0] == old[i].id {
			gone = gone[1:]
		} else if !replaced {
			v.awake = append(v.awake, old[i])
		}
	}
	v.awake = append(v.awake, changed...)
	v.result.awake = v.awake
	return &v.result
}

// sameMemory compares bit for bit, so unlike == it tells the two zeros apart.
func sameMemory[T any](a, b []T) bool {
	return bytes.Equal(bytesOf(unsafe.SliceData(a), len(a)), bytesOf(unsafe.SliceData(b), len(b)))
}

// sameBits is [sameMemory] for one value.
func sameBits[T any](a, b *T) bool { return bytes.Equal(bytesOf(a, 1), bytesOf(b, 1)) }

func (b *body) same(other *body) bool {
	return sameBits(&b.bodyState, &other.bodyState) && b.def.hash == other.def.hash && b.label.hash == other.label.hash
}

// contactSharing is how a world's contacts relate to its history. They are most of a
// state, and rules seldom change them, so a replay does not copy them.
type contactSharing struct {
	sameContactsAs *state     // a state whose contacts equal the world's, or nil
	borrowed       bool       // the world's are the very same memory
	own            contactSet // the world's own memory, meanwhile
}

// editContacts must come before any change to w.contacts.
func (w *World) editContacts() {
	if borrowed := w.contacts; w.returnContacts() {
		w.contacts.reset()
		w.contacts.extend(&borrowed)
	}
}

// returnContacts ends any loan. If it reports true, w.contacts is left with no meaning.
func (w *World) returnContacts() bool {
	borrowed := w.borrowed
	if borrowed {
		w.contacts = w.own
	}
	w.contactSharing = contactSharing{}
	return borrowed
}

// restoreBorrowing is restore for a state with the same contacts as a landing.
func (w *World) restoreBorrowing(from, postStep *state) {
	w.returnContacts()
	w.contactSharing, w.contacts = contactSharing{postStep, true, w.contacts}, postStep.contacts
	w.restoreAllButContacts(from)
}
