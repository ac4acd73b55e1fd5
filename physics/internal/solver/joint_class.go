package solver

import (
	"cmp"
	"slices"

	"github.com/entrain/entrain/internal/limits"
)

// jointClass is all that decides which kernels solve a joint. Only joints of one class share a group.
type jointClass struct {
	locked    Axes
	isPivot   bool // see lockForm
	isDriven  bool // it has a drive that is no brake
	ruleCount uint8
	allRules  [limits.MaxJointRules]ruleClass
}

type ruleClass struct {
	axes              Axes
	isRigid, isDriven bool // the latter of a drive that is no brake
	isRigidLimit      bool
}

func (c *jointClass) rules() []ruleClass { return c.allRules[:c.ruleCount] }

func (c *jointClass) isPoint() bool { return c.locked == linearAxes && c.ruleCount == 0 }

func (r *JointSettings) class() jointClass {
	c := jointClass{locked: r.Locked, isPivot: r.Locked&linearAxes == linearAxes, ruleCount: uint8(len(r.Rules))}
	for i := range r.Rules {
		rule := &r.Rules[i]
		c.allRules[i] = ruleClass{rule.Axes, rule.isRigid(), rule.Drive && !rule.isBrake(), rule.isRigidLimit()}
		c.isPivot = c.isPivot && !rule.isLinear()
		c.isDriven = c.isDriven || c.allRules[i].isDriven
	}
	return c
}

// jointTable holds the joints' settings as the kernels read them.
type jointTable struct {
	classes   []jointClass // each once
	numbers   map[jointClass]int32
	classOf   []int32 // by joint
	order     []int32 // the joints, sorted by class
	anyDriven bool

	locks []spatial                         // by joint; see jointRow.isLocked
	rules [limits.MaxJointRules][]ruleState // by a rule's place in its joint, and then by joint
}

// update reads the settings, and reports whether any joint has changed its class.
func (t *jointTable) update(p *Problem) (changed bool) {
	if p.SameJoints && len(t.classOf) == len(p.Joints) {
		return false
	}
	changed = len(t.classOf) != len(p.Joints)
	t.locks = resize(t.locks, len(p.Joints))
	for i := range p.Joints {
		settings := p.Joints[i].Settings
		changed = changed || t.classes[t.classOf[i]] != settings.class()
		t.locks[i] = spatial{(settings.Locked & linearAxes).mask(), (settings.Locked & angularAxes).mask()}
		for n := range settings.Rules {
			t.rules[n] = resize(t.rules[n], len(p.Joints))
			t.rules[n][i] = settings.Rules[n].state()
		}
	}
	if changed {
		t.classify(p.Joints)
	}
	return changed
}

func (t *jointTable) classify(joints []Joint) {
	if t.numbers == nil {
		t.numbers = map[jointClass]int32{}
	}
	clear(t.numbers)
	t.classes = t.classes[:0]
	t.anyDriven = false
	t.classOf = resize(t.classOf, len(joints))
	t.order = resize(t.order, len(joints))
	for i := range joints {
		class := joints[i].Settings.class()
		number, known := t.numbers[class]
		if !known {
			number = int32(len(t.classes))
			t.numbers[class] = number
			t.classes = append(t.classes, class)
			t.anyDriven = t.anyDriven || class.isDriven
		}
		t.classOf[i] = number
		t.order[i] = int32(i)
	}
	slices.SortFunc(t.order, func(a, b int32) int { return cmp.Or(cmp.Compare(t.classOf[a], t.classOf[b]), cmp.Compare(a, b)) })
}

func (r *Rule) state() ruleState {
	return ruleState{
		min: r.Min, max: r.Max, first: r.Axes.first(), mask: r.Axes.mask(), isCone: pick(r.Axes.count() > 1, 1, 0),
		stiffness: r.Stiffness, damping: r.Damping, perMass: pick(r.PerMass, 1, 0),
		velocity: r.Velocity, maxForce: pick(r.Drive, r.MaxForce, huge),
	}
}
