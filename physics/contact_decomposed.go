package physics

// Two dynamic meshes that nest, such as bowls, have each of their many hulls near several of the other's.
// Such a pair gets contacts only where it nearly touches, and no covers, whose cost grows with the square of their number.

func bothDecomposed(a, b *definition) bool {
	return a.geometry.IsDecomposed() && b.geometry.IsDecomposed()
}

// restingMargin returns the gap within which two bodies at rest get contact points.
func restingMargin(a, b *definition) float32 {
	if bothDecomposed(a, b) {
		return reuseDistance
	}
	return contactMargin
}
