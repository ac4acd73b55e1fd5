// Package solver advances rigid bodies by one step, under contacts and joints.
//
// It knows no ids or shapes, and keeps nothing from step to step but memory.
// The caller lists the awake bodies and their constraints, calls [Solver.Step],
// and reads the results from the same lists.
//
// A step is four substeps of soft constraints. Each applies forces, repeats the
// last impulses, pushes overlaps apart, moves the bodies, and then relaxes:
// it takes the speed of the push back out, and applies friction.
//
// The result for an island depends only on its own bodies and constraints, and
// on the order of those constraints among themselves. The order of the bodies,
// and whatever else shares the step, changes no bit.
package solver
