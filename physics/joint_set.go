package physics

import (
	"cmp"
	"slices"

	"github.com/entrain/entrain/physics/internal/idmap"
	"github.com/entrain/entrain/physics/internal/solver"
	"github.com/entrain/entrain/vec"
)

// joint is a joint as a world stores it. It is immutable once inserted.
type joint struct {
	JointDef
	id                JointID
	settings          solver.JointSettings
	hash, physicsHash uint64 // the second leaves out the id, name and owner
}

func (j *joint) bodies() [2]BodyID { return [2]BodyID{j.A, j.B} }

// jointState is the part of a joint that steps change. It has no padding, since it is hashed as memory.
type jointState struct {
	impulses      solver.JointCache
	force, torque vec.Vec3
}

// activeJoint is a joint that may have an awake body.
type activeJoint struct {
	*joint
	jointState
	stepped       bool     // if not, jointState is zero
	solverIndices [2]int32 // its bodies' last known indices in w.awake, or solver.Static
}

// restingJoint keeps the state of a joint whose bodies rest.
type restingJoint struct {
	*joint
	jointState
	hash uint64
}

// jointSet is the feature that holds a world's joints.
type jointSet struct {
	noHooks
	jointIndex

	// active is sorted by id, and holds at least the joints with an awake body. A step removes the others,
	// which change neither the future nor the hash.
	active []activeJoint

	// The rest is not part of the state.
	broken      []Joint
	params      []jointParams // by index in active, as link found it
	jointed     []jointedBody // by index in w.awake; empty if no joint is active
	solved      []int32       // for each of the solver's joints, its index in active
	sources     []jointSource // for each of the solver's joints
	anyMayBreak bool          // of the solver's joints
	waking      []activeJoint
}

// jointIndex is the part of a jointSet that copies by assignment.
type jointIndex struct {
	byID       idmap.Map[joint]
	byBody     idmap.Map[[]*joint] // sorted by id; the world has no entry
	count      int
	initialIDs uint32 // how many ids were allocated before the first step
	sum        uint64 // of the joints' hashes

	resting    idmap.Map[restingJoint]
	restingSum uint64
}

func (js *jointSet) onBody(id BodyID) []*joint {
	if list := js.byBody.Get(uint64(id)); list != nil {
		return *list
	}
	return nil
}

func (js *jointSet) insert(j *joint) {
	j.computeHashes()
	js.addToIndex(j)
	js.activate(j)
}

func (js *jointSet) addToIndex(j *joint) {
	js.byID = js.byID.With(uint64(j.id), j)
	js.count++
	js.sum += j.hash
	for _, id := range j.bodies() {
		if id != 0 {
			list := js.onBody(id)
			i, _ := slices.BinarySearchFunc(list, j, func(a, b *joint) int { return cmp.Compare(a.id, b.id) })
			js.byBody = js.byBody.With(uint64(id), new(slices.Insert(slices.Clip(list), i, j)))
		}
	}
}

func (js *jointSet) removeFromIndex(j *joint) {
	js.byID = js.byID.With(uint64(j.id), nil)
	js.count--
	js.sum -= j.hash
	for _, id := range j.bodies() {
		var rest *[]*joint
		if list := js.onBody(id); len(list) > 1 {
			rest = new(slices.DeleteFunc(slices.Clone(list), func(k *joint) bool { return k == j }))
		}
		js.byBody = js.byBody.With(uint64(id), rest)
	}
}

func (js *jointSet) delete(j *joint) {
	js.removeFromIndex(j)
	js.takeResting(j)
	if i, found := js.search(j.id); found {
		js.active = slices.Delete(js.active, i, i+1)
	}
}

func (js *jointSet) search(id JointID) (int, bool) {
	lo, hi := 0, len(js.active)
	for lo < hi {
		if mid := (lo + hi) >> 1; js.active[mid].id < id {
			lo = mid + 1
		} else {
			hi = mid
		}
	}
	return lo, lo < len(js.active) && js.active[lo].id == id
}

// activate returns a joint's entry in active, which it adds if need be.
func (js *jointSet) activate(j *joint) *activeJoint {
	i, found := js.search(j.id)
	if !found {
		js.active = slices.Insert(js.active, i, js.takeResting(j))
	}
	return &js.active[i]
}

// takeResting removes a joint's state from js.resting, and returns it as an active joint.
func (js *jointSet) takeResting(j *joint) activeJoint {
	r := js.resting.Get(uint64(j.id))
	if r == nil {
		return activeJoint{joint: j}
	}
	js.resting = js.resting.With(uint64(j.id), nil)
	js.restingSum -= r.hash
	return activeJoint{joint: j, jointState: r.jointState, stepped: true}
}

// putResting stores a joint's state in js.resting.
func (js *jointSet) putResting(a *activeJoint, d *digest) {
	if !a.stepped {
		return
	}
	*d = (*d)[:0]
	a.addTo(d)
	r := &restingJoint{a.joint, a.jointState, d.sum()}
	js.resting = js.resting.With(uint64(a.id), r)
	js.restingSum += r.hash
}

// stateOf returns a joint's state, and whether a step has set it.
func (js *jointSet) stateOf(id JointID) (jointState, bool) {
	if i, found := js.search(id); found {
		return js.active[i].jointState, js.active[i].stepped
	}
	if r := js.resting.Get(uint64(id)); r != nil {
		return r.jointState, true
	}
	return jointState{}, false
}

func (a *activeJoint) resetState() {
	a.jointState = jointState{}
	a.stepped = false
}

func (a *activeJoint) addTo(d *digest) {
	d.add(uint64(a.id))
	addMemory(d, &a.jointState)
}

func (js *jointSet) copyFrom(from *features) {
	js.jointIndex = from.joints.jointIndex
	js.active = append(js.active[:0], from.joints.active...)
	js.broken = js.broken[:0]
}

func (js *jointSet) hash(d *digest) {
	if js.count == 0 && js.initialIDs == 0 {
		return
	}
	*d = append(*d, "joints"...)
	d.add(uint64(js.initialIDs))
	d.add(js.sum)
	d.add(js.restingSum)
	for i := range js.active {
		if a := &js.active[i]; a.stepped {
			a.addTo(d)
		}
	}
}

// rebase keeps rounded impulses for the awake joints. Without them a bridge would bounce at every
// rebase, and might never sleep.
func (js *jointSet) rebase() {
	js.resting, js.restingSum = idmap.Map[restingJoint]{}, 0
	for i := range js.active {
		js.active[i].rebase()
	}
}

// rebaseOn rebases the joints on one body.
func (js *jointSet) rebaseOn(id BodyID) {
	for _, j := range js.onBody(id) {
		if i, found := js.search(j.id); found {
			js.active[i].rebase()
		} else {
			js.takeResting(j)
		}
	}
}

func (a *activeJoint) rebase() {
	a.force = vec.Vec3{}
	a.torque = vec.Vec3{}
	a.eachImpulse(func(x *float32) { *x = unpackImpulse(packImpulse(*x)) })
}

func (a *activeJoint) eachImpulse(visit func(*float32)) {
	for _, v := range [...]*vec.Vec3{&a.impulses.Linear, &a.impulses.Angular} {
		visit(&v.X)
		visit(&v.Y)
		visit(&v.Z)
	}
	for i := range a.settings.Rules {
		visit(&a.impulses.Rules[i])
	}
}

func (js *jointSet) beforeRemove(w *World, id BodyID) {
	for _, j := range js.onBody(id) {
		js.delete(j)
		w.wakeJoined(j)
	}
}

// beforeChange drops the impulses on a dynamic body, which may be about to become far lighter.
func (js *jointSet) beforeChange(w *World, id BodyID) {
	for _, j := range js.onBody(id) {
		w.wakeJoined(j)
		a := js.activate(j)
		if b, _ := w.lookup(id); b.def.Motion == Dynamic {
			a.resetState()
		}
	}
}

func (js *jointSet) afterWake(_ *World, bodies []body) {
	if js.count == len(js.active) {
		return
	}
	woken := js.waking[:0]
	for i := range bodies {
		for _, j := range js.onBody(bodies[i].id) {
			// A joint between two of the bodies is taken from the first.
			other := j.A ^ j.B ^ bodies[i].id
			_, taken := searchBodies(bodies[:i], other)
			if _, active := js.search(j.id); !active && !taken {
				woken = append(woken, js.takeResting(j))
			}
		}
	}
	js.active = mergeSorted(js.active, woken, func(a, b activeJoint) int { return cmp.Compare(a.id, b.id) })
	js.waking = woken
}

func (js *jointSet) separates(a, b BodyID) bool {
	if js.count == 0 {
		return false
	}
	list := js.onBody(b)
	if len(list) > 8 {
		if other := js.onBody(a); len(other) < len(list) {
			list = other
		}
	}
	for _, j := range list {
		if !j.Collide && (j.A == a && j.B == b || j.A == b && j.B == a) {
			return true
		}
	}
	return false
}
