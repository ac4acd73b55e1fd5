package requests

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/entrain/entrain/internal/netcode/clock"
	"github.com/entrain/entrain/internal/netcode/wire"
	"github.com/entrain/entrain/manager"
)

// maxWatchBacklog is the unacknowledged data, in bytes, past which a client's watches pause.
const maxWatchBacklog = maxReadBacklog / 8

// watchLimit is how often watched values are compared with those last sent.
var watchLimit = clock.Limit{Interval: 100 * time.Millisecond, Burst: 1}

var errWatchedList = errors.New("the list of bodies can be read, but not watched")

// watch is a path, and the reading last sent for it.
type watch struct {
	manager.Reading
	sent bool
}

// Watch replaces the paths whose changes the client is sent.
func (c *Client) Watch(paths []string) {
	watches := make([]watch, len(paths))
	for i, path := range paths {
		watches[i].Path = path
		if old := slices.IndexFunc(c.watches, func(w watch) bool { return w.Path == path }); old >= 0 {
			watches[i] = c.watches[old]
		}
	}
	c.watches = watches
}

// SendWatched sends the watched values that have changed.
func (c *Client) SendWatched(now time.Duration) {
	if len(c.watches) == 0 || !c.hasReadTime(now) || c.conn.Backlog() > maxWatchBacklog {
		return
	}
	if !c.watchPolls.Take(now, watchLimit) {
		return
	}
	defer c.chargeRead(now, c.manager.config.Stopwatch())
	for i := range c.watches {
		w := &c.watches[i]
		value, err := c.readWatched(w.Path)
		reason := Reason(err)
		if w.sent && reason == w.Reason && bytes.Equal(value, w.Value) {
			continue
		}
		w.Reading = manager.Reading{Path: w.Path, Tick: c.manager.match().Tick(), Value: value, Reason: reason}
		w.sent = true
		c.conn.Queue((*wire.Reading)(&w.Reading))
	}
}

func (c *Client) readWatched(path string) (json.RawMessage, error) {
	if strings.TrimSuffix(path, "/") == "bodies" {
		return nil, errWatchedList
	}
	_, value, err := c.readJSON(manager.Request{Action: manager.Read, Path: path})
	return value, err
}
