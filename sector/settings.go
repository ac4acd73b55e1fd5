package sector

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/entrain/entrain/game"
	"github.com/entrain/entrain/internal/match"
	"github.com/entrain/entrain/internal/netcode/clock"
	"github.com/entrain/entrain/internal/netcode/delta"
	"github.com/entrain/entrain/internal/netcode/rollback"
	"github.com/entrain/entrain/internal/netcode/statesync"
	"github.com/entrain/entrain/internal/netcode/wire"
	"github.com/entrain/entrain/internal/server/handoff"
	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/vec"
)

const (
	defaultLateWindow = 250 * time.Millisecond
	defaultCapacity   = 64    // for players, and for spectators
	defaultBudget     = 64000 // bytes a second
	defaultLagLimit   = 500 * time.Millisecond
	gameUpdateRate    = 60
	casualUpdateRate  = 10
	maxRegions        = 64
)

var modes = map[scene.Mode]wire.Mode{scene.Authoritative: wire.Authoritative, scene.Relay: wire.Relay}

func startSector(server *Server, now time.Duration, sc *scene.Scene) (*Sector, error) {
	stage, err := match.OpenStage(sc)
	if err != nil {
		return nil, err
	}
	match, err := match.Start(stage)
	if err != nil {
		return nil, err
	}
	s, err := newSector(server, sc, match)
	if err == nil {
		s.origin = now
	}
	return s, err
}

// newSector takes its world, game and engine from the match, and all else from the scene. It changes nothing in the server.
func newSector(server *Server, given *scene.Scene, m *match.Match) (s *Sector, err error) {
	sc, stage := new(*given), m.Stage()
	name, engine, _ := stage.Engine() // whoever made the match has found it
	sc.Engine = name
	if err := sc.CheckSettings(); err != nil {
		return nil, err
	}
	rules, tickRate := stage.Rules(), m.World().Settings().TickRate
	s = &Sector{
		server: server, startTick: m.Tick(), rosterLog: rosterLog{roster: &handoff.Roster{}}, art: sc.Art, rate: clock.Rate(tickRate),
		maxPlayers: cmp.Or(sc.MaxPlayers, defaultCapacity), maxSpectators: max(cmp.Or(sc.MaxSpectators, defaultCapacity), 0),
	}
	s.offer = wire.Offer{
		Sector: sc.Name, Scene: sc.Name, Game: rules.Name(), GameVersion: rules.Version(), Fingerprint: rules.Fingerprint(),
		Mode: modes[sc.ServedMode()], Casual: sc.Updates.Profile == scene.CasualProfile, TickRate: tickRate,
		LateWindow: wholeMillis(cmp.Or(sc.LateWindow, defaultLateWindow)), InputDelay: wholeMillis(sc.InputDelay),
	}
	s.offer.Engine, s.offer.EngineVersion = name, engine.Version
	s.scene, s.offer.SceneHash = stage.Encode()
	if len(s.scene) > wire.MaxSceneSize {
		return nil, fmt.Errorf("scene %q takes %d MiB to download, over the limit of %d", sc.Name, len(s.scene)>>20, wire.MaxSceneSize>>20)
	}
	if s.offer.Mode != wire.Rollback {
		s.offer.Outline = rules.Schema()
		s.source, err = statesync.NewServer(m, stateSettings(sc, tickRate))
		if err != nil {
			return nil, err
		}
		s.netcode = s.source
		s.openDesk(sc)
		return s, nil
	}
	for _, p := range rules.Parts() {
		if p.Role == match.ServerOnly {
			return nil, fmt.Errorf("scene %q: game %q has the server-only state %q, but in rollback mode every client holds all state",
				sc.Name, rules.Name(), p.Name)
		}
	}
	s.netcode = rollback.NewServer(m, rollback.NewTiming(tickRate, s.offer.LateWindow), server.config.FullRollback)
	s.openDesk(sc)
	return s, nil
}

// wholeMillis rounds up to what an offer can say.
func wholeMillis(d time.Duration) time.Duration {
	return (d + time.Millisecond - 1).Truncate(time.Millisecond)
}

func stateSettings(sc *scene.Scene, tickRate int) statesync.Settings {
	u, rate := sc.Updates, gameUpdateRate
	if u.Profile == scene.CasualProfile {
		rate = casualUpdateRate
	}
	return statesync.Settings{
		Relay: sc.Mode == scene.Relay, UpdateRate: min(cmp.Or(u.Rate, rate), tickRate),
		InterestRadius: u.InterestRadius, BytesPerSecond: max(cmp.Or(u.BytesPerSecond, defaultBudget), 0),
		LagLimit: cmp.Or(u.LagLimit, defaultLagLimit), PassAuthority: !u.KeepAuthority,
		MaxSpeed: u.MaxSpeed, Bounds: [2]vec.Vec3{u.Lowest, u.Highest},
	}
}

// SetUpdateRate changes how many times a second the sector sends state. The tick rate caps it.
func (s *Sector) SetUpdateRate(rate int) error {
	if s.source == nil {
		return s.sendsNoState()
	}
	if rate == 0 { // which Check would take for the default
		return errors.New("the update rate cannot be 0")
	}
	if err := (scene.Updates{Rate: rate}).Check(); err != nil {
		return err
	}
	s.source.UpdateRate = min(rate, s.offer.TickRate)
	return nil
}

// Region is a sphere in the world.
type Region struct {
	Center vec.Vec3
	Radius float32
}

// SetInterest has a player told of what lies in up to 64 regions, as well as of
// what is near their bodies. It matters only if the scene limits interest.
func (s *Sector) SetInterest(player game.PlayerID, regions ...Region) error {
	if s.source == nil {
		return s.sendsNoState()
	}
	if _, ok := s.Match().Player(player); !ok {
		return fmt.Errorf("sector %q has no player %d", s.Name(), player)
	}
	if len(regions) > maxRegions {
		return fmt.Errorf("there are %d regions; the limit is %d", len(regions), maxRegions)
	}
	spheres := make([]delta.Region, len(regions))
	for i, r := range regions {
		spheres[i] = delta.Region(r)
		if !r.Center.Finite() || !vec.Finite(r.Radius) || r.Radius < 0 {
			return fmt.Errorf("region %d is %v; it must be finite, with a radius that is not negative", i, r)
		}
	}
	s.source.SetRegions(uint16(player), spheres)
	return nil
}

func (s *Sector) sendsNoState() error {
	return fmt.Errorf("sector %q is in rollback mode, which sends every client all inputs and no state", s.Name())
}
