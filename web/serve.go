package web

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"html/template"
	"io"
	"mime"
	"net/http"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/entrain/entrain/web/internal/builder"
)

// noticeDelay is long enough to load a cached page, so that the notice shows only for a real build.
const noticeDelay = 500 * time.Millisecond

// contentPolicy lets the page run only its own script, whatever players type. It reads models and their textures as blobs.
const contentPolicy = "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; img-src 'self' data: blob:; connect-src 'self' blob:"

// clusterPolicy adds to that last directive the other servers, which are not known beforehand.
const clusterPolicy = contentPolicy + " * ws: wss:"

// contentTypes takes precedence over the system's table: on Windows it may call a script plain text.
var contentTypes = map[string]string{
	".html": "text/html; charset=utf-8",
	".css":  "text/css; charset=utf-8",
	".js":   "text/javascript; charset=utf-8",
	".wasm": "application/wasm",
	".map":  "application/json",
	".svg":  "image/svg+xml",
}

func serveFile(w http.ResponseWriter, r *http.Request, name string, file builder.File) {
	header := w.Header()
	extension := path.Ext(name)
	header.Set("Content-Type", cmp.Or(contentTypes[extension], mime.TypeByExtension(extension), "application/octet-stream"))
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Cache-Control", "no-cache")
	header.Set("Vary", "Accept-Encoding")
	content := file.Gzip
	tag := file.Key + "-gzip"
	if acceptsGzip(r.Header.Get("Accept-Encoding")) {
		header.Set("Content-Encoding", "gzip")
	} else {
		var err error
		content, err = gunzip(file.Gzip)
		if err != nil {
			http.Error(w, "the cached page is damaged: "+err.Error(), http.StatusInternalServerError)
			return
		}
		tag = file.Key
	}
	header.Set("ETag", strconv.Quote(tag))
	http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(content))
}

func acceptsGzip(accepted string) bool {
	for entry := range strings.SplitSeq(accepted, ",") {
		coding, parameters, err := mime.ParseMediaType(entry)
		if err == nil && coding == "gzip" {
			weight, err := strconv.ParseFloat(cmp.Or(parameters["q"], "1"), 64)
			return err == nil && weight > 0
		}
	}
	return false
}

func gunzip(packed []byte) ([]byte, error) {
	reader, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(reader)
}

var notice = template.Must(template.New("notice").Parse(`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="refresh" content="{{if .}}10{{else}}1{{end}}">
<title>Entrain</title>
<link rel="icon" href="data:,">
<style>
body { margin: 0; min-height: 100vh; display: grid; place-content: center; background: #16213a; color: #eef3ff; font: 16px/1.5 system-ui, sans-serif }
main { max-width: 44rem; padding: 2rem }
pre { white-space: pre-wrap; padding: 1rem; border-radius: 8px; background: #0007; color: #ffb4a8 }
</style>
<main>
{{if .}}<h1>The page could not be built</h1>
<pre>{{.}}</pre>
<p>The server is running, and Go clients can join it. This page tries again by itself.</p>
{{else}}<h1>Building the page&hellip;</h1>
<p>This happens once, and after the page is edited. The game then opens by itself.</p>
{{end}}</main>
</html>
`))

// serveNotice says that the page is being built or, given a failure, why it was not.
func serveNotice(w http.ResponseWriter, failure error) {
	w.Header().Set("Content-Type", contentTypes[".html"])
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("Retry-After", "1")
	w.WriteHeader(http.StatusServiceUnavailable)
	_ = notice.Execute(w, failure) // fails only if the browser has gone
}
