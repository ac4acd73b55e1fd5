package geom

import "math"

// cutChooser picks the plane by which to cut a cell. It tries a few dozen on a sample of the polygons.
// A convex piece has no point in front of any of its faces, so the best cut leaves the least there.
type cutChooser struct {
	probes  []surfacePolygon // concave ones
	weights map[*sourceFace]float64
	outline []surfacePolygon // the probes, and others from all over the cell

	kept    []surfacePolygon
	corners []dvec
	points  []dvec
}

// The sizes of the samples.
const (
	cutProbes     = 32
	cutOutline    = 96
	cutCandidates = 12 // probes whose planes are tried
)

func (k *cutChooser) choose(c *cell) (best halfSpace, found bool) {
	k.sample(c)
	least := math.Inf(1)
	for _, cut := range k.candidates(c) {
		if cut.normal == (dvec{}) {
			continue
		}
		cost := k.cost(c.component, cut)
		if cost < least {
			cost += k.cost(c.component, cut.flipped())
		}
		if cost < least {
			best, least, found = cut, cost, true
		}
	}
	return best, found
}

func (c *component) borderWidth() float64 { return float64(10 * c.tolerance) }

// sample picks probes in proportion to area. The worst is always one, so that small features get their cuts.
func (k *cutChooser) sample(c *cell) {
	width, total := c.component.borderWidth(), 0.0
	for i := range c.concave {
		total += c.concave[i].area(width)
	}
	k.probes, k.weights = k.probes[:0], map[*sourceFace]float64{}
	step := float64(total / cutProbes)
	passed := float64(0.5 * step)
	for i, p := range c.concave {
		area := p.area(width)
		passed += area
		hits := math.Floor(passed / step)
		passed -= float64(hits * step)
		if i == len(c.concave)-1 {
			hits++
		}
		if hits > 0 && area > 0 {
			k.probes = append(k.probes, p)
			k.weights[p.sourceFace] = float64(hits / area)
		}
	}
	k.outline = append(k.outline[:0], k.probes...)
	for i := 0; i < len(c.polygons); i += 1 + len(c.polygons)/cutOutline {
		k.outline = append(k.outline, c.polygons[i])
	}
}

// candidates returns the planes of some probes and of their creases, and planes through the middle of the cell.
func (k *cutChooser) candidates(c *cell) (cuts []halfSpace) {
	for i := len(k.probes) - 1; i >= 0; i -= 1 + len(k.probes)/(cutCandidates+1) {
		p := &k.probes[i]
		face := halfSpaceAt(p.normal, p.corners[0])
		if c.component.closed || p.isBorder() {
			cuts = append(cuts, face)
		} else { // just beside the sheet, to part it from what stands on that side
			gap := float64(2 * c.component.slop())
			cuts = append(cuts, halfSpace{face.normal, face.offset + gap}, halfSpace{face.normal, face.offset - gap})
		}
		cuts = append(cuts, p.creases...)
	}
	middle := widen(boundsOf(c.points).Center())
	for _, axis := range [...]dvec{{x: 1}, {y: 1}, {z: 1}} {
		cuts = append(cuts, halfSpaceAt(axis, middle))
	}
	from := c.farthestPoint(middle)
	to := c.farthestPoint(from)
	return append(cuts, halfSpaceAt(to.sub(from).unit(), from.add(to).scale(0.5)))
}

func (c *cell) farthestPoint(from dvec) (farthest dvec) {
	most := -1.0
	for _, p := range c.points {
		if offset := widen(p).sub(from); offset.dot(offset) > most {
			farthest, most = widen(p), offset.dot(offset)
		}
	}
	return farthest
}

// cost measures the concavity that is left in a half space, and is infinite if no surface is. The square root
// favours a cut that makes some faces convex over one that makes all a little less concave.
func (k *cutChooser) cost(c *component, cut halfSpace) (sum float64) {
	k.kept, k.corners = cut.appendBehind(k.kept[:0], k.outline, k.corners[:0], c.slop())
	k.points = k.points[:0]
	for _, p := range k.kept {
		if !p.isBorder() {
			k.points = append(k.points, p.corners...)
		}
	}
	if len(k.points) == 0 {
		return math.Inf(1)
	}
	k.kept, k.corners = cut.appendBehind(k.kept[:0], k.probes, k.corners[:0], c.slop())
	for _, p := range k.kept {
		low, high := math.Inf(1), math.Inf(-1)
		for _, point := range k.points {
			height := point.dot(p.normal)
			if height < low {
				low = height
			}
			if height > high {
				high = height
			}
		}
		level := p.corners[0].dot(p.normal)
		excess := high - level
		if !c.closed && !p.isBorder() {
			excess = max(excess, level-low)
		}
		sum += float64(float64(k.weights[p.sourceFace]*p.area(c.borderWidth())) * math.Sqrt(max(excess-c.tolerance, 0)))
	}
	return sum
}
