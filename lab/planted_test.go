package lab_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/checker"
	"golang.org/x/tools/go/packages"

	"github.com/entrain/entrain/game"
	"github.com/entrain/entrain/internal/determinism"
	"github.com/entrain/entrain/internal/match/record"
	"github.com/entrain/entrain/lab"
	"github.com/entrain/entrain/lab/testdata/planted"
	"github.com/entrain/entrain/scene"
)

func mustMatch(t *testing.T, got any, pattern string) {
	t.Helper()
	if text := fmt.Sprint(got); !regexp.MustCompile(pattern).MatchString(text) {
		t.Errorf("got %q, want a match of %q", text, pattern)
	}
}

func brief(g game.Game) lab.Config {
	return lab.Config{Scene: planted.Scene(g), Players: 1, Duration: 3 * time.Second}
}

func TestTheSyncTestNamesWhatAPlantedFaultChanges(t *testing.T) {
	mustMatch(t, lab.SyncTest(t.Context(), brief(planted.MapOrder)),
		`first at tick 4\d, the state lottery.Winner is \d in the first run, but \d after a rollback`)
	mustMatch(t, lab.SyncTest(t.Context(), brief(planted.OutsideVariable)),
		`first at tick 100, the velocity of body 2 \("ball"\) one step later is \{.*\} in the first run, but \{.*\} after a rollback`)
	if err := lab.SyncTest(t.Context(), brief(planted.Sine)); err != nil {
		t.Errorf("on one machine a sine repeats itself, but: %v", err)
	}
}

func TestTheAnalyzerNamesTheLineOfAPlantedFault(t *testing.T) {
	loaded, err := packages.Load(&packages.Config{Mode: packages.LoadSyntax}, "./testdata/planted")
	if err != nil {
		t.Fatal(err)
	}
	graph, err := checker.Analyze([]*analysis.Analyzer{determinism.Analyzer}, loaded, nil)
	if err != nil {
		t.Fatal(err)
	}
	source, _ := os.ReadFile("testdata/planted/planted.go")
	var found []string
	for _, d := range graph.Roots[0].Diagnostics {
		_, marker, _ := strings.Cut(strings.Split(string(source), "\n")[loaded[0].Fset.Position(d.Pos).Line-1], "// ")
		found = append(found, marker+": "+strings.Fields(d.Message)[0])
	}
	if want := []string{"the map: map", "the sine: math.Sin"}; !slices.Equal(found, want) {
		t.Errorf("got %q, want %q", found, want)
	}
}

// failure stands in for a test that fails.
type failure struct{ message string }

func (*failure) Context() context.Context            { return context.Background() }
func (*failure) Helper()                             {}
func (*failure) Name() string                        { return "TestMine" }
func (f *failure) Fatalf(format string, args ...any) { f.message = fmt.Sprintf(format, args...) }

func TestAFailurePrintsTheSeedThatReproducesIt(t *testing.T) {
	config := brief(planted.Sine)
	config.Players, config.Duration = 3, 10*time.Second
	config.Check = func(m *game.Match) error {
		for player := range m.Players() {
			if player.Away {
				return errors.New("somebody is away")
			}
		}
		return nil
	}
	var first, again failure
	lab.Test(&first, 100, config)
	seed := regexp.MustCompile(`somebody is away\n.*ENTRAIN_SEED=(\d+) go test -run '\^TestMine\$'`).FindStringSubmatch(first.message)
	if seed == nil || seed[1] == "0" {
		t.Fatalf("got %q", first.message)
	}
	t.Setenv("ENTRAIN_SEED", seed[1])
	lab.Test(&again, 100, config)
	if again != first {
		t.Errorf("got %q, and then %q", first.message, again.message)
	}
}

func TestADesyncIsNamedAndItsFileReproducesIt(t *testing.T) {
	config, file := brief(planted.OutsideVariable), []byte(nil)
	config.OnDesync = func(recording []byte) { file = recording }
	result, err := lab.Run(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	mustMatch(t, result.Err(), `player 1: first at tick 100, the velocity of body 2 \("ball"\) one step later is \{.*\} on the server, but \{.*\} on the client`)
	rec, err := record.Parse(file)
	if err != nil {
		t.Fatal(err)
	}
	_, err = record.Verify(t.Context(), rec, nil)
	mustMatch(t, err, `the hash at tick 100 .* the velocity of body 2`)
}

func TestASoakFindsAPlantedFault(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	trial, err := lab.Soak(t.Context(), planted.Scene(planted.MapOrder), 3)
	mustMatch(t, trial.Problem, "lottery.Winner")
	if err != nil || trial.Mode != scene.Rollback {
		t.Errorf("got %+v, %v", trial, err)
	}
}
