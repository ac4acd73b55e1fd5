package scene

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/entrain/entrain/internal/limits"
	"github.com/entrain/entrain/vec"
)

// Mode is how a sector keeps its nodes in step.
type Mode string

// The modes.
const (
	// Rollback sends only inputs, and every client simulates the whole world.
	Rollback Mode = "rollback"
	// Authoritative sends state, and each client predicts its own avatar.
	Authoritative Mode = "authoritative"
	// Relay sends state, and trusts each client about its own avatar.
	Relay Mode = "relay"
)

// The profiles are presets for the modes that send state.
const (
	// GameProfile is 60 updates a second, with corrections faded in 100 ms.
	GameProfile = "game"
	// CasualProfile is 10 updates a second, with corrections faded in 300 ms.
	CasualProfile = "casual"
)

// Updates holds the settings of the modes that send state. Rollback mode ignores them.
type Updates struct {
	Profile string // "": GameProfile
	Rate    int    // updates a second; 0: the profile's. The tick rate caps it
	// InterestRadius is how far from its bodies a client is sent others, in metres; 0: no limit.
	// Spectators and consoles have it about a spawn point, unless a rule lets them read every body.
	InterestRadius float32
	// BytesPerSecond is each client's budget for motion; 0: 64,000; negative: none.
	BytesPerSecond int
	// LagLimit is how far back game.Match.SeenBy reaches; 0: 500 ms.
	LagLimit time.Duration

	// The rest is for relay mode.

	// KeepAuthority stops loose bodies passing to the player who touches them.
	KeepAuthority bool
	// MaxSpeed, in m/s, and the box from Lowest to Highest limit what an owner may report. Zero: no limit.
	MaxSpeed        float32
	Lowest, Highest vec.Vec3
}

// What a sector accepts.
const (
	maxNameSize   = 64 // bytes
	maxPlayers    = limits.MaxPlayers
	maxSpectators = 1024
	maxLateWindow = 2 * time.Second
	maxInputDelay = 500 * time.Millisecond
	minUpdateRate = 2
	minBudget     = 2000 // bytes a second
	maxLagLimit   = 2 * time.Second
)

// CheckSettings says what would stop a sector from serving the scene, bodies aside.
func (s *Scene) CheckSettings() error {
	var err error
	switch {
	case s.Name == "" || len(s.Name) > maxNameSize:
		err = fmt.Errorf("a sector's name has 1 to %d bytes", maxNameSize)
	case !slices.Contains([]Mode{"", Rollback, Authoritative, Relay}, s.Mode):
		err = fmt.Errorf("the mode is %q; it can be %s, %s or %s", s.Mode, Rollback, Authoritative, Relay)
	case s.MaxPlayers < 0 || s.MaxPlayers > maxPlayers:
		err = fmt.Errorf("it allows %d players; the limit is %d", s.MaxPlayers, maxPlayers)
	case s.MaxSpectators > maxSpectators:
		err = fmt.Errorf("it allows %d spectators; the limit is %d", s.MaxSpectators, maxSpectators)
	case s.LateWindow < 0 || s.LateWindow > maxLateWindow:
		err = fmt.Errorf("the late window is %v; it can be up to %v", s.LateWindow, maxLateWindow)
	case s.InputDelay < 0 || s.InputDelay > maxInputDelay:
		err = fmt.Errorf("the input delay is %v; it can be up to %v", s.InputDelay, maxInputDelay)
	default:
		err = cmp.Or(s.checkEngine(), s.Updates.Check(), s.Clients.Check(), checkAccess(s.Access))
	}
	if err != nil {
		return fmt.Errorf("scene %q: %w", s.Name, err)
	}
	return nil
}

// Check names the first setting that is out of range.
func (u Updates) Check() error {
	switch {
	case !slices.Contains([]string{"", GameProfile, CasualProfile}, u.Profile):
		return fmt.Errorf("the profile is %q; it can be %s or %s", u.Profile, GameProfile, CasualProfile)
	case u.Rate != 0 && (u.Rate < minUpdateRate || u.Rate > limits.MaxTickRate):
		return fmt.Errorf("the update rate is %d; it can be from %d to %d", u.Rate, minUpdateRate, limits.MaxTickRate)
	case !(u.InterestRadius >= 0 && u.InterestRadius <= limits.MaxCoordinate):
		return fmt.Errorf("the interest radius is %v; it can be from 0 to %v", u.InterestRadius, limits.MaxCoordinate)
	case u.BytesPerSecond > 0 && u.BytesPerSecond < minBudget:
		return fmt.Errorf("the budget is %d bytes a second; it must be at least %d", u.BytesPerSecond, minBudget)
	case u.LagLimit < 0 || u.LagLimit > maxLagLimit:
		return fmt.Errorf("the lag limit is %v; it can be up to %v", u.LagLimit, maxLagLimit)
	case !(u.MaxSpeed >= 0 && u.MaxSpeed <= limits.MaxSpeed):
		return fmt.Errorf("the speed limit is %v; it can be from 0 to %v", u.MaxSpeed, limits.MaxSpeed)
	case !u.Lowest.Finite() || !u.Highest.Finite() || u.Lowest.Min(u.Highest) != u.Lowest:
		return errors.New("the bounds must be finite, with the lowest corner at or below the highest on each axis")
	}
	return nil
}
