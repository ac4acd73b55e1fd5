package link

import (
	"bytes"
	"errors"
	"strings"
	"testing"
)

func TestOverhead(t *testing.T) {
	p := connected(t, Config{})
	if up, down := len(p.client.Poll(p.now, []byte{1})), len(p.server.Poll(p.now, []byte{1})); up != 1+22 || down != 1+19 {
		t.Errorf("one byte costs %d up and %d down", up, down)
	}
	if p.client.Poll(p.now, make([]byte, MaxPayload+1)) != nil || p.client.Err() == nil {
		t.Error("an oversize payload was not reported")
	}
}

func TestNoNonceRepeatsAtTheWrap(t *testing.T) {
	p := connected(t, Config{FirstCounter: 1<<16 - 5})
	seen := map[string]bool{}
	var first []byte
	for i := range 1<<16 + 100 {
		datagram := p.server.Poll(p.now, []byte("same"))
		if seen[string(datagram)] {
			t.Fatalf("packet %d repeats an earlier one", i)
		}
		seen[string(datagram)] = true
		if i == 0 {
			first = bytes.Clone(datagram)
		}
		if i == 1<<16 {
			if _, ok := p.client.Receive(p.now, first); ok {
				t.Fatal("a packet was accepted again when its short counter came round")
			}
		}
		if i > 100 && i < 60_000 {
			continue // an outage
		}
		if payload, _ := p.client.Receive(p.now, datagram); string(payload) != "same" {
			t.Fatalf("packet %d was dropped: %+v", i, p.client.Drops())
		}
	}
}

func TestReplayFilterAgreesWithASet(t *testing.T) {
	random := connected(t, Config{}).random
	filter, seen, highest := replayFilter{}, map[uint64]bool{}, uint64(5000)
	filter.accept(highest)
	seen[highest] = true
	for range 100_000 {
		counter := highest - 1100 + random.Uint64N(1110) + random.Uint64N(500)/499*2000
		want := !seen[counter] && counter+replayWindow > highest
		if filter.expand(uint16(counter)) != counter || filter.isFresh(counter) != want {
			t.Fatalf("counter %d after %d: want fresh %v", counter, highest, want)
		}
		if want {
			filter.accept(counter)
			seen[counter], highest = true, max(highest, counter)
		}
	}
}

func TestBadDatagramsAreCountedByCause(t *testing.T) {
	p := connected(t, Config{})
	good := bytes.Clone(p.client.Poll(p.now, []byte("payload")))
	flipped := func(i int) []byte {
		datagram := bytes.Clone(good)
		datagram[i] ^= 1
		return datagram
	}
	for _, bad := range [][]byte{
		nil, []byte("GET / HTTP/1.1"), good[:OverheadUp-1], {kindHello, 0}, append(bytes.Clone(good), make([]byte, MaxDatagram)...),
		flipped(1),
		flipped(0), flipped(4), flipped(8), good[:len(good)-1],
	} {
		if c, _, reply := p.listener.Receive(p.now, port(2), bad); c != nil || reply != nil {
			t.Errorf("% x was not dropped", bad)
		}
	}
	if _, payload, _ := p.listener.Receive(p.now, port(1), good); string(payload) != "payload" {
		t.Errorf("the real packet gave %q", payload)
	}
	p.listener.Receive(p.now, port(2), good)
	if got := p.listener.Drops(); got != (Drops{Malformed: 5, Unknown: 1, Forged: 4, Replayed: 1}) || got.Total() != 11 {
		t.Errorf("drops are %+v", got)
	}
	if p.server.Addr() != port(1) {
		t.Errorf("a dropped datagram moved the client to %v", p.server.Addr())
	}
}

func TestServerFollowsTheNewestAddress(t *testing.T) {
	p := connected(t, Config{})
	older := bytes.Clone(p.client.Poll(p.now, []byte{1}))
	_, _, challenge := p.listener.Receive(p.now, port(2), p.client.Poll(p.now, []byte{2}))
	p.client.Receive(p.now, challenge)
	p.listener.Receive(p.now, port(2), p.client.Poll(p.now, nil))
	if c, _, reply := p.listener.Receive(p.now, port(1), older); c != p.server || c.Addr() != port(2) || reply != nil {
		t.Errorf("the server answers %v", p.server.Addr())
	}
}

func TestGoodbye(t *testing.T) {
	p := connected(t, Config{})
	p.client.Receive(p.now, p.server.Close("going\x1b\ndown"+strings.Repeat("€", 200)))
	var closed *ClosedError
	if !errors.As(p.client.Err(), &closed) || closed.Reason != "going  down"+strings.Repeat("€", 81) {
		t.Errorf("the client has %v", p.client.Err())
	}
	if err := p.server.Queue(nil); !errors.Is(err, ErrClosed) || p.server.Poll(p.now, []byte{1}) != nil {
		t.Errorf("a closed connection goes on: %v", err)
	}
}

// FuzzReceive gives both ends a datagram as it is, and again sealed with the right keys.
func FuzzReceive(f *testing.F) {
	f.Add(newPair(f, 1, Config{}, Config{}).client.Poll(0, nil))
	f.Add(append([]byte{kindWelcome}, make([]byte, 100)...))
	f.Add([]byte{kindData | flagAck | flagChunks, 0, 1, 0, 1, 1, 3, 0, 2, 0x80, 1, 9, 0, 1, 0, 2, 1, 7, 42})
	f.Add([]byte{kindGoodbye, 'b', 'y', 'e'})
	f.Fuzz(func(t *testing.T, data []byte) {
		p := connected(t, Config{})
		p.queue(p.server, make([]byte, 5000))
		p.step()
		_, authentic := newPair(t, 1, Config{}, Config{}).client.Receive(0, data)
		if _, _, reply := p.listener.Receive(p.now, port(2), data); authentic || len(reply) > len(data) {
			t.Fatalf("authentic %v, with a reply of %d bytes to %d", authentic, len(reply), len(data))
		}
		if len(data) > 0 {
			p.listener.Receive(p.now, port(1), p.client.sealPacket(nil, data[0], data[1:]))
			p.client.Receive(p.now, p.server.sealPacket(nil, data[0], data[1:]))
		}
		for range 20 {
			p.step()
		}
	})
}
