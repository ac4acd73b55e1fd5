package physics

import "slices"

// contactSharing lets a world use a history frame's contacts, copy-on-write. They are most of a
// state, and game rules seldom change them, so neither recording nor a rollback copies them:
// a step reads those of one frame, and writes into memory that the next frame then takes.
type contactSharing struct {
	sameContactsAs *state     // a state whose contacts equal the world's, or nil
	borrowed       bool       // w.contacts points into that state's memory
	own            contactSet // the world's own memory, set aside while borrowed
}

// editContacts must come before any change to w.contacts. It copies them if they are borrowed.
func (w *World) editContacts() {
	contacts, borrowed := w.contacts, w.borrowed
	w.returnContacts()
	if borrowed {
		w.contacts.reset()
		w.contacts.extend(&contacts)
	}
}

// returnContacts ends any sharing. If the contacts were borrowed, the caller must refill w.contacts.
func (w *World) returnContacts() {
	if w.borrowed {
		w.contacts = w.own
	}
	w.contactSharing = contactSharing{}
}

// saveBorrowing copies the world's state into postStep, which takes the contacts and lends them back.
func (w *World) saveBorrowing(postStep *state) {
	postStep.awake = append(postStep.awake[:0], w.awake...)
	postStep.copyExceptAwake(&w.state)
	w.editContacts()
	own := postStep.contacts
	own.pairs = slices.Grow(own.pairs[:0], len(w.contacts.pairs))
	own.manifolds = slices.Grow(own.manifolds[:0], len(w.contacts.manifolds))
	own.points = slices.Grow(own.points[:0], len(w.contacts.points))
	postStep.contacts = w.contacts
	w.contactSharing = contactSharing{sameContactsAs: postStep, borrowed: true, own: own}
}

// restoreBorrowing is restore for a state whose contacts equal postStep's. It borrows those.
func (w *World) restoreBorrowing(from, postStep *state) {
	w.returnContacts()
	w.contactSharing = contactSharing{sameContactsAs: postStep, borrowed: true, own: w.contacts}
	w.contacts = postStep.contacts
	w.restoreAllButContacts(from)
}
