package disk

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/fnv"
	"io"
)

// bbolt trusts its file. Given pages that form a cycle, or a count past a page's
// end, it runs until memory does, and with one root page damaged it goes back a
// transaction in silence. So the file's structure is walked here first.

// The layout of a bbolt file, in bytes.
const (
	headerSize  = 16 // of a page: its id, kind, count and further pages
	elementSize = 16 // of a branch or a leaf
	bucketSize  = 16 // before a bucket's inline page
	rootSize    = 56 // before a root page's checksum

	branchPage   = 0x01
	leafPage     = 0x02
	freelistPage = 0x10
	holdsBucket  = 0x01

	maxDepth = 64 // of pages and buckets; a file of a terabyte has about ten
)

var order = binary.NativeEndian

type structure struct {
	file     io.ReaderAt
	pageSize uint64
	seen     []bool // for each page in use
}

// checkStructure checks that every page reachable from the newest root lies in the file, and is reached once.
func checkStructure(file io.ReaderAt, size int64) error {
	s := structure{file: file}
	var newest []byte
	for id := range uint64(2) {
		root := make([]byte, rootSize+8)
		_, err := file.ReadAt(root, int64(id*s.pageSize+headerSize))
		sum := fnv.New64a()
		sum.Write(root[:rootSize])
		if err != nil || sum.Sum64() != order.Uint64(root[rootSize:]) {
			return fmt.Errorf("root page %d fails its checksum", id)
		}
		s.pageSize = uint64(order.Uint32(root[8:]))
		if newest == nil || order.Uint64(root[48:]) > order.Uint64(newest[48:]) {
			newest = root
		}
	}
	pages := order.Uint64(newest[40:])
	if s.pageSize < headerSize+rootSize || pages > uint64(size)/s.pageSize {
		return fmt.Errorf("it has %d bytes, too few for its %d pages", size, pages)
	}
	s.seen = make([]bool, pages)
	return errors.Join(s.checkFreelist(order.Uint64(newest[32:])), s.checkTree(order.Uint64(newest[16:]), 0))
}

// claim marks a page as reached.
func (s *structure) claim(id uint64) error {
	if id < 2 || id >= uint64(len(s.seen)) || s.seen[id] {
		return fmt.Errorf("page %d is out of range, or is used twice", id)
	}
	s.seen[id] = true
	return nil
}

// read claims and returns a page, with its overflow pages.
func (s *structure) read(id uint64) ([]byte, error) {
	page := make([]byte, headerSize)
	if err := s.claim(id); err != nil {
		return nil, err
	}
	if _, err := s.file.ReadAt(page, int64(id*s.pageSize)); err != nil {
		return nil, err
	}
	further := uint64(order.Uint32(page[12:]))
	for i := range further {
		if err := s.claim(id + 1 + i); err != nil {
			return nil, err
		}
	}
	page = make([]byte, (1+further)*s.pageSize)
	_, err := s.file.ReadAt(page, int64(id*s.pageSize))
	return page, err
}

func (s *structure) checkFreelist(id uint64) error {
	page, err := s.read(id)
	if err != nil {
		return err
	}
	count, ids := uint64(order.Uint16(page[10:])), page[headerSize:]
	if count == 0xffff { // the true count comes first
		count = order.Uint64(ids)
		ids = ids[8:]
	}
	if order.Uint16(page[8:]) != freelistPage || count > uint64(len(ids)/8) {
		return errors.New("its list of free pages is malformed")
	}
	for i := range count {
		if err := s.claim(order.Uint64(ids[8*i:])); err != nil {
			return err
		}
	}
	return nil
}

func (s *structure) checkTree(id uint64, depth int) error {
	page, err := s.read(id)
	if err != nil {
		return err
	}
	return s.checkPage(page, false, depth)
}

func (s *structure) checkPage(page []byte, inline bool, depth int) error {
	malformed := errors.New("a page is malformed")
	if len(page) < headerSize || depth > maxDepth {
		return malformed
	}
	kind, count := order.Uint16(page[8:]), int(order.Uint16(page[10:]))
	if kind != leafPage && (kind != branchPage || inline || count == 0) || headerSize+count*elementSize > len(page) {
		return malformed
	}
	for i := range count {
		element := page[headerSize+i*elementSize:]
		word := func(n int) uint64 { return uint64(order.Uint32(element[4*n:])) }
		var err error
		switch {
		case kind == branchPage && word(0)+word(1) <= uint64(len(element)):
			err = s.checkTree(order.Uint64(element[8:]), depth+1)
		case kind == branchPage || word(1)+word(2)+word(3) > uint64(len(element)) || inline && word(0)&holdsBucket != 0:
			err = malformed
		case word(0)&holdsBucket != 0:
			err = s.checkBucket(element[word(1)+word(2):][:word(3)], depth+1)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *structure) checkBucket(bucket []byte, depth int) error {
	if len(bucket) < bucketSize {
		return errors.New("a bucket is malformed")
	}
	if root := order.Uint64(bucket); root != 0 {
		return s.checkTree(root, depth)
	}
	return s.checkPage(bucket[bucketSize:], true, depth)
}
