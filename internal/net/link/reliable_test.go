package link

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
)

// exchange sends messages both ways, amid payloads, over a network that the seed picks.
func exchange(t *testing.T, seed uint64) []byte {
	t.Helper()
	p := newPair(t, seed, Config{FirstCounter: 1<<16 - seed%40}, Config{FirstCounter: 1<<32 - seed%20})
	p.delay, p.jitter = time.Duration(p.random.IntN(4))*70*ms, time.Duration(p.random.IntN(3))*40*ms
	p.loss, p.duplicate = float64(p.random.IntN(4))*0.12, float64(p.random.IntN(2))*0.2
	sent := map[*Conn][][]byte{p.client: {[]byte("first")}}
	p.queue(p.client, []byte("first"))
	for p.server == nil {
		p.step()
	}
	for range 60 {
		c := []*Conn{p.client, p.server}[p.random.IntN(2)]
		message := noiseBytes(p.random, p.random.IntN(1<<p.random.IntN(16)))
		if err := c.Queue(message); err == nil {
			sent[c] = append(sent[c], message)
		}
		p.send(c == p.client, c.Poll(p.now, make([]byte, 1+p.random.IntN(MaxPayload))))
		for range p.random.IntN(8) {
			p.step()
		}
	}
	var atServer [][]byte
	for p.step() {
		atServer = append(atServer, drain(p.server)...)
	}
	atServer = append(atServer, drain(p.server)...)
	if !slices.EqualFunc(atServer, sent[p.client], bytes.Equal) || !slices.EqualFunc(drain(p.client), sent[p.server], bytes.Equal) {
		t.Fatalf("seed %d: the messages differ; errors %v, %v", seed, p.client.Err(), p.server.Err())
	}
	if p.client.Unacked() != 0 || p.server.Unacked() != 0 {
		t.Fatalf("seed %d: %d and %d bytes are unacknowledged", seed, p.client.Unacked(), p.server.Unacked())
	}
	return p.transcript.Sum(nil)
}

func TestMessagesArriveOnceAndInOrder(t *testing.T) {
	for seed := range uint64(150) {
		exchange(t, seed)
	}
}

func TestOneSeedGivesOneTranscript(t *testing.T) {
	first, again, other := exchange(t, 7), exchange(t, 7), exchange(t, 8)
	if !bytes.Equal(first, again) || bytes.Equal(first, other) {
		t.Errorf("transcripts %x, %x and, for another seed, %x", first, again, other)
	}
}

func TestDownloads(t *testing.T) {
	for _, test := range []struct {
		size     int
		loss     float64
		within   time.Duration
		maxWaste float64
	}{
		{3000, 0, 150 * ms, 0.05},
		{4 << 20, 0.02, 4 * time.Second, 0.08},
		{1 << 20, 0.2, 25 * time.Second, 0.45},
		{MaxServerMessage, 0, 15 * time.Second, 0.04},
	} {
		t.Run(fmt.Sprintf("%d bytes at loss %v", test.size, test.loss), func(t *testing.T) {
			p := newPair(t, 3, Config{}, Config{})
			p.delay = 50 * ms
			p.queue(p.client, nil)
			p.settle()
			p.loss, p.bytes = test.loss, 0
			start, message := p.now, noiseBytes(p.random, test.size)
			p.queue(p.server, message)
			p.settle()
			took, waste := p.now-start, float64(p.bytes)/float64(test.size)-1
			t.Logf("%v, %.1f%% more bytes than the message", took, 100*waste)
			if got, _ := p.client.Message(); !bytes.Equal(got, message) || took > test.within || waste > test.maxWaste {
				t.Errorf("got %d bytes; want them within %v and %v", len(got), test.within, test.maxWaste)
			}
		})
	}
}

func TestOutageIsQuietAndEndsQuickly(t *testing.T) {
	p := connected(t, Config{})
	p.delay = 50 * ms
	p.queue(p.server, make([]byte, 2<<20))
	for p.server.Unacked() > 1<<20 {
		p.step()
	}
	p.loss = 1
	for end := p.now + 5*time.Second; p.now < end; {
		p.step()
	}
	p.bytes = 0
	for end := p.now + time.Minute; p.now < end; {
		p.step()
	}
	if p.bytes > 60*12_000 {
		t.Errorf("sent %d bytes in a minute of silence", p.bytes)
	}
	p.loss = 0
	healed, before := p.now, p.server.Unacked()
	for p.server.Unacked() == before {
		p.step()
	}
	if p.now-healed > 1200*ms {
		t.Errorf("data moved again after %v", p.now-healed)
	}
}

func TestQueuesAreBounded(t *testing.T) {
	p := connected(t, Config{})
	if err := p.client.Queue(make([]byte, MaxClientMessage+1)); err == nil || !strings.Contains(err.Error(), "limit of 65536") {
		t.Errorf("an oversize message: %v", err)
	}
	queued := 0
	for range 100 { // the server reads nothing
		if err := p.client.Queue(make([]byte, MaxClientMessage)); err == nil {
			queued++
		} else if !errors.Is(err, ErrQueueFull) {
			t.Fatal(err)
		}
		for range 50 {
			p.step()
		}
	}
	if queued > 8 {
		t.Errorf("%d messages are held", queued)
	}
	read := len(drain(p.server))
	p.settle()
	read += len(drain(p.server))
	if read != queued {
		t.Errorf("read %d of %d messages", read, queued)
	}
}

func TestMisbehavingPeerEndsItsConnection(t *testing.T) {
	for _, test := range []struct {
		flags byte
		plain []byte
		want  string
	}{
		{flagAck, []byte{0, 0, 0, 0, 9}, "cut short"},
		{flagAck, []byte{0, 5, 0, 0, 0}, "never sent"},
		{flagChunks, []byte{0, 1}, "cut short"},
		{flagChunks, []byte{0, 1, 0, 9, 1}, "wrong length"},
		{flagChunks, []byte{1, 0, 0, 1, 1}, "ahead"},
		{flagChunks, []byte{0, 1, 0, 3, 0x81, 0x80, 0x04}, "limit of 65536"},
	} {
		p := connected(t, Config{})
		c, _, _ := p.listener.Receive(p.now, port(1), p.client.sealPacket(nil, kindData|test.flags, test.plain))
		if c == nil || c.Err() == nil || !strings.Contains(c.Err().Error(), test.want) {
			t.Errorf("% x: got %v, want %q", test.plain, p.server.Err(), test.want)
		}
	}
}

func TestClaimedLengthTakesNoMemory(t *testing.T) {
	p := connected(t, Config{})
	p.client.Receive(p.now, p.server.sealPacket(nil, kindData|flagChunks, []byte{0, 0, 0, 5, 0x80, 0x80, 0x80, 0x20, 7}))
	if r := p.client.receiver; r.missing != MaxServerMessage-1 || cap(r.partial) > MaxDatagram {
		t.Errorf("%d bytes are missing and %d held", r.missing, cap(r.partial))
	}
}
