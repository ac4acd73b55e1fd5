package cli

import (
	"io"
	"os"
	"sync"
)

// sharedWriter lets a command and its server's log write to one place.
type sharedWriter struct {
	turn *sync.Mutex
	to   io.Writer
}

func (w sharedWriter) Write(data []byte) (int, error) {
	w.turn.Lock()
	defer w.turn.Unlock()
	return w.to.Write(data)
}

// share makes a writer safe for concurrent use, as a file already is.
func share(w io.Writer, turn *sync.Mutex) io.Writer {
	if _, isFile := w.(*os.File); isFile {
		return w
	}
	return sharedWriter{turn, w}
}
