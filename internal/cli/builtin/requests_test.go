package builtin

import (
	"encoding/json"
	"testing"

	"github.com/entrain/entrain/internal/match"
	"github.com/entrain/entrain/manager"
	"github.com/entrain/entrain/physics"
)

// managedRun is the golden run in which players make requests.
const managedRun = "playground+requests"

// goldenRequests are made one every five ticks, on the body that is named "subject" or else on the player's ball.
// The run's keyframe falls while the grab and the flight go on.
var goldenRequests = []struct {
	player uint16
	json   string
}{
	{1, `{"action": "spawn", "name": "subject", "shape": "cylinder", "size": [0.7, 1.1, 0.7], "position": [0.3, 2, 16]}`},
	{2, `{"action": "edit", "path": "mass", "value": 17.3}`},
	{2, `{"action": "impulse", "vector": [3.1, 40, -9], "at": [0.2, 0.1, 0]}`},
	{1, `{"action": "force", "vector": [500, 0, 0.7]}`},
	{1, `{"action": "add-force", "name": "jet", "vector": [0, 90, 3], "local": true, "seconds": 0.9}`},
	{2, `{"action": "configure", "path": "gravity", "value": [0.1, -7.7, 0]}`},
	{2, `{"action": "teleport", "position": [1, 1.5, 14], "rotation": [0.1, 0.2, 0.3, 0.9]}`},
	{2, `{"action": "grant", "player": 2, "name": "player1", "scheme": "roll"}`},
	{2, `{"action": "grab", "at": [0.1, 0.4, 0]}`},
	{2, `{"action": "drag", "position": [0, 0.6, 9]}`},
	{1, `{"action": "fly", "vector": [0, 1, -11]}`},
	{2, `{"action": "drag", "position": [-2, 3, 8]}`},
	{2, `{"action": "spawn", "position": [4, 5, 6]}`},
	{2, `{"action": "set-state", "path": "angular_velocity", "value": [1, 9, 2]}`},
	{2, `{"action": "release", "vector": [3, 4, -15]}`},
	{2, `{"action": "revoke"}`},
}

// requestEntries returns the request that is due, if any is.
func requestEntries(t testing.TB, m *match.Match) []match.Entry {
	i := int(m.Tick())/5 - 1
	if m.Tick()%5 != 0 || i < 0 || i >= len(goldenRequests) {
		return nil
	}
	command := match.Command{Player: goldenRequests[i].player, Limit: 2000}
	if err := json.Unmarshal([]byte(goldenRequests[i].json), &command.Request); err != nil {
		t.Fatal(err)
	}
	command.Request.Body, _ = m.World().Find("subject")
	if command.Request.Action == manager.Fly {
		command.Request.Body = m.Controllers()[0].Body
	}
	entry := must(command.Entry())(t)
	entry.Tick = m.Tick()
	return []match.Entry{entry}
}

// A command comes from the network or from a file. A refused one must leave no trace, and
// a granted one must leave a match that survives its keyframe.
func FuzzCommands(f *testing.F) {
	for _, r := range goldenRequests {
		f.Add(`{"limit": 1e15, "do": ` + r.json[:len(r.json)-1] + `, "body": "2"}}`)
	}
	f.Add(`{"limit": 1, "guest_limit": 1, "console": 7, "lifetime": "kept", "share_name": true, "do": {"action": "spawn", "name": "a"}}`)
	s := leap()
	s.Game, s.Bodies[1].Motion = playgroundGame.Name(), physics.Dynamic
	stage := must(match.OpenStage(s))(f)
	joins := []match.Entry{{Kind: match.Join, Player: 1}, {Kind: match.Join, Player: 2}}
	f.Fuzz(func(t *testing.T, command string) {
		m, without := must(match.Start(stage))(t), must(match.Start(stage))(t)
		_ = m.Step(append(joins[:2:2], match.Entry{Kind: match.Request, Player: 1, Data: command}))
		_ = without.Step(joins)
		result := m.CommandResults()[0]
		if result.Err != nil && m.Hash() != without.Hash() {
			t.Fatalf("refused with %q, it changed the hash", result.Err)
		}
		if loaded := must(match.Load(stage, m.Keyframe()))(t); loaded.Hash() != m.Hash() {
			t.Fatal("the match differs from its keyframe")
		}
	})
}
