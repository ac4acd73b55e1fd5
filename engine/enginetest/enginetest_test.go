package enginetest_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/entrain/entrain/engine"
	"github.com/entrain/entrain/engine/enginetest"
	"github.com/entrain/entrain/physics"
)

// overclaiming claims every feature, and runs on another engine.
type overclaiming struct{ engine.Engine }

func (overclaiming) Info() engine.Info { return engine.Info{Features: engine.AllFeatures} }

// stateful claims to be exact, and remembers how often it has run.
type stateful struct{ steps float32 }

func (*stateful) Info() engine.Info          { return engine.Info{Exact: true} }
func (*stateful) NewStepper() engine.Stepper { return &stateful{} }

func (f *stateful) Advance(s *physics.EngineStep) {
	f.steps++
	for i := range s.Bodies {
		s.Bodies[i].Pose.Position.X += f.steps
	}
}

func init() {
	none, _ := engine.Lookup(engine.None)
	walker, _ := engine.Lookup(engine.Walker)
	engine.Register("boasting-none", overclaiming{none})
	engine.Register("boasting-walker", overclaiming{walker})
	engine.Register("forgetful", &stateful{})
}

func TestFalseClaimsAreFound(t *testing.T) {
	for name, faults := range map[string][]string{
		"boasting-none":   {"bodies fall", "forces accelerate", "a hull rests on a mesh", "an avatar walks", "a fast body", "a raft floats"},
		"boasting-walker": {"a collision keeps momentum", "a ball bounces", "a rope:", "a motor turns", "parts have filters"},
		"forgetful":       {"a re-run gives the same bits", "bodies keep their velocity"},
	} {
		report := fmt.Sprint(enginetest.Check(name))
		for _, fault := range faults {
			if !strings.Contains(report, fault) {
				t.Errorf("%s passed %q", name, fault)
			}
		}
	}
}

func ExampleCheck() {
	fmt.Println(enginetest.Check(engine.None))
	// Output: <nil>
}
