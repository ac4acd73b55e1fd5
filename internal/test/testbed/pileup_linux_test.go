package testbed_test

import (
	"fmt"
	"math"
	"runtime"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/entrain/entrain/client"
	"github.com/entrain/entrain/internal/test/testbed"
	"github.com/entrain/entrain/manager"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/sector"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

func threadTime() time.Duration {
	var used unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_THREAD_CPUTIME_ID, &used)
	return time.Duration(used.Nano())
}

// loadTest is a sector full of guests, who each keep within their quota.
type loadTest struct {
	*testbed.Bed
	b       *testing.B
	bodies  [][]physics.BodyID // that each guest has spawned
	refused int
	worst   time.Duration
}

func newLoadTest(b *testing.B, sc *scene.Scene, guests int) *loadTest {
	sc.Mode = scene.Rollback
	bed, err := testbed.New(sc, sector.Config{}, 1)
	if err != nil {
		b.Fatal(err)
	}
	m := &loadTest{Bed: bed, b: b, bodies: make([][]physics.BodyID, guests)}
	var before time.Duration
	bed.Stopwatch = threadTime
	bed.OnTick = func() {
		m.worst = max(m.worst, bed.Work-before)
		before = bed.Work
		if m.worst > time.Second {
			b.Fatalf("a tick took %v", m.worst)
		}
	}
	for range guests {
		if _, err := bed.Add(client.Config{Light: true}, nearby); err != nil {
			b.Fatal(err)
		}
	}
	m.run(time.Second)
	return m
}

func (m *loadTest) run(span time.Duration) {
	if err := m.Run(span); err != nil {
		m.b.Fatal(err)
	}
}

// ask has each guest make some requests at once. They are numbered through all the guests.
func (m *loadTest) ask(each int, request func(n int, own physics.BodyID) manager.Request) {
	for guest, node := range m.Nodes {
		for i := range each {
			var own physics.BodyID
			if i < len(m.bodies[guest]) {
				own = m.bodies[guest][i]
			}
			r := request(i*len(m.Nodes)+guest, own)
			node.OnEvent = func(e client.Event) {
				answer, ok := e.Value.(manager.Answer)
				if ok && !answer.Granted {
					m.refused++
				} else if ok && r.Action == manager.Spawn {
					m.bodies[guest] = append(m.bodies[guest], answer.Body)
				}
			}
			if _, err := node.Ask(r); err != nil {
				m.b.Fatal(err)
			}
		}
		node.Frame()
		if each > 1 && guest%8 == 7 {
			m.run(20 * ms) // a tick takes 128 requests
		}
	}
	m.run(2 * time.Second)
}

// spawn has each guest make 16 bodies, in layers of a square of some side, at some spacing.
func (m *loadTest) spawn(r manager.Request, side int, spacing vec.Vec3) {
	m.ask(16, func(n int, _ physics.BodyID) manager.Request {
		placed := r
		placed.Action = manager.Spawn
		placed.Position = r.Position.Add(vec.XYZ(float32(n%side), float32(n/side/side), float32(n/side%side)).Mul(spacing))
		return placed
	})
}

func (m *loadTest) set(property, value string) {
	m.ask(16, func(_ int, own physics.BodyID) manager.Request {
		return set(fmt.Sprintf("bodies/#%d/%s", own, property), value)
	})
}

// gravel lays cylinders side by side on the floor, in layers of a square.
func (m *loadTest) gravel(side float32, across int) {
	size := vec.XYZ(side, side, side)
	m.spawn(manager.Request{Shape: "cylinder", Size: size, Position: vec.XYZ(0, side/2, 30)}, across, size.Scale(1.05))
}

// hammer throws one of the scene's bodies.
func (m *loadTest) hammer(name, from, velocity string) {
	for _, r := range []manager.Request{set("bodies/"+name+"/position", from), set("bodies/"+name+"/velocity", velocity)} {
		if _, err := m.Nodes[0].Ask(r); err != nil {
			m.b.Fatal(err)
		}
	}
	m.Nodes[0].Frame()
}

func (m *loadTest) copyOf(name string, at vec.Vec3) manager.Request {
	body, _ := m.Sector.Match().World().Find(name)
	return manager.Request{Body: body, Position: at}
}

// openLevel lets its 64 guests do nearly anything. Its floor is a fine mesh, and it has a pit and some costly bodies to copy.
func openLevel() *scene.Scene {
	s := &scene.Scene{Name: "open", Game: "walk"}
	s.Access.Rules = []manager.Rule{{Allow: []manager.Action{
		manager.Spawn, manager.Edit, manager.SetState, manager.Teleport, manager.Fly, manager.Grab, manager.Impulse,
	}}}
	s.Add(physics.BodyDef{Motion: physics.Static, Shape: shape.Box(vec.XYZ(400, 2, 400)), Position: vec.XYZ(0, -1, 0)})
	for _, at := range []vec.Vec3{{X: 8}, {X: -8}, {Z: 8}, {Z: -8}} {
		s.Add(physics.BodyDef{Motion: physics.Static, Shape: shape.Box(vec.XYZ(8, 40, 8)), Position: at.Add(vec.XYZ(-50, 20, 0))})
	}
	var rods []shape.Part
	for i := range 512 {
		rods = append(rods, shape.Part{Shape: shape.Cylinder(0.1, 0.1), Position: vec.XYZ(float32(i%8), float32(i/64), float32(i/8%8)).Scale(0.2)})
	}
	var points []vec.Vec3
	for i := range 256 {
		y := 1 - (float64(i)+0.5)/128
		sin, cos := math.Sincos(float64(i) * 2.39996)
		points = append(points, vec.XYZ(float32(sin*math.Sqrt(1-y*y)), float32(y), float32(cos*math.Sqrt(1-y*y))).Scale(0.5))
	}
	for i, form := range []*shape.Shape{shape.Compound(rods...), shape.Compound(rods[:16]...), shape.Hull(points)} {
		s.Add(physics.BodyDef{Name: []string{"lattice", "bundle", "rock"}[i], Shape: form, Position: vec.XYZ(60, 0.5, float32(10*i))})
	}
	return s
}

// BenchmarkPileUp gives the CPU time of the server's worst tick, with its sending, while guests pile up work.
func BenchmarkPileUp(b *testing.B) {
	var (
		sea, quay, pit = vec.XYZ(-20, 1, -20), vec.XYZ(0, 1, 20), vec.XYZ(-53, 1, -3)
		air            = vec.XYZ(0, 1, 30)
		drum           = manager.Request{Shape: "cylinder", Position: air}
		loose          = vec.XYZ(1.2, 1.2, 1.2)
		rafts          = vec.XYZ(3.1, 3, 3.7)
	)
	gather := func(m *loadTest) {
		m.ask(16, func(_ int, own physics.BodyID) manager.Request {
			return manager.Request{Action: manager.Teleport, Body: own, Position: vec.XYZ(30, 1, 0)}
		})
	}
	for _, c := range []struct {
		name, scene string
		guests      int
		play        func(m *loadTest)
	}{
		{"idle", "harbour", 16, func(*loadTest) {}},
		{"4 guests' rafts in one place", "harbour", 4, func(m *loadTest) { m.spawn(m.copyOf("raft", sea), 1, vec.Vec3{}) }},
		{"rafts in one place", "harbour", 16, func(m *loadTest) { m.spawn(m.copyOf("raft", sea), 1, vec.Vec3{}) }},
		{"heap of rafts", "harbour", 16, func(m *loadTest) { m.spawn(m.copyOf("raft", quay), 2, rafts) }},
		{"heap of cars", "harbour", 16, func(m *loadTest) { m.spawn(m.copyOf("car0", quay), 2, vec.XYZ(2, 1.5, 4.2)) }},
		{"rafts under high gravity", "harbour", 16, func(m *loadTest) {
			m.spawn(m.copyOf("raft", quay), 2, rafts)
			m.set("gravity_scale", "1000")
		}},
		{"light rafts under heavy ones", "harbour", 16, func(m *loadTest) {
			m.spawn(m.copyOf("raft", quay), 2, rafts)
			m.ask(16, func(n int, own physics.BodyID) manager.Request {
				return set(fmt.Sprintf("bodies/#%d/mass", own), []string{"1e-6", "5000"}[n/200])
			})
		}},
		{"rafts squeezed by grabs", "harbour", 16, func(m *loadTest) {
			m.spawn(m.copyOf("raft", quay), 4, rafts)
			m.ask(1, func(_ int, own physics.BodyID) manager.Request {
				return manager.Request{Action: manager.Grab, Body: own}
			})
			m.ask(1, func(int, physics.BodyID) manager.Request {
				return manager.Request{Action: manager.Drag, Position: quay}
			})
		}},
		{"drums in the curtain", "harbour", 16, func(m *loadTest) {
			m.spawn(manager.Request{Shape: "cylinder", Size: vec.XYZ(0.3, 0.3, 0.3), Position: vec.XYZ(-1.2, 0.2, 6.3)}, 6, vec.XYZ(0.31, 0.31, 0.31))
		}},
		{"drums in one place", "playground", 16, func(m *loadTest) {
			m.spawn(manager.Request{Shape: "cylinder", Position: vec.XYZ(0, 4, 16)}, 1, vec.Vec3{})
		}},
		{"heap of drums", "playground", 16, func(m *loadTest) { m.spawn(manager.Request{Shape: "cylinder", Position: vec.XYZ(0, 4, 0)}, 4, loose) }},
		{"one spawn point", "open", 64, func(*loadTest) {}},
		{"one spawn point", "drummers", 64, func(*loadTest) {}},
		{"specks", "open", 64, func(m *loadTest) {
			m.spawn(manager.Request{Shape: "cylinder", Size: vec.XYZ(1, 1, 1).Scale(0.002), Mass: 1, Position: air}, 10, loose.Scale(0.002))
		}},
		{"pebbles", "open", 64, func(m *loadTest) {
			m.spawn(manager.Request{Shape: "cylinder", Size: vec.XYZ(1, 1, 1).Scale(0.05), Position: air}, 10, loose.Scale(0.05))
		}},
		{"gravel under a hammer", "open", 64, func(m *loadTest) {
			m.gravel(0.05, 32)
			m.hammer("bundle", "[-3, 0.1, 30.8]", "[300, 0, 0]")
		}},
		{"gravel under a wide hammer", "open", 64, func(m *loadTest) {
			m.gravel(0.05, 32)
			m.hammer("lattice", "[0.1, 3, 30.1]", "[100, -900, 0]")
		}},
		{"cobbles under a wide hammer", "open", 64, func(m *loadTest) {
			m.gravel(0.25, 10)
			m.hammer("lattice", "[0.4, 6, 30.4]", "[100, -900, 0]")
		}},
		{"static cobbles under a spinning hammer", "open", 64, func(m *loadTest) {
			m.gravel(0.25, 10)
			m.set("motion", `"static"`)
			if _, err := m.Nodes[0].Ask(set("bodies/lattice/angular_velocity", "[90, 120, 60]")); err != nil {
				m.b.Fatal(err)
			}
			m.hammer("lattice", "[0.4, 6, 30.4]", "[100, -900, 0]")
		}},
		{"gravel shot apart", "open", 64, func(m *loadTest) {
			m.gravel(0.05, 32)
			m.ask(2, func(n int, own physics.BodyID) manager.Request {
				return manager.Request{Action: manager.Impulse, Body: own, Vector: vec.XYZ(float32(n%3-1), -0.1, float32(n%5-2)).Scale(2)}
			})
		}},
		{"poles", "open", 64, func(m *loadTest) {
			m.spawn(manager.Request{Shape: "cylinder", Size: vec.XYZ(0.05, 4, 0.05), Position: pit.Add(vec.XYZ(2, 2, 2))}, 32, loose.Scale(0.05))
		}},
		{"discs", "open", 64, func(m *loadTest) {
			m.spawn(manager.Request{Shape: "cylinder", Size: vec.XYZ(4, 0.05, 4), Position: pit.Add(vec.XYZ(3, 0, 3))}, 1, loose.Scale(0.05))
		}},
		{"drums in a pit", "open", 64, func(m *loadTest) { m.spawn(manager.Request{Shape: "cylinder", Position: pit}, 6, loose) }},
		{"rocks in a pit", "open", 64, func(m *loadTest) { m.spawn(m.copyOf("rock", pit), 6, loose) }},
		{"bundles in a pit", "open", 64, func(m *loadTest) { m.spawn(m.copyOf("bundle", pit), 3, vec.XYZ(1.7, 0.3, 0.5)) }},
		{"lattices in a pit", "open", 64, func(m *loadTest) { m.spawn(m.copyOf("lattice", pit), 3, vec.XYZ(1.7, 1.7, 1.7)) }},
		{"teleports", "open", 64, func(m *loadTest) {
			m.spawn(drum, 32, loose)
			gather(m)
		}},
		{"sensors made solid", "open", 64, func(m *loadTest) {
			m.spawn(drum, 32, loose)
			m.set("sensor", "true")
			m.set("gravity_scale", "0")
			gather(m)
			m.set("sensor", "false")
		}},
		{"kinematic bodies made dynamic", "open", 64, func(m *loadTest) {
			m.spawn(drum, 32, loose)
			m.set("motion", `"kinematic"`)
			gather(m)
			m.set("motion", `"dynamic"`)
		}},
		{"flights", "open", 64, func(m *loadTest) {
			m.spawn(drum, 32, loose)
			m.ask(1, func(_ int, own physics.BodyID) manager.Request {
				return manager.Request{Action: manager.Fly, Body: own}
			})
			m.ask(1, func(_ int, own physics.BodyID) manager.Request {
				return manager.Request{Action: manager.Fly, Body: own, Vector: vec.XYZ(30, 1, 0).Sub(m.position(own)).Scale(0.5)}
			})
			m.ask(1, func(_ int, own physics.BodyID) manager.Request {
				return manager.Request{Action: manager.Release, Body: own}
			})
		}},
	} {
		b.Run(c.scene+"/"+c.name, func(b *testing.B) {
			runtime.LockOSThread()
			defer runtime.UnlockOSThread()
			for b.Loop() {
				sc := openLevel()
				if c.scene == "drummers" {
					sc.Play.Body, sc.Play.Control = &physics.BodyDef{Shape: shape.Cylinder(0.4, 0.9)}, "forces"
				} else if c.scene != sc.Name {
					sc, _ = scene.Lookup(c.scene)
				}
				m := newLoadTest(b, sc, c.guests)
				c.play(m)
				m.run(2 * time.Second)
				bodies, _ := m.Sector.Match().World().Count()
				b.ReportMetric(m.worst.Seconds()*1000, "worst-ms")
				b.ReportMetric(m.Work.Seconds()/m.Now.Seconds(), "cores")
				b.ReportMetric(float64(m.refused), "refused")
				b.ReportMetric(float64(bodies), "bodies")
				b.ReportMetric(float64(m.Server.Stats().CostlySpawns), "stopped")
			}
		})
	}
}

func (m *loadTest) position(body physics.BodyID) vec.Vec3 {
	pose, _ := m.Sector.Match().World().Pose(body)
	return pose.Position
}
