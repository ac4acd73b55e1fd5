package report

import (
	"errors"
	"math"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/entrain/entrain/game"
	_ "github.com/entrain/entrain/internal/cli/builtin"
	"github.com/entrain/entrain/lab"
	"github.com/entrain/entrain/scene"
)

func playAll(t *testing.T, sc *scene.Scene) (*Report, string) {
	t.Helper()
	r := &Report{Config: lab.Config{
		Scene: sc, Players: 1, Duration: 6 * time.Second, Links: []lab.Link{lab.Symmetric(lab.Path{Delay: 100 * time.Millisecond})},
	}}
	r.Config.Client.Blend = -1
	var page strings.Builder
	for _, err := range []error{r.Play(t.Context()), r.PlayRemotes(t.Context()), r.Compare(t.Context()), r.WritePage(&page), r.Err()} {
		if err != nil {
			t.Fatal(err)
		}
	}
	return r, page.String()
}

func TestLeapShowsLagOvershootAndFit(t *testing.T) {
	leap, _ := scene.Lookup("leap")
	leap.Name, leap.Bodies[1].Name = "<script>", "<img src=x>"
	r, page := playAll(t, leap)
	for i, want := range []struct {
		setting        string
		lag, overshoot float64 // s, m
	}{{"snap", 0.1, 0}, {"linear", 0, 0.05}, {"quadratic", 0, 0}} {
		closeUp := r.closeUps()[i]
		var tops [2]struct{ X, Y float64 }
		for side, curve := range closeUp.curves {
			for _, point := range curve.points {
				if point.Y > tops[side].Y {
					tops[side] = point
				}
			}
		}
		lag, overshoot := tops[1].X-tops[0].X, tops[1].Y-tops[0].Y
		if r.Remotes[i].Setting != want.setting || math.Abs(lag-want.lag) > 0.02 || math.Abs(overshoot-want.overshoot) > 0.005 || tops[1].Y > closeUp.span.high {
			t.Errorf("%s lags by %.3f s and overshoots by %.3f m, want %+v", r.Remotes[i].Setting, lag, overshoot, want)
		}
	}
	if strings.Count(page, "<svg") != 2 || strings.Count(page, ", lead o") != 10 || !strings.Contains(page, "&lt;img src=x&gt;") {
		t.Error("the page lacks a figure, a row or the body's name")
	}
	if outside := regexp.MustCompile(`<(script|img)|(src|href)="[^d]|url\(|NaN`).FindString(page); outside != "" {
		t.Errorf("the page holds %q", outside)
	}
}

func TestAnEmptySceneStillGetsItsTables(t *testing.T) {
	r, page := playAll(t, &scene.Scene{Name: "empty"})
	if r.Positions() != nil || !strings.Contains(page, "drew no body") {
		t.Error("it has a plot of nothing")
	}
	if got := strings.Join(tabulate(r.Main).Rows[0].Cells[:11], " "); got != "1 0 - - - - - 0 - - -" || strings.Count(page, ": not measured") != 2 {
		t.Errorf("it has figures of nothing: %s", got)
	}
}

func TestThePageTellsOfDisconnects(t *testing.T) {
	link := lab.Link{Outages: []lab.Outage{{Start: time.Second, Length: 6 * time.Second}}}
	r := &Report{Config: lab.Config{Scene: &scene.Scene{Name: "empty"}, Players: 1, Duration: 8 * time.Second, Links: []lab.Link{link}}}
	var page strings.Builder
	if err := errors.Join(r.Play(t.Context()), r.WritePage(&page), r.Err()); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"1 disconnect in 1 of 1 run.", "heard nothing for ", "1 of 1 client checked"} {
		if !strings.Contains(page.String(), want) {
			t.Errorf("the page lacks %q", want)
		}
	}
	if strings.Contains(page.String(), `class="good"`) {
		t.Error("the page shows the run as good")
	}
}

func TestAnErrorInAMatchIsNoRefusal(t *testing.T) {
	r := &Report{Config: lab.Config{Scene: &scene.Scene{Name: "empty"}, Players: 1, Duration: time.Second}}
	r.Config.Check = func(*game.Match) error { return errors.New("planted") }
	if err := r.Compare(t.Context()); err == nil || !strings.Contains(err.Error(), "planted") {
		t.Errorf("got %v", err)
	}
}
