package solver

// planJoints gives each joint to a direct solver, or else to the kernels of its class.
func (v *Solver) planJoints() {
	v.planDirect()
	t, keys := &v.jointTable, v.jointPlan.keys
	v.jointBins = resize(v.jointBins, len(keys))
	for i := range keys {
		item, hasFriction := &keys[i].kernelItem, v.articulations.hasFriction(int32(i))
		if hasFriction || !v.isDirect[i] {
			v.jointBins[i] = binOf(v.regions.ofConstraint(item), v.jointPlan.colour(&v.step, item))
		}
		if hasFriction {
			v.frictions.add(item, v.jointBins[i])
		}
	}
	for _, i := range t.order {
		switch class := t.classOf[i]; {
		case v.isDirect[i]:
		case t.classes[class].isPoint():
			v.pointJoints.add(&keys[i].kernelItem, v.jointBins[i])
		default:
			v.joints.addOfClass(&keys[i].kernelItem, v.jointBins[i], class)
		}
	}
	v.pointJoints.pack(v.regions.count)
	v.joints.pack(v.regions.count)
	v.frictions.pack(v.regions.count)
}

func (v *Solver) planDirect() {
	as := &v.articulations
	v.direct.reset(v.regions.count)
	v.isDirect = resize(v.isDirect, len(v.jointPlan.keys))
	clear(v.isDirect)
	used := 0
	for i := range as.all {
		a := &as.all[i]
		if !a.direct {
			continue
		}
		if used == len(v.directSolvers) {
			v.directSolvers = append(v.directSolvers, &directSolver{})
		}
		d := v.directSolvers[used]
		used++
		d.build(&v.step, as, a, v.jointPlan.keys, v.isDirect)
		v.direct.add(v.regions.ofBody(as.links[a.firstLink].slot), d)
	}
}
