package solver

// Contacts keep their directions and arms through a step. They come in three sizes, so that a lane's
// cost and result never depend on another lane's point count.
type (
	contact1 struct {
		contactConstraint
		points [1]constraintPoint
	}
	contact2 struct {
		contactConstraint
		points [2]constraintPoint
	}
	contact4 struct {
		contactConstraint
		points [4]constraintPoint // the last may be padding
	}
)

//kernel:lanes
func prepare1(s *step, item *kernelItem, c *contact1) { c.prepare(s, item, c.points[:]) }

//kernel:lanes
func solve1(s *step, item *kernelItem, c *contact1) { c.solve(s, item, c.points[:]) }

//kernel:lanes
func relax1(s *step, item *kernelItem, c *contact1) { c.relax(s, item, c.points[:]) }

//kernel:lanes
func finish1(s *step, item *kernelItem, c *contact1) { c.finish(s, item, c.points[:]) }

//kernel:lanes
func prepare2(s *step, item *kernelItem, c *contact2) { c.prepare(s, item, c.points[:]) }

//kernel:lanes
func solve2(s *step, item *kernelItem, c *contact2) { c.solve(s, item, c.points[:]) }

//kernel:lanes
func relax2(s *step, item *kernelItem, c *contact2) { c.relax(s, item, c.points[:]) }

//kernel:lanes
func finish2(s *step, item *kernelItem, c *contact2) { c.finish(s, item, c.points[:]) }

//kernel:lanes
func prepare4(s *step, item *kernelItem, c *contact4) { c.prepare(s, item, c.points[:]) }

//kernel:lanes
func solve4(s *step, item *kernelItem, c *contact4) { c.solve(s, item, c.points[:]) }

//kernel:lanes
func relax4(s *step, item *kernelItem, c *contact4) { c.relax(s, item, c.points[:]) }

//kernel:lanes
func finish4(s *step, item *kernelItem, c *contact4) { c.finish(s, item, c.points[:]) }
