package builtin

import (
	"testing"

	"github.com/entrain/entrain/examples/arena"
	"github.com/entrain/entrain/game"
	"github.com/entrain/entrain/internal/match"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/vec"
)

// roller is the only player in a playground.
type roller struct {
	*testing.T
	match *match.Match
}

func visit(t *testing.T, x, z float32) roller {
	s := playground()
	s.Spawns = []vec.Pose{vec.At(vec.XYZ(x, 0.5, z))}
	v := roller{t, must(match.Start(must(match.OpenStage(s))(t)))(t)}
	v.step(match.Entry{Kind: match.Join, Player: 1, Data: "visitor"})
	return v
}

func (v roller) step(entries ...match.Entry) {
	if err := v.match.Step(entries); err != nil {
		v.Fatal(err)
	}
}

func (v roller) wait(seconds int) {
	for range 60 * seconds {
		v.step()
	}
}

func (v roller) body(name string) physics.Body { return find(v.T, v.match.World(), name) }

// rollTo steers the ball, at about a speed, until it is above a point. It returns the ball's height there.
func (v roller) rollTo(x, z, speed float32) float32 {
	v.Helper()
	controller := v.match.Controllers()[0]
	var ball physics.Body
	for range 1200 {
		ball, _ = v.match.World().Body(controller.Body)
		gap := vec.XYZ(x-ball.Position.X, 0, z-ball.Position.Z)
		if gap.Len() < 0.4 {
			v.step(inputEntry(v.T, v.match, controller, arena.Input{}))
			return ball.Position.Y
		}
		push := gap.Unit().Scale(speed).Sub(ball.Velocity).ClampLen(1)
		v.step(inputEntry(v.T, v.match, controller, arena.Input{X: game.Axis(push.X), Z: game.Axis(push.Z)}))
	}
	v.Fatalf("on the way to (%v, %v) the ball is stuck at %v", x, z, ball.Position)
	return 0
}

func TestPlaygroundRestsWhenLeftAlone(t *testing.T) {
	m, built := start(t, "playground"), playground()
	step(t, m, 300)
	for body := range m.World().Bodies() {
		if moved := body.Position.Sub(built.Bodies[body.ID-1].Position).Len(); body.Motion == physics.Dynamic && (!body.Asleep || moved > 0.15) {
			t.Errorf("%s has moved %v m; asleep: %v", body.Name, moved, body.Asleep)
		}
	}
	wantNoAllocation(t, m, searchTicks)
}

func TestBallCrossesTheBridge(t *testing.T) {
	v := visit(t, -9.5, 5)
	v.rollTo(-9.5, -11, 4)
	if middle, end := v.rollTo(0, -11, 4), v.rollTo(9.5, -11, 4); middle < 1.8 || end < 3.4 {
		t.Errorf("the ball is %v m up in the middle, and %v m at the end", middle, end)
	}
}

func TestBallClimbsTheHillsAndTheHalfPipe(t *testing.T) {
	if height := visit(t, 20, 1).rollTo(20, 15, 4); height < 1.5 {
		t.Errorf("on the hills the ball is %v m up", height)
	}
	if height := visit(t, -21, -15).rollTo(-25.8, -15, 9); height < 1.5 {
		t.Errorf("in the half-pipe the ball is %v m up", height)
	}
}

func TestBallTipsTheSeesaw(t *testing.T) {
	v := visit(t, -12, 21)
	tilt := func() float32 { return v.body("seesaw").Rotation.Rotate(south).Y }
	if height := v.rollTo(-12, 13, 3); height < 1.4 {
		t.Errorf("over the fulcrum the ball is %v m up", height)
	}
	v.rollTo(-12, 8.5, 3)
	if tilt() < 0.1 {
		t.Errorf("under the ball the tilt is %v", tilt())
	}
	v.rollTo(-13, 5, 3)
	v.wait(4)
	if tilt() > -0.1 {
		t.Errorf("left alone, the tilt is %v", tilt())
	}
}

func TestDoorOpensForAPlayer(t *testing.T) {
	v := visit(t, 0, -13)
	v.wait(1)
	closed := v.body("door").Position.Y
	v.rollTo(0, -21, 4)
	if v.body("door").Position.Y < closed+2 {
		t.Errorf("above the ball the door is at %v", v.body("door").Position)
	}
	v.rollTo(0, -25, 2)
	v.wait(2)
	if v.body("door").Position.Y > closed+0.01 {
		t.Errorf("behind the ball the door is at %v", v.body("door").Position)
	}
	v.rollTo(0, -13, 4)
}

func TestPaneBreaksFromABlowButNotAPush(t *testing.T) {
	welded := func(v roller) bool {
		_, found := v.match.World().FindJoint("pane1")
		return found
	}
	v := visit(t, 0, -2.43)
	v.step(inputEntry(t, v.match, v.match.Controllers()[0], arena.Input{Z: -1}))
	v.wait(1)
	if !welded(v) {
		t.Error("a push breaks the pane")
	}
	v = visit(t, 0, 3)
	v.rollTo(0, -4, 7)
	if welded(v) {
		t.Error("the ball passed a pane that is whole")
	}
}

func TestRagdollFallsAndComesToRest(t *testing.T) {
	v := visit(t, 4.5, 9)
	v.rollTo(4.5, 3, 8)
	v.wait(8)
	if head := v.body("Red head"); head.Position.Y > 1.5 || !head.Asleep {
		t.Errorf("the head is at %v; asleep: %v", head.Position, head.Asleep)
	}
}

func TestFallenRagdollReturnsWhole(t *testing.T) {
	v := visit(t, 0, 20)
	w := v.match.World()
	group := joinedTo(w, v.body("Blue head").ID)
	for _, id := range group {
		pose, _ := w.Pose(id)
		if err := w.Teleport(id, vec.At(vec.XYZ(-60, 0, 0)).Mul(pose)); err != nil {
			t.Fatal(err)
		}
	}
	gaps := watchJointGaps(w)
	for range 300 {
		v.step()
		if gap := must(gaps())(t); gap > 100 {
			t.Fatalf("a joint opens by %v mm", gap)
		}
	}
	if at := v.body("Blue head").Position; len(group) != 10 || at.Sub(vec.XYZ(0, 0, 20)).Len() > 5 {
		t.Errorf("the ragdoll has %d parts, and its head is at %v", len(group), at)
	}
}
