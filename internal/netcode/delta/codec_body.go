package delta

import "github.com/entrain/entrain/vec"

// recentRecords is what a message's records so far say about the next.
type recentRecords struct {
	unmoved       bool      // the last body in the baseline was as its entry
	shift         shift     // of the last one that was not
	sameShift     bool      // that equalled the shift before it
	lastNew       quantized // the last body that was not in the baseline
	strides       [2]intVec // the last two different steps between such bodies, the latest first
	stride        context   // how the latest was coded
	expectedError float32   // the size of the latest offsets
}

// shift is the difference of two states. Bodies that fall or ride together have the same.
type shift struct {
	position, rotation, velocity, angularVelocity, acceleration intVec
	axis                                                        uint8
}

func (r *quantized) shiftFrom(from *quantized) shift {
	return shift{
		r.position.minus(from.position), r.rotation.minus(from.rotation),
		r.velocity.minus(from.velocity), r.angularVelocity.minus(from.angularVelocity), r.acceleration.minus(from.acceleration), r.axis ^ from.axis,
	}
}

func (r *quantized) setShifted(from *quantized, by *shift) {
	r.position = from.position.plus(by.position)
	r.rotation = from.rotation.plus(by.rotation)
	r.axis = from.axis ^ by.axis
	r.velocity = from.velocity.plus(by.velocity)
	r.angularVelocity = from.angularVelocity.plus(by.angularVelocity)
	r.acceleration = from.acceleration.plus(by.acceleration)
}

func (c *codec) activity(e *entry) context {
	if e.tick != c.baseline.tick || e.asleep {
		return oneIf(e.asleep)
	}
	return 2 + e.speedClass
}

// knownBody codes a record against its entry, and reports whether it is valid.
func (c *codec) knownBody(r *record, e *entry) bool {
	r.gone = c.flag(goneContexts, r.gone)
	if r.gone {
		return true
	}
	activity := c.activity(e)
	valid := c.status(r, e.status, statusContexts+activity)
	moved, last := r.shiftFrom(&e.quantized), &c.recent
	at := unmovedContexts + 4*activity + 2*oneIf(r.status != e.status) + oneIf(last.unmoved)
	last.unmoved = c.flag(at, moved == shift{})
	if last.unmoved {
		r.setShifted(&e.quantized, &shift{})
		return valid && c.points(r, e.points, resizedContexts)
	}
	last.sameShift = c.flag(sameShiftContexts+oneIf(last.sameShift), moved == last.shift)
	if last.sameShift {
		r.setShifted(&e.quantized, &last.shift)
	} else {
		m := motionCoder{coder: &c.coder, kinematics: c.kinematics, from: e, to: r, seconds: c.kinematics.seconds(e.tick, c.message.tick)}
		m.code()
		last.shift = r.shiftFrom(&e.quantized)
	}
	return valid && c.points(r, e.points, resizedContexts)
}

// newBody codes a record against the one before it: scenes tend to lay out like bodies in rows.
func (c *codec) newBody(r *record) bool {
	r.gone = c.flag(goneContexts+1, r.gone)
	if r.gone {
		return true
	}
	last := &c.recent.lastNew
	valid := c.status(r, last.status, statusContexts+activities)
	r.position = last.position.plus(c.stride(r.position.minus(last.position)))
	last.position = r.position
	last.status = r.status
	if c.flag(sameStateContexts, r.quantized == *last) {
		r.quantized = *last
	} else {
		r.axis = c.axis(r.axis, last.axis, axisContexts+1)
		r.rotation = c.offset(newBodyChannel, r.rotation, last.rotation)
		if r.detail >= Velocities {
			r.velocity = c.offset(newBodyChannel, r.velocity, last.velocity)
			r.angularVelocity = c.offset(newBodyChannel, r.angularVelocity, last.angularVelocity)
		}
		if r.detail >= Accelerations {
			r.acceleration = c.offset(newBodyChannel, r.acceleration, last.acceleration)
		}
		*last = r.quantized
	}
	return valid && c.points(r, nil, resizedContexts+1)
}

// stride remembers two steps: in a grid, the one along a row and the one back to the start of the next.
func (c *codec) stride(stride intVec) intVec {
	strides := &c.recent.strides
	if at := strideContexts + 2*c.recent.stride; c.flag(at, stride == strides[0]) {
		c.recent.stride = 0
	} else if c.flag(at+1, stride == strides[1]) {
		c.recent.stride = 1
		*strides = [2]intVec{strides[1], strides[0]}
	} else {
		stride = c.offset(newBodyChannel, stride, intVec{})
		c.recent.stride = 2
		*strides = [2]intVec{stride, strides[0]}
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
		r.detail = Detail(c.rawBits(uint64(s.detail), 2))
		r.teleports += uint16(c.count(teleportsContexts, uint64(s.teleports-was.teleports)))
	}
	return r.detail <= Accelerations
}

func (c *coder) axis(axis, guess uint8, at context) uint8 {
	if c.flag(at, axis != guess) {
		return uint8(c.rawBits(uint64(axis), 2))
	}
	return guess
}

// offset codes a vector against a guess, expecting an error like the recent ones.
func (c *codec) offset(ch channel, value, guess intVec) intVec {
	residual := value.minus(guess)
	for i := range residual {
		residual[i] = c.residual(ch+channel(i), c.recent.expectedError, residual[i])
		c.recent.expectedError += float32((vec.Abs(float32(residual[i])) + 0.01 - c.recent.expectedError) / 4)
	}
	return guess.plus(residual)
}

// points codes each point as moving like the one before it or, with nothing to move from, as continuing a row.
func (c *codec) points(r *record, before []intVec, at context) (valid bool) {
	count := uint64(len(before))
	if c.flag(at, len(r.points) != len(before)) {
		count = c.count(pointsContexts, uint64(len(r.points)))
		before = nil
	}
	if count == 0 || count > MaxPoints {
		return count == 0
	}
	if c.reading {
		r.points = make([]intVec, count)
	}
	var last, step intVec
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
