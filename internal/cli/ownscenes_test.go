package cli

import (
	"strings"
	"testing"

	"github.com/entrain/entrain/internal/cli/gamesource"
	"github.com/entrain/entrain/internal/cli/version"
)

func TestAProgramsOwnScenes(t *testing.T) {
	const library = version.Library
	stock := []gamesource.Scene{
		{Name: "arena", Package: library + "/examples/arena"},
		{Name: "pile", Package: library + "/internal/cli/builtin"},
		{Name: "football", Package: library + "/examples/football"},
	}
	for _, c := range []struct {
		main string
		more []gamesource.Scene
		want string
	}{
		{library + "/cmd/entrain", nil, ""},
		{library + "/examples/football/cmd/football", nil, "football"},
		{"example.com/golf", []gamesource.Scene{{Name: "links", Package: "example.com/golf/rules"}, {Name: "green", Package: "main"}}, "links green"},
	} {
		if got := strings.Join(scenesOf(c.main, append(c.more, stock...)), " "); got != c.want {
			t.Errorf("%s has %q, want %q", c.main, got, c.want)
		}
	}
}
