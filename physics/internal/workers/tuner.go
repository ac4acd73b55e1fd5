package workers

import "time"

// Whether more workers help depends on the scene, on how far apart the cores are, and on what else runs.
// So a tuner times the steps, and now and then makes a trial: a window of steps with half or twice the
// workers, or with one, between two windows with the usual count. Their mean cancels a steady drift in the work.

const (
	windowSteps = 4 // after one that is not counted, since a change of count moves data between caches
	minGain     = 0.05
	// Trials are spaced so that they lose at most one part in trialSpacing of the time, and by minWaitSteps.
	trialSpacing = 200
	minWaitSteps = 32
)

type phase uint8

const (
	beforeTrial phase = iota
	inTrial
	afterTrial
)

// tuner chooses how many workers share a step. It keeps a count only while that is faster than fewer.
type tuner struct {
	most, usual, trial int
	trials             int // how many there have been

	phase phase
	steps int           // counted in this window; -1 just after a change of count
	spent time.Duration // in those steps

	before, during time.Duration // a step's mean time in those windows
	trialSpent     time.Duration // in the trial's steps, and those that change the count
	trialSteps     int
	wait           time.Duration // of steps, until the next trial
	alone          time.Duration // a step's time on one worker, when that was last measured
}

func newTuner(most int) tuner { return tuner{most: most, usual: most, steps: -1} }

// count returns the workers for the next step.
func (t *tuner) count() int {
	if t.phase == inTrial {
		return t.trial
	}
	return t.usual
}

// record takes the time of a step.
func (t *tuner) record(elapsed time.Duration) {
	t.wait -= elapsed
	t.steps++
	if t.steps > 0 {
		t.spent += elapsed
	}
	if t.phase == inTrial || t.phase == afterTrial && t.steps == 0 {
		t.trialSpent += elapsed
		t.trialSteps++
	}
	lost := t.phase == inTrial && t.steps > 0 && t.spent > t.before*time.Duration(t.steps+1) // by a whole step
	if t.steps == windowSteps || lost {
		mean := t.spent / time.Duration(t.steps)
		t.steps = 0
		t.spent = 0
		t.endWindow(mean)
	}
}

func (t *tuner) endWindow(mean time.Duration) {
	if t.count() == 1 {
		t.alone = mean
	}
	switch t.phase {
	case beforeTrial:
		// Either the work has grown or the workers are held up, and only a trial tells which.
		overtaken := t.usual > 1 && mean > t.alone
		if t.wait <= 0 || overtaken {
			t.beginTrial(mean, overtaken)
		}
	case inTrial:
		t.during = mean
		t.phase = afterTrial
		t.steps = -1
	case afterTrial:
		t.endTrial((t.before + mean) / 2)
	}
}

func (t *tuner) beginTrial(mean time.Duration, overtaken bool) {
	t.trials++
	switch {
	case overtaken:
		t.trial = 1
	case t.usual == 1 && t.trials%4 == 0: // two may gain too little where many gain enough
		t.trial = t.most
	case t.usual == 1 || t.usual < t.most && t.trials%2 == 0:
		t.trial = min(2*t.usual, t.most)
	case t.trials%4 == 1:
		t.trial = 1
	default:
		t.trial = (t.usual + 1) / 2
	}
	t.before = mean
	t.trialSpent = 0
	t.trialSteps = 0
	t.phase = inTrial
	t.steps = -1
}

// endTrial takes a step's mean time with the usual count, on either side of the trial.
func (t *tuner) endTrial(usual time.Duration) {
	withMore, withFewer := t.during, usual
	if t.trial < t.usual {
		withMore, withFewer = usual, t.during
	}
	best := min(t.trial, t.usual)
	if float64(withMore) < float64((1-minGain)*float64(withFewer)) {
		best = max(t.trial, t.usual)
	}
	loss := t.trialSpent - usual*time.Duration(t.trialSteps)
	t.wait = max(trialSpacing*loss, minWaitSteps*usual)
	t.phase = beforeTrial
	if best != t.usual {
		t.usual = best
		t.steps = -1
	}
}
