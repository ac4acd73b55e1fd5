package link

import (
	"bytes"
	"errors"
	"strings"
	"testing"
	"time"
)

func TestHandshakeIsSmallAndTakesTwoRoundTrips(t *testing.T) {
	p := newPair(t, 1, Config{}, Config{})
	p.delay = 50 * ms
	p.settle()
	if !p.client.Established() || p.now != 200*ms || p.bytes != 214 || !bytes.Equal(p.client.ServerKey(), p.listener.PublicKey()) {
		t.Errorf("established %v after %v and %d bytes", p.client.Established(), p.now, p.bytes)
	}
}

func TestHelloIsRepeated(t *testing.T) {
	p := newPair(t, 1, Config{}, Config{})
	p.loss = 1
	for i := range time.Duration(4) {
		p.step()
		if p.now != i*250*ms {
			t.Fatalf("hello %d left at %v", i, p.now)
		}
	}
}

// provenHello returns a client's hello with a cookie for from.
func provenHello(p *pair, client *Conn, from Addr) []byte {
	_, _, reply := p.listener.Receive(p.now, from, client.Poll(p.now, nil))
	client.Receive(p.now, reply)
	return bytes.Clone(client.Poll(p.now, nil))
}

func TestCookieHoldsForOneAddressAndAShortTime(t *testing.T) {
	p := newPair(t, 1, Config{}, Config{})
	hello := provenHello(p, p.client, port(1))
	for _, try := range []struct {
		now  time.Duration
		from Addr
	}{{0, port(2)}, {0, Addr{IP: port(1).IP, Stream: 1}}, {20 * time.Second, port(1)}} {
		_, _, reply := p.listener.Receive(try.now, try.from, hello)
		if reply[0] != kindCookie || len(reply) > len(hello) || len(p.listener.conns)+len(p.listener.halfOpens) != 0 {
			t.Errorf("%+v: the reply is % x, and %d connections are kept", try, reply, len(p.listener.conns))
		}
	}
}

func TestReplayedHelloOpensNothing(t *testing.T) {
	p := newPair(t, 1, Config{}, Config{})
	hello := provenHello(p, p.client, port(1))
	p.send(true, hello)
	p.send(true, hello)
	p.queue(p.client, nil)
	p.settle()
	if _, _, reply := p.listener.Receive(p.now, port(1), hello); reply != nil || len(p.listener.conns) != 1 || p.listener.Drops().Replayed != 1 {
		t.Errorf("%d connections, drops %+v", len(p.listener.conns), p.listener.Drops())
	}
}

func TestForgedAnswersDoNotSpoilTheHandshake(t *testing.T) {
	p := newPair(t, 1, Config{}, Config{})
	p.client.Receive(0, append([]byte{kindWelcome}, make([]byte, 100)...)) // a key of low order
	p.client.Receive(0, append([]byte{kindWelcome}, noiseBytes(p.random, 100)...))
	p.client.Receive(0, []byte{kindRefusal, 0, 0, 0, 0, 0, 0, 0, 0, refusedFull, 0, 0})
	p.settle()
	if !p.client.Established() || p.client.Drops() != (Drops{Forged: 3}) {
		t.Errorf("error %v, drops %+v", p.client.Err(), p.client.Drops())
	}
}

func TestOtherVersionIsToldInWords(t *testing.T) {
	p := newPair(t, 1, Config{Protocol: 300}, Config{Protocol: 2})
	p.settle()
	const want = "the server speaks protocol version 300 and this client version 2: update the client"
	if err := p.client.Err(); err == nil || err.Error() != want {
		t.Errorf("got %v", err)
	}
}

func TestPinnedKey(t *testing.T) {
	server := Config{Key: bytes.Repeat([]byte{7}, KeySize)}
	right := newPair(t, 9, server, Config{}).listener.PublicKey()
	for key, want := range map[string]error{string(right): nil, string(server.Key): ErrWrongKey} {
		p := newPair(t, 1, server, Config{ServerKey: []byte(key)})
		p.settle()
		if !errors.Is(p.client.Err(), want) || p.client.Established() != (want == nil) {
			t.Errorf("got %v, want %v", p.client.Err(), want)
		}
	}
}

func TestFullServerSaysSo(t *testing.T) {
	p := newPair(t, 1, Config{MaxConns: 1}, Config{})
	p.settle()
	slow := p.client // has its welcome, but has sent nothing
	join := func(client *Conn) error {
		p.client = client
		p.queue(client, nil)
		p.settle()
		return client.Err()
	}
	fresh := func(seed uint64) *Conn { return newPair(t, seed, Config{}, Config{}).client }
	if err := join(fresh(2)); err != nil {
		t.Fatal(err)
	}
	for _, client := range []*Conn{slow, fresh(3)} {
		if err := join(client); err == nil || !strings.Contains(err.Error(), "the server is full") {
			t.Errorf("got %v", err)
		}
	}
	p.listener.Remove(p.server)
	if err := join(fresh(4)); err != nil {
		t.Errorf("after a place was freed: %v", err)
	}
}

func TestHalfOpenHandshakesAreLimitedAndExpire(t *testing.T) {
	p := connected(t, Config{})
	p.now += halfOpenLifetime
	for i := range uint16(handshakesPerSecond + 10) {
		client, err := Dial(Config{Random: seeded(5)})
		if err != nil {
			t.Fatal(err)
		}
		p.listener.Receive(p.now, port(i), provenHello(p, client, port(i)))
	}
	if len(p.listener.conns) != 1+handshakesPerSecond || p.listener.Drops().Refused != 10 {
		t.Errorf("%d connections, drops %+v", len(p.listener.conns), p.listener.Drops())
	}
	p.now += halfOpenLifetime
	if c, _, _ := p.listener.Receive(p.now, port(1), p.client.Poll(p.now, []byte{1})); c != p.server || len(p.listener.conns) != 1 || len(p.listener.halfOpens) != 0 {
		t.Errorf("%d connections and %d half-open ones are left", len(p.listener.conns), len(p.listener.halfOpens))
	}
}

func TestBadConfig(t *testing.T) {
	for _, config := range []Config{
		{}, {Random: strings.NewReader("short")}, {Random: seeded(1), Key: []byte{1}}, {Random: seeded(1), ServerKey: []byte{1}},
		{Random: seeded(1), MaxConns: -1}, {Random: seeded(1), FirstCounter: 1 << 63},
	} {
		_, listenErr := Listen(config)
		if _, dialErr := Dial(config); listenErr == nil || dialErr == nil {
			t.Errorf("%+v: %v, %v", config, listenErr, dialErr)
		}
	}
}
