package manager_test

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/entrain/entrain/client"
	"github.com/entrain/entrain/host"
	"github.com/entrain/entrain/manager"
	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/shape"
	"github.com/entrain/entrain/vec"
)

func Example() {
	yard := &scene.Scene{Name: "yard", Mode: scene.Authoritative}
	ball := yard.Add(physics.BodyDef{Shape: shape.Sphere(0.5), Mass: 2})
	yard.Access.Rules = []manager.Rule{{Allow: []manager.Action{manager.Impulse}, Bodies: manager.Loose}}
	server, err := host.Serve(host.ServerConfig{Listen: "127.0.0.1:0", Log: slog.New(slog.DiscardHandler)}, yard)
	if err != nil {
		panic(err)
	}
	defer server.Close()

	answers := make(chan manager.Answer, 2)
	guest, err := host.Join(context.Background(), server.Addr().String(), host.ClientConfig{
		Step: func(now time.Duration, c *client.Client) (time.Duration, error) {
			for _, event := range c.Events() {
				if event.Kind == client.Answered {
					answers <- event.Value.(manager.Answer)
				}
			}
			return now + time.Second, nil
		},
	})
	if err != nil {
		panic(err)
	}
	defer guest.Close()

	for _, request := range []manager.Request{
		{Action: manager.Impulse, Body: ball, Vector: vec.XYZ(0, 10, 0)},
		{Action: manager.Remove, Body: ball},
	} {
		_ = guest.Do(func(_ time.Duration, c *client.Client) { _, _ = c.Ask(request) })
		answer := <-answers
		fmt.Printf("%s: %v %q\n", request.Action, answer.Granted, answer.Reason)
	}
	// Output:
	// impulse: true ""
	// remove: false "a guest has no right to remove in this sector"
}
