package host_test

import (
	"context"
	"fmt"
	"log"
	"log/slog"
	"time"

	"github.com/entrain/entrain/client"
	_ "github.com/entrain/entrain/examples/arena"
	"github.com/entrain/entrain/host"
	"github.com/entrain/entrain/scene"
)

func Example() {
	arena, _ := scene.Lookup("arena")
	server, err := host.Serve(host.ServerConfig{Listen: "127.0.0.1:0", Log: slog.New(slog.DiscardHandler)}, arena)
	if err != nil {
		log.Fatal(err)
	}
	player, err := host.Join(context.Background(), server.Addr().String(), host.ClientConfig{})
	if err != nil {
		log.Fatal(err)
	}
	_ = player.Do(func(_ time.Duration, c *client.Client) {
		fmt.Println("player", c.Player(), "is", c.Status(), "in", c.Sector())
	})

	_ = server.Close()
	<-player.Done()
	fmt.Println(player.Close())
	// Output:
	// player 1 is playing in arena
	// the server closed the connection: the server is shutting down
}
