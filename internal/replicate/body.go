package replicate

// recent is what the records so far say about the next one of a message.
type recent struct {
	sighted rounded // the last body that was not in the ledger
	stride  cell    // how far that was from the one before
	miss    uint32
}

func (c *codec) activity(e *entry) context {
	if e.asleep {
		return 0
	}
	return 1 + oneIf(e.tick == c.ledger.tick) + 2*oneIf(e.motion != motion{})
}

// knownBody codes a record against its entry, and reports whether it is valid.
func (c *codec) knownBody(r *record, e *entry) bool {
	if r.gone = c.flag(goneContexts, r.gone); r.gone {
		return true
	}
	valid := c.status(r, &e.record, statusContexts+c.activity(e))
	position, rotation := c.physics.predict(e, c.physics.seconds(e.tick, c.message.tick))
	c.recent.miss = 16
	r.position = c.vector(levelChannel, r.position, position)
	c.axis(r, largestComponent(rotation), axisContexts)
	r.rotation = c.vector(rotationChannel, r.rotation, toCell(lesserComponents(rotation, r.axis), c.physics.Rotation))
	if r.detail >= Velocities {
		r.velocity = c.vector(velocityChannel, r.velocity, e.velocity)
		r.spin = c.vector(spinChannel, r.spin, e.spin)
	}
	if r.detail >= Accelerations {
		r.acceleration = c.vector(accelerationChannel, r.acceleration, e.acceleration)
	}
	return valid && c.points(r, e.points, resizedContexts)
}

// freshBody codes a record against the one before it: scenes tend to lay out like bodies in rows.
func (c *codec) freshBody(r *record) bool {
	if r.gone = c.flag(goneContexts+1, r.gone); r.gone {
		return true
	}
	last := &c.recent.sighted
	valid := c.status(r, &record{rounded: *last}, statusContexts+activities)
	r.position = c.vector(sightChannel, r.position, last.position.plus(c.recent.stride))
	c.axis(r, last.axis, axisContexts+1)
	r.rotation = c.vector(sightChannel, r.rotation, last.rotation)
	if r.detail >= Velocities {
		r.velocity = c.vector(sightChannel, r.velocity, last.velocity)
		r.spin = c.vector(sightChannel, r.spin, last.spin)
	}
	if r.detail >= Accelerations {
		r.acceleration = c.vector(sightChannel, r.acceleration, last.acceleration)
	}
	c.recent.stride, *last = r.position.minus(last.position), r.rounded
	return valid && c.points(r, nil, resizedContexts+1)
}

func (c *codec) status(r, before *record, at context) (valid bool) {
	s, was := r.status, before.status
	if r.status = was; !c.flag(at, s != was) {
		return true
	}
	r.asleep = c.flag(asleepContexts+oneIf(was.asleep), s.asleep)
	if c.flag(teleportContexts, s.detail != was.detail || s.teleports != was.teleports) {
		r.detail = Detail(c.plain(uint64(s.detail), 2))
		r.teleports += uint16(c.count(pointsContexts, uint64(s.teleports-was.teleports)))
	}
	return r.detail <= Accelerations
}

func (c *codec) axis(r *record, guess uint8, at context) {
	if c.flag(at, r.axis != guess) {
		guess = uint8(c.plain(uint64(r.axis), 2))
	}
	r.axis = guess
}

func (c *codec) vector(ch channel, value, guess cell) cell {
	miss := value.minus(guess)
	for i := range miss {
		miss[i] = c.residual(ch, c.recent.miss, miss[i])
		c.recent.miss = c.recent.miss/2 + 2*min(magnitude(miss[i]), 1<<20)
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
		point = c.vector(pointChannel, point, last.plus(step))
		if last, step = point, point.minus(last); c.reading {
			r.points[i] = point
		}
	}
	return true
}
