package disk_test

import (
	"fmt"
	"log"
	"log/slog"
	"os"

	"github.com/entrain/entrain/host"
	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/store/disk"
)

// A server that is given the same folder again goes on with the same world.
func Example() {
	folder, _ := os.MkdirTemp("", "world")
	defer func() { _ = os.RemoveAll(folder) }()
	saves, err := disk.Open(folder)
	if err != nil {
		log.Panic(err)
	}
	defer saves.Close()

	config := host.ServerConfig{Listen: "127.0.0.1:0", Store: saves, Log: slog.New(slog.DiscardHandler)}
	server, err := host.Serve(config, &scene.Scene{Name: "void"})
	if err != nil {
		log.Panic(err)
	}
	fmt.Println("unsaved:", server.Close())
	// Output: unsaved: <nil>
}
