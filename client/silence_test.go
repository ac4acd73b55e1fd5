package client_test

import (
	"testing"
	"time"

	"github.com/entrain/entrain/client"
	"github.com/entrain/entrain/internal/net/netsim"
	"github.com/entrain/entrain/internal/test/testbed"
	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/sector"
)

func TestASilenceCountsBeforeItEnds(t *testing.T) {
	bed, err := testbed.New(&scene.Scene{Name: "empty"}, sector.Config{}, 1)
	if err != nil {
		t.Fatal(err)
	}
	n, err := bed.Add(client.Config{}, netsim.Conditions{})
	if err != nil || !bed.RunUntil(5*time.Second, func() bool { return n.Status() == client.Playing }) {
		t.Fatalf("the client did not join: %v", err)
	}
	n.SetLink(netsim.Conditions{Loss: 1})
	_ = bed.Run(22 * time.Second) // only a bot can fail it
	n.Close(n.Local(), n.Transmit)
	_ = bed.Run(5 * time.Second)
	n.Frame()
	if got := n.Stats().LongestSilence; got < 21900*time.Millisecond || got > 22500*time.Millisecond {
		t.Errorf("the longest silence is %v, want 22 s", got)
	}
}
