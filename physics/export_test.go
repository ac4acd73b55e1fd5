package physics

// NeverFallBack has a history replay selectively however much has changed.
func (h *History) NeverFallBack() { h.replayer.neverFallBack = true }

// LoseEdges damages the history as a feature that left its edges out of the trace would.
func (h *History) LoseEdges() {
	for _, f := range h.frames {
		f.trace.edges = f.trace.edges[:0]
	}
}

// LoseBoxes damages the history as a step that looked outside its boxes would.
func (h *History) LoseBoxes() {
	for _, f := range h.frames {
		for i := range f.trace.entities {
			box := &f.trace.entities[i].box
			box.Max = box.Min
		}
	}
}
