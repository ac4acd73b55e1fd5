package cluster_test

import (
	"context"
	"log"
	"os"
	"time"

	"github.com/entrain/entrain/host"
	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/store/cluster"
)

// Each server of a cluster has the same key and the same scenes.
func Example() {
	shared, err := cluster.Connect(context.Background(), os.Getenv("NATS_URL"))
	if err != nil {
		log.Panic(err)
	}
	defer shared.Close()

	config := host.ServerConfig{Store: shared, Idle: time.Minute}
	config.Sector.Key, err = os.ReadFile("32-secret-bytes")
	if err != nil {
		log.Panic(err)
	}
	server, err := host.Serve(config, &scene.Scene{Name: "void"})
	if err != nil {
		log.Panic(err)
	}
	defer server.Close() // its sectors move to the others
}
