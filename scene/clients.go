package scene

import (
	"fmt"
	"slices"
	"strings"
)

// Clients holds the settings that a sector gives its clients, in Go and in the browser. What a scene leaves
// empty is its game's choice. A client's own setting comes before both.
type Clients struct {
	// Predict is what a client runs ahead of the server, where state is sent: "nearby", "avatar" or "off". "": "nearby".
	// "touched" is the same as "nearby".
	Predict string
	// Remote is how it shows other bodies there: "snap", "linear", "quadratic", "interpolate" or "simulate".
	// Naming one has their state streamed. "": they are simulated exactly where that can be done, and otherwise interpolated.
	Remote string
	// Draw is when it draws the bodies that it simulates exactly, and that the player could not reach within a round trip: "past", at
	// the server's last word, or "present", where they are predicted to be. "": "past".
	Draw string
	// ClockLead has it run far enough ahead that its inputs are on time, in any mode. Nil: true.
	ClockLead *bool
}

var (
	predictions = []string{"nearby", "avatar", "touched", "off"}
	remotes     = []string{"snap", "linear", "quadratic", "interpolate", "simulate"}
	draws       = []string{"past", "present"}
)

// Check names the first setting that is unknown.
func (c Clients) Check() error {
	switch {
	case c.Predict != "" && !slices.Contains(predictions, c.Predict):
		return fmt.Errorf("the clients' prediction is %q; it can be %s", c.Predict, strings.Join(predictions, ", "))
	case c.Remote != "" && !slices.Contains(remotes, c.Remote):
		return fmt.Errorf("the clients' remote setting is %q; it can be %s", c.Remote, strings.Join(remotes, ", "))
	case c.Draw != "" && !slices.Contains(draws, c.Draw):
		return fmt.Errorf("the clients' draw setting is %q; it can be %s", c.Draw, strings.Join(draws, ", "))
	}
	return nil
}
