package soft

// perturbDistance is in metres. It is far too small to see, or to keep a body awake.
const perturbDistance = 1e-5

// perturb moves points out of a plane of constant X or Z, if they all lie exactly
// in one. Nothing else would ever take them out of it, so an upright rope or cloth
// could not buckle, and would stand like a post.
func perturb(particles []particle) {
	for _, across := range [...]Vector{{X: 1}, {Z: 1}} {
		if !isCoplanar(particles, across) {
			continue
		}
		for i := range particles {
			n, depth := &particles[i], float64(float64(i*i%7-2)*perturbDistance) // squares modulo 7 average 2
			n.position = n.position.addScaled(across, depth)
			n.previous = n.previous.addScaled(across, depth)
		}
	}
}

func isCoplanar(particles []particle, across Vector) bool {
	for i := range particles {
		if particles[i].position.sub(particles[0].position).dot(across) != 0 {
			return false
		}
	}
	return true
}
