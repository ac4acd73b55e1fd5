package geom

import (
	"cmp"
	"math"
	"slices"

	"github.com/entrain/entrain/vec"
)

// cavity is a hollow in a mesh that keeps liquid out, as the inside of a boat does, while its rim is above the surface.
type cavity struct {
	hull  *Shape
	pose  vec.Pose
	fill  float32    // the hollow's volume, over the hull's
	rim   []vec.Vec3 // none if it is sealed
	depth float32
}

// DryVolume returns the volume of the cavities that is under a level and holds no liquid, and its
// centroid. The liquid's own surface is at floodLevel. The rest is as for [Shape.Submerged].
func (s *Shape) DryVolume(normal vec.Vec3, level, floodLevel float32) (volume float32, centroid vec.Vec3) {
	const floodShare = 0.1 // of its depth: a cavity is full when its rim is this far under
	var under volumeSum
	for i := range s.cavities {
		c := &s.cavities[i]
		up, shift := c.pose.Rotation.Unrotate(normal), c.pose.Position.Dot(normal)
		dry := float32(1)
		for _, p := range c.rim {
			dry = vec.Min(dry, 1-float32((floodLevel-shift-p.Dot(up))/float32(floodShare*c.depth)))
		}
		if dry > 0 {
			v, center := c.hull.Submerged(up, level-shift)
			under.add(float64(float32(v*c.fill*dry)), widen(c.pose.Apply(center)))
		}
	}
	return float32(under.volume), under.centroid().narrow()
}

const (
	maxCavities    = 4  // in one mesh; the largest are kept
	minCavityCells = 64 // of the grid
	gridSide       = 34 // cells: 32 over the bounds, and one beyond each end
	gridCells      = gridSide * gridSide * gridSide
)

var (
	gridStrides = [3]int{1, gridSide, gridSide * gridSide}
	gridAxes    = [3]dvec{{x: 1}, {y: 1}, {z: 1}}
)

// direction is one of six: an axis, and 1 or -1.
type direction struct{ axis, sign int }

var directions = [6]direction{{1, 1}, {1, -1}, {2, 1}, {2, -1}, {0, 1}, {0, -1}}

func (d direction) stride() int { return d.sign * gridStrides[d.axis] }

// height returns a cell's layer, counting along the direction.
func (d direction) height(cell int) int {
	layer := cell / gridStrides[d.axis] % gridSide
	if d.sign < 0 {
		return gridSide - 1 - layer
	}
	return layer
}

// voxelGrid marks the cells that a mesh's surface passes through.
type voxelGrid struct {
	low, spacing dvec
	wall         [gridCells]bool
}

// findCavities floods a grid from outside, each way up, and keeps the hollows of the way that holds the most out.
func findCavities(mesh, solid *Shape, components []*component) (cavities []cavity) {
	g := newVoxelGrid(mesh.bounds, components)
	if g == nil {
		return nil
	}
	var up direction
	var levels []int8
	most := -1
	for _, d := range directions {
		flooded, held := g.flood(d)
		if held > most {
			up, levels, most = d, flooded, held
		}
	}
	hollows := g.hollows(levels, up)
	slices.SortStableFunc(hollows, func(a, b []int) int { return cmp.Compare(len(b), len(a)) })
	var scratch Scratch
	for _, cells := range hollows {
		if len(cells) < minCavityCells || len(cavities) == maxCavities {
			break
		}
		sealed := levels[cells[0]] == neverFlooded
		point := vec.At(g.center(cells[len(cells)/2]).narrow())
		if sealed && Overlap(solid, NewSphere(MinSize), point, nil, &scratch) {
			continue // it is the inside of the solid
		}
		if c := g.cavity(mesh, cells, up, sealed); c.hull.err == nil {
			cavities = append(cavities, c)
		}
	}
	return cavities
}

// newVoxelGrid returns nil for a mesh that is flat, or has too much surface to sample.
func newVoxelGrid(bounds AABB, components []*component) *voxelGrid {
	if sortedSides(bounds)[0] < MinSize {
		return nil
	}
	const margin = 1.001 // keeps the surface out of the outer cells
	g := &voxelGrid{spacing: widen(bounds.Max).sub(widen(bounds.Min)).scale(margin / (gridSide - 2))}
	g.low = widen(bounds.Center()).addScaled(g.spacing, -gridSide/2)
	samplesLeft := 1 << 23
	for _, c := range components {
		for _, i := range c.members {
			samplesLeft -= g.mark(c.corners(i))
			if samplesLeft < 0 {
				return nil
			}
		}
	}
	return g
}

// mark samples a triangle three times to a cell, and returns the number of samples.
func (g *voxelGrid) mark(t [3]dvec) int {
	for i, p := range t {
		p = p.sub(g.low)
		t[i] = dvec{float64(p.x / g.spacing.x), float64(p.y / g.spacing.y), float64(p.z / g.spacing.z)}
	}
	for t[1].sub(t[2]).len() > min(t[0].sub(t[1]).len(), t[0].sub(t[2]).len()) { // until the shortest edge is opposite corner 0
		t = [3]dvec{t[1], t[2], t[0]}
	}
	side, base := t[1].sub(t[0]), t[2].sub(t[1])
	rows := int(math.Ceil(3*max(side.len(), t[2].sub(t[0]).len()))) + 1
	columns := int(math.Ceil(3*base.len())) + 1
	layer := func(x float64) int { return min(max(int(x), 1), gridSide-2) }
	for row := range rows + 1 {
		for column := range columns + 1 {
			p := t[0].addScaled(side.addScaled(base, float64(float64(column)/float64(columns))), float64(float64(row)/float64(rows)))
			g.wall[layer(p.x)+layer(p.y)*gridStrides[1]+layer(p.z)*gridStrides[2]] = true
		}
	}
	return (rows + 1) * (columns + 1)
}

func (g *voxelGrid) center(cell int) dvec {
	at := func(axis int) float64 { return float64(direction{axis, 1}.height(cell)) + 0.5 }
	return g.low.add(dvec{float64(at(0) * g.spacing.x), float64(at(1) * g.spacing.y), float64(at(2) * g.spacing.z)})
}

const neverFlooded = math.MaxInt8

// flood raises a liquid round the mesh. It returns the level at which each cell is reached, and how many are reached late.
func (g *voxelGrid) flood(up direction) (levels []int8, held int) {
	levels = slices.Repeat([]int8{neverFlooded}, gridCells)
	start := 0
	if up.sign < 0 {
		start = gridCells - 1
	}
	var queues [gridSide][]int32
	queues[0] = append(queues[0], int32(start))
	levels[start] = 0
	for level := range queues {
		for i := 0; i < len(queues[level]); i++ {
			cell := int(queues[level][i])
			for _, d := range directions {
				next := cell + d.stride() // a step off one side lands in the outer cells of another
				if next < 0 || next >= gridCells || g.wall[next] || levels[next] != neverFlooded {
					continue
				}
				height := up.height(next)
				if height < level {
					held++
				}
				reached := max(level, height)
				levels[next] = int8(reached)
				queues[reached] = append(queues[reached], int32(next))
			}
		}
	}
	return levels, held
}

// hollows returns the connected sets of cells that the liquid reaches late, or never.
func (g *voxelGrid) hollows(levels []int8, up direction) (sets [][]int) {
	taken := make([]bool, gridCells)
	take := func(cells []int, cell int) []int {
		if taken[cell] || g.wall[cell] || int(levels[cell]) <= up.height(cell) {
			return cells
		}
		taken[cell] = true
		return append(cells, cell)
	}
	for first := range gridCells {
		cells := take(nil, first)
		for i := 0; i < len(cells); i++ {
			for _, d := range directions {
				cells = take(cells, cells[i]+d.stride())
			}
		}
		if len(cells) > 0 {
			sets = append(sets, cells)
		}
	}
	return sets
}

// cavity makes the hull of a hollow's cells, extended by rays to the surface round them.
func (g *voxelGrid) cavity(mesh *Shape, cells []int, up direction, sealed bool) cavity {
	const rayCells = 3
	var points []vec.Vec3
	volume := float64(len(cells)) // in cells
	for _, cell := range cells {
		for _, d := range directions {
			if !g.wall[cell+d.stride()] {
				continue
			}
			axis := gridAxes[d.axis]
			ray := axis.scale(float64(float64(rayCells*d.sign) * g.spacing.dot(axis)))
			point := g.center(cell).narrow()
			if hit, found := RayCast(mesh, point, ray.narrow(), nil, nil); found {
				point = hit.Point
				volume += float64(rayCells*float64(hit.Fraction)) - 0.5
			}
			points = append(points, point)
		}
	}
	c := cavity{hull: NewHull(points), pose: vec.At(vec.Vec3{})}
	if c.hull.err != nil {
		return c
	}
	const counted = 0.95 // the share of a convex hollow that the cells and rays are sure to count
	volume = float64(volume * float64(g.spacing.x*g.spacing.y*g.spacing.z))
	c.fill = vec.Min(float32(volume/float64(counted*float64(c.hull.mass.Volume))), 1)
	if sealed {
		return c
	}
	axis := gridAxes[up.axis].scale(float64(up.sign))
	vertices := c.hull.polytope.vertices
	top := widen(vertices[c.hull.polytope.supportVertex(axis)]).dot(axis)
	c.depth = float32(top - widen(vertices[c.hull.polytope.supportVertex(axis.neg())]).dot(axis))
	for _, v := range vertices {
		if top-widen(v).dot(axis) < g.spacing.dot(gridAxes[up.axis]) {
			c.rim = append(c.rim, v)
		}
	}
	return c
}
