package solver

// A joint's class holds its locked axes, and above them these.
const (
	tetherClass = 1 << 6
	ruleClass   = 1 << 7 // times the number of rules
)

func (r *JointSettings) class() uint32 {
	return uint32(r.Locked) | flag(r.tether() != nil, tetherClass) | uint32(len(r.Rules))*ruleClass
}

// planJoints gives each joint to a direct solver, to the kernels, or else to scalar code.
func (v *Solver) planJoints() {
	v.planDirect()
	v.generalJoints.reset(v.regions.count)
	rules := 0
	for _, o := range v.jointPlan.keys {
		rules += int(o.class / ruleClass)
	}
	v.rules = resize(v.rules, rules)
	free := v.rules
	for i := range v.jointPlan.keys {
		o := &v.jointPlan.keys[i]
		region := v.regions.ofConstraint(&o.kernelItem)
		switch {
		case v.isDirect[i]:
		case o.class == uint32(linearAxes):
			v.pointJoints.add(&o.kernelItem, binOf(region, v.jointPlan.colour(&v.step, &o.kernelItem)))
		default:
			v.generalJoints.add(region, generalJoint{item: o.kernelItem, rules: free[:o.class/ruleClass]})
			free = free[o.class/ruleClass:]
		}
	}
	v.pointJoints.pack(v.regions.count)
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
