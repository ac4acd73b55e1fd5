package delta

import "slices"

// fragments gathers the pieces of one update's split messages.
type fragments struct {
	messages map[int]map[int][]byte // by message, then by fragment
	count    int
	size     int
}

// add returns a message's payload once all its pieces have come.
func (f *fragments) add(h header, piece []byte) ([]byte, error) {
	pieces := f.messages[h.message]
	if pieces[h.fragment] != nil {
		return nil, nil
	}
	if len(piece) == 0 {
		return nil, errMalformed
	}
	if f.count >= maxFragments || f.size+len(piece) > maxMessageSize {
		return nil, errTooMuch
	}
	if f.messages == nil {
		f.messages = map[int]map[int][]byte{}
	}
	if pieces == nil {
		pieces = map[int][]byte{}
		f.messages[h.message] = pieces
	}
	pieces[h.fragment] = slices.Clone(piece)
	f.count++
	f.size += len(piece)
	if len(pieces) < h.fragments {
		return nil, nil
	}
	delete(f.messages, h.message)
	var payload []byte
	for i := range h.fragments {
		if pieces[i] == nil {
			return nil, errMalformed
		}
		payload = append(payload, pieces[i]...)
	}
	return payload, nil
}
