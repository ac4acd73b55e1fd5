package physics

// contactSharing lets a world use a history frame's contacts, copy-on-write. They are most of a
// state, and game rules seldom change them, so a rollback does not copy them.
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

// restoreBorrowing is restore for a state whose contacts equal postStep's. It borrows those.
func (w *World) restoreBorrowing(from, postStep *state) {
	w.returnContacts()
	w.contactSharing = contactSharing{sameContactsAs: postStep, borrowed: true, own: w.contacts}
	w.contacts = postStep.contacts
	w.restoreAllButContacts(from)
}
