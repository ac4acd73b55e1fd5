package cli

import (
	"cmp"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"runtime"
	"runtime/pprof"
	"strconv"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/entrain/entrain/internal/net/transport/tcp"
)

// monitor serves metrics and profiles, on ports apart from the players'.
type monitor struct {
	metrics, profiles string
	servers           []*http.Server
	running           sync.WaitGroup
}

func (m *monitor) addFlags(command *cobra.Command) {
	command.Flags().Var(checked[string]{&m.metrics, "address", parseAddress}, "metrics", "serve Prometheus metrics at http://HOST:PORT/metrics")
	command.Flags().Var(checked[string]{&m.profiles, "address", parseAddress}, "pprof", "serve Go's profiles at http://HOST:PORT/debug/pprof/, which must not be public")
}

// start serves what the flags asked for, and returns a line about each. Call stop even if it fails.
func (m *monitor) start(metrics http.Handler, log *slog.Logger) (lines string, err error) {
	routes, bound := map[string]*http.ServeMux{}, map[string]net.Addr{}
	for _, view := range []struct {
		address, title, path string
		handler              http.Handler
	}{{m.metrics, "Metrics", "/metrics", metrics}, {m.profiles, "Profiles", "/debug/pprof/", http.HandlerFunc(serveProfile)}} {
		if view.address == "" {
			continue
		}
		if routes[view.address] == nil {
			listener, err := net.Listen("tcp", view.address)
			if err != nil {
				return "", fmt.Errorf("cannot serve %s: %w", view.path, err)
			}
			routes[view.address] = http.NewServeMux()
			bound[view.address] = listener.Addr()
			server := tcp.NewServer(routes[view.address], log)
			m.servers = append(m.servers, server)
			m.running.Go(func() { _ = server.Serve(listener) })
		}
		routes[view.address].Handle("GET "+view.path, http.StripPrefix(view.path, view.handler))
		lines += fmt.Sprintf("%s at http://%v%s\n", view.title, bound[view.address], view.path)
	}
	return lines, nil
}

func (m *monitor) stop() {
	for _, server := range m.servers {
		_ = server.Close()
	}
	m.running.Wait()
}

// serveProfile replaces net/http/pprof, whose import would put the profiles on the
// default mux of every game's program, with or without the flag.
func serveProfile(w http.ResponseWriter, r *http.Request) {
	switch name := r.URL.Path; {
	case name == "profile":
		seconds, _ := strconv.Atoi(r.FormValue("seconds"))
		if err := pprof.StartCPUProfile(w); err != nil {
			http.Error(w, err.Error(), http.StatusConflict)
			return
		}
		defer pprof.StopCPUProfile()
		select {
		case <-time.After(time.Duration(min(cmp.Or(seconds, 30), 300)) * time.Second):
		case <-r.Context().Done():
		}
	case pprof.Lookup(name) != nil:
		if r.FormValue("gc") != "" {
			runtime.GC()
		}
		debug, _ := strconv.Atoi(r.FormValue("debug"))
		_ = pprof.Lookup(name).WriteTo(w, debug) // it fails only if the reader has gone
	case name == "":
		fmt.Fprintln(w, "profile")
		for _, profile := range pprof.Profiles() {
			fmt.Fprintln(w, profile.Name())
		}
	default:
		http.NotFound(w, r)
	}
}
