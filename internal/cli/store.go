package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/spf13/cobra"

	"github.com/entrain/entrain/host"
	"github.com/entrain/entrain/scene"
	"github.com/entrain/entrain/store/cluster"
	"github.com/entrain/entrain/store/disk"
)

const (
	maxCopies   = 10000
	maxStoreMiB = 1 << 30
)

// storeFlags say where sectors are saved, and when they run.
type storeFlags struct {
	folder, nats, credentials string
	copies                    int
	replicas, sizeMiB         int
}

func addServeStoreFlags(command *cobra.Command, config *host.ServerConfig) *storeFlags {
	s := &storeFlags{copies: 1}
	flags := command.Flags()
	config.Idle = time.Minute
	flags.Var(folderName(&s.folder), "data", "keep the sectors in this folder, so that they outlast the server")
	flags.Var(checked[string]{&s.nats, "url", parseURLs}, "nats", "join the cluster whose sectors are kept in this NATS; give each node's URL, with commas between")
	flags.Var(fileName(&s.credentials), "nats-credentials", "a NATS credentials file")
	flags.Var(wholeNumber(&s.replicas, 1, cluster.MaxReplicas), "nats-replicas", "how many NATS nodes keep each save (default: 3, or 1 if NATS runs alone)")
	flags.Var(wholeNumber(&s.sizeMiB, 1, maxStoreMiB), "nats-max-mib", "the most that the saves may take in NATS, in MiB (default: no limit, unless the account needs one)")
	flags.Var(checked[string]{&config.Advertise, "address", parseAddress}, "advertise", "HOST:PORT to which the cluster's other servers send clients (default: an address that it listens on)")
	flags.Var(duration(&config.Idle, 0, 24*time.Hour), "idle", "unload a sector once it has been empty this long; 0 starts all at once, and keeps them")
	flags.BoolVar(&config.RestartChanged, "restart-changed", false, "start a sector afresh if its scene is not the one that was saved")
	flags.Var(wholeNumber(&s.copies, 1, maxCopies), "copies", "serve this many sectors of each scene: NAME, NAME-2 and so on")
	return s
}

func parseURLs(text string) (string, error) {
	if text == "" {
		return "", errors.New("it must be a URL, such as " + nats.DefaultURL)
	}
	return text, nil
}

// check finds flags that do not go together, wherever they were set.
func (s *storeFlags) check(hosting *hostingFlags) error {
	switch {
	case s.nats == "" && (s.credentials != "" || s.replicas != 0 || s.sizeMiB != 0 || hosting.config.Advertise != ""):
		return errors.New("--nats-replicas, --nats-max-mib, --nats-credentials and --advertise need --nats")
	case s.nats == "":
		return nil
	case s.folder != "":
		return errors.New("--data and --nats do not go together: a cluster keeps its sectors in NATS")
	case hosting.recording != "" || hosting.config.Rendezvous != "":
		return errors.New("--record and --rendezvous are for a server on its own, not for one with --nats")
	}
	return nil
}

// addCopies returns the scenes, and then their copies. These share their bodies.
func (s *storeFlags) addCopies(scenes []*scene.Scene) []*scene.Scene {
	for _, original := range scenes {
		for n := 2; n <= s.copies; n++ {
			sc := *original
			sc.Name = fmt.Sprint(sc.Name, "-", n)
			scenes = append(scenes, &sc)
		}
	}
	return scenes
}

// open gives the config its store, if it is to have one.
func (s *storeFlags) open(ctx context.Context, config *host.ServerConfig) (io.Closer, error) {
	switch {
	case s.folder != "":
		saves, err := disk.Open(s.folder)
		config.Store = saves
		return saves, err
	case s.nats != "":
		var options []nats.Option
		if s.credentials != "" {
			options = append(options, nats.UserCredentials(s.credentials))
		}
		shared, err := cluster.Config{Replicas: s.replicas, MaxBytes: int64(s.sizeMiB) << 20}.Connect(ctx, s.nats, options...)
		config.Store = shared
		return shared, err
	}
	return io.NopCloser(nil), nil
}
