package soft

// ruffleDepth is in metres. It is far too small to see, or to keep a body awake.
const ruffleDepth = 1e-5

// ruffle moves points out of a plane of constant X or Z, if they all lie exactly
// in one. Nothing else would ever take them out of it, so an upright rope or cloth
// could not buckle, and would stand like a post.
func ruffle(nodes []node) {
	for _, across := range [...]Vector{{X: 1}, {Z: 1}} {
		if !flat(nodes, across) {
			continue
		}
		for i := range nodes {
			n, depth := &nodes[i], float64(float64(i*i%7-2)*ruffleDepth) // squares modulo 7 average 2
			n.at, n.from = n.at.addScaled(across, depth), n.from.addScaled(across, depth)
		}
	}
}

func flat(nodes []node, across Vector) bool {
	for i := range nodes {
		if nodes[i].at.sub(nodes[0].at).dot(across) != 0 {
			return false
		}
	}
	return true
}
