package disk

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"time"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"github.com/entrain/entrain/internal/formats"
)

// FileName is that of the one file in the folder.
const FileName = "sectors.db"

// lockWait gives a server that is stopping the time to let go.
const lockWait = 2 * time.Second

// Open opens the store in a folder, and makes both if they are missing. It checks every page
// first, and leaves a file that is damaged, or of a newer format, as it is. It deletes the scenes that no saved sector needs.
func Open(folder string) (*Store, error) {
	path := filepath.Join(folder, FileName)
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		if err := create(path); err != nil {
			return nil, fmt.Errorf("cannot make %s: %w", path, err)
		}
	}
	var db *bolt.DB
	err := guarded(func() error { return inspect(path) })
	_, isAccess := errors.AsType[*fs.PathError](err)
	if err != nil && !isAccess && !errors.Is(err, formats.ErrNewer) && !errors.Is(err, bolterrors.ErrTimeout) {
		return nil, fmt.Errorf("%s is damaged, and has been left as it is; put back a copy, or move it away to start afresh: %w", path, err)
	}
	if err == nil {
		db, err = openForWriting(path)
	}
	if errors.Is(err, bolterrors.ErrTimeout) {
		err = errors.New("another process is using it")
	}
	if err != nil {
		return nil, fmt.Errorf("cannot open %s: %w", path, err)
	}
	s := &Store{path: path, db: db}
	_ = s.sweep() // on a full disk it fails, and changes nothing
	return s, nil
}

// openForWriting never makes the file: one that has gone must not come back empty.
func openForWriting(path string) (*bolt.DB, error) {
	db, err := bolt.Open(path, 0, &bolt.Options{
		Timeout: lockWait, FreelistType: bolt.FreelistMapType,
		OpenFile: func(string, int, os.FileMode) (*os.File, error) { return os.OpenFile(path, os.O_RDWR, 0) },
	})
	if err == nil {
		db.AllocSize = 1 << 20 // bbolt would double a small file, and so find a disk full that is not
	}
	return db, err
}

// create puts a finished file in place, so that one which is empty or partial is always damaged.
func create(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	temporary := fmt.Sprint(path, ".", os.Getpid())
	_ = os.Remove(temporary) // a crash may have left one
	defer func() { _ = os.Remove(temporary) }()
	db, err := bolt.Open(temporary, 0o600, nil)
	if err != nil {
		return err
	}
	err = db.Update(func(tx *bolt.Tx) error {
		about, err := tx.CreateBucket(aboutBucket)
		if err != nil {
			return err
		}
		_, err = tx.CreateBucket(logsBucket)
		return errors.Join(err, about.Put(formatKey, []byte(strconv.Itoa(formats.DiskStore))))
	})
	if err := errors.Join(err, db.Close()); err != nil {
		return err
	}
	if err := os.Link(temporary, path); err != nil && !errors.Is(err, fs.ErrExist) {
		if err := os.Rename(temporary, path); err != nil { // on a file system that has no links
			return err
		}
	}
	if folder, err := os.Open(filepath.Dir(path)); err == nil {
		_ = folder.Sync() // not every system can
		return folder.Close()
	}
	return nil
}

// inspect reads all of a file, and writes nothing.
func inspect(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close() // if bbolt panics as it opens, its mapping and its shared lock last as long as the process
	info, err := file.Stat()
	if err != nil || info.Size() == 0 {
		return errors.Join(err, errors.New("it is empty"))
	}
	// The lock comes first, so that no other process is writing. Opening reads only the root pages.
	db, err := bolt.Open(path, 0, &bolt.Options{
		ReadOnly: true, Timeout: lockWait,
		OpenFile: func(string, int, os.FileMode) (*os.File, error) { return file, nil },
	})
	if err != nil {
		return err
	}
	defer db.Close()
	info, err = file.Stat()
	if err == nil {
		err = checkStructure(file, info.Size())
	}
	if err != nil {
		return err
	}
	return db.View(func(tx *bolt.Tx) error {
		if err := checkContent(tx); err != nil {
			return err
		}
		for fault := range tx.Check() {
			err = cmp.Or(err, fault)
		}
		return err
	})
}

func checkContent(tx *bolt.Tx) error {
	about, logs := tx.Bucket(aboutBucket), tx.Bucket(logsBucket)
	if about == nil {
		return errors.New("it is not a store of sectors")
	}
	switch found, _ := strconv.Atoi(string(about.Get(formatKey))); {
	case found > formats.DiskStore:
		return formats.Check(found, formats.DiskStore)
	case found < 1 || logs == nil:
		return errors.New("it is not a store of sectors")
	}
	var count uint64
	err := logs.ForEachBucket(func(log []byte) error {
		count++
		return checkLog(string(log), logs.Bucket(log))
	})
	if err == nil && count != logs.Sequence() {
		err = fmt.Errorf("it has %d logs of %d", count, logs.Sequence())
	}
	return err
}

func checkLog(log string, pages *bolt.Bucket) error {
	var last uint64
	missing := fmt.Errorf("a page of %.80q is missing", log)
	err := pages.ForEach(func(key, value []byte) error {
		if _, _, err := decode(log, key, value); err != nil {
			return err
		}
		last++
		if last != 1 && last != binary.BigEndian.Uint64(key) {
			return missing
		}
		last = binary.BigEndian.Uint64(key)
		return nil
	})
	if err == nil && (last == 0 || last != pages.Sequence()) {
		err = missing
	}
	return err
}
