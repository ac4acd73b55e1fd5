package disk

import (
	"context"

	bolt "go.etcd.io/bbolt"

	"github.com/entrain/entrain/internal/server/save"
)

// sweep deletes the scenes and backups that nothing refers to. Only as the store opens
// is it certain that no sector is about to start from one.
func (s *Store) sweep() error {
	logs, err := s.Logs(context.Background())
	unused := save.Unused(logs, func(log string) ([][]byte, error) { return s.Read(context.Background(), log) })
	if err != nil || len(unused) == 0 {
		return err
	}
	return s.db.Update(func(tx *bolt.Tx) error {
		all := tx.Bucket(logsBucket)
		for _, log := range unused {
			if err := all.DeleteBucket([]byte(log)); err != nil {
				return err
			}
		}
		return all.SetSequence(uint64(len(logs) - len(unused)))
	})
}
