package save

import (
	"slices"
	"strings"
)

// Unused returns those of a store's logs that hold a scene from which no sector starts any more. It returns
// none if it cannot read some sector. The answer holds only while nobody writes to the store.
func Unused(logs []string, read func(log string) ([][]byte, error)) []string {
	used := map[string]bool{}
	for _, log := range logs {
		if !strings.HasPrefix(log, sectorPrefix) {
			continue
		}
		pages, err := read(log)
		if err != nil {
			return nil
		}
		saved, err := Parse(pages)
		if err != nil {
			return nil
		}
		if saved != nil {
			used[SceneLog(saved.SceneHash)] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(logs), func(log string) bool { return used[log] || !strings.HasPrefix(log, scenePrefix) })
}
