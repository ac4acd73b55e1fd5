// Package geom is the geometry behind package shape: mass properties, bounds, the narrow phase
// (contact manifolds), distances, ray casts and shape casts. It knows nothing of bodies.
//
// A query on two shapes works in the frame of the first, A, and takes the pose
// of the second, B, in that frame. So it is as precise far from the world's
// origin as near it. Results depend on the arguments alone. Queries keep their
// working memory in the caller's [Scratch] and allocate only while it grows.
package geom
