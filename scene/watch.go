package scene

import "slices"

// Watcher reads a scene again when its file changes, or any that it names.
type Watcher struct {
	name         string
	read, polled []fileVersion
}

// Watch is like [Open], and also returns a watcher of the scene's files.
func Watch(nameOrFile string) (*Scene, *Watcher, error) {
	w := &Watcher{name: nameOrFile}
	s, err := w.open()
	return s, w, err
}

func (w *Watcher) open() (*Scene, error) {
	var f folder
	s, err := f.open(w.name)
	w.read, w.polled = f.seen, f.seen
	return s, err
}

// Files returns the paths of the files that the scene was last read from. A registered scene has none.
func (w *Watcher) Files() []string {
	var paths []string
	for _, file := range w.read {
		paths = append(paths, file.path)
	}
	return paths
}

// Poll returns the scene, or what is now wrong with it, once for each change. Otherwise
// it returns neither. It waits until two calls find the files alike, since an export takes a while.
func (w *Watcher) Poll() (*Scene, error) {
	var now []fileVersion
	for _, before := range w.read {
		now = append(now, versionOf(before.path))
	}
	settled := slices.Equal(now, w.polled)
	w.polled = now
	if !settled || slices.Equal(now, w.read) {
		return nil, nil
	}
	return w.open()
}
