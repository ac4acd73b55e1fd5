package host

import (
	"encoding/json"
	"io"
	"log/slog"
	"net/http"
	"time"

	"github.com/entrain/entrain/sector"
)

func (s *Server) newHTTPServer() *http.Server {
	routes := http.NewServeMux()
	routes.Handle("GET /ws", s.hub)
	routes.HandleFunc("GET /healthz", s.serveHealth)
	routes.HandleFunc("GET /sectors", s.serveSectors)
	if s.config.Page != nil {
		routes.Handle("/", s.config.Page)
	}
	return &http.Server{
		Handler:           routes,
		ReadHeaderTimeout: 10 * time.Second,
		IdleTimeout:       time.Minute,
		MaxHeaderBytes:    64 << 10,
		ErrorLog:          slog.NewLogLogger(s.config.Log.Handler(), slog.LevelWarn),
	}
}

// serveHealth goes through the loop, so that a server whose loop is stuck does not pass for healthy.
func (s *Server) serveHealth(w http.ResponseWriter, _ *http.Request) {
	if err := s.loop.do(func(time.Duration) {}); err != nil {
		http.Error(w, farewell, http.StatusServiceUnavailable)
		return
	}
	w.Header().Set("Cache-Control", "no-store")
	_, _ = io.WriteString(w, "ok\n")
}

func (s *Server) serveSectors(w http.ResponseWriter, _ *http.Request) {
	list := []sector.Info{}
	err := s.Do(func(_ time.Duration, server *sector.Server) {
		for _, open := range server.Sectors() {
			list = append(list, open.Info())
		}
	})
	if err != nil {
		http.Error(w, farewell, http.StatusServiceUnavailable)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Cache-Control", "no-store")
	_ = json.NewEncoder(w).Encode(list) // it fails only if the reader has gone
}
