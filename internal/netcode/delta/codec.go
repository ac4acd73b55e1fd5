package delta

import "errors"

var (
	errMalformed = errors.New("delta: a part is malformed")
	errTooMuch   = errors.New("delta: the sender lists more bodies than a receiver may hold")
)

// codec codes messages against a baseline, in either direction.
type codec struct {
	coder
	kinematics *kinematics
	baseline   *baseline
	message    *message
	room       int      // reading: the most weight that the message may have
	costs      []uint32 // writing: the bits of each record
	spent      int      // writing: the sum of costs
	recent     recentRecords
}

// write codes a message whose first `known` records are in the baseline.
func (c *codec) write(b *baseline, k *kinematics, m *message, known int, buffer []byte) []byte {
	c.baseline = b
	c.kinematics = k
	c.message = m
	c.costs = c.costs[:0]
	c.spent = 0
	if len(m.records) == 0 {
		m.modelUpdate = m.modelUpdate.emptied()
		m.weight = 0
		return buffer[:0]
	}
	c.startWriting(&b.model, buffer, m.modelUpdate)
	_ = c.list(m.records[:known]) // Only reading can fail.
	m.modelUpdate = c.modelUpdate
	return c.finish()
}

// read fills an empty message.
func (c *codec) read(b *baseline, k *kinematics, m *message, data []byte, room int) error {
	if len(data) == 0 {
		return nil
	}
	c.baseline = b
	c.kinematics = k
	c.message = m
	c.room = room
	c.startReading(&b.model, data, m.modelUpdate)
	err := c.list(nil)
	m.modelUpdate = c.modelUpdate
	if err == nil && !c.exhausted() {
		return errMalformed
	}
	return err
}

// list codes the message's records, of which the first are known to the baseline.
func (c *codec) list(known []record) error {
	c.recent = recentRecords{}
	c.message.weight = 0
	count, err := c.listKnown(known)
	if err != nil {
		return err
	}
	return c.listNew(count)
}

// listKnown walks the blocks of the baseline from the first body listed to the last, with a flag for each body.
func (c *codec) listKnown(known []record) (count int, err error) {
	const block = 128
	var first, end int
	if len(known) > 0 {
		first, _ = c.baseline.search(0, known[0].id)
		end, _ = c.baseline.search(first, known[len(known)-1].id)
		first, end = first/block, end/block+1
	}
	entries := c.baseline.entries
	skip, span := c.count(skipContexts, uint64(first)), c.count(spanContexts, uint64(end-first))
	if blocks := uint64(len(entries)+block-1) / block; skip > blocks || span > blocks-skip {
		return 0, errMalformed
	}
	var history context // whether the last two were listed
	for at := int(skip) * block; at < min(int(skip+span)*block, len(entries)); at++ {
		e := &entries[at]
		listed := c.flag(listedContexts+4*c.activity(e)+history, count < len(known) && known[count].id == e.id)
		history = history&1<<1 | oneIf(listed)
		if listed {
			r := c.record(count)
			r.id = e.id
			if err := c.account(r, c.knownBody(r, e)); err != nil {
				return 0, err
			}
			count++
		}
	}
	return count, nil
}

// listNew gives the ids of the bodies that are not in the baseline, as gaps.
func (c *codec) listNew(start int) error {
	count := c.count(newContexts, uint64(len(c.message.records)-start))
	if count > maxHeld {
		return errMalformed
	}
	var least uint64
	for i := range int(count) {
		r := c.record(start + i)
		r.id = least + c.count(gapContexts, r.id-least)
		if _, known := c.baseline.search(0, r.id); known || r.id < least || i > 0 && least == 0 {
			return errMalformed
		}
		least = r.id + 1
		if err := c.account(r, c.newBody(r)); err != nil {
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

func (c *codec) account(r *record, valid bool) error {
	c.message.weight += r.weight()
	switch {
	case !c.reading:
		written := c.bitsWritten()
		c.costs = append(c.costs, uint32(written-c.spent))
		c.spent = written
	case !valid || c.overrun():
		return errMalformed
	case c.message.weight > c.room:
		return errTooMuch
	}
	return nil
}
