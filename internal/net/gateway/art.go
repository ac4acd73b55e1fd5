package gateway

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/entrain/entrain/internal/net/transport/tcp"
	"github.com/entrain/entrain/internal/netcode/wire"
)

// maxFetches limits concurrent downloads. Each opens its own route.
const maxFetches = 4

// serveArt fetches art over the link, since the server's HTTP port may be unreachable. The page checks the hash.
func (g *Gateway) serveArt(w http.ResponseWriter, r *http.Request) {
	select {
	case g.fetches <- struct{}{}:
		defer func() { <-g.fetches }()
	case <-r.Context().Done():
		return
	}
	started := false
	err := g.fetch(r.Context(), r.PathValue("name"), func(chunk *wire.Chunk) error {
		if !started {
			started = true
			tcp.MarkImmutable(w.Header())
			w.Header().Set("Content-Length", fmt.Sprint(chunk.Size))
		}
		_, err := w.Write(chunk.Data)
		return err
	})
	if err != nil && !started {
		http.Error(w, err.Error(), http.StatusBadGateway)
	}
}

// fetch downloads a file of art over a new connection, and calls onChunk for each chunk.
func (g *Gateway) fetch(ctx context.Context, name string, onPiece func(*wire.Chunk) error) (err error) {
	t := newTunnel()
	t.route, err = g.config.Target.Open(ctx, t.down)
	if err != nil {
		return err
	}
	defer t.route.Close()
	c, err := t.connect(ctx, g.config.Target.Key, wire.Timeout)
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
			chunk, ok := message.(*wire.Chunk)
			if !ok {
				return errors.New("the server does not have that file")
			}
			if err := onPiece(chunk); err != nil {
				return err
			}
			received += len(chunk.Data)
			if received >= chunk.Size {
				return nil
			}
		}
	}
}
