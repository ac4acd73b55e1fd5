package web

import (
	"bytes"
	"net/http"
	"time"
)

// Replay returns a handler whose page plays a recording, in place of joining a sector.
func Replay(page *Page, recording []byte) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch query := r.URL.Query(); {
		case r.URL.Path == "/recording":
			w.Header().Set("Content-Type", "application/octet-stream")
			w.Header().Set("Cache-Control", "no-store")
			http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(recording))
		case r.URL.Path == "/" && !query.Has("replay"):
			query.Set("replay", "")
			w.Header().Set("Location", "?"+query.Encode())
			w.WriteHeader(http.StatusFound)
		default:
			page.ServeHTTP(w, r)
		}
	})
}
