package record

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/entrain/entrain/physics"
)

// Magic starts a recording's file. The frames follow, a header first.
const Magic = "entrain recording\r\n\x1a\n"

// Recording is a header, and the records that follow it.
type Recording struct {
	Header
	Records []Record
	// Damage says where and why the records stop, unless they were brought to an End.
	Damage error
	// Corrupt says that the damage is more than a crash does, which only cuts a file short.
	Corrupt bool
}

// ErrNotRecording is the error of data that does not start as a recording does.
var ErrNotRecording = errors.New("it is not a recording")

// Parse reads a file up to its last whole record, and shares its memory. It is safe on any bytes.
func Parse(file []byte) (*Recording, error) {
	data, ok := bytes.CutPrefix(file, []byte(Magic))
	if !ok {
		return nil, ErrNotRecording
	}
	first, data, err := Cut(data)
	if err != nil {
		return nil, fmt.Errorf("its header is damaged: %w", err)
	}
	rec := &Recording{}
	rec.Header, err = ReadHeader(first)
	if err != nil {
		return nil, err
	}
	for last := first; last.Kind != End; {
		r, rest, err := Cut(data)
		switch {
		case len(data) == 0:
			err = errors.New("it was never closed")
		case err == nil && r.Tick < last.Tick:
			err = errors.New("a record is out of order")
		}
		if err != nil {
			rec.Damage = fmt.Errorf("at byte %d of %d, %w", len(file)-len(data), len(file), err)
			rec.Corrupt = len(data) > 0 && (!errors.Is(err, ErrShort) || hasEnd(data))
			return rec, nil
		}
		rec.Records = append(rec.Records, r)
		last = r
		data = rest
	}
	if len(data) > 0 {
		rec.Damage = fmt.Errorf("at byte %d of %d, other data follows its end", len(file)-len(data), len(file))
		rec.Corrupt = true
	}
	return rec, nil
}

// hasEnd reports whether data finishes with a whole End.
func hasEnd(data []byte) bool {
	const longest = 12 // bytes, with the greatest tick
	for start := max(len(data)-longest, 0); start < len(data); start++ {
		if r, rest, err := Cut(data[start:]); err == nil && r.Kind == End && len(rest) == 0 {
			return true
		}
	}
	return false
}

// Append appends the recording as a file.
func (rec *Recording) Append(dst []byte) []byte {
	dst = Append(append(dst, Magic...), rec.Record())
	for _, r := range rec.Records {
		dst = Append(dst, r)
	}
	return dst
}

// Span returns the ticks of the first and last moments that can be played.
func (rec *Recording) Span() (first, last physics.Tick) {
	started, states := false, false
	for _, r := range rec.Records {
		if r.isFull() {
			if !started {
				first = r.Tick
			}
			started = true
			states = r.Kind == State
		}
		if r.isFull() || started && !states {
			last = r.Tick
		}
	}
	return first, last
}

func (r *Record) isFull() bool { return r.Kind == Keyframe || r.Kind == State }
