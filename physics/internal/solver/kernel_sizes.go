package solver

// Contacts keep their directions and arms through a step. They come in three
// sizes, so that a lane never pays for, or depends on, the points of another.
type (
	contact1 struct {
		manifold
		points [1]point
	}
	contact2 struct {
		manifold
		points [2]point
	}
	contact4 struct {
		manifold
		points [4]point // the last may be a dummy
	}
)

//kernel:lanes
func prepare1(s *step, at *link, c *contact1) { c.prepare(s, at, c.points[:]) }

//kernel:lanes
func solve1(s *step, at *link, c *contact1) { c.solve(s, at, c.points[:]) }

//kernel:lanes
func relax1(s *step, at *link, c *contact1) { c.relax(s, at, c.points[:]) }

//kernel:lanes
func finish1(s *step, at *link, c *contact1) { c.finish(s, at, c.points[:]) }

//kernel:lanes
func prepare2(s *step, at *link, c *contact2) { c.prepare(s, at, c.points[:]) }

//kernel:lanes
func solve2(s *step, at *link, c *contact2) { c.solve(s, at, c.points[:]) }

//kernel:lanes
func relax2(s *step, at *link, c *contact2) { c.relax(s, at, c.points[:]) }

//kernel:lanes
func finish2(s *step, at *link, c *contact2) { c.finish(s, at, c.points[:]) }

//kernel:lanes
func prepare4(s *step, at *link, c *contact4) { c.prepare(s, at, c.points[:]) }

//kernel:lanes
func solve4(s *step, at *link, c *contact4) { c.solve(s, at, c.points[:]) }

//kernel:lanes
func relax4(s *step, at *link, c *contact4) { c.relax(s, at, c.points[:]) }

//kernel:lanes
func finish4(s *step, at *link, c *contact4) { c.finish(s, at, c.points[:]) }
