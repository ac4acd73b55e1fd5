package cli

import (
	"io"
	"os"
	"sync"
)

// lockedWriter lets a command and its server's log write to one place.
type lockedWriter struct {
	mu *sync.Mutex
	to io.Writer
}

func (w lockedWriter) Write(data []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.to.Write(data)
}

// synchronized makes a writer safe for concurrent use, as a file already is.
func synchronized(w io.Writer, mu *sync.Mutex) io.Writer {
	if _, isFile := w.(*os.File); isFile {
		return w
	}
	return lockedWriter{mu, w}
}
