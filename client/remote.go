package client

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/entrain/entrain/engine"
	"github.com/entrain/entrain/internal/limits"
	"github.com/entrain/entrain/internal/netcode/statesync"
	"github.com/entrain/entrain/internal/netcode/wire"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/vec"
)

// Remote is a way to show a body that the client does not predict.
type Remote uint8

// The ways. Jointed and soft bodies are interpolated, whatever the default.
const (
	Snap        Remote = iota + 1 // at its latest state
	Linear                        // extrapolated at its velocity
	Quadratic                     // extrapolated at its velocity and acceleration
	Interpolate                   // on a curve between updates, a little in the past
	Simulate                      // by the client's own physics, corrected past the tolerance
)

var remoteNames = []string{"default", "snap", "linear", "quadratic", "interpolate", "simulate"}

func (r Remote) String() string { return nameOf(remoteNames, r) }

// UnmarshalText reads a name that String gives.
func (r *Remote) UnmarshalText(text []byte) error { return parseName(remoteNames, text, r) }

// Prediction says which bodies a client runs ahead of the server.
type Prediction uint8

// The levels of prediction. In relay mode a client owns its bodies, unless it
// predicts nothing; then the server simulates them.
const (
	PredictTouched Prediction = iota + 1 // the same as PredictNearby
	PredictNothing
	PredictAvatar // only those that the player controls
	// PredictNearby simulates the islands in the client's interest with the server's bits. It needs authoritative mode, the native
	// engine and no Remote setting, and is otherwise PredictAvatar.
	PredictNearby
)

var predictionNames = []string{"default", "touched", "off", "avatar", "nearby"}

func (p Prediction) String() string { return nameOf(predictionNames, p) }

// UnmarshalText reads a name that String gives.
func (p *Prediction) UnmarshalText(text []byte) error { return parseName(predictionNames, text, p) }

func (p Prediction) onWire() wire.Prediction {
	return [...]wire.Prediction{
		PredictNearby: wire.PredictNearby, PredictTouched: wire.PredictNearby, PredictAvatar: wire.PredictOwn, PredictNothing: wire.PredictNothing,
	}[p]
}

// Draw says when a client with [PredictNearby] draws the bodies that its player could not reach within a round trip. It draws
// the rest, and those that the player controls or owns, at the predicted present. A spectator draws all in the past.
type Draw uint8

// The choices.
const (
	DrawPast    Draw = iota + 1 // at the server's last word, where they are late but never wrong
	DrawPresent                 // at the predicted present, where they are corrected when another player acts
)

var drawNames = []string{"default", "past", "present"}

func (d Draw) String() string { return nameOf(drawNames, d) }

// UnmarshalText reads a name that String gives.
func (d *Draw) UnmarshalText(text []byte) error { return parseName(drawNames, text, d) }

func nameOf[N ~uint8](names []string, n N) string {
	if int(n) >= len(names) {
		return fmt.Sprintf("unknown (%d)", uint8(n))
	}
	return names[n]
}

func parseName[N ~uint8](names []string, text []byte, n *N) error {
	i := slices.Index(names, string(text))
	if i < 0 {
		return fmt.Errorf("%q is not one of %s", text, strings.Join(names, ", "))
	}
	*n = N(i)
	return nil
}

// applySettings takes the client's own settings, and the sector's where it has none.
func (c *Client) applySettings() {
	offer := cmp.Or(c.offer, &wire.Offer{})
	c.settings.Style = cmp.Or(statesync.Style(c.config.Remote), statesync.Style(offer.Remote), statesync.Interpolate)
	hasNeighbourhoods := offer.Mode == wire.Authoritative && offer.Engine == engine.Native
	c.settings.CanBeExact = hasNeighbourhoods && c.hasEngine && c.config.Remote == 0 && offer.Remote == 0
	c.settings.DrawPresent = c.config.Draw == DrawPresent || c.config.Draw == 0 && offer.DrawPresent
	c.settings.Prediction = offer.Prediction
	if c.config.Prediction != 0 {
		c.settings.Prediction = c.config.Prediction.onWire()
	}
}

// SetRemote changes how other bodies are shown. Zero returns to the sector's setting.
func (c *Client) SetRemote(remote Remote) error {
	err := (&Config{Remote: remote}).check()
	if err == nil {
		c.config.Remote = remote
		c.applySettings()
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

// SetPrediction changes which bodies the client runs ahead of the server. Zero returns to the sector's setting.
func (c *Client) SetPrediction(prediction Prediction) error {
	err := (&Config{Prediction: prediction}).check()
	if err == nil {
		c.config.Prediction = prediction
		c.applySettings()
	}
	return err
}

// SetDraw changes when bodies that are out of the player's reach are drawn. Zero returns to the sector's setting.
func (c *Client) SetDraw(draw Draw) error {
	err := (&Config{Draw: draw}).check()
	if err == nil {
		c.config.Draw = draw
		c.applySettings()
	}
	return err
}

// SetViewpoint moves a spectator's region of interest. If the sector limits interest, it goes to the
// nearest spawn point, unless a rule lets the spectator read every body.
func (c *Client) SetViewpoint(at vec.Vec3) error {
	if !(at.Len() <= limits.MaxCoordinate) {
		return fmt.Errorf("cannot look at %v: it is outside the world", at)
	}
	c.settings.HasViewpoint = true
	c.settings.Viewpoint = at
	return nil
}

// Simulates reports whether the client's own physics moves a body: any in
// rollback mode, and otherwise one that it predicts, owns or shows by [Simulate].
func (c *Client) Simulates(body physics.BodyID) bool {
	remote := c.render.remote
	return c.match != nil && (remote == nil || remote.StyleOf(body) == statesync.Simulate)
}

// Exact reports whether the client computes a body's motion with the server's bits: any in rollback
// mode, and in authoritative mode one in its exact neighbourhood.
func (c *Client) Exact(body physics.BodyID) bool {
	remote := c.render.remote
	return c.match != nil && (remote == nil || remote.Holds(uint64(body)))
}

// Reported returns a body's pose as the server last sent it. A sector in rollback mode sends none.
func (c *Client) Reported(body physics.BodyID) (vec.Pose, bool) {
	if c.render.remote == nil {
		return vec.Pose{}, false
	}
	return c.render.remote.Reported(body)
}
