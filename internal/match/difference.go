package match

import (
	"fmt"
	"slices"
	"strings"

	"github.com/entrain/entrain/internal/worldsync"
	"github.com/entrain/entrain/physics"
)

// Difference is one value in which two matches differ. It is for diagnosing a desync.
type Difference struct{ What, A, B string }

// Differences lists what tells two matches of one game apart, the likeliest
// cause first: the game's state, the players, then the world. It may step both worlds.
func Differences(a, b *Match) []Difference {
	var d differences
	d.compareState(a, b)
	d.comparePlayers(a, b)
	d.compareWorlds(a.world, b.world, "")
	if len(d) == 0 {
		// Pending forces, and the internal state of avatars and vehicles, show only after a step.
		a.world.Step()
		b.world.Step()
		d.compareWorlds(a.world, b.world, " one step later")
	}
	return d
}

type differences []Difference

// compare compares values as text, which tells apart any two floats and any two ids.
func (d *differences) compare(what string, a, b any) {
	if x, y := fmt.Sprint(a), fmt.Sprint(b); x != y {
		*d = append(*d, Difference{what, x, y})
	}
}

func (d *differences) compareState(a, b *Match) {
	for i, p := range a.stage.rules.parts {
		for _, key := range union(a.tables[i].keys, b.tables[i].keys) {
			x, y := string(a.Get(p, key)), string(b.Get(p, key))
			if x == y {
				continue
			}
			var whose string
			switch p.Role {
			case PerPlayer:
				whose = fmt.Sprint(" of player ", key)
			case PerBody:
				whose = " of " + bodyTitle(a.world, physics.BodyID(key))
			}
			xs, ys := p.Layout.Format(x), p.Layout.Format(y)
			for field, name := range p.Layout.Names() {
				if name != "" && !strings.HasPrefix(name, "[") {
					name = "." + name
				}
				d.compare("the state "+p.Name+name+whose, xs[field], ys[field])
			}
		}
	}
	d.compare("the count of random numbers drawn", a.randomCount, b.randomCount)
	d.compare("whether a restart is due", a.restartDue, b.restartDue)
}

func (d *differences) comparePlayers(a, b *Match) {
	d.compare("the players", fmt.Sprintf("%#v", a.players), fmt.Sprintf("%#v", b.players))
	d.compare("the owned bodies", a.owners, b.owners)
	var bodies []physics.BodyID
	for _, controller := range slices.Concat(a.controllers, b.controllers) {
		bodies = append(bodies, controller.Body)
	}
	for _, body := range union(bodies, nil) {
		d.compare("the control of "+bodyTitle(a.world, body), a.describeController(body), b.describeController(body))
	}
}

func (m *Match) describeController(body physics.BodyID) string {
	controller, ok := m.Controller(body)
	if !ok {
		return "nobody's"
	}
	scheme := m.stage.rules.parts[controller.Scheme]
	return fmt.Sprintf("player %d's by %s, with %v after %v", controller.Player, scheme.Name, scheme.Layout.Format(controller.Input), scheme.Layout.Format(controller.Previous))
}

func (d *differences) compareWorlds(a, b *physics.World, when string) {
	d.compare("gravity", *a.Settings().Gravity, *b.Settings().Gravity)
	x, y := worldsync.Of(a), worldsync.Of(b)
	var ids []uint64
	for _, entity := range y.AppendEntities(x.AppendEntities(nil, nil), nil) {
		ids = append(ids, entity.ID)
	}
	for _, id := range union(ids, nil) {
		kind, own := worldsync.Split(id)
		title := fmt.Sprint([...]string{"body", "joint", "soft body"}[kind], " ", own)
		if kind == worldsync.Body {
			title = bodyTitle(a, physics.BodyID(id))
		}
		d.compare("whether "+title+" exists"+when, x.Has(id), y.Has(id))
		if x.Has(id) != y.Has(id) {
			continue
		}
		title += when
		s, _ := x.State(id)
		t, _ := y.State(id)
		d.compare("the velocity of "+title, s.Velocity, t.Velocity)
		d.compare("the angular velocity of "+title, s.AngularVelocity, t.AngularVelocity)
		d.compare("the position of "+title, s.Pose.Position, t.Pose.Position)
		d.compare("the rotation of "+title, s.Pose.Rotation, t.Pose.Rotation)
		d.compare("the sleep of "+title, s.Asleep, t.Asleep)
		d.compare("the count of teleports of "+title, s.Teleports, t.Teleports)
		d.compare("the hash of the definition of "+title, x.DefinitionHash(id), y.DefinitionHash(id))
		ps, qs := x.AppendPoints(nil, id), y.AppendPoints(nil, id)
		for i := range min(len(ps), len(qs)) {
			if ps[i] != qs[i] {
				d.compare(fmt.Sprintf("point %d of %s", i, title), ps[i], qs[i])
				break
			}
		}
	}
}

func bodyTitle(w *physics.World, id physics.BodyID) string {
	if body, _ := w.Body(id); body.Name != "" {
		return fmt.Sprintf("body %d (%q)", id, body.Name)
	}
	return fmt.Sprint("body ", id)
}

func union[ID ~uint64](a, b []ID) []ID {
	all := slices.Concat(a, b)
	slices.Sort(all)
	return slices.Compact(all)
}

// Explain describes the first difference. WhereA and whereB say where each value was found.
func Explain(found []Difference, whereA, whereB string) string {
	if len(found) == 0 {
		return "no body and no state of the game differs, only what the solver or the sector remembers"
	}
	text := fmt.Sprintf("%s is %s %s, but %s %s", found[0].What, found[0].A, whereA, found[0].B, whereB)
	if len(found) > 1 {
		text += fmt.Sprintf(" (%d values differ in all)", len(found))
	}
	return text
}
