package client

import (
	"fmt"
	"time"

	"github.com/entrain/entrain/internal/match"
	"github.com/entrain/entrain/internal/netcode/wire"
)

// SceneCache keeps downloaded scenes, by the hash of their content. The client
// checks what it loads, so a cache may lose or damage a scene.
type SceneCache interface {
	// Load returns a scene, or nil.
	Load(hash uint64) []byte
	// Store may keep the slice.
	Store(hash uint64, scene []byte)
}

// download is a scene on its way. It outlives a connection, so that a reconnection goes on from where it was.
type download struct {
	hash uint64
	size int
	data []byte
}

// Download returns how many of the scene's bytes have arrived, and how many there are.
// Both are 0 unless a download is under way.
func (c *Client) Download() (received, size int) { return len(c.download.data), c.download.size }

// Art names the index of what the scene's bodies look like, which a server gives
// over HTTP at /art/NAME. It is "" if they look like their shapes, and until the client is admitted.
func (c *Client) Art() string { return c.art }

// findScene joins with a scene that this program has, built in or cached, or else asks for it.
func (c *Client) findScene(now time.Duration) error {
	hash := c.offer.SceneHash
	c.stage = builtIn(c.offer, c.rules)
	if c.stage == nil && c.config.SceneCache != nil {
		c.stage, _ = match.DecodeStage(c.config.SceneCache.Load(hash), hash, c.rules)
	}
	if c.stage != nil || c.download.hash != hash {
		c.download = download{hash: hash}
	}
	if c.stage != nil {
		return c.join(now)
	}
	c.conn.downloading = true
	return c.queue(&wire.SceneRequest{From: len(c.download.data)})
}

func (c *Client) receiveScene(now time.Duration, chunk *wire.Chunk) (err error) {
	d := &c.download
	if len(d.data) > 0 && chunk.Size != d.size || len(d.data)+len(chunk.Data) > chunk.Size {
		return fmt.Errorf("the server sent %d bytes of a scene that it says has %d", len(d.data)+len(chunk.Data), chunk.Size)
	}
	d.size = chunk.Size
	d.data = append(d.data, chunk.Data...)
	if len(d.data) < d.size {
		return nil
	}
	c.stage, err = match.DecodeStage(d.data, d.hash, c.rules)
	if err != nil {
		return err
	}
	if c.config.SceneCache != nil {
		c.config.SceneCache.Store(d.hash, d.data)
	}
	c.download = download{}
	c.conn.downloading = false
	return c.join(now)
}
