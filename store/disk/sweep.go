package disk

import (
	"context"

	bolt "go.etcd.io/bbolt"

	"github.com/entrain/entrain/internal/save"
)

// sweep deletes the scenes that restarted sectors have left behind. Only as the store opens
// is it certain that no sector is about to start from one.
func (s *Store) sweep() error {
	var logs []string
	err := s.db.View(func(tx *bolt.Tx) error {
		return tx.Bucket(logsBucket).ForEachBucket(func(log []byte) error {
			logs = append(logs, string(log))
			return nil
		})
	})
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
