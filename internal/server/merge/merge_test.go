package merge

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/entrain/entrain/control"
	"github.com/entrain/entrain/game"
	_ "github.com/entrain/entrain/internal/cli/builtin"
	"github.com/entrain/entrain/internal/encoding/fields"
	"github.com/entrain/entrain/internal/match"
	"github.com/entrain/entrain/internal/server/handoff"
	"github.com/entrain/entrain/internal/server/save"
	"github.com/entrain/entrain/manager"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

type note struct {
	Count int32
	About [2]physics.BodyID
	Joint physics.JointID
	Soft  physics.SoftID
	Plain uint64
}

var (
	cube   = shape.Box(vec.XYZ(1, 1, 1))
	notes  = match.NewPart(match.PerBody, "notes", reflect.TypeFor[note]())
	noting = match.NewRules("noting", 1, []*match.Part{notes}, nil)
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func setNote(m *match.Match, body physics.BodyID, n note) {
	m.Set(notes, uint64(body), must(fields.Append(notes.Layout, nil, &n)))
}

func noteOf(m *match.Match, body physics.BodyID) note {
	return fields.Unpack[note](notes.Layout, m.Get(notes, uint64(body)))
}

func stageOf(sc *scene.Scene) *match.Stage {
	if sc.Game != "" {
		return must(match.OpenStage(sc))
	}
	return must(match.NewStage(sc, noting))
}

// start returns a match that has one player.
func start(sc *scene.Scene) *match.Match {
	m := must(match.Start(stageOf(sc)))
	check(m.Step([]match.Entry{{Kind: match.Join, Player: 1, Data: "Ada"}}))
	return m
}

func run(m *match.Match, ticks int) {
	for range ticks {
		check(m.Step(nil))
	}
}

func merged(t *testing.T, m *match.Match, sc *scene.Scene) (*match.Match, *Report) {
	t.Helper()
	m, report, err := Merge(m, stageOf(sc))
	if err != nil {
		t.Fatal(err)
	}
	return m, report
}

func command(m *match.Match, r manager.Request) {
	check(m.Step([]match.Entry{must((&match.Command{Request: r, Player: 1, TokenName: "Ada", Limit: 1000}).Entry())}))
	check(m.CommandResults()[0].Err)
}

func bodyNamed(m *match.Match, name string) physics.Body {
	id, _ := m.World().Find(name)
	body, _ := m.World().Body(id)
	return body
}

func wantAt(t *testing.T, m *match.Match, name string, want vec.Vec3) {
	t.Helper()
	if body := bodyNamed(m, name); body.ID == 0 || body.Position.Sub(want).Len() > 0.1 {
		t.Errorf("%s is body %d, at %v; want it at %v", name, body.ID, body.Position, want)
	}
}

func block(name string, size, at vec.Vec3) physics.BodyDef {
	return physics.BodyDef{Name: name, Motion: physics.Static, Shape: shape.Box(size), Position: at}
}

// yard is a floor, and a crate on it.
func yard() *scene.Scene {
	sc := &scene.Scene{}
	sc.Add(block("floor", vec.XYZ(100, 2, 100), vec.XYZ(0, -1, 0)))
	sc.Add(physics.BodyDef{Name: "crate", Shape: cube, Position: vec.XYZ(0, 0.5, 0), Density: 10})
	return sc
}

// pushed returns a match in which the crate has been moved, and sleeps.
func pushed(sc *scene.Scene) *match.Match {
	m := start(sc)
	check(m.World().Teleport(bodyNamed(m, "crate").ID, vec.At(vec.XYZ(10, 0.5, 0))))
	run(m, 60)
	return m
}

// shifted puts a body before all the others, so that every id changes.
func shifted(sc *scene.Scene) *scene.Scene {
	other := *sc
	other.Bodies = slices.Insert(slices.Clone(sc.Bodies), 0, block("", vec.XYZ(1, 1, 1), vec.XYZ(900, 900, 900)))
	other.Joints = slices.Clone(sc.Joints)
	other.Softs = slices.Clone(sc.Softs)
	other.Play.Lifts = slices.Clone(sc.Play.Lifts)
	other.Play.Portals = slices.Clone(sc.Play.Portals)
	next := func(id *physics.BodyID) { *id += min(*id, 1) }
	for i := range other.Joints {
		next(&other.Joints[i].A)
		next(&other.Joints[i].B)
	}
	for i := range other.Softs {
		other.Softs[i].Pins = slices.Clone(other.Softs[i].Pins)
		for k := range other.Softs[i].Pins {
			next(&other.Softs[i].Pins[k].Body)
		}
	}
	for i := range other.Play.Lifts {
		next(&other.Play.Lifts[i].Body)
	}
	for i := range other.Play.Portals {
		next(&other.Play.Portals[i].Body)
	}
	return &other
}

func TestAnEditAndItsUndoLeaveEveryBit(t *testing.T) {
	for _, name := range []string{"harbour", "playground", "football"} {
		sc := must(scene.Open(name))
		m := start(sc)
		run(m, 10)
		m.World().Rebase()
		want := m.Hash()
		m, report := merged(t, m, sc)
		if m.Hash() != want || report.Discarded > 0 || len(report.Changed) > 0 {
			t.Errorf("%s: an unchanged scene %v", name, report)
		}
		m, report = merged(t, m, shifted(sc))
		if got := report.String(); got != "added body at [900 900 900]" {
			t.Errorf("%s: one more body %s", name, got)
		}
		m, _ = merged(t, m, sc)
		if m.Hash() != want {
			t.Errorf("%s: the match differs once the edit is undone", name)
		}
	}
}

func TestEachPropertyIsMergedByItself(t *testing.T) {
	for want, edit := range map[string]func(*physics.BodyDef){
		"changed body 'crate' (color)":    func(d *physics.BodyDef) { d.Look.Color = 0xFF0000 },
		"changed body 'box' (name)":       func(d *physics.BodyDef) { d.Name = "box" },
		"changed body 'crate' (material)": func(d *physics.BodyDef) { d.Material = &shape.Material{Friction: 1} },
		"changed body 'crate' (shape)":    func(d *physics.BodyDef) { d.Shape = shape.Sphere(0.5) },
		"changed body 'crate' (forces)": func(d *physics.BodyDef) {
			d.Forces = []physics.Force{{Name: "gust", Vector: vec.XYZ(1, 0, 0), Until: 5}}
		},
	} {
		m, sc := pushed(yard()), yard()
		check(m.World().Edit(2, func(d *physics.BodyDef) { d.Kind, d.Forces = "mine", []physics.Force{{Name: "own"}} }))
		edit(&sc.Bodies[1])
		m, report := merged(t, m, sc)
		wantAt(t, m, sc.Bodies[1].Name, vec.XYZ(10, 0.5, 0))
		def, _ := m.World().Def(2)
		edited := def
		edit(&edited)
		edited.Forces = def.Forces
		forces := len(slices.Collect(m.World().Forces(2)))
		if report.String() != want || def.Kind != "mine" || !same(def, edited) || forces != 1+len(sc.Bodies[1].Forces) {
			t.Errorf("it %v, and gave %+v; want it to have %s", report, def, want)
		}
	}
}

func TestTheAuthorWins(t *testing.T) {
	m, sc := pushed(yard()), yard()
	check(m.World().Edit(2, func(d *physics.BodyDef) { d.Look.Color, d.Mass, d.Density = 0x00FF00, 3, 0 }))
	sc.Bodies[1].Look.Color = 0xFF0000
	sc.Bodies[1].Density = 20
	sc.Bodies[1].Position.Z = 5
	m, report := merged(t, m, sc)
	wantAt(t, m, "crate", vec.XYZ(0, 0.5, 5))
	if crate := bodyNamed(m, "crate"); crate.Look.Color != 0xFF0000 || crate.Mass != 20 || !strings.Contains(report.String(), "overrode the color and density and mass and pose of body 'crate'") {
		t.Errorf("it %v, and gave %+v", report, crate)
	}

	m = pushed(yard())
	sc = yard()
	sc.Bodies[1].Motion = physics.Static
	m, _ = merged(t, m, sc)
	wantAt(t, m, "crate", vec.XYZ(0, 0.5, 0))
}

func TestBodiesWithNoNameAreToldApart(t *testing.T) {
	row := func(name func(int) string, xs ...float32) *scene.Scene {
		sc := &scene.Scene{}
		for i, x := range xs {
			sc.Add(physics.BodyDef{Name: name(i), Shape: cube, Position: vec.XYZ(x, 0, 0)})
		}
		return sc
	}
	for _, name := range []func(int) string{
		func(int) string { return "" }, func(int) string { return "twin" }, func(i int) string { return fmt.Sprint("hall/node", i) },
	} {
		for _, c := range []struct {
			edited []float32
			from   []int32 // the old body that each is, or 0
		}{
			{[]float32{-10, 0, 10, 30}, []int32{0, 1, 2, 3}},
			{[]float32{10, 30}, []int32{2, 3}},
			{[]float32{30, 0, 10}, []int32{3, 1, 2}},
			{[]float32{30, 500, 0}, []int32{3, 2, 1}},
			{[]float32{100, 110, 130}, []int32{1, 2, 3}},
			{[]float32{31, 1}, []int32{3, 1}},
			{[]float32{5, 30}, []int32{0, 3}}, // it could be either
		} {
			m := start(row(name, 0, 10, 30))
			for id := range physics.BodyID(3) {
				setNote(m, id+1, note{Count: int32(id + 1)})
			}
			m, _ = merged(t, m, row(name, c.edited...))
			for i, want := range c.from {
				if got := noteOf(m, physics.BodyID(i+1)).Count; got != want {
					t.Errorf("named like %q, the body at %v of %v has the state of body %d; want %d", name(0), c.edited[i], c.edited, got, want)
				}
			}
		}
	}
}

func TestWhatRefersToABodyFollowsIt(t *testing.T) {
	sc := yard()
	sc.Game = "walk"
	sc.Add(physics.BodyDef{Name: "gate", Motion: physics.Static, Sensor: true, Shape: cube, Position: vec.XYZ(10, 1, 0)})
	sc.Spawns = []vec.Pose{vec.At(vec.XYZ(-5, 1, 0))}
	m := pushed(sc)
	command(m, manager.Request{Action: manager.Grant, Body: 2, Player: 1, Name: "Ada", Scheme: "forces"})
	check(m.Own(1, 2))
	slices.Reverse(sc.Bodies)
	m, _ = merged(t, m, shifted(sc))
	crate := bodyNamed(m, "crate").ID
	if controller, _ := m.Controller(crate); crate != 3 || controller.Player != 1 || m.Owner(crate) != 1 || !m.InScope(&match.Command{TokenName: "Ada"}, crate, manager.Granted) || len(m.Controllers()) != 2 {
		t.Errorf("the crate is body %d, and the controllers are %+v", crate, m.Controllers())
	}
	run(m, 1)
	if sensed := slices.Collect(m.World().Sensed(bodyNamed(m, "gate").ID)); len(m.World().SensorEvents()) > 0 || !slices.Equal(sensed, []physics.BodyID{crate}) {
		t.Errorf("the gate senses %v, and reports %+v", sensed, m.World().SensorEvents())
	}
}

func TestAFlownBodyComesDown(t *testing.T) {
	m := pushed(yard())
	command(m, manager.Request{Action: manager.Fly, Body: 2})
	m, _ = merged(t, m, shifted(yard()))
	if crate := bodyNamed(m, "crate"); crate.Motion != physics.Dynamic || crate.Sensor || m.Holder(crate.ID) != 0 {
		t.Errorf("the crate is %+v", crate)
	}
}

func TestABodyAddedAtTickZeroKeepsClearOfTheScenesIDs(t *testing.T) {
	m := must(match.Start(stageOf(yard())))
	setNote(m, must(m.World().Add(physics.BodyDef{Name: "early", Shape: cube, Position: vec.XYZ(5, 0.5, 5)})), note{Count: 7})
	run(m, 1)
	m, _ = merged(t, m, shifted(yard()))
	wantAt(t, m, "crate", vec.XYZ(0, 0.5, 0))
	if early := bodyNamed(m, "early"); noteOf(m, early.ID).Count != 7 {
		t.Errorf("the body is %+v", early)
	}
}

func TestSleepersFollowTheirSupport(t *testing.T) {
	sheet := func(y float32) physics.BodyDef {
		corners := []vec.Vec3{{X: -50, Y: y, Z: -60}, {X: -50, Y: y, Z: 50}, {X: 50, Y: y, Z: 50}, {X: 50, Y: y, Z: -60}}
		return physics.BodyDef{Name: "floor", Motion: physics.Static, Shape: shape.Mesh(corners, []uint32{0, 1, 2, 0, 2, 3})}
	}
	hollow := physics.BodyDef{Motion: physics.Static, Shape: shape.Mesh(shape.Box(vec.XYZ(9, 4, 11)).Triangles()), Position: vec.XYZ(10.5, 1, 0.3)}
	for name, c := range map[string]struct {
		edit  func(*scene.Scene)
		want  vec.Vec3
		moved int
	}{
		"lowered":     {func(sc *scene.Scene) { sc.Bodies[0].Position.Y-- }, vec.XYZ(10, -0.5, 0), 0},
		"replaced":    {func(sc *scene.Scene) { sc.Bodies[0] = block("", vec.XYZ(50, 2, 50), vec.XYZ(0, -3, 0)) }, vec.XYZ(10, -1.5, 0), 0},
		"widened":     {func(sc *scene.Scene) { sc.Bodies[0].Shape = shape.Box(vec.XYZ(200, 2, 200)) }, vec.XYZ(10, 0.5, 0), 0},
		"raised":      {func(sc *scene.Scene) { sc.Bodies[0].Position.Y += 1.5 }, vec.XYZ(10, 2, 0), 2},
		"raised mesh": {func(sc *scene.Scene) { sc.Bodies[0] = sheet(3) }, vec.XYZ(10, 3.5, 0), 2},
		"roofed":      {func(sc *scene.Scene) { sc.Add(sheet(3)) }, vec.XYZ(10, 0.5, 0), 0},
		"walled":      {func(sc *scene.Scene) { sc.Add(block("", vec.XYZ(2, 40, 40), vec.XYZ(9.5, 0, 0))) }, vec.XYZ(11, 0.5, 0), 2},
		"closed in":   {func(sc *scene.Scene) { sc.Add(hollow) }, vec.XYZ(10, 3.5, 0), 2},
	} {
		t.Run(name, func(t *testing.T) {
			empty := func() *scene.Scene { return &scene.Scene{Bodies: yard().Bodies[:1]} }
			m, sc := start(empty()), empty()
			must(m.World().Add(physics.BodyDef{Name: "upper", Shape: cube, Position: vec.XYZ(10, 1.5, 0)}))
			must(m.World().Add(physics.BodyDef{Name: "lower", Shape: cube, Position: vec.XYZ(10, 0.5, 0)}))
			run(m, 60)
			if !bodyNamed(m, "upper").Asleep {
				t.Fatal("the stack is awake")
			}
			c.edit(sc)
			m, report := merged(t, m, sc)
			run(m, 90)
			wantAt(t, m, "lower", c.want)
			wantAt(t, m, "upper", c.want.Add(vec.XYZ(0, 1, 0)))
			if len(report.Moved) != c.moved {
				t.Errorf("it %v", report)
			}
		})
	}
}

func TestAnEditLeavesNoJointPulledApart(t *testing.T) {
	train := func() *scene.Scene {
		sc := yard()
		sc.Add(physics.BodyDef{Name: "trailer", Shape: cube, Position: vec.XYZ(0, 0.5, 2), Density: 10})
		sc.Joints = append(sc.Joints, physics.BallJoint(2, 3, vec.XYZ(0, 0.5, 1), vec.Vec3{}))
		return sc
	}
	driven := func(sc *scene.Scene) *match.Match {
		m := start(sc)
		check(m.World().Teleport(2, vec.At(vec.XYZ(10, 0.5, 0))))
		check(m.World().Teleport(3, vec.At(vec.XYZ(10, 0.5, 2))))
		return m
	}
	sc := train()
	sc.Joints[0].BreakForce = 1e6
	m, report := merged(t, driven(train()), sc)
	wantAt(t, m, "trailer", vec.XYZ(10, 0.5, 2))
	if joint, _ := m.World().JointDef(1); joint.BreakForce != 1e6 {
		t.Errorf("it %v, and the joint is %+v", report, joint)
	}

	sc = train()
	sc.Bodies[1].Position.Z = -0.2
	m, _ = merged(t, driven(train()), sc)
	wantAt(t, m, "trailer", vec.XYZ(0, 0.5, 2))

	loose := train()
	loose.Joints = nil
	m, _ = merged(t, pushed(loose), train())
	wantAt(t, m, "crate", vec.XYZ(0, 0.5, 0))

	m, _ = merged(t, driven(train()), loose)
	if _, joined := m.World().Joint(1); joined {
		t.Error("a joint outlasts its removal from the scene")
	}
}

func TestSoftBodiesKeepTheirPointsUnlessTheirLatticeChanges(t *testing.T) {
	hung := func() *scene.Scene {
		sc := yard()
		sc.Softs = []physics.SoftDef{physics.Rope(vec.XYZ(0, 1, 0), vec.XYZ(3, 1, 0), 6).WithPins(2, 0)}
		return sc
	}
	end := func(m *match.Match, id physics.SoftID) vec.Vec3 { return m.World().AppendSoftPoints(nil, id)[5] }
	m := start(hung())
	run(m, 60)
	setNote(m, 2, note{Soft: 1, Plain: 1})
	fallen, sc := end(m, 1), hung()
	sc.Softs[0].Look.Color = 0xFF
	sc.Softs = slices.Insert(sc.Softs, 0, physics.Rope(vec.XYZ(0, 9, 9), vec.XYZ(3, 9, 9), 6))
	m, report := merged(t, m, shifted(sc))
	def, _ := editorOf(m.World()).SoftDef(2)
	if end(m, 2).Sub(fallen).Len() > 0.01 || def.Look.Color != 0xFF || def.Pins[0].Body != 3 || end(m, 1) != vec.XYZ(3, 9, 9) || noteOf(m, 3) != (note{Soft: 2, Plain: 1}) {
		t.Errorf("it %v; the rope is %+v, and ends at %v", report, def, end(m, 2))
	}
	sc = hung()
	sc.Softs[0].Edges[0].X = 4
	m, report = merged(t, m, sc)
	if _, extra := m.World().Soft(2); end(m, 1) != vec.XYZ(4, 1, 0) || extra {
		t.Errorf("it %v, and the rope ends at %v", report, end(m, 1))
	}
}

func TestSettingsAreMergedOneByOne(t *testing.T) {
	m, sc, moon := pushed(yard()), yard(), vec.XYZ(0, -1.6, 0)
	check(m.World().SetGravity(moon))
	check(m.World().SetForce(2, physics.Force{Name: "thrust", Vector: vec.XYZ(1, 0, 0), Until: m.Tick() + 60}))
	sc.Physics.TickRate = 120
	sc.Spawns = []vec.Pose{vec.At(vec.XYZ(1, 2, 3))}
	m, report := merged(t, m, sc)
	settings, force := m.World().Settings(), slices.Collect(m.World().Forces(2))[0]
	if settings.TickRate != 120 || *settings.Gravity != moon || force.Until != m.Tick()+120 || report.String() != "changed the world (tick rate), the spawn points" {
		t.Errorf("it %v, and gave %+v and %+v", report, settings, force)
	}
	sc.Physics.Gravity = &vec.Vec3{}
	m, _ = merged(t, m, sc)
	if *m.World().Settings().Gravity != (vec.Vec3{}) {
		t.Error("the author's gravity has lost")
	}

	sc.Engine = "none"
	if _, _, err := Merge(m, stageOf(sc)); err == nil || !strings.Contains(err.Error(), "lacks forces") {
		t.Errorf("an engine that cannot hold what a player made gave %v", err)
	}
	check(m.World().RemoveForce(2, "thrust"))
	_, report = merged(t, m, sc)
	if report.String() != "changed the engine" {
		t.Errorf("it %v", report)
	}
}

func TestALiftThatIsTakenOutOfServiceStops(t *testing.T) {
	sc := yard()
	sc.Game = "walk"
	lift := sc.Add(physics.BodyDef{Name: "lift", Motion: physics.Kinematic, Shape: cube, Position: vec.XYZ(20, 0, 0)})
	sc.Play.Lifts = []scene.Lift{{Body: lift, From: vec.XYZ(20, 0, 0), To: vec.XYZ(20, 10, 0), Time: time.Second}}
	m := start(sc)
	run(m, 15)
	m, _ = merged(t, m, shifted(sc))
	run(m, 15)
	wantAt(t, m, "lift", vec.XYZ(20, 5, 0))
	sc.Play.Lifts = nil
	m, _ = merged(t, m, sc)
	run(m, 30)
	wantAt(t, m, "lift", vec.XYZ(20, 0, 0))
}

func TestPlayersTakeTheEditsOfTheirBody(t *testing.T) {
	sc := yard()
	sc.Game = "walk"
	sc.Play.Control = "forces"
	sc.Play.Body = &physics.BodyDef{Shape: shape.Sphere(0.5), Mass: 5}
	sc.Spawns = []vec.Pose{vec.At(vec.XYZ(-5, 0.5, 0))}
	m := start(sc)
	sc.Play.Body.Shape = shape.Sphere(2)
	m, report := merged(t, m, sc)
	if body, _ := m.World().Body(m.Controllers()[0].Body); body.Shape.Radius() != 2 || body.Position.Y < 2 {
		t.Errorf("it %v, and the player is %+v", report, body)
	}
}

func TestPlayersKeepTheirStateUnderAnotherScheme(t *testing.T) {
	sc := yard()
	sc.Game = "scored walk"
	sc.Spawns = []vec.Pose{vec.At(vec.XYZ(-5, 1, 0))}
	m := start(sc)
	part, _ := m.Rules().Named("score")
	m.Set(part, 1, must(fields.Append(part.Layout, nil, new(int32(7)))))
	old := m.Controllers()[0].Body

	sc.Play.Control = "forces"
	m, _ = merged(t, m, sc)
	roster := &handoff.Roster{Residents: []handoff.Resident{{Player: 1}}}
	save.Reopen(m, roster)
	if score := fields.Unpack[int32](part.Layout, m.Get(part, 1)); score != 7 || len(m.Controllers()) != 1 {
		t.Fatalf("the score is %d, and the controllers are %v", score, m.Controllers())
	}
	controller := m.Controllers()[0]
	body, _ := m.World().Body(controller.Body)
	if scheme := m.Rules().Parts()[controller.Scheme].Name; scheme != "forces" || body.Kind != "ball" || exists(m.World(), old) {
		t.Errorf("the player has the scheme %q and the body %+v; the old body exists: %v", scheme, body, exists(m.World(), old))
	}
}

var _ = game.Register(game.Rules{
	Name: "scored walk", Version: 1, Uses: append([]game.Part{game.NewPerPlayer[int32]("score")}, control.Parts...), Tick: control.Tick,
})

func TestAGameThatMakesItsOwnBodiesKeepsThemUnderAnotherScheme(t *testing.T) {
	sc := yard()
	sc.Game = "arena"
	sc.Spawns = []vec.Pose{vec.At(vec.XYZ(-5, 1, 0))}
	m := start(sc)
	old := m.Controllers()[0].Body
	sc.Play.Control = "forces"
	m, _ = merged(t, m, sc)
	if len(m.Controllers()) != 1 || m.Controllers()[0].Body != old {
		t.Errorf("the controllers are %v", m.Controllers())
	}
}

func TestABodyThatIsRenamedAndRecolouredStaysWherePlayLeftIt(t *testing.T) {
	sc := yard()
	id := sc.Add(physics.BodyDef{Name: "chest", Shape: cube, Position: vec.XYZ(-7, 0.5, 7)})
	m := start(sc)
	check(m.World().Teleport(id, vec.At(vec.XYZ(7, 0.5, 7))))
	sc.Bodies[id-1].Name, sc.Bodies[id-1].Look.Color = "trunk", 0xff0000
	m, _ = merged(t, m, sc)
	wantAt(t, m, "trunk", vec.XYZ(7, 0.5, 7))
}

func TestACopyNeverWearsTheArtOfAnotherShape(t *testing.T) {
	dressed := func(model string, s *shape.Shape) *scene.Scene {
		sc := yard()
		sc.Bodies[1].Look.Model = model
		sc.Bodies[1].Shape = s
		return sc
	}
	for want, sc := range map[string]*scene.Scene{"first": dressed("first", cube), "second": dressed("second", cube), "": dressed("first", shape.Sphere(0.5))} {
		m := start(dressed("first", cube))
		command(m, manager.Request{Action: manager.Spawn, Body: 2, Name: "copy", Position: vec.XYZ(5, 0.6, 5)})
		m, _ = merged(t, m, sc)
		if got := bodyNamed(m, "copy"); got.Look.Model != want || got.Shape.Hash() != cube.Hash() {
			t.Errorf("the copy is %+v; want the model %q", got, want)
		}
	}
}

func TestAnotherGameStartsInTheSavedWorld(t *testing.T) {
	setUp := func(name string) *match.Rules {
		return match.NewRules(name, 1, nil, func(m *match.Match) (err error) {
			if m.Starting() {
				_, err = m.World().Add(physics.BodyDef{Name: name, Shape: cube, Position: vec.XYZ(-9, 0.5, 0)})
			}
			return err
		})
	}
	first := setUp("first")
	m := must(match.Start(stageOf(yard()).With(first)))
	check(m.Step([]match.Entry{{Kind: match.Join, Player: 1}}))
	command(m, manager.Request{Action: manager.Spawn, Name: "mine", Position: vec.XYZ(5, 0.6, 5)})
	for _, rules := range []*match.Rules{first, setUp("second")} {
		var err error
		m, _, err = Merge(m, stageOf(shifted(yard())).With(rules))
		check(err)
		run(m, 1)
		wantAt(t, m, "mine", vec.XYZ(5, 0.55, 5))
		wantAt(t, m, rules.Name(), vec.XYZ(-9, 0.5, 0))
		if bodies, _ := m.World().Count(); bodies != 5 {
			t.Errorf("the game %s has %d bodies", rules.Name(), bodies)
		}
	}
}

func BenchmarkMerge(b *testing.B) {
	sc := yard()
	for i := range 10000 {
		sc.Add(physics.BodyDef{Shape: cube, Position: vec.XYZ(float32(i%50*2-50), float32(i/2500)+0.5, float32(i/50%50*2-50)), Asleep: true})
	}
	m := start(sc)
	sc.Bodies[0].Shape = shape.Box(vec.XYZ(200, 2, 200))
	stage := stageOf(shifted(sc))
	for b.Loop() {
		_, _, err := Merge(m, stage)
		check(err)
	}
}
