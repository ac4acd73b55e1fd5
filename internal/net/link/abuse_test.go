package link

import (
	"bytes"
	"errors"
	"net/netip"
	"testing"
	"time"
)

// handshake takes a new client from an address as far as the server's answer to its proved hello.
func handshake(p *pair, seed uint64, address string) *Conn {
	from := Addr{IP: netip.MustParseAddrPort(address)}
	client, _ := Dial(Config{Random: seeded(100 + seed)})
	_, _, reply := p.listener.Receive(p.now, from, provenHello(p, client, from))
	client.Receive(p.now, reply)
	return client
}

func TestConnectionsPerAddress(t *testing.T) {
	for _, test := range []struct {
		setting      int
		first, later string
		want         error
	}{
		{0, "192.0.2.1:1", "192.0.2.1:2", ErrAddressLimit},
		{0, "192.0.2.1:1", "[::ffff:192.0.2.1]:2", ErrAddressLimit},
		{0, "192.0.2.1:1", "192.0.2.2:1", nil},
		{0, "[2001:db8::1]:1", "[2001:db8::2]:1", ErrAddressLimit},
		{0, "[2001:db8::1]:1", "[2001:db8:0:1::1]:1", nil},
		{0, "127.0.0.1:1", "127.0.0.1:2", nil},
		{DefaultMaxPerAddress, "127.0.0.1:1", "127.0.0.1:2", ErrAddressLimit},
		{-1, "192.0.2.1:1", "192.0.2.1:2", nil},
	} {
		p := newPair(t, 1, Config{MaxPerAddress: test.setting}, Config{})
		for seed := range uint64(DefaultMaxPerAddress) {
			if !handshake(p, seed, test.first).Established() {
				t.Fatalf("%+v: client %d was refused", test, seed)
			}
		}
		if last := handshake(p, 999, test.later); !errors.Is(last.Err(), test.want) || last.Established() != (test.want == nil) {
			t.Errorf("%+v: got %v", test, last.Err())
		}
		p.now += 2 * halfOpenLifetime
		if !handshake(p, 998, "192.0.2.9:1").Established() || len(p.listener.quota.usage) != 1 {
			t.Errorf("%+v: %d addresses are remembered", test, len(p.listener.quota.usage))
		}
	}
}

func TestOneAddressCannotUseUpTheHandshakes(t *testing.T) {
	p := newPair(t, 1, Config{MaxPerAddress: 2}, Config{})
	for seed := range uint64(20) {
		client := handshake(p, seed, "192.0.2.1:1")
		if client.Established() != (seed < 4) || client.ServerBusy() == (seed < 4) || client.Err() != nil {
			t.Fatalf("client %d: established %v, error %v", seed, client.Established(), client.Err())
		}
		if c := p.listener.conns[client.id]; c != nil {
			p.listener.Remove(c)
		}
	}
	if !handshake(p, 50, "192.0.2.2:1").Established() {
		t.Error("a neighbour was refused")
	}
	p.now += time.Second
	if !handshake(p, 51, "192.0.2.1:1").Established() {
		t.Error("the address is still refused a second later")
	}
}

func TestNewAddressMustBeProved(t *testing.T) {
	p := connected(t, Config{})
	packet := p.client.Poll(p.now, []byte{1})
	_, payload, challenge := p.listener.Receive(p.now, port(2), packet)
	if len(payload) != 1 || p.server.Addr() != port(1) || len(challenge) == 0 || len(challenge) > OverheadUp {
		t.Fatalf("payload %v, address %v, challenge % x", payload, p.server.Addr(), challenge)
	}
	challenge = bytes.Clone(challenge)
	for _, try := range []struct{ from, want Addr }{{port(3), port(1)}, {port(2), port(2)}} {
		p.client.Receive(p.now, challenge)
		if _, payload, _ := p.listener.Receive(p.now, try.from, p.client.Poll(p.now, nil)); payload != nil || p.server.Addr() != try.want {
			t.Errorf("a proof from %v led to %v, with the payload %v", try.from, p.server.Addr(), payload)
		}
	}
}

func TestSpareGoodbyesAreNotDrops(t *testing.T) {
	p := connected(t, Config{})
	goodbye := p.client.Close("bye")
	p.listener.Receive(p.now, port(1), goodbye)
	p.listener.Receive(p.now, port(1), goodbye)
	p.listener.Remove(p.server)
	p.listener.Receive(p.now, port(1), goodbye)
	goodbye[len(goodbye)-1]++
	p.listener.Receive(p.now, port(1), goodbye)
	if p.listener.Drops() != (Drops{Unknown: 1}) {
		t.Errorf("drops %+v", p.listener.Drops())
	}
}
