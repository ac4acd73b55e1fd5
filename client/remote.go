package client

import (
	"cmp"
	"fmt"

	"github.com/entrain/entrain/internal/limits"
	"github.com/entrain/entrain/internal/netcode/statesync"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/vec"
)

// SetRemote changes how other bodies are shown.
func (c *Client) SetRemote(remote Remote) error {
	err := (&Config{Remote: remote}).check()
	if err == nil {
		c.settings.Style = statesync.Style(cmp.Or(remote, Interpolate))
	}
	return err
}

// SetRemoteFor changes how one body is shown. Zero returns it to the default.
func (c *Client) SetRemoteFor(body physics.BodyID, remote Remote) error {
	if err := (&Config{Remote: remote}).check(); err != nil {
		return err
	}
	if c.settings.Styles == nil {
		c.settings.Styles = map[physics.BodyID]statesync.Style{}
	}
	c.settings.Styles[body] = statesync.Style(remote)
	if remote == 0 {
		delete(c.settings.Styles, body)
	}
	return nil
}

// SetPrediction changes which bodies the client runs ahead of the server.
func (c *Client) SetPrediction(prediction Prediction) error {
	err := (&Config{Prediction: prediction}).check()
	if err == nil {
		c.settings.Prediction = prediction.onWire()
	}
	return err
}

// SetViewpoint moves a spectator's region of interest. If the sector limits interest, it goes to the
// nearest spawn point, unless a rule lets the spectator read every body.
func (c *Client) SetViewpoint(at vec.Vec3) error {
	if !(at.Len() <= limits.MaxCoordinate) {
		return fmt.Errorf("cannot look at %v: it is outside the world", at)
	}
	c.settings.HasViewpoint, c.settings.Viewpoint = true, at
	return nil
}

// Simulates reports whether the client's own physics moves a body: any in
// rollback mode, and otherwise one that it predicts, owns or shows by [Simulate].
func (c *Client) Simulates(body physics.BodyID) bool {
	remote := c.render.remote
	return c.match != nil && (remote == nil || remote.StyleOf(body) == statesync.Simulate)
}

// Reported returns a body's pose as the server last sent it. A sector in rollback mode sends none.
func (c *Client) Reported(body physics.BodyID) (vec.Pose, bool) {
	if c.render.remote == nil {
		return vec.Pose{}, false
	}
	return c.render.remote.Reported(body)
}
