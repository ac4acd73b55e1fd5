package host

import (
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/entrain/entrain/store"
)

// maxPeers bounds the servers that are remembered.
const maxPeers = 1024

// peers are the other servers that a cluster has had. One that is gone still counts, since its page may be open.
type peers struct {
	mutex     sync.Mutex
	addresses []string
}

func (p *peers) add(addresses []string) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for _, address := range addresses {
		address = strings.ToLower(address)
		if !slices.Contains(p.addresses, address) {
			p.addresses = append(p.addresses[max(len(p.addresses)+1-maxPeers, 0):], address)
		}
	}
}

// served reports whether one of them served the page at an origin.
func (p *peers) served(origin *url.URL) bool {
	address := origin.Host
	if origin.Port() == "" {
		address += map[string]string{"http": ":80", "https": ":443"}[origin.Scheme]
	}
	if port, isLocal := strings.CutPrefix(address, "localhost:"); isLocal {
		address = "127.0.0.1:" + port
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return slices.Contains(p.addresses, address)
}

// shareWithPeers adds the CORS header for a page that another server of the cluster served.
func (s *Server) shareWithPeers(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if _, isMember := s.config.Store.(store.Cluster); isMember {
			w.Header().Add("Vary", "Origin")
			if _, err := s.gate().Admit(r); err == nil && r.Header.Get("Origin") != "" {
				w.Header().Set("Access-Control-Allow-Origin", r.Header.Get("Origin"))
			}
		}
		next(w, r)
	}
}
