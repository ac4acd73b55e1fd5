package delta

import "encoding/binary"

// header starts each part. An update is one or more messages with consecutive
// serials, and a message is one part, or several if one group needs them.
type header struct {
	base      uint16 // the low bits of the serial of the baseline that the update is coded against
	offset    int    // how far past that its first message is, from 1
	complete  bool   // no change was held back from the update
	messages  int
	message   int
	fragments int
	fragment  int
}

const (
	baseRange  = 2 * window
	longOffset = 15

	shortHeaderSize = 2
	maxHeaderSize   = shortHeaderSize + 2 + 2 + 2 + 4 + 4
	maxFragments    = maxMessageSize / (MinRoom - maxHeaderSize)
)

func (h *header) append(dst []byte) []byte {
	split := h.messages > 1 || h.fragments > 1
	flags := uint16(oneIf(split)<<1 | oneIf(h.complete))
	dst = binary.LittleEndian.AppendUint16(dst, h.base%baseRange<<6|uint16(min(h.offset-1, longOffset))<<2|flags)
	if h.offset > longOffset {
		dst = binary.AppendUvarint(dst, uint64(h.offset-1-longOffset))
	}
	if split {
		for _, n := range [...]int{h.messages - 1, h.message, h.fragments - 1, h.fragment} {
			dst = binary.AppendUvarint(dst, uint64(n))
		}
	}
	return dst
}

func parseHeader(part []byte) (h header, payload []byte, err error) {
	if len(part) < shortHeaderSize {
		return h, nil, errMalformed
	}
	packed, payload := binary.LittleEndian.Uint16(part), part[shortHeaderSize:]
	below := func(limit int) int {
		n, size := binary.Uvarint(payload)
		if size <= 0 || n >= uint64(limit) {
			err = errMalformed
			return 0
		}
		payload = payload[size:]
		return int(n)
	}
	h = header{base: packed >> 6, offset: int(packed>>2&longOffset) + 1, complete: packed&1 != 0, messages: 1, fragments: 1}
	if h.offset > longOffset {
		h.offset += below(window - longOffset)
	}
	if packed&2 != 0 {
		h.messages = below(window-h.offset+1) + 1
		h.message = below(h.messages)
		h.fragments = below(maxFragments) + 1
		h.fragment = below(h.fragments)
	}
	return h, payload, err
}
