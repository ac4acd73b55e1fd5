//go:build outage && linux

package outage

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/entrain/entrain/manager"
)

func TestAClusterTakesEditsAndLosesNothingToAServerThatLacksThem(t *testing.T) {
	const barrel = "[[body]]\nname = 'barrel'\nshape = { type = 'box', size = [1, 1, 1] }\nposition = [0, 0.5, -20]\n\n[[body]]"
	original := string(must(os.ReadFile(pen)))
	edited := strings.Replace(original, "[[body]]", barrel, 1)
	for _, mode := range []string{"rollback", "authoritative", "relay"} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			write := func(path, text string) string {
				if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
					t.Fatal(err)
				}
				return path
			}
			logged := func(server *process, words string) {
				t.Helper()
				await(t, "the log to say "+words, waitLimit, func() bool { return strings.Contains(server.log(), words) })
			}
			wantMass := func(server *process, body string) {
				t.Helper()
				admin := console(t, server)
				admin.wantBoxes(t, 0)
				if got := admin.ask(t, manager.Request{Action: manager.Read, Path: "bodies/" + body + "/mass"}); string(got.Value) != "7" {
					t.Fatalf("the mass of body %s is %s (%s); want 7", body, got.Value, got.Reason)
				}
			}
			setMass := func(admin *player, body string) {
				t.Helper()
				if got := admin.ask(t, manager.Request{Action: manager.Edit, Path: "bodies/" + body + "/mass", Value: []byte("7")}); !got.Saved {
					t.Fatalf("the answer is %+v", got)
				}
			}

			_, urls := startNATS(t, 3, natsSettings{})
			firstFile, secondFile := write(filepath.Join(t.TempDir(), "pen.toml"), original), write(filepath.Join(t.TempDir(), "pen.toml"), original)
			first := serve(t, firstFile, "--nats", urls, "--mode", mode, "--watch")
			admin := console(t, first)
			admin.save(t, 0)
			setMass(admin, "6") // a crate with no name
			second := serve(t, secondFile, "--nats", urls, "--mode", mode, "--watch")

			write(firstFile, edited)
			logged(first, "added body 'barrel'")
			wantMass(first, "7")
			setMass(console(t, first), "barrel")

			first.end(syscall.SIGKILL)
			wantMass(second, "barrel")
			logged(second, "older than the saved one")

			write(secondFile, original+"\n# The author goes back to this.\n")
			logged(second, "removed body 'barrel'")
			wantMass(second, "6")

			if list := output(entrain, "saves", "list", "--nats", urls); strings.Count(list, "merged the scene's edits") != 2 {
				t.Fatalf("the backups are:\n%s", list)
			}
			output(entrain, "saves", "restore", "pen", "2", "--nats", urls)
			logged(second, "restored from a backup")
			wantMass(second, "barrel")
		})
	}
}
