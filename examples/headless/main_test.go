package main

import (
	"context"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/entrain/entrain/examples/football"
	"github.com/entrain/entrain/host"
	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/sector"
	"github.com/entrain/entrain/vec"
)

func serve(t *testing.T, s *scene.Scene) *host.Server {
	server, err := host.Serve(host.ServerConfig{Listen: "127.0.0.1:0", Log: slog.New(slog.DiscardHandler)}, s)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Close() })
	return server
}

func TestItDrivesItsCarOnTheServer(t *testing.T) {
	s, _ := scene.Lookup("football")
	server := serve(t, s)
	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	defer stop()

	var drawn, served float32 // how far the car is from its place at kick-off
	err := play(ctx, server.Addr().String(), func(car, _ vec.Pose) {
		_ = server.Do(func(_ time.Duration, core *sector.Server) {
			open, _ := core.Sector("football")
			for id := range football.Driving.Bodies(open.Match()) {
				pose, _ := open.Match().World().Pose(id)
				home := s.Bodies[id-1].Position
				drawn, served = car.Position.Sub(home).Len(), pose.Position.Sub(home).Len()
			}
		})
		if min(drawn, served) > 8 {
			stop()
		}
	})
	if err != nil || min(drawn, served) <= 8 {
		t.Errorf("the car went %v m here, and %v m on the server: %v", drawn, served, err)
	}
}

func TestItSaysWhyItIsRefused(t *testing.T) {
	server := serve(t, &scene.Scene{Name: "empty"})
	err := play(t.Context(), server.Addr().String(), nil)
	if err == nil || !strings.Contains(err.Error(), `"football"`) {
		t.Errorf("the error is %v", err)
	}
}
