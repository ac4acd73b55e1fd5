package gateway

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/entrain/entrain/internal/net/transport/tcp"
	"github.com/entrain/entrain/internal/netcode/wire"
)

// maxFetches is how many files come at once. Each has a route of its own.
const maxFetches = 4

// serveArt stands in for the server's own HTTP, which may be out of reach. The page checks the hash.
func (g *Gateway) serveArt(w http.ResponseWriter, r *http.Request) {
	select {
	case g.fetches <- struct{}{}:
		defer func() { <-g.fetches }()
	case <-r.Context().Done():
		return
	}
	started := false
	err := g.fetch(r.Context(), r.PathValue("name"), func(piece *wire.Chunk) error {
		if !started {
			started = true
			tcp.MarkImmutable(w.Header())
			w.Header().Set("Content-Length", fmt.Sprint(piece.Size))
		}
		_, err := w.Write(piece.Data)
		return err
	})
	if err != nil && !started {
		http.Error(w, err.Error(), http.StatusBadGateway)
	}
}

// fetch passes on each piece of a file of art, over a connection made for it.
func (g *Gateway) fetch(ctx context.Context, name string, onPiece func(*wire.Chunk) error) (err error) {
	l := newTunnel()
	l.route, err = g.config.Target.Open(ctx, l.down)
	if err != nil {
		return err
	}
	defer l.route.Close()
	c, err := l.connect(ctx, g.config.Target.Key, wire.Timeout)
	if err != nil {
		return err
	}
	defer c.disconnect()
	if err := c.Queue(wire.Marshal(&wire.ArtRequest{Name: name})); err != nil {
		return err
	}
	for received := 0; ; {
		if err := c.exchange(ctx); err != nil {
			return err
		}
		for data, ok := c.Message(); ok; data, ok = c.Message() {
			message, _ := wire.Unmarshal(data)
			piece, ok := message.(*wire.Chunk)
			if !ok {
				return errors.New("the server does not have that file")
			}
			if err := onPiece(piece); err != nil {
				return err
			}
			received += len(piece.Data)
			if received >= piece.Size {
				return nil
			}
		}
	}
}
