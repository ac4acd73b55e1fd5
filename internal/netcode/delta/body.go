package delta

import "github.com/entrain/entrain/vec"

// recent is what a message's records so far say about the next.
type recent struct {
	unmoved bool    // the last body in the ledger was as its entry
	shift   shift   // of the last one that was not
	inStep  bool    // that equalled the shift before it
	sighted rounded // the last body that was not in the ledger
	strides [2]cell // the last two different steps between such bodies, the latest first
	stride  context // how the latest was coded
	doubt   float32 // the size of the latest offsets
}

// shift is the difference of two states. Bodies that fall or ride together have the same.
type shift struct {
	position, rotation, velocity, spin, acceleration cell
	axis                                             uint8
}

func (r *rounded) shiftFrom(from *rounded) shift {
	return shift{
		r.position.minus(from.position), r.rotation.minus(from.rotation),
		r.velocity.minus(from.velocity), r.spin.minus(from.spin), r.acceleration.minus(from.acceleration), r.axis ^ from.axis,
	}
}

func (r *rounded) setShifted(from *rounded, by *shift) {
	r.position, r.rotation, r.axis = from.position.plus(by.position), from.rotation.plus(by.rotation), from.axis^by.axis
	r.velocity, r.spin, r.acceleration = from.velocity.plus(by.velocity), from.spin.plus(by.spin), from.acceleration.plus(by.acceleration)
}

func (c *codec) activity(e *entry) context {
	if e.tick != c.ledger.tick || e.asleep {
		return oneIf(e.asleep)
	}
	return 2 + e.vigour
}

// knownBody codes a record against its entry, and reports whether it is valid.
func (c *codec) knownBody(r *record, e *entry) bool {
	r.gone = c.flag(goneContexts, r.gone)
	if r.gone {
		return true
	}
	activity := c.activity(e)
	valid := c.status(r, e.status, statusContexts+activity)
	moved, last := r.shiftFrom(&e.rounded), &c.recent
	at := unmovedContexts + 4*activity + 2*oneIf(r.status != e.status) + oneIf(last.unmoved)
	last.unmoved = c.flag(at, moved == shift{})
	if last.unmoved {
		r.setShifted(&e.rounded, &shift{})
	} else if last.inStep = c.flag(inStepContexts+oneIf(last.inStep), moved == last.shift); last.inStep {
		r.setShifted(&e.rounded, &last.shift)
	} else {
		m := movement{coder: &c.coder, kinematics: c.kinematics, from: e, to: r, seconds: c.kinematics.seconds(e.tick, c.message.tick)}
		m.code()
		last.shift = r.shiftFrom(&e.rounded)
	}
	return valid && c.points(r, e.points, resizedContexts)
}

// freshBody codes a record against the one before it: scenes tend to lay out like bodies in rows.
func (c *codec) freshBody(r *record) bool {
	r.gone = c.flag(goneContexts+1, r.gone)
	if r.gone {
		return true
	}
	last := &c.recent.sighted
	valid := c.status(r, last.status, statusContexts+activities)
	r.position = last.position.plus(c.stride(r.position.minus(last.position)))
	last.position, last.status = r.position, r.status
	if c.flag(alikeContexts, r.rounded == *last) {
		r.rounded = *last
	} else {
		r.axis = c.axis(r.axis, last.axis, axisContexts+1)
		r.rotation = c.offset(sightChannel, r.rotation, last.rotation)
		if r.detail >= Velocities {
			r.velocity = c.offset(sightChannel, r.velocity, last.velocity)
			r.spin = c.offset(sightChannel, r.spin, last.spin)
		}
		if r.detail >= Accelerations {
			r.acceleration = c.offset(sightChannel, r.acceleration, last.acceleration)
		}
		*last = r.rounded
	}
	return valid && c.points(r, nil, resizedContexts+1)
}

// stride remembers two steps: in a grid, the one along a row and the one back to the start of the next.
func (c *codec) stride(stride cell) cell {
	strides := &c.recent.strides
	if at := strideContexts + 2*c.recent.stride; c.flag(at, stride == strides[0]) {
		c.recent.stride = 0
	} else if c.flag(at+1, stride == strides[1]) {
		c.recent.stride, *strides = 1, [2]cell{strides[1], strides[0]}
	} else {
		stride = c.offset(sightChannel, stride, cell{})
		c.recent.stride, *strides = 2, [2]cell{stride, strides[0]}
	}
	return strides[0]
}

func (c *codec) status(r *record, was status, at context) (valid bool) {
	s := r.status
	r.status = was
	if !c.flag(at, s != was) {
		return true
	}
	r.asleep = c.flag(asleepContexts+oneIf(was.asleep), s.asleep)
	if c.flag(rareContexts, s.detail != was.detail || s.teleports != was.teleports) {
		r.detail = Detail(c.plain(uint64(s.detail), 2))
		r.teleports += uint16(c.count(teleportsContexts, uint64(s.teleports-was.teleports)))
	}
	return r.detail <= Accelerations
}

func (c *coder) axis(axis, guess uint8, at context) uint8 {
	if c.flag(at, axis != guess) {
		return uint8(c.plain(uint64(axis), 2))
	}
	return guess
}

// offset codes a vector against a guess, expecting to miss by about as much as lately.
func (c *codec) offset(ch channel, value, guess cell) cell {
	miss := value.minus(guess)
	for i := range miss {
		miss[i] = c.residual(ch+channel(i), c.recent.doubt, miss[i])
		c.recent.doubt += float32((vec.Abs(float32(miss[i])) + 0.01 - c.recent.doubt) / 4)
	}
	return guess.plus(miss)
}

// points codes each point as moving like the one before it or, with nothing to move from, as continuing a row.
func (c *codec) points(r *record, before []cell, at context) (valid bool) {
	count := uint64(len(before))
	if c.flag(at, len(r.points) != len(before)) {
		count, before = c.count(pointsContexts, uint64(len(r.points))), nil
	}
	if count == 0 || count > MaxPoints {
		return count == 0
	}
	if c.reading {
		r.points = make([]cell, count)
	}
	var last, step cell
	for i, point := range r.points {
		if before != nil {
			last = before[i]
		}
		point = c.offset(pointChannel, point, last.plus(step))
		last, step = point, point.minus(last)
		if c.reading {
			r.points[i] = point
		}
	}
	return true
}
