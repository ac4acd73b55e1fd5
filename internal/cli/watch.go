package cli

import (
	"cmp"
	"context"
	"log/slog"
	"time"

	"github.com/entrain/entrain/host"
	"github.com/entrain/entrain/scene"
)

const watchInterval = 250 * time.Millisecond

// watchedScenes opens scenes, and can then reload their sectors as their files change.
type watchedScenes struct {
	adjust    func(*scene.Scene) *scene.Scene     // applies the flags
	addCopies func([]*scene.Scene) []*scene.Scene // adds the copies that the flags ask for
	watchers  []*scene.Watcher
	sectors   []string // the name that each scene had at first
}

func (w *watchedScenes) open(nameOrFile string) (*scene.Scene, error) {
	s, watcher, err := scene.Watch(nameOrFile)
	if err != nil {
		return nil, err
	}
	w.watchers = append(w.watchers, watcher)
	w.sectors = append(w.sectors, s.Name)
	return w.adjust(s), nil
}

// paths returns the files that the scenes were read from.
func (w *watchedScenes) paths() (paths []string) {
	for _, watcher := range w.watchers {
		paths = append(paths, watcher.Files()...)
	}
	return paths
}

// reloadOnChange runs until ctx ends. Files are read here, off the server's loop.
func (w *watchedScenes) reloadOnChange(ctx context.Context, server *host.Server, log *slog.Logger) {
	for ticks := time.Tick(watchInterval); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
		for i, watcher := range w.watchers {
			s, err := watcher.Poll()
			if s != nil {
				s.Name = w.sectors[i] // which is how its clients find it again
				for _, each := range w.addCopies([]*scene.Scene{w.adjust(s)}) {
					err = cmp.Or(err, server.Reload(each))
				}
			}
			if err != nil {
				log.Error("the scene is wrong, so the old one stays", "sector", w.sectors[i], "error", err)
			} else if s != nil {
				log.Info("reloaded", "sector", s.Name)
			}
		}
	}
}
