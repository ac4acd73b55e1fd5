package replicate

import "encoding/binary"

// header starts each part. An update is one or more messages with consecutive
// serials, and a message is one part, or several if one group needs them.
type header struct {
	first     uint16 // the low bits of the serial of the update's first message
	lead      int    // how far that is past the ledger's serial, from 1
	whole     bool   // no change was held back from the update
	messages  int
	message   int
	fragments int
	fragment  int
}

const (
	shortHeaderSize = 4
	maxHeaderSize   = shortHeaderSize + 2 + 2 + 4 + 4
	maxFragments    = maxMessageSize / (MinRoom - maxHeaderSize)
)

func (h *header) append(dst []byte) []byte {
	split := h.messages > 1 || h.fragments > 1
	dst = binary.LittleEndian.AppendUint16(dst, h.first)
	dst = binary.AppendUvarint(dst, uint64(h.lead-1)<<2|uint64(oneIf(split)<<1|oneIf(h.whole)))
	if split {
		for _, n := range [...]int{h.messages - 1, h.message, h.fragments - 1, h.fragment} {
			dst = binary.AppendUvarint(dst, uint64(n))
		}
	}
	return dst
}

func parseHeader(part []byte) (h header, payload []byte, err error) {
	if len(part) < 2 {
		return h, nil, errMalformed
	}
	h.first, payload = binary.LittleEndian.Uint16(part), part[2:]
	below := func(limit int) int {
		n, size := binary.Uvarint(payload)
		if size <= 0 || n >= uint64(limit) {
			err = errMalformed
			return 0
		}
		payload = payload[size:]
		return int(n)
	}
	packed := below(window << 2)
	h.lead, h.whole, h.messages, h.fragments = packed>>2+1, packed&1 != 0, 1, 1
	if packed&2 != 0 {
		h.messages = below(window-h.lead+1) + 1
		h.message = below(h.messages)
		h.fragments = below(maxFragments) + 1
		h.fragment = below(h.fragments)
	}
	return h, payload, err
}
