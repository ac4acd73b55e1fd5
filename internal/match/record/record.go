// Package record writes and replays recordings of a sector, in a form that every later release can open. A [Recorder]
// turns confirmed ticks into records, [Append] and [Cut] frame them with checksums, and a [Playback] replays them. Only
// [SaveDesync] does I/O.
// docs/spec/recordings.md gives the format.
package record

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"math"

	"github.com/entrain/entrain/internal/match"
	"github.com/entrain/entrain/physics"
)

// Kind is a sort of record. The numbers are stored; a reader skips those that it does not know.
type Kind uint8

// The kinds of record. Records come in order of Tick, and each implies that all earlier ticks are complete.
const (
	HeaderKind Kind = iota + 1 // Data is an encoded Header
	Keyframe                   // Data is the match at the start of Tick, a rebase; the entries that follow give the rest
	State                      // Data is the match at the start of Tick, rounded; entries do not give the rest
	Entry                      // Entry acted on Tick
	Check                      // Hash is the match's at the start of Tick
	Event                      // among states, the rules emitted Data on Tick: a part's index, then its packed value
	End                        // the recording was stopped at Tick
	Desync                     // a node disagreed at Tick: Data is an encoded DesyncReport
)

// Record is one fact about a match. Its kind says which fields are set.
type Record struct {
	Kind  Kind
	Tick  physics.Tick
	Entry match.Entry
	Hash  uint64
	Data  []byte
}

// MaxSize limits a record, in bytes.
const MaxSize = 1 << 30

const (
	checksumSize = 4
	maxTick      = 1 << 40
)

// Cut's errors for data that does not start with a complete record.
var (
	ErrShort    = errors.New("the data ends inside a record")
	ErrChecksum = errors.New("a record fails its checksum")
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// Append frames a record onto dst: its size, kind, tick, content and checksum. A frame needs no other to be read.
func Append(dst []byte, r Record) []byte {
	head := binary.AppendUvarint(append(make([]byte, 0, 32), byte(r.Kind)), uint64(r.Tick))
	switch r.Kind {
	case Entry:
		head = append(binary.AppendUvarint(append(head, byte(r.Entry.Kind)), uint64(r.Entry.Player)), r.Entry.Index)
		r.Data = []byte(r.Entry.Data)
	case Check:
		head = binary.LittleEndian.AppendUint64(head, r.Hash)
	}
	start := len(dst)
	dst = append(append(binary.AppendUvarint(dst, uint64(len(head)+len(r.Data))), head...), r.Data...)
	return binary.LittleEndian.AppendUint32(dst, crc32.Checksum(dst[start:], castagnoli))
}

// Cut reads the first frame of data, and returns what follows it. The record shares data's memory. It is safe on any bytes.
func Cut(data []byte) (r Record, rest []byte, err error) {
	size, start := binary.Uvarint(data)
	if start < 0 || size > MaxSize {
		return r, data, fmt.Errorf("a record is over the limit of %d bytes", MaxSize)
	}
	end := start + int(size)
	if start == 0 || end+checksumSize > len(data) {
		return r, data, ErrShort
	}
	if crc32.Checksum(data[:end], castagnoli) != binary.LittleEndian.Uint32(data[end:]) {
		return r, data, ErrChecksum
	}
	if !r.decode(data[start:end:end]) {
		return r, data, errors.New("a record is malformed")
	}
	return r, data[end+checksumSize:], nil
}

func (r *Record) decode(content []byte) bool {
	ok := true
	readByte := func() (b byte) {
		ok = ok && len(content) > 0
		if ok {
			b = content[0]
			content = content[1:]
		}
		return b
	}
	number := func(limit uint64) uint64 {
		n, size := binary.Uvarint(content)
		ok = ok && size > 0 && n <= limit
		if ok {
			content = content[size:]
		}
		return n
	}
	r.Kind = Kind(readByte())
	r.Tick = physics.Tick(number(maxTick))
	switch r.Kind {
	case Entry:
		r.Entry = match.Entry{Tick: r.Tick, Kind: match.Kind(readByte()), Player: uint16(number(math.MaxUint16)), Index: readByte()}
		r.Entry.Data = string(content)
	case Check:
		ok = ok && len(content) == 8
		if ok {
			r.Hash = binary.LittleEndian.Uint64(content)
		}
	default:
		r.Data = content
	}
	return ok
}
