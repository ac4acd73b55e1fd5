// Package evidence saves the recording of a desync.
package evidence

import (
	"errors"
	"fmt"
	"os"
)

// Save writes a file under a new name in a directory, which it makes if need be. "" is
// the system's temporary one. It returns the path, or in its place why there is none.
func Save(dir string, file []byte) string {
	var err error
	if dir != "" {
		err = os.MkdirAll(dir, 0o750)
	}
	var out *os.File
	if err == nil {
		out, err = os.CreateTemp(dir, "desync-*.rec")
	}
	if err == nil {
		_, err = out.Write(file)
		err = errors.Join(err, out.Close())
	}
	if err != nil {
		return fmt.Sprintf("(not saved: %v)", err)
	}
	return out.Name()
}
