package bridge

import (
	"slices"

	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/vec"
)

type soft struct {
	ID        string   `json:"id"`
	Name      string   `json:"name"`
	Kind      string   `json:"kind"`
	Color     uint32   `json:"color"`
	Form      string   `json:"form"`
	Points    int      `json:"points"`
	Columns   int      `json:"columns"`
	Thickness float32  `json:"thickness"`
	Segments  []uint32 `json:"segments"`
	Triangles []uint32 `json:"triangles"`
}

// softAppearance holds more than the id, which a rollback may give to another soft body.
type softAppearance struct {
	id      physics.SoftID
	look    physics.Look
	form    physics.SoftForm
	lattice [3]int
	points  int
}

// softTracker detects changes to the set of soft bodies.
type softTracker struct {
	softs, previous []softAppearance
	points          []vec.Vec3
}

// update appends every soft body's points as drawn, and adds their descriptions to c if they have changed.
func (s *softTracker) update(floats []float32, w *physics.World, source poseSource, c *changes) []float32 {
	s.softs, s.previous = s.previous[:0], s.softs
	for b := range w.Softs() {
		s.points = source.AppendDrawnPoints(s.points[:0], b.ID)
		if len(s.points) == 0 {
			continue // it has left the client's area of interest
		}
		s.softs = append(s.softs, softAppearance{b.ID, b.Look, b.Form, b.Points, len(s.points)})
		for _, point := range s.points {
			floats = appendPoint(floats, point)
		}
	}
	if !slices.Equal(s.softs, s.previous) {
		c.Softs = make([]soft, len(s.softs))
		for i, a := range s.softs {
			b, _ := w.Soft(a.id)
			c.Softs[i] = soft{
				ID: idText(b.ID), Name: b.Name, Kind: b.Kind, Color: b.Look.Color, Form: b.Form.String(), Points: a.points,
				Columns: b.Points[0], Thickness: b.Thickness, Segments: orEmpty(b.Segments), Triangles: orEmpty(b.Triangles),
			}
		}
	}
	return floats
}
