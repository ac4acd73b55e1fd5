package wire

import "github.com/entrain/entrain/internal/match"

// Sizes of a download, in bytes.
const (
	MaxSceneSize = 512 << 20
	ChunkSize    = 32 << 10
	maxFileSize  = 1 << 30
)

// SceneRequest asks for the offered scene, an encoded match.Stage, from a byte on.
type SceneRequest struct{ From int }

func (m *SceneRequest) code(c coder) { number(c, "the first byte", &m.From, 0, MaxSceneSize) }

// ArtRequest asks for a file of a scene's art, on a connection that does nothing else.
// It serves where the server's HTTP is out of reach.
type ArtRequest struct{ Name string }

func (m *ArtRequest) code(c coder) { c.text("the art's name", &m.Name, match.MaxNameSize) }

// Chunk is the next part of what a client has asked for.
type Chunk struct {
	Size int // of the whole
	Data []byte
}

func (m *Chunk) code(c coder) {
	number(c, "the file's size", &m.Size, 12, maxFileSize)
	c.bytes("the chunk's size", &m.Data, ChunkSize)
}
