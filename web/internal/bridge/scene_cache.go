package bridge

import "slices"

// sceneCache implements the client's scene cache. Browser storage is asynchronous, so the page loads its copy before it joins.
type sceneCache struct {
	page   Page
	cached []byte
}

// SetCachedScene takes the scene that the page stored on an earlier page load. The client uses it if it has the right hash.
func (b *Bridge) SetCachedScene(scene []byte) { b.sceneCache.cached = slices.Clone(scene) }

func (s *sceneCache) Load(uint64) []byte {
	scene := s.cached
	s.cached = nil
	return scene
}

func (s *sceneCache) Store(_ uint64, scene []byte) { s.page.StoreScene(scene) }
