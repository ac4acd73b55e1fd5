// Package soft moves ropes, cloth and soft volumes, and works out how they push
// the rigid bodies that they touch or are pinned to. It knows no world.
//
// The method is extended position-based dynamics, in many short substeps of one
// pass each. A rope is solved directly, so that it holds any load.
//
// Rigid bodies take their own step first, under the forces that soft bodies put
// on them a step ago. The substeps here replay that path, take the old forces
// back, and add the true ones. At rest the two cancel, so both solvers agree.
package soft
