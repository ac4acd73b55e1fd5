package physics

import "slices"

// History records a world's past ticks, for selective rollback. After
// [History.Rewind], each [History.Step] simulates only the islands that differ
// from the last time, or that something different comes near, and copies the
// rest. The result has the same bits as stepping the whole world, whatever the
// caller reads or changes between steps.
//
// Its time and memory grow with what is awake. If the world's tick changes by any
// other means, the history is cleared and starts again from there.
type History struct {
	// Full makes every step simulate the whole world. That saves a little where nothing is rewound.
	Full bool

	world  *World
	frames []*frame // one per tick; those past now are from before the last rewind
	now    int      // the index of the world's tick in frames
	spare  []*frame // unused, and kept for their memory
	work   Work

	tracer      tracer
	replayer    replayer
	diffApplier diffApplier
}

// Work counts bodies, rigid and soft, once for each step in which they were awake.
type Work struct {
	Simulated int64
	Reused    int64 // their result was copied from before a rewind
}

// frame is one tick of a history. It holds up to three states of the world, in the order in which
// they occur: after the step that reached the tick, at the caller's Mark, and before the next step.
// The later two are diffs against the first.
type frame struct {
	postStep state
	mark     stateDiff // valid if marked
	marked   bool

	// These record the step from this frame to the next, and are valid if traced.
	preStep stateDiff
	trace   stepTrace
	traced  bool
}

// NewHistory starts a history at a world's present state.
func NewHistory(w *World) *History {
	h := &History{world: w}
	h.appendFrame()
	return h
}

// Mark makes the present state the one that a rewind to this tick returns to.
// Without a mark, that is the state as the last step left it.
func (h *History) Mark() {
	f := h.present()
	f.mark.capture(h.world, &f.postStep)
	f.marked = true
}

// Step advances the world by one tick, as [World.Step] does.
func (h *History) Step() {
	w, f := h.world, h.present()
	selective := !h.Full && w.engine == nil
	if selective && f.traced && h.replay(f, h.frames[h.now+1]) {
		return
	}
	h.dropFuture()
	f.traced = selective
	if selective {
		h.replayer.prepare(w)
		f.preStep.capture(w, &f.postStep)
		h.tracer.step(w, &f.trace)
		h.work.Simulated += int64(len(f.trace.entities))
	} else {
		w.Step()
		h.work.Simulated += int64(len(w.awakeProxies) + len(w.features.softs.neighbourhoods))
	}
	h.appendFrame()
}

// replay steps by updating the recorded next frame. It reports false if so much has changed that a
// full step is cheaper.
func (h *History) replay(f, next *frame) bool {
	work, done := h.replayer.run(h.world, f, &next.postStep)
	h.work.Simulated += work.Simulated
	if !done {
		return false
	}
	h.work.Reused += work.Reused
	next.postStep.spawns.advance(h.world.tick, h.world.spawns)
	h.now++
	next.marked = false
	if next.traced {
		h.world.restoreBorrowing(&next.postStep, &next.postStep)
	} else {
		h.world.restore(&next.postStep)
		h.world.sameContactsAs = &next.postStep
	}
	f.trace.copyEventsTo(h.world)
	return true
}

// Rewind returns the world to a tick, and reports whether the history holds it.
func (h *History) Rewind(tick Tick) bool {
	i, found := h.find(tick)
	if !found {
		return false
	}
	h.dropFuture() // if a replay has not reached those frames, they no longer follow from this one
	h.now = i
	h.replayer.reset()
	if f := h.frames[i]; f.marked && f.mark.ownsContacts {
		h.world.restore(h.rewindState(f))
	} else {
		h.world.restoreBorrowing(h.rewindState(f), &f.postStep)
	}
	return true
}

// Forget drops the ticks before one, but never the present.
func (h *History) Forget(before Tick) {
	h.present()
	n := int(min(max(before-h.frames[0].postStep.tick, 0), Tick(h.now)))
	h.spare = append(h.spare, h.frames[:n]...)
	h.frames = slices.Delete(h.frames, 0, n)
	h.now -= n
}

// Show makes another world what a rewind to a tick would make this one, and reports whether the history holds it.
func (h *History) Show(tick Tick, other *World) bool {
	i, found := h.find(tick)
	if found {
		other.restore(h.rewindState(h.frames[i]))
	}
	return found
}

// Work returns the counts for all steps so far.
func (h *History) Work() Work { return h.work }

func (h *History) find(tick Tick) (int, bool) {
	h.present()
	i := tick - h.frames[0].postStep.tick
	return int(i), i >= 0 && i <= Tick(h.now)
}

// rewindState returns the state that a rewind to a frame restores. It is valid until the next call.
func (h *History) rewindState(f *frame) *state {
	if !f.marked {
		return &f.postStep
	}
	return h.diffApplier.apply(&f.mark, &f.postStep)
}

// present returns the frame of the world's tick. It clears the history if something else has changed the tick.
func (h *History) present() *frame {
	if h.frames[h.now].postStep.tick != h.world.tick {
		h.world.editContacts()
		h.spare = append(h.spare, h.frames...)
		h.frames = h.frames[:0]
		h.appendFrame()
	}
	return h.frames[h.now]
}

// appendFrame adds a frame for the world as it is.
func (h *History) appendFrame() {
	if len(h.spare) == 0 {
		h.spare = append(h.spare, new(frame))
	}
	last := len(h.spare) - 1
	f := h.spare[last]
	h.spare = h.spare[:last]
	h.now = len(h.frames)
	h.frames = append(h.frames, f)
	if cap(f.postStep.awake) > 4*len(h.world.awake)+64 { // free the memory of a much larger state
		*f = frame{}
	}
	h.world.saveBorrowing(&f.postStep)
	f.marked = false
	f.traced = false
}

// dropFuture discards the frames after the present one.
func (h *History) dropFuture() {
	// The earliest ends up on top, and is the next to be used.
	for _, f := range slices.Backward(h.frames[h.now+1:]) {
		h.spare = append(h.spare, f)
	}
	h.frames = h.frames[:h.now+1]
	h.frames[h.now].traced = false
}
