package replicate

import "errors"

var (
	errMalformed = errors.New("replicate: a part is malformed")
	errTooMuch   = errors.New("replicate: the sender lists more bodies than a receiver may hold")
)

// codec codes messages against a ledger, in either direction.
type codec struct {
	coder
	physics *physics
	ledger  *ledger
	message *message
	room    int      // reading: the most weight that the message may have
	costs   []uint32 // writing: the bits of each record
	spent   int      // writing: the sum of costs
	recent  recent
}

// write codes a message whose first `known` records are in the ledger.
func (c *codec) write(l *ledger, p *physics, m *message, known int, buffer []byte) []byte {
	c.ledger, c.physics, c.message, c.costs, c.spent = l, p, m, c.costs[:0], 0
	if len(m.records) == 0 {
		m.lessons, m.weight = m.lessons[:0], 0
		return buffer[:0]
	}
	c.startWriting(&l.model, buffer, m.lessons)
	_ = c.list(known, len(m.records)-known) // Only reading can fail.
	m.lessons = c.lessons
	return c.finish()
}

// read fills an empty message.
func (c *codec) read(l *ledger, p *physics, m *message, data []byte, room int) error {
	if len(data) == 0 {
		return nil
	}
	c.ledger, c.physics, c.message, c.room = l, p, m, room
	c.startReading(&l.model, data, m.lessons)
	err := c.list(0, 0)
	m.lessons = c.lessons
	if err == nil && !c.exhausted() {
		return errMalformed
	}
	return err
}

func (c *codec) list(known, fresh int) error {
	c.recent, c.message.weight = recent{}, 0
	knownCount := c.count(knownContexts, uint64(known))
	freshCount := c.count(freshContexts, uint64(fresh))
	if knownCount > uint64(len(c.ledger.entries)) || freshCount > maxHeld {
		return errMalformed
	}
	if err := c.listKnown(int(knownCount)); err != nil {
		return err
	}
	return c.listFresh(int(knownCount), int(freshCount))
}

// listKnown walks the ledger from the first body listed to the last, with a flag for each.
func (c *codec) listKnown(count int) error {
	if count == 0 {
		return nil
	}
	entries := c.ledger.entries
	first, _ := c.ledger.search(0, c.record(0).id)
	at := c.count(skipContexts, uint64(first))
	var history context // whether the last two were listed
	for i := 0; i < count; at++ {
		if at >= uint64(len(entries)) {
			return errMalformed
		}
		e, r := &entries[at], c.record(i)
		listed := i == 0 || c.flag(listedContexts+4*c.activity(e)+history, r.id == e.id)
		if history = history&1<<1 | oneIf(listed); listed {
			r.id = e.id
			if err := c.tally(r, c.knownBody(r, e)); err != nil {
				return err
			}
			i++
		}
	}
	return nil
}

// listFresh gives the ids of the bodies that are not in the ledger, as gaps.
func (c *codec) listFresh(start, count int) error {
	var least uint64
	for i := range count {
		r := c.record(start + i)
		r.id = least + c.count(gapContexts, r.id-least)
		if _, known := c.ledger.search(0, r.id); known || r.id < least || i > 0 && least == 0 {
			return errMalformed
		}
		least = r.id + 1
		if err := c.tally(r, c.freshBody(r)); err != nil {
			return err
		}
	}
	return nil
}

// record returns the message's next record, which reading adds.
func (c *codec) record(i int) *record {
	if i == len(c.message.records) {
		c.message.records = append(c.message.records, record{})
	}
	return &c.message.records[i]
}

func (c *codec) tally(r *record, valid bool) error {
	c.message.weight += r.weight()
	switch {
	case !c.reading:
		written := c.bitsWritten()
		c.costs, c.spent = append(c.costs, uint32(written-c.spent)), written
	case !valid || c.overrun():
		return errMalformed
	case c.message.weight > c.room:
		return errTooMuch
	}
	return nil
}
