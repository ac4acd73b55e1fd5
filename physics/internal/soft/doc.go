// Package soft simulates ropes, cloth and soft volumes, and their effect on the rigid bodies that they
// touch or are pinned to. It knows nothing of worlds.
//
// The method is extended position-based dynamics (XPBD), in many short substeps of one iteration each.
// A rope is solved directly, so that it holds any load.
//
// Rigid bodies take their own step first, under the forces that soft bodies put on them a step ago.
// The substeps here replay that path, subtract the old forces, and add the new ones. At rest the two
// cancel, so both solvers agree.
package soft
