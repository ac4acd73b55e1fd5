package geom

// nearestOnSegment returns the point nearest the origin, and its fraction of the way from a to b.
func nearestOnSegment(a, b dvec) (dvec, float64) {
	edge := b.sub(a)
	along, lenSq := -a.dot(edge), edge.dot(edge)
	switch {
	case along <= 0:
		return a, 0
	case along >= lenSq:
		return b, 1
	}
	t := float64(along / lenSq)
	return a.addScaled(edge, t), t
}

// nearestOnTriangle returns the point nearest the origin, and its barycentric weights.
func nearestOnTriangle(a, b, c dvec) (nearest dvec, weights [3]float64) {
	ab, ac := b.sub(a), c.sub(a)
	normal := ab.cross(ac)
	areaSq := normal.dot(normal)
	var inside [3]float64 // positive where the origin is on the inner side of the edge opposite
	if areaSq > float64(1e-24*float64(ab.dot(ab)*ac.dot(ac))) {
		inside[1], inside[2] = ac.cross(a).dot(normal), a.cross(ab).dot(normal)
		inside[0] = areaSq - inside[1] - inside[2]
		if inside[0] > 0 && inside[1] > 0 && inside[2] > 0 {
			scale := float64(1 / areaSq)
			weights = [3]float64{float64(inside[0] * scale), float64(inside[1] * scale), float64(inside[2] * scale)}
			return normal.scale(float64(a.dot(normal) * scale)), weights
		}
	}
	corners, found := [3]dvec{a, b, c}, false
	for opposite, side := range inside {
		if side > 0 {
			continue
		}
		i, j := (opposite+1)%3, (opposite+2)%3
		if q, t := nearestOnSegment(corners[i], corners[j]); !found || q.dot(q) < nearest.dot(nearest) {
			nearest, found = q, true
			weights[opposite], weights[i], weights[j] = 0, 1-t, t
		}
	}
	return nearest, weights
}
