package physics

import (
	"slices"

	"github.com/entrain/entrain/physics/internal/solver"
)

// contactGraph lists the solver's contacts by awake body. It is built only in steps that press a body.
type contactGraph struct {
	starts   []int32 // by body, into contacts; one more entry ends the last body's
	contacts []int32

	// For searches.
	visited []bool // by body
	queue   []int32
}

func (g *contactGraph) build(w *World) {
	bodies := len(w.awake)
	g.starts = slices.Grow(g.starts[:0], bodies+1)[:bodies+1]
	g.visited = slices.Grow(g.visited[:0], bodies)[:bodies]
	g.queue = g.queue[:0]
	clear(g.starts)
	clear(g.visited)
	all := w.problem.Contacts
	for i := range all {
		for _, body := range [...]int32{all[i].A, all[i].B} {
			if body != solver.Static {
				g.starts[body]++
			}
		}
	}
	for i := range bodies {
		g.starts[i+1] += g.starts[i]
	}
	g.contacts = slices.Grow(g.contacts[:0], int(g.starts[bodies]))[:g.starts[bodies]]
	for i := len(all) - 1; i >= 0; i-- {
		for _, body := range [...]int32{all[i].A, all[i].B} {
			if body != solver.Static {
				g.starts[body]--
				g.contacts[g.starts[body]] = int32(i)
			}
		}
	}
}

// of returns the indices of a body's contacts, in order.
func (g *contactGraph) of(body int32) []int32 { return g.contacts[g.starts[body]:g.starts[body+1]] }

// beginSearch forgets the last search.
func (g *contactGraph) beginSearch() {
	for _, body := range g.queue {
		g.visited[body] = false
	}
	g.queue = g.queue[:0]
}

// visit queues a body, unless this search has already.
func (g *contactGraph) visit(body int32) {
	if !g.visited[body] {
		g.visited[body] = true
		g.queue = append(g.queue, body)
	}
}
