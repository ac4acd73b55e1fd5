package bridge

import "slices"

// scenes is the client's cache. The page's storage answers too slowly to be asked, so the page offers its copy first.
type scenes struct {
	page    Page
	offered []byte
}

// Offer takes the scene that the page kept from an earlier visit. The client uses it if it has the right hash.
func (b *Bridge) Offer(scene []byte) { b.scenes.offered = slices.Clone(scene) }

func (s *scenes) Load(uint64) []byte {
	scene := s.offered
	s.offered = nil
	return scene
}

func (s *scenes) Store(_ uint64, scene []byte) { s.page.Keep(scene) }
