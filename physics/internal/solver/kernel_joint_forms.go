package solver

// The kernels of a joint's locked axes, for each lockForm.

//kernel:lanes
func updateBall(s *step, item *kernelItem, j *jointRow) { j.update(s, item, ballForm()) }

//kernel:lanes
func solveBall(s *step, item *kernelItem, j *jointRow) { j.beginSolve(s, item, ballForm()) }

//kernel:lanes
func relaxBall(s *step, item *kernelItem, j *jointRow) { j.beginRelax(s, item, ballForm()) }

//kernel:lanes
func endBallPass(s *step, item *kernelItem, j *jointRow) { j.endPass(s, item, ballForm()) }

//kernel:lanes
func updatePivot(s *step, item *kernelItem, j *jointRow) { j.update(s, item, pivotForm()) }

//kernel:lanes
func solvePivot(s *step, item *kernelItem, j *jointRow) { j.beginSolve(s, item, pivotForm()) }

//kernel:lanes
func relaxPivot(s *step, item *kernelItem, j *jointRow) { j.beginRelax(s, item, pivotForm()) }

//kernel:lanes
func endPivotPass(s *step, item *kernelItem, j *jointRow) { j.endPass(s, item, pivotForm()) }

//kernel:lanes
func updateGeneral(s *step, item *kernelItem, j *jointRow) { j.update(s, item, generalForm()) }

//kernel:lanes
func solveGeneral(s *step, item *kernelItem, j *jointRow) { j.beginSolve(s, item, generalForm()) }

//kernel:lanes
func relaxGeneral(s *step, item *kernelItem, j *jointRow) { j.beginRelax(s, item, generalForm()) }

//kernel:lanes
func endGeneralPass(s *step, item *kernelItem, j *jointRow) { j.endPass(s, item, generalForm()) }
