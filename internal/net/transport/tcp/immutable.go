package tcp

import "net/http"

// MarkImmutable describes a file that is named by the hash of its content: a browser may keep it, and must not run it.
func MarkImmutable(header http.Header) {
	header.Set("Content-Type", "application/octet-stream")
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Cache-Control", "private, max-age=31536000, immutable")
}
