package requests

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/entrain/entrain/internal/match"
	"github.com/entrain/entrain/internal/match/property"
	"github.com/entrain/entrain/manager"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/vec"
)

// Where a sector limits interest, no answer reveals a body outside the client's area of interest.

var errPlaceHidden = errors.New("the place is out of your sight")

// isHidden reports whether a body is outside the client's area of interest.
func (c *Client) isHidden(id physics.BodyID) bool {
	if id == 0 {
		return false
	}
	interest := c.conn.Interest()
	return interest != nil && !interest.HasBody(id)
}

// MayViewAnywhere reports whether the client, as a spectator, may choose any viewpoint.
func (c *Client) MayViewAnywhere() bool { return c.readsEverything() && c.CheckCredentials() == nil }

// readsEverything reports whether the scene's own rules let the client read every body.
func (c *Client) readsEverything() bool {
	if c.isSuperuser() {
		return true
	}
	allowed := false
	for _, rule := range c.manager.access.Rules[baseReadRule+1:] {
		if !c.isSubjectTo(rule) {
			continue
		}
		if slices.Contains(rule.Deny, manager.Read) {
			return false
		}
		everyBody := rule.Bodies == "" && rule.Kinds == nil && rule.Names == nil
		allowed = allowed || everyBody && slices.Contains(rule.Allow, manager.Read)
	}
	return allowed
}

// knows reports whether a body is in the client's interest, or is one that it has spawned, holds, was granted or may read.
func (c *Client) knows(id physics.BodyID) bool {
	if !c.isHidden(id) {
		return true
	}
	m := c.manager.match()
	read := c.newCommand(manager.Request{Action: manager.Read, Body: id})
	holds := read.Player != 0 && m.Holder(id) == read.Player
	return holds || m.InScope(read, id, manager.Own) || m.InScope(read, id, manager.Granted) || c.authorize(read) == nil
}

// knownBodies is the world as a client's requests can name it: a body that the client does not know of does not exist.
type knownBodies struct{ client *Client }

func (k knownBodies) Pose(id physics.BodyID) (vec.Pose, bool) {
	pose, exists := k.client.manager.world().Pose(id)
	if !exists || !k.client.knows(id) {
		return vec.Pose{}, false
	}
	return pose, true
}

func (k knownBodies) Find(name string) (physics.BodyID, bool) {
	m := k.client.manager.match()
	id, found := m.World().Find(name)
	if !found || k.client.knows(id) {
		return id, found
	}
	return m.FindSpawned(name, k.client.knows) // a spawn may share its name with a hidden body
}

// locate finds the body and the property of a path. A hidden body gives the same error as a missing one.
func (c *Client) locate(path string) (physics.BodyID, string, error) {
	body, name, err := property.Locate(knownBodies{c}, path)
	if errors.Is(err, property.ErrNoBody) && c.conn.Interest() != nil && !c.readsEverything() {
		err = fmt.Errorf("%w in your sight", err)
	}
	return body, name, err
}

// onlyHiddenBodiesHave reports whether a name is taken, but by no body that the client knows of.
func (c *Client) onlyHiddenBodiesHave(name string) bool {
	_, taken := c.manager.world().Find(name)
	_, known := knownBodies{c}.Find(name)
	return taken && !known
}

// checkPlace refuses to put a body outside the client's interest, since the answer would reveal
// whether the place is occupied. A body that the client controls is exempt: its interest moves with it.
func (c *Client) checkPlace(cmd *match.Command) error {
	m, r := c.manager.match(), &cmd.Request
	position := r.Position
	switch {
	case r.Action == manager.Spawn:
	case r.Action == manager.Teleport && !m.InScope(cmd, r.Body, manager.Controlled):
	case r.Action == manager.SetState && r.Path == "position" && !m.InScope(cmd, r.Body, manager.Controlled):
		value, err := property.Decode[property.Vector](r.Value)
		if err != nil {
			return nil //nolint:nilerr // the match says what is wrong with a value
		}
		position = vec.Vec3(value)
	default:
		return nil
	}
	interest := c.conn.Interest()
	if interest == nil || interest.HasSphere(position, boundingRadius(m.World(), r)) || c.readsEverything() {
		return nil
	}
	return errPlaceHidden
}

// boundingRadius bounds the body that a request places, whatever its rotation.
func boundingRadius(w *physics.World, r *manager.Request) float32 {
	if body, exists := w.Body(r.Body); exists {
		low, high := body.Shape.Bounds()
		return high.Max(low.Neg()).Len()
	}
	size := cmp.Or(r.Size, vec.XYZ(1, 1, 1))
	if r.Shape != "" && r.Shape != "box" { // a round shape takes its diameter from X
		size = size.Max(vec.XYZ(size.X, size.X, size.X))
	}
	return size.Len() / 2
}

// nameObstacle adds to a [match.OccupiedError] the body that is in the way, if it still exists and the client may read it.
func (req *request) nameObstacle(err error) error {
	occupied, ok := errors.AsType[*match.OccupiedError](err)
	c := req.client()
	if !ok || c == nil {
		return err
	}
	body, exists := c.manager.world().Body(occupied.Obstacle)
	switch {
	case !exists || c.authorizeRead(body.ID, "") != nil:
		return err
	case body.Name != "":
		return fmt.Errorf("%w by %.64q (body %d)", err, body.Name, body.ID)
	case body.Kind != "":
		return fmt.Errorf("%w by body %d, of the kind %.64q", err, body.ID, body.Kind)
	}
	return fmt.Errorf("%w by body %d", err, body.ID)
}
