package link

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"time"
)

const (
	ackDelay    = 40 * time.Millisecond // how long an acknowledgement waits to piggyback on another packet
	ackEvery    = 4                     // packets with chunks, after which it waits no longer
	messageCost = 32                    // overhead in bytes charged per queued message, so that empty ones are bounded too
)

// receiver puts chunks in order, and cuts their stream back into messages.
type receiver struct {
	limits     direction
	nextChunk  uint64   // the first chunk that has not arrived
	outOfOrder [][]byte // outOfOrder[i] is chunk nextChunk+1+i, or nil; the last is never nil

	ackDue         time.Duration
	unackedPackets int    // packets with chunks since the last acknowledgement
	echo           uint64 // the counter of the newest of those packets

	prefix   []byte // of the message being read, until it is whole
	missing  int    // bytes that this message still lacks
	partial  []byte // grows as bytes arrive, whatever the prefix claims
	messages [][]byte
	waiting  int // bytes in messages
}

func newReceiver(limits direction, first uint64) receiver {
	return receiver{limits: limits, nextChunk: first, ackDue: never}
}

func (r *receiver) take() ([]byte, bool) {
	if len(r.messages) == 0 {
		return nil, false
	}
	message := r.messages[0]
	r.messages[0] = nil
	r.messages = r.messages[1:]
	r.waiting -= len(message) + messageCost
	return message, true
}

// appendAck adds an acknowledgement if one is pending and fits in room bytes.
func (r *receiver) appendAck(dst []byte, room int) []byte {
	bitmapSize := (len(r.outOfOrder) + 7) / 8
	if r.unackedPackets == 0 || ackHeader+bitmapSize > room {
		return dst
	}
	r.unackedPackets = 0
	r.ackDue = never
	dst = binary.BigEndian.AppendUint16(dst, uint16(r.nextChunk))
	dst = binary.BigEndian.AppendUint16(dst, uint16(r.echo))
	dst = append(dst, byte(bitmapSize))
	for i, data := range r.outOfOrder {
		if i%8 == 0 {
			dst = append(dst, 0)
		}
		if data != nil {
			dst[len(dst)-1] |= 1 << (i % 8)
		}
	}
	return dst
}

// readChunks takes the chunks at the start of plain, and returns what follows them.
func (r *receiver) readChunks(plain []byte, now time.Duration, counter uint64) ([]byte, error) {
	for more := true; more; {
		if len(plain) < chunkHeader {
			return nil, errors.New("a chunk is cut short")
		}
		number, length := binary.BigEndian.Uint16(plain), binary.BigEndian.Uint16(plain[2:])
		end := chunkHeader + int(length&^moreChunks)
		if end == chunkHeader || end > len(plain) {
			return nil, errors.New("a chunk has a wrong length")
		}
		if err := r.insertChunk(int(int16(number-uint16(r.nextChunk))), plain[chunkHeader:end]); err != nil {
			return nil, err
		}
		plain = plain[end:]
		more = length&moreChunks != 0
	}
	r.echo = max(r.echo, counter)
	r.unackedPackets++
	r.ackDue = min(r.ackDue, now+ackDelay)
	if r.unackedPackets >= ackEvery {
		r.ackDue = now
	}
	return plain, nil
}

// insertChunk stores chunk number nextChunk+ahead, and delivers any that are now in order.
func (r *receiver) insertChunk(ahead int, data []byte) error {
	switch {
	case ahead >= r.limits.maxSpan:
		return fmt.Errorf("a chunk is %d ahead, and the limit is %d", ahead, r.limits.maxSpan-1)
	case ahead < 0:
		return nil
	case r.waiting >= r.limits.maxQueued:
		return nil // not acknowledged, so it is resent when the reader may have caught up
	case ahead > 0:
		for len(r.outOfOrder) < ahead {
			r.outOfOrder = append(r.outOfOrder, nil)
		}
		r.outOfOrder[ahead-1] = bytes.Clone(data)
		return nil
	}
	for data != nil {
		if err := r.split(data); err != nil {
			return err
		}
		r.nextChunk++
		data = nil
		if len(r.outOfOrder) > 0 {
			data = r.outOfOrder[0]
			r.outOfOrder[0] = nil
			r.outOfOrder = r.outOfOrder[1:]
		}
	}
	return nil
}

// split adds the stream's next bytes to messages.
func (r *receiver) split(data []byte) error {
	for len(data) > 0 {
		if r.missing == 0 {
			r.prefix = append(r.prefix, data[0])
			data = data[1:]
			length, size := binary.Uvarint(r.prefix)
			if size == 0 && len(r.prefix) < binary.MaxVarintLen32 {
				continue
			}
			if size <= 0 || length > uint64(r.limits.maxMessage) {
				return fmt.Errorf("a message is over the limit of %d bytes", r.limits.maxMessage)
			}
			r.prefix = r.prefix[:0]
			r.missing = int(length)
			r.partial = []byte{}
		}
		taken := min(len(data), r.missing)
		r.partial = append(r.partial, data[:taken]...)
		data = data[taken:]
		r.missing -= taken
		if r.missing == 0 {
			r.messages = append(r.messages, r.partial)
			r.waiting += len(r.partial) + messageCost
			r.partial = nil
		}
	}
	return nil
}
