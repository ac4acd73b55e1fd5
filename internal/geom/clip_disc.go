package geom

// discView projects points onto a disc's plane, along a direction.
type discView struct {
	center, toward dvec
	up             dvec    // see heightAxis
	reachSq        float64 // of the radius and the slop
}

// offset returns where a point lies in the plane, from the centre.
func (v *discView) offset(p dvec) dvec {
	p = p.sub(v.center)
	return p.addScaled(v.toward, -p.dot(v.up))
}

func (v *discView) holds(p dvec) bool {
	offset := v.offset(p)
	return offset.dot(offset) <= v.reachSq
}

func (c *clipper) emitOverDisc(v *discView, at dvec, id uint32) {
	c.emit(at, v.toward, at.sub(v.center).dot(v.up), id)
}

// clipToDisc adds the incident feature's corners over the disc, the points where its edges cross the
// rim, and the points of the rim that it covers.
func (c *clipper) clipToDisc(disc, incident *feature, toward dvec) {
	reach := disc.radius + c.slop
	view := discView{disc.center, toward, disc.heightAxis(toward), float64(reach * reach)}
	corners := incident.corners
	startsInside := view.holds(corners[0].at)
	for i := range corners {
		from, to := &corners[i], &corners[0]
		if startsInside {
			c.emitOverDisc(&view, from.at, from.id)
		}
		if i+1 < len(corners) {
			to = &corners[i+1]
		} else if len(corners) <= 2 {
			break // a line has one edge, and a point has none
		}
		endsInside := view.holds(to.at)
		switch {
		case startsInside && endsInside:
		case incident.radius > 0:
			c.crossRims(&view, incident, from, to, startsInside, endsInside)
		default:
			c.crossRim(&view, disc.radius, from, to, startsInside, endsInside)
		}
		startsInside = endsInside
	}
	if incident.normal.dot(toward) > -0.2 {
		return
	}
	back := toward.neg()
	for i := range disc.corners {
		if rim := &disc.corners[i]; incident.covers(rim.at, back) {
			c.emitAbove(incident, rim.at, back, rim.id)
		}
	}
}

// crossRim adds the points where a straight edge crosses a disc's rim.
func (c *clipper) crossRim(view *discView, radius float64, from, to *corner, startsInside, endsInside bool) {
	start := view.offset(from.at)
	edge := view.offset(to.at).sub(start)
	enter, leave, crosses := roots(edge.dot(edge), start.dot(edge), start.dot(start)-float64(radius*radius))
	if crosses && !startsInside && enter > 0 && enter < 1 {
		c.emitOverDisc(view, from.at.addScaled(to.at.sub(from.at), enter), scramble(from.edge)|crossingBit)
	}
	if crosses && !endsInside && leave > 0 && leave < 1 {
		c.emitOverDisc(view, from.at.addScaled(to.at.sub(from.at), leave), scramble(^from.edge)|crossingBit)
	}
}

// crossRims adds the points where an arc of the incident disc's rim, between two of its corners, crosses
// the reference disc's rim. A coin that leans on another rests on those, and the arc's chord would miss them.
func (c *clipper) crossRims(view *discView, incident *feature, from, to *corner, startsInside, endsInside bool) {
	inner := from.at
	if endsInside {
		inner = to.at
	} else if !startsInside {
		inner = incident.onRim(view.center.addScaled(view.toward, -incident.heightOf(view.center, view.toward)))
		if onArc := inner.sub(from.at).dot(inner.sub(to.at)) < 0; !onArc || !view.holds(inner) {
			return
		}
	}
	if !startsInside {
		c.emitOverDisc(view, view.lastInside(incident, inner, from.at), scramble(from.edge)|crossingBit)
	}
	if !endsInside {
		c.emitOverDisc(view, view.lastInside(incident, inner, to.at), scramble(^from.edge)|crossingBit)
	}
}

// onRim returns the point of a disc's rim that is nearest to a point in its plane.
func (f *feature) onRim(p dvec) dvec { return f.center.addScaled(p.sub(f.center).unit(), f.radius) }

// lastInside bisects an arc of another disc's rim, which leaves the viewed one.
func (v *discView) lastInside(other *feature, inside, outside dvec) dvec {
	const steps = 8 // to within a three-hundredth of the radius
	for range steps {
		if middle := other.onRim(inside.add(outside).scale(0.5)); v.holds(middle) {
			inside = middle
		} else {
			outside = middle
		}
	}
	return inside
}
