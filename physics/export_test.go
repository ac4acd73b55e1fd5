package physics

// NeverGiveUp has a history replay selectively however much has changed.
func (h *History) NeverGiveUp() { h.replayer.eager = true }

// LoseTies damages the history as a feature that left its ties out of the trace would.
func (h *History) LoseTies() {
	for _, f := range h.frames {
		f.trace.ties = f.trace.ties[:0]
	}
}

// LoseBoxes damages the history as a step that looked outside its boxes would.
func (h *History) LoseBoxes() {
	for _, f := range h.frames {
		for i := range f.trace.movers {
			box := &f.trace.movers[i].box
			box.Max = box.Min
		}
	}
}
