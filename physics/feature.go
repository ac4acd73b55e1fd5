package physics

import "github.com/entrain/entrain/internal/encoding/bitpack"

// features holds the state of everything in a world besides rigid bodies. A world and each snapshot
// have one. To add a feature, give it a field here, list it in all, and embed [noHooks]. Its zero
// value must be its empty state. To replicate it, see sync.go.
type features struct {
	joints   jointSet
	avatars  avatarSet
	vehicles vehicleSet
	softs    softSet
	crushes  crushSet
}

// all lists the features, in the order in which their hooks run.
func (f *features) all() [5]feature {
	return [...]feature{&f.joints, &f.avatars, &f.vehicles, &f.softs, &f.crushes}
}

// feature is how joints, soft bodies and the like take part in a world. Its methods must visit
// entities in an order that follows from their ids, and those that a step or a snapshot calls must not
// allocate while nothing changes. Resting entities should cost nothing: keep them in an idmap.Map of
// immutable records, which copies by assignment, beside a running sum of their hashes.
type feature interface {
	// copyFrom copies the state of the same feature in from, and may share only what is immutable. It
	// serves Save, Restore and Reset.
	copyFrom(from *features)
	// hash adds all that decides the future. It adds nothing while the feature is
	// unused, and otherwise starts with a tag of its own.
	hash(d *digest)
	// write adds the state to a keyframe, after the bodies. The reader has base too.
	write(out *bitpack.Writer, base *features)
	// read undoes write, in a world that has its bodies already. It must call in.Fail for anything that
	// the API would refuse.
	read(in *bitpack.Reader, w *World, base *features)

	partitioned
	hooks
}

// hooks are the optional part of a feature.
type hooks interface {
	// rebase drops or rounds what write leaves out. Twice is the same as once.
	rebase()
	// afterRestore follows copyFrom in a world, to update derived data.
	afterRestore(w *World)
	// beforeRemove comes before a body's removal, and beforeChange before a teleport or an edit that
	// matters to physics. Both may call w.wake.
	beforeRemove(w *World, id BodyID)
	beforeChange(w *World, id BodyID)
	// afterWake and afterSleep get the bodies, sorted by id, that have just woken or fallen asleep. Those
	// that fell asleep are one island. Static bodies, and those added asleep, are not reported.
	afterWake(w *World, bodies []body)
	afterSleep(w *World, bodies []body)

	// link starts a step. It calls w.link for every two bodies that the feature
	// couples, and runs again whenever that or a contact has woken something. It
	// may use queries, but changes no state.
	link(w *World)
	// separates reports whether two bodies, a < b, must not collide. Workers call it concurrently. When
	// its answer changes, wake both and call w.invalidateContacts on one.
	separates(a, b BodyID) bool
	// beforeSolve adds forces and constraints to w.problem, whose Bodies match
	// w.awake; see w.solverIndex. It wakes nothing.
	beforeSolve(w *World)
	// afterSolve runs once bodies have moved, and before any falls asleep. It
	// wakes nothing; zeroing an awake body's stillTicks keeps it awake. Queries
	// still see the poses at the start of the step.
	afterSolve(w *World)
}

// noHooks gives a feature the optional hooks, doing nothing.
type noHooks struct{}

var _ hooks = noHooks{}

func (noHooks) rebase()                     {}
func (noHooks) afterRestore(*World)         {}
func (noHooks) beforeRemove(*World, BodyID) {}
func (noHooks) beforeChange(*World, BodyID) {}
func (noHooks) afterWake(*World, []body)    {}
func (noHooks) afterSleep(*World, []body)   {}
func (noHooks) link(*World)                 {}
func (noHooks) separates(_, _ BodyID) bool  { return false }
func (noHooks) beforeSolve(*World)          {}
func (noHooks) afterSolve(*World)           {}
