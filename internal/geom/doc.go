// Package geom is the geometry behind package shape: mass, bounds, contact
// points, distances and casts. It knows no bodies.
//
// A query on two shapes works in the frame of the first, A, and takes the pose
// of the second, B, in that frame. So it is as precise far from the world's
// origin as near it. Results depend on the arguments alone. Queries keep their
// working memory in the caller's [Scratch] and allocate only while it grows.
package geom
