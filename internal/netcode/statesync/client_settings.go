package statesync

import (
	"time"

	"github.com/entrain/entrain/internal/netcode/delta"
	"github.com/entrain/entrain/internal/netcode/wire"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/vec"
)

// DefaultExtrapolation is the default limit on how far past its last update a body is extrapolated.
const DefaultExtrapolation = 300 * time.Millisecond

// ClientSettings are a client's own settings, which it may change at any time.
type ClientSettings struct {
	Style  Style
	Styles map[physics.BodyID]Style // exceptions
	// AimAtAvatar extrapolates to the tick of the client's inputs, not to the server's present.
	AimAtAvatar      bool
	MaxExtrapolation time.Duration

	Prediction wire.Prediction
	// PredictAbove turns prediction off, in authoritative mode, while the round trip is shorter.
	PredictAbove time.Duration
	// Tolerance is the error, in metres, below which a simulated body is not corrected.
	Tolerance float32
	// DrawPresent draws all that the client holds at the predicted present, and not just what is near.
	DrawPresent bool
	// Blend is how long a correction takes to fade from the picture, up to [wire.MaxBlend].
	Blend time.Duration
	// CanSimulate is false if the client lacks the sector's game or engine.
	CanSimulate bool
	// CanBeExact is true if it has the sector's engine, and no Style was asked for.
	CanBeExact bool

	// Viewpoint, if HasViewpoint, is the centre of a spectator's interest.
	Viewpoint    vec.Vec3
	HasViewpoint bool
}

// detail returns what the server must send for these settings.
func (s *ClientSettings) detail() delta.Detail {
	detail := s.Style.detail()
	for _, style := range s.Styles {
		detail = max(detail, style.detail())
	}
	return detail
}

// Wanted returns the prediction to subscribe to.
func (s *ClientSettings) Wanted() wire.Prediction {
	switch {
	case s.Prediction == wire.PredictNearby && s.CanBeExact && len(s.Styles) == 0:
		return wire.PredictNearby
	case s.CanSimulate:
		return min(s.Prediction, wire.PredictOwn)
	}
	return wire.PredictNothing
}
