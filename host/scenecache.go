package host

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"
)

const (
	sceneCacheSize = 1 << 30 // bytes
	sceneSuffix    = ".scene"
)

// SceneCache is a directory of downloaded scenes, for client.Config.SceneCache. Processes
// can share it. It keeps the 1 GiB last used, and one that cannot be written keeps nothing.
type SceneCache string

// UserSceneCache returns the cache in $ENTRAIN_CACHE, or else in the user's cache directory.
// If there is neither it returns "", which keeps nothing.
func UserSceneCache() SceneCache {
	if root := os.Getenv("ENTRAIN_CACHE"); root != "" {
		return SceneCache(filepath.Join(root, "scenes"))
	}
	root, err := os.UserCacheDir()
	if err != nil {
		return ""
	}
	return SceneCache(filepath.Join(root, "entrain", "scenes"))
}

func (c SceneCache) path(hash uint64) string {
	return filepath.Join(string(c), fmt.Sprintf("%016x%s", hash, sceneSuffix))
}

// Load returns a scene, or nil.
func (c SceneCache) Load(hash uint64) []byte {
	if c == "" || os.Chtimes(c.path(hash), time.Time{}, time.Now()) != nil {
		return nil
	}
	data, _ := os.ReadFile(c.path(hash))
	return data
}

// Store keeps a scene. Nobody sees it half written.
func (c SceneCache) Store(hash uint64, scene []byte) {
	if c == "" || os.MkdirAll(string(c), 0o700) != nil {
		return
	}
	file, err := os.CreateTemp(string(c), "partial-*"+sceneSuffix)
	if err != nil {
		return
	}
	_, err = file.Write(scene)
	if errors.Join(err, file.Close()) != nil || os.Rename(file.Name(), c.path(hash)) != nil {
		_ = os.Remove(file.Name())
	}
	c.prune(sceneCacheSize)
}

// prune removes the scenes longest unused, until the rest fit in some bytes.
func (c SceneCache) prune(capacity int64) {
	entries, _ := os.ReadDir(string(c))
	var files []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && filepath.Ext(entry.Name()) == sceneSuffix {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, file := range files {
		capacity -= file.Size()
		if capacity < 0 {
			_ = os.Remove(filepath.Join(string(c), file.Name()))
		}
	}
}
