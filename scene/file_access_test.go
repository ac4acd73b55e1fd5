package scene

import (
	"reflect"
	"strings"
	"testing"

	"github.com/entrain/entrain/manager"
)

func TestAccessIsRead(t *testing.T) {
	got := parse(t, `game = "walk"
[access]
guests = false
enforce_physics = false
superusers = []
quota = { requests = 3, spawns = 4, size = 5, mass = 6, force = 7, impulse = 8, guest_spawns = 9 }
[[access.rule]]
roles = "builder"
allow = ["Spawn", "edit"]
bodies = "own"
temporary = true
[[access.rule]]
deny = "grab"
bodies = "any"
kinds = []
names = ["anvil"]
`).Access
	want := manager.Access{
		NoGuests: true, Unenforced: true, Superusers: []string{},
		Quota: manager.Quota{Requests: 3, Spawns: 4, Size: 5, Mass: 6, Force: 7, Impulse: 8, GuestSpawns: 9},
		Rules: []manager.Rule{
			{Roles: []string{"builder"}, Allow: []manager.Action{manager.Spawn, manager.Edit}, Bodies: manager.Own, Temporary: true},
			{Deny: []manager.Action{manager.Grab}, Kinds: []string{}, Names: []string{"anvil"}},
		},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v\nwant %+v", got, want)
	}
}

// A typo in a rule must never leave it wider than was meant.
func TestTyposInAccessAreRefused(t *testing.T) {
	for rule, want := range map[string]string{
		`allow = "grab"` + "\nrole = \"vip\"":    `"role"`,
		`allow = "grab"` + "\nbodies = \"mine\"": `"mine"`,
		"allow = \"grab\"\ntemporary = true":     "allows spawn",
		`deny = "teleprot"`:                      "teleport",
		`roles = "vip"`:                          "needs allow or deny",
	} {
		if _, err := Parse("a.toml", []byte("game = \"walk\"\n[[access.rule]]\n"+rule)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", rule, err, want)
		}
	}
}
