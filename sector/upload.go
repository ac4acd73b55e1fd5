package sector

import (
	"fmt"

	"github.com/entrain/entrain/internal/netcode/wire"
)

// uploadBacklog is how many bytes of a file may wait for one client: enough to keep its link busy.
const uploadBacklog = 2 << 20

// upload is the one file that a session may ask for: its sector's scene, or a piece of art.
type upload struct {
	file []byte // nil until it asks
	next int
}

func (ses *session) uploadScene(from int) error {
	if size := len(ses.sector.scene); from >= size {
		return fmt.Errorf("the client asked for the scene from byte %d, but it has %d", from, size)
	}
	ses.upload = upload{ses.sector.scene, from}
	return nil
}

func (ses *session) uploadArt(name string) error {
	file, found := ses.server.Art(name)
	if !found {
		return fmt.Errorf("the server has no art named %q", name)
	}
	ses.upload = upload{file: file}
	return nil
}

// continueUpload sends a piece at a time, so that no client has a copy of the whole.
func (ses *session) continueUpload() {
	for u := &ses.upload; !ses.refused && u.next < len(u.file) && ses.Backlog() < uploadBacklog; {
		end := min(u.next+wire.ChunkSize, len(u.file))
		ses.Queue(&wire.Chunk{Size: len(u.file), Data: u.file[u.next:end]})
		u.next = end
	}
}

// Art returns a file of some sector's [scene.Art] by its name. It must not be changed.
// Only admitted clients are told the names.
func (s *Server) Art(name string) ([]byte, bool) {
	for _, sector := range s.sectors {
		if data, ok := sector.art.File(name); ok {
			return data, true
		}
	}
	return nil, false
}
