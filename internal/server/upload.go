package server

import (
	"fmt"

	"github.com/entrain/entrain/internal/netcode/mode"
	"github.com/entrain/entrain/internal/netcode/wire"
)

// uploadBacklog is how many bytes of a file may wait for one client: enough to keep its link busy.
const uploadBacklog = 2 << 20

// upload sends the one file that a session may ask for: its sector's scene, or an art file.
type upload struct {
	file []byte // nil until it asks
	next int    // the offset of the next chunk
}

func (u *upload) started() bool { return u.file != nil }

// startScene starts at an offset, so that a client can resume a download.
func (u *upload) startScene(s *Sector, from int) error {
	if from >= len(s.scene) {
		return fmt.Errorf("the client asked for the scene from byte %d, but it has %d", from, len(s.scene))
	}
	*u = upload{file: s.scene, next: from}
	return nil
}

func (u *upload) startArt(s *Server, name string) error {
	file, found := s.Art(name)
	if !found {
		return fmt.Errorf("the server has no art named %q", name)
	}
	*u = upload{file: file}
	return nil
}

// sendChunks tops up the client's queue, so that the server never holds a whole copy for each client.
func (u *upload) sendChunks(to mode.Peer) {
	for u.next < len(u.file) && to.Backlog() < uploadBacklog {
		end := min(u.next+wire.ChunkSize, len(u.file))
		to.Queue(&wire.Chunk{Size: len(u.file), Data: u.file[u.next:end]})
		u.next = end
	}
}

// Art finds an art file of any open sector.
func (s *Server) Art(name string) ([]byte, bool) {
	for _, sector := range s.sectors {
		if data, ok := sector.art.File(name); ok {
			return data, true
		}
	}
	return nil, false
}
