package link

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"time"
)

const (
	immediately    = time.Duration(math.MinInt64)
	minFragment    = 256  // bytes; a message is not fragmented to fill less room than this
	maxSentPackets = 1024 // packets whose send time is kept
)

type chunkState uint8

const (
	chunkInFlight chunkState = iota
	chunkLost
	chunkAcked
)

// chunk is a numbered piece of the stream of length-prefixed messages. It is retransmitted unchanged.
type chunk struct {
	data   []byte
	sentAt time.Duration
	state  chunkState
}

// sentPacket records when a packet with chunks was sent. An acknowledgement names a packet as
// well as chunks, so the RTT can be measured even from retransmissions.
type sentPacket struct {
	counter uint64
	at      time.Duration
}

// sender cuts queued messages into chunks, and sends each until it is acknowledged.
type sender struct {
	limits      direction
	unsent      [][]byte
	chunks      []chunk // from the oldest that is not acknowledged
	first       uint64  // the number of chunks[0]
	sentPackets []sentPacket
	unacked     int // bytes
	inFlight    int // bytes
	lost        int // chunks
	pacer       pacer
}

func newSender(limits direction, first uint64) sender {
	return sender{limits: limits, first: first, pacer: newPacer(limits.maxSpan * maxChunk)}
}

func (s *sender) queue(message []byte) error {
	if len(message) > s.limits.maxMessage {
		return fmt.Errorf("a message of %d bytes is over the limit of %d", len(message), s.limits.maxMessage)
	}
	if s.unacked+len(message)+len(s.unsent)*messageCost >= s.limits.maxQueued {
		return ErrQueueFull
	}
	framed := make([]byte, 0, binary.MaxVarintLen32+len(message))
	framed = append(binary.AppendUvarint(framed, uint64(len(message))), message...)
	s.unsent = append(s.unsent, framed)
	s.unacked += len(framed)
	return nil
}

func (s *sender) canStartChunk() bool { return len(s.unsent) > 0 && len(s.chunks) < s.limits.maxSpan }

// takeUnsent removes up to size bytes from the queue.
func (s *sender) takeUnsent(size int) []byte {
	var data []byte
	for len(s.unsent) > 0 && len(data) < size {
		head := s.unsent[0]
		taken := min(len(head), size-len(data))
		data = append(data, head[:taken]...)
		s.unsent[0] = head[taken:]
		if taken == len(head) {
			s.unsent[0] = nil
			s.unsent = s.unsent[1:]
		}
	}
	return data
}

// sendTime is when a chunk may go, unless an acknowledgement or a timeout comes first.
func (s *sender) sendTime() time.Duration {
	if s.inFlight >= s.pacer.window || s.lost == 0 && !s.canStartChunk() {
		return never
	}
	return s.pacer.next
}

// expiry is when the oldest chunk in flight times out.
func (s *sender) expiry() time.Duration {
	oldest := never
	for i := range s.chunks {
		if c := &s.chunks[i]; c.state == chunkInFlight {
			oldest = min(oldest, c.sentAt)
		}
	}
	if oldest == never {
		return never
	}
	return oldest + s.pacer.timeout()
}

func (s *sender) deadline() time.Duration { return min(s.sendTime(), s.expiry()) }

func (s *sender) expire(now time.Duration) {
	if now >= s.expiry() {
		s.markLostUpTo(now - s.pacer.timeout())
		s.pacer.timedOut(now)
	}
}

func (s *sender) markLostUpTo(limit time.Duration) {
	for i := range s.chunks {
		if c := &s.chunks[i]; c.state == chunkInFlight && c.sentAt <= limit {
			c.state = chunkLost
			s.inFlight -= len(c.data)
			s.lost++
			s.pacer.lost += len(c.data)
		}
	}
}

// appendChunks adds, within room bytes, lost chunks and then at most one new one.
func (s *sender) appendChunks(dst []byte, now time.Duration, counter uint64, room int) []byte {
	if now < s.sendTime() {
		return dst
	}
	start := len(dst)
	lengthAt := -1
	send := func(i int) {
		c := &s.chunks[i]
		c.state = chunkInFlight
		c.sentAt = now
		s.inFlight += len(c.data)
		if lengthAt >= 0 {
			dst[lengthAt] |= moreChunks >> 8
		}
		dst = binary.BigEndian.AppendUint16(dst, uint16(s.first+uint64(i)))
		lengthAt = len(dst)
		dst = append(binary.BigEndian.AppendUint16(dst, uint16(len(c.data))), c.data...)
		room -= chunkHeader + len(c.data)
	}
	for i := 0; s.lost > 0 && i < len(s.chunks); i++ {
		if c := &s.chunks[i]; c.state == chunkLost && chunkHeader+len(c.data) <= room {
			s.lost--
			send(i)
		}
	}
	if s.lost == 0 && s.canStartChunk() && room-chunkHeader >= min(len(s.unsent[0]), minFragment) {
		s.chunks = append(s.chunks, chunk{data: s.takeUnsent(min(room-chunkHeader, maxChunk))})
		send(len(s.chunks) - 1)
	}
	if len(dst) > start {
		s.sentPackets = append(s.sentPackets[max(0, len(s.sentPackets)+1-maxSentPackets):], sentPacket{counter, now})
		s.pacer.sent(now, len(dst)-start, s.inFlight)
	}
	return dst
}

// readAck applies the acknowledgement at the start of plain, and returns what follows it.
func (s *sender) readAck(plain []byte, now time.Duration, nextCounter uint64) ([]byte, error) {
	if len(plain) < ackHeader || len(plain) < ackHeader+int(plain[ackHeader-1]) {
		return nil, errors.New("an acknowledgement is cut short")
	}
	size := ackHeader + int(plain[ackHeader-1])
	nextChunk := int(int16(binary.BigEndian.Uint16(plain) - uint16(s.first))) // an index into chunks; negative for a stale acknowledgement
	if nextChunk > len(s.chunks) {
		return nil, errors.New("it acknowledged what was never sent")
	}
	for i := range nextChunk {
		s.acknowledge(i)
	}
	for bit, bitmap := 0, plain[ackHeader:size]; bit < 8*len(bitmap); bit++ {
		if i := nextChunk + 1 + bit; i >= 0 && i < len(s.chunks) && bitmap[bit/8]>>(bit%8)&1 != 0 {
			s.acknowledge(i)
		}
	}
	for len(s.chunks) > 0 && s.chunks[0].state == chunkAcked {
		s.chunks = s.chunks[1:]
		s.first++
	}

	echoed := nearest(nextCounter, binary.BigEndian.Uint16(plain[2:]))
	for len(s.sentPackets) > 0 && s.sentPackets[0].counter <= echoed {
		if sent := s.sentPackets[0]; sent.counter == echoed {
			s.pacer.addRTTSample(now - sent.at)
			s.markLostUpTo(sent.at - s.pacer.reorderAllowance())
		}
		s.sentPackets = s.sentPackets[1:]
	}
	s.pacer.adjust(now)
	return plain[size:], nil
}

func (s *sender) acknowledge(i int) {
	c := &s.chunks[i]
	switch c.state {
	case chunkAcked:
		return
	case chunkInFlight:
		s.inFlight -= len(c.data)
	case chunkLost:
		s.lost--
	}
	s.unacked -= len(c.data)
	s.pacer.delivered += len(c.data)
	*c = chunk{state: chunkAcked}
}
