package disk

import (
	"context"

	bolt "go.etcd.io/bbolt"
)

// Logs returns the name of every log, in order.
func (s *Store) Logs(context.Context) (logs []string, err error) {
	err = s.use(func(db *bolt.DB) error {
		return db.View(func(tx *bolt.Tx) error {
			return tx.Bucket(logsBucket).ForEachBucket(func(log []byte) error {
				logs = append(logs, string(log))
				return nil
			})
		})
	})
	return logs, s.explain("read", err)
}
