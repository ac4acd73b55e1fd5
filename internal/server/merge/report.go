package merge

import (
	"fmt"
	"strings"

	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/vec"
)

// maxListed limits the entities that a report's text names under one heading.
const maxListed = 12

// Report says what a merge did.
type Report struct {
	Added, Removed, Changed []string
	// Overridden holds what play had changed too, and where the scene has won.
	Overridden []string
	// Moved holds the bodies that were taken out of new geometry.
	Moved []string

	// Discarded counts what the merge has removed, overridden or left with no ground.
	Discarded int
}

func (r *Report) String() string {
	var parts []string
	headings := [...]string{"added", "removed", "changed", "overrode", "moved clear"}
	for i, list := range [...][]string{r.Added, r.Removed, r.Changed, r.Overridden, r.Moved} {
		if len(list) == 0 {
			continue
		}
		text := headings[i] + " " + strings.Join(list[:min(len(list), maxListed)], ", ")
		if len(list) > maxListed {
			text += fmt.Sprintf(" and %d more", len(list)-maxListed)
		}
		parts = append(parts, text)
	}
	if len(parts) == 0 {
		return "changed only ids and models"
	}
	return strings.Join(parts, "; ")
}

func (r *Report) remove(title string) {
	r.Removed = append(r.Removed, title)
	r.Discarded++
}

func (r *Report) override(what string) {
	r.Overridden = append(r.Overridden, what)
	r.Discarded++
}

func (r *Report) note(title string, c changes) {
	if len(c.edited) > 0 {
		r.Changed = append(r.Changed, title+" ("+strings.Join(c.edited, ", ")+")")
	}
	if len(c.overridden) > 0 {
		r.override("the " + strings.Join(c.overridden, " and ") + " of " + title)
	}
}

func (r *Report) compare(what string, old, edited any) {
	if !same(old, edited) {
		r.Changed = append(r.Changed, what)
	}
}

func title(sort, name, otherwise string) string {
	if name == "" {
		return sort + " " + otherwise
	}
	return sort + " '" + name + "'"
}

// at names an entity by its position, since ids change in a merge.
func at(p vec.Vec3) string { return fmt.Sprintf("at [%.4g %.4g %.4g]", p.X, p.Y, p.Z) }

func bodyTitle(w *physics.World, id physics.BodyID) string {
	body, _ := w.Body(id)
	return title("body", body.Name, at(body.Position))
}

func jointTitle(w *physics.World, id physics.JointID) string {
	joint, _ := w.Joint(id)
	return title("joint", joint.Name, at(joint.FrameA.Position))
}

func softTitle(w *physics.World, id physics.SoftID) string {
	def, _ := editorOf(w).SoftDef(id)
	return title(def.Form.String(), def.Name, at(def.Origin))
}
