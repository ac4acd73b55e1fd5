// Package solver advances rigid bodies by one step, under contacts and joints.
//
// It knows no ids or shapes, and keeps no state between steps but reusable memory. The caller lists
// the awake bodies and their constraints, calls [Solver.Step], and reads the results from the same
// lists.
//
// A step is four substeps with soft constraints, like Box2D's soft step. Each substep integrates
// velocities, warm starts, solves with bias, integrates positions, and then relaxes: it solves without
// bias, which removes the speed that the bias added, and applies friction. An island
// with small bodies or heavy loads takes more substeps, with stiffer constraints.
//
// Joints that carry heavy loads through light links are solved directly, all at once, in each of those passes.
//
// The result for an island depends only on its own bodies and constraints, and on the order of those
// constraints among themselves. The order of the bodies, and other islands in the same step, do not
// affect it.
package solver
