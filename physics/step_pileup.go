package physics

// Bodies that fly together have no contacts with each other, since they do not close. When a sweep holds
// the foremost back, those behind it would pass through it. So they are held back in turn.

const (
	// maxPileUp is the longest run of bodies that can be held back behind each other in one step.
	maxPileUp = 64
	// A body is not held back by one with less than its mass over maxFollowerMassRatio.
	maxFollowerMassRatio = 4
)

// stopPileUps follows stopFastBodies.
func (w *World) stopPileUps() {
	anyHeld := false
	for i, p := range w.awakeProxies {
		s := &w.slots[p]
		s.heldInRound = 0
		if s.fast && w.stepMotion(int32(i)).move.Sub(w.problem.Bodies[i].Travel).Len() > s.def.maxPenetration() {
			s.heldInRound = 1
			anyHeld = true
		}
	}
	for round := uint8(1); anyHeld && round <= maxPileUp; round++ {
		anyHeld = false
		for i, active := range w.activePairs {
			first, second := &w.slots[active.first], &w.slots[active.second]
			if first.motion != Dynamic || max(first.heldInRound, second.heldInRound) < round || w.contacts.pairs[i].flags&sensing != 0 {
				continue
			}
			before := w.geometry.Cost
			if follower := w.stopFollower(first, second); follower != nil {
				follower.heldInRound = round + 1
				anyHeld = true
			}
			w.activePairs[i].cost += w.costSince(before)
		}
	}
}

// stopFollower holds back the body of a pair that has moved farther, if the other is in its way, and returns it.
func (w *World) stopFollower(leader, follower *slot) *slot {
	leaderMove, followerMove := w.stepMotion(leader.index).move, w.stepMotion(follower.index).move
	if leaderMove.Sub(followerMove).Len() < leader.def.innerRadius+follower.def.innerRadius {
		return nil
	}
	if leaderMove.LenSq() > followerMove.LenSq() {
		leader, follower = follower, leader
	}
	if leader.heldInRound == 0 || !follower.fast || outweighs(follower, leader) || follower.def.inverseMass == 0 || w.isLimb(follower.id) {
		return nil
	}
	b := &w.awake[follower.index]
	pose, _, found := w.stopAt(leader, follower, b.pose, 1)
	if !found || pose.Position.Sub(b.pose.Position).Len() < follower.def.maxPenetration() {
		return nil
	}
	b.setPose(pose)
	w.stopAtNonDynamic(b, follower)
	return follower
}

// catchesUpWith reports whether the heavier body of a pair is the one to hold back, since it is little
// heavier and has moved farther. The other may rest on something, and must not be carried through that.
func (w *World) catchesUpWith(heavy, light *slot) bool {
	return !outweighs(heavy, light) && w.problem.Bodies[heavy.index].Travel.LenSq() > w.problem.Bodies[light.index].Travel.LenSq()
}

func outweighs(a, b *slot) bool {
	return float32(a.def.inverseMass*maxFollowerMassRatio) < b.def.inverseMass
}
