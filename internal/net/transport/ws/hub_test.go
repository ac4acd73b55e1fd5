package ws

import (
	"bytes"
	"context"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/coder/websocket"
	"go.uber.org/goleak"

	"github.com/entrain/entrain/internal/net/link"
	"github.com/entrain/entrain/internal/net/transport"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type fixture struct {
	*Hub
	t     *testing.T
	ctx   context.Context
	url   string
	inbox chan transport.Datagram
}

func serve(t *testing.T, maxPeers int) fixture {
	inbox := make(chan transport.Datagram)
	hub := NewHub(inbox, Config{MaxPeers: maxPeers})
	server := httptest.NewServer(hub)
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
	t.Cleanup(func() { cancel(); hub.Close(); server.Close() })
	return fixture{hub, t, ctx, server.URL, inbox}
}

// join returns a peer, and its address at the hub.
func (f fixture) join() (*websocket.Conn, link.Addr) {
	f.t.Helper()
	conn, _, err := websocket.Dial(f.ctx, f.url, &websocket.DialOptions{HTTPHeader: http.Header{"Origin": {f.url}}})
	if err != nil {
		f.t.Fatal(err)
	}
	f.t.Cleanup(func() { _ = conn.CloseNow() })
	if err := conn.Write(f.ctx, websocket.MessageBinary, []byte("hello")); err != nil {
		f.t.Fatal(err)
	}
	arrival := <-f.inbox
	if string(arrival.Data) != "hello" || arrival.From.Stream == 0 || !arrival.From.IP.Addr().IsLoopback() {
		f.t.Fatalf("%q came from %v", arrival.Data, arrival.From)
	}
	return conn, arrival.From
}

func TestStalledPeerHoldsUpNobody(t *testing.T) {
	f := serve(t, 2)
	_, stalled := f.join()
	reader, reading := f.join()
	for range 30_000 { // more than the kernel's buffers take
		f.Send(stalled, make([]byte, link.MaxDatagram))
	}
	f.Send(reading, []byte("goodbye"))
	f.Close()
	if kind, data, err := reader.Read(f.ctx); err != nil || kind != websocket.MessageBinary || string(data) != "goodbye" || f.Unsent() == 0 {
		t.Errorf("got %q, %v; %d datagrams were unsent", data, err, f.Unsent())
	}
}

func TestRefusals(t *testing.T) {
	f := serve(t, 2)
	refused := func(origin string, want int) {
		_, response, err := websocket.Dial(f.ctx, f.url, &websocket.DialOptions{HTTPHeader: http.Header{"Origin": {origin}}})
		if err == nil || response == nil || response.StatusCode != want {
			t.Errorf("from %s: got %v, want status %d", origin, err, want)
		}
	}
	conn, _ := f.join()
	refused("http://other.example", http.StatusForbidden)
	f.join()
	late, _, err := websocket.Dial(f.ctx, f.url, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer late.CloseNow()
	if _, data, err := late.Read(f.ctx); string(data) != `{"refusal":"the server is full"}` {
		t.Errorf("past the limit: %q, %v", data, err)
	}

	if err := conn.Write(f.ctx, websocket.MessageBinary, make([]byte, link.MaxDatagram+2)); err != nil {
		t.Fatal(err)
	}
	if _, data, err := conn.Read(f.ctx); !bytes.Contains(data, []byte("1,200 bytes")) {
		t.Errorf("after an oversize message: %q, %v", data, err)
	}
}
