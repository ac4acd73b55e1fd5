// Package tcp serves HTTP within limits, so that nobody can take all of a process's sockets.
package tcp

import (
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"time"

	"github.com/entrain/entrain/internal/net/transport"
)

// NewServer returns a server that no slow or silent peer can hold for long. A WebSocket is exempt once it is open.
func NewServer(handler http.Handler, log *slog.Logger) *http.Server {
	return &http.Server{
		Handler:           handler,
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       30 * time.Second,
		WriteTimeout:      10 * time.Minute, // the page, over a very slow link
		IdleTimeout:       time.Minute,
		MaxHeaderBytes:    64 << 10,
		ErrorLog:          slog.NewLogLogger(log.Handler(), slog.LevelDebug), // any scanner causes these
	}
}

// LimitedListener refuses connections over its limiter's limits, with HTTP status 503.
type LimitedListener struct {
	*net.TCPListener
	Limiter *transport.ConnLimiter
	// IsProxy, if set, identifies reverse proxies, whose connections count only toward the total.
	IsProxy func(netip.Addr) bool
}

// Accept returns the next connection that is within the limits.
func (l LimitedListener) Accept() (net.Conn, error) {
	for {
		conn, err := l.AcceptTCP()
		if err != nil {
			return nil, err
		}
		ip := conn.RemoteAddr().(*net.TCPAddr).AddrPort().Addr().Unmap()
		if l.IsProxy != nil && l.IsProxy(ip) {
			ip = netip.Addr{}
		}
		release, err := l.Limiter.Acquire(ip)
		if err == nil {
			return countedConn{conn, release}, nil
		}
		// A new socket's buffer is empty, so this does not wait.
		fmt.Fprintf(conn, "HTTP/1.1 503 Service Unavailable\r\nConnection: close\r\nContent-Length: %d\r\n\r\n%v\n", len(err.Error())+1, err)
		_ = conn.Close()
	}
}

type countedConn struct {
	*net.TCPConn
	release func()
}

func (c countedConn) Close() error {
	c.release()
	return c.TCPConn.Close()
}
