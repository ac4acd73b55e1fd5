package scene

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func readText(t testing.TB, path string) string {
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// referenceExamples returns the TOML blocks of the reference page. Each is a whole scene.
func referenceExamples(t testing.TB) (examples []string) {
	for _, block := range regexp.MustCompile("(?s)```toml\r?\n(.*?)```").FindAllStringSubmatch(readText(t, "../docs/scenes.md"), -1) {
		examples = append(examples, block[1])
	}
	if len(examples) == 0 {
		t.Fatal("the reference page has no examples")
	}
	return examples
}

func TestReferenceExamplesRun(t *testing.T) {
	for _, example := range referenceExamples(t) {
		world, err := parse(t, example).Build()
		if err != nil {
			t.Fatal(err)
		}
		for range 2 * world.Settings().TickRate {
			world.Step()
		}
		for body := range world.Bodies() {
			if !body.Pose().Finite() || body.Position.Y < -5 {
				t.Errorf("%q ends at %v in:\n%s", body.Name, body.Position, example)
			}
		}
	}
}

func TestReferenceHasEveryKey(t *testing.T) {
	page, keys := readText(t, "../docs/scenes.md"), regexp.MustCompile(`\b(?:Get|Require|length|tip)\("(\w+)"\)`)
	sources, _ := filepath.Glob("file*.go")
	found := 0
	for _, source := range sources {
		for _, key := range keys.FindAllStringSubmatch(readText(t, source), -1) {
			found++
			if !regexp.MustCompile("`\\[*" + key[1] + "[`\\].]").MatchString(page) {
				t.Errorf("%s reads %q, which the page lacks", source, key[1])
			}
		}
	}
	for _, p := range bodyProperties {
		if !strings.Contains(page, "`"+p.Name+"`") {
			t.Errorf("the page lacks the body property %q", p.Name)
		}
	}
	if found == 0 {
		t.Fatal("found no keys, so the search is broken")
	}
}

func FuzzParse(f *testing.F) {
	for _, example := range referenceExamples(f) {
		f.Add([]byte(example))
	}
	place := regexp.MustCompile(`^fuzz\.toml:[1-9]\d*: `)
	f.Fuzz(func(t *testing.T, data []byte) {
		s, err := Parse("fuzz.toml", data)
		if err != nil {
			if !place.MatchString(err.Error()) || strings.ContainsAny(err.Error(), "\n\r\x1b") {
				t.Fatalf("the error lacks a line, or holds a control character: %q", err)
			}
			return
		}
		world, err := s.Build()
		if err != nil {
			t.Fatalf("an accepted scene does not build: %v", err)
		}
		world.Step()
		for body := range world.Bodies() {
			if !body.Pose().Finite() {
				t.Fatalf("one step takes %q to %v", body.Name, body.Pose())
			}
		}
	})
}
