package host_test

import (
	"bytes"
	"crypto/tls"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/pion/ice/v4"
	"github.com/pion/webrtc/v4"

	"github.com/entrain/entrain/client"
	"github.com/entrain/entrain/host"
	"github.com/entrain/entrain/internal/net/transport/icemux"
	"github.com/entrain/entrain/internal/net/transport/ws"
	"github.com/entrain/entrain/sector"
)

// page does in Go what the browser's page does.
type page struct {
	*client.Client
	t        *testing.T
	conn     *websocket.Conn
	began    time.Time
	send     func([]byte)
	arrivals chan []byte
	signals  chan ws.Signal
}

func openPage(t *testing.T, url string, options *websocket.DialOptions) *page {
	t.Helper()
	conn, _, err := websocket.Dial(t.Context(), url+"ws", options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.CloseNow() })
	p := &page{t: t, conn: conn, began: time.Now(), arrivals: make(chan []byte, 4096), signals: make(chan ws.Signal, 8)}
	p.Client, _ = client.New(client.Config{})
	p.send = p.sendByWebSocket
	go func() {
		for kind, data, err := conn.Read(t.Context()); err == nil; kind, data, err = conn.Read(t.Context()) {
			if signal := (ws.Signal{}); kind == websocket.MessageText && json.Unmarshal(data, &signal) == nil {
				p.signals <- signal
			} else {
				p.arrivals <- data
			}
		}
	}()
	return p
}

func (p *page) sendByWebSocket(datagram []byte) {
	_ = p.conn.Write(p.t.Context(), websocket.MessageBinary, datagram)
}

func (p *page) playUntil(what string, holds func() bool) {
	p.t.Helper()
	eventually(p.t, what, func() bool {
		for range len(p.arrivals) {
			p.Receive(time.Since(p.began), <-p.arrivals)
		}
		p.Advance(time.Since(p.began), p.send)
		return holds()
	})
}

func (p *page) offer(sdp string) ws.Signal {
	text, _ := json.Marshal(ws.Signal{Offer: sdp})
	_ = p.conn.Write(p.t.Context(), websocket.MessageText, text)
	p.playUntil("the offer is answered", func() bool { return len(p.signals) > 0 })
	return <-p.signals
}

// upgrade moves to a data channel, and returns what comes by it.
func (p *page) upgrade() (received chan struct{}) {
	settings := webrtc.SettingEngine{LoggerFactory: icemux.Quiet}
	settings.SetIncludeLoopbackCandidate(true)
	settings.SetIPFilter(net.IP.IsLoopback)
	settings.SetICEMulticastDNSMode(ice.MulticastDNSModeDisabled)
	conn, err := webrtc.NewAPI(webrtc.WithSettingEngine(settings)).NewPeerConnection(webrtc.Configuration{})
	if err != nil {
		p.t.Fatal(err)
	}
	p.t.Cleanup(func() { _ = conn.GracefulClose() })
	channel, _ := conn.CreateDataChannel("", &webrtc.DataChannelInit{Negotiated: new(true), ID: new(uint16(0)), Ordered: new(false), MaxRetransmits: new(uint16(0))})
	received = make(chan struct{}, 4096)
	channel.OnMessage(func(m webrtc.DataChannelMessage) { p.arrivals <- m.Data; received <- struct{}{} })
	offer, _ := conn.CreateOffer(nil)
	_ = conn.SetLocalDescription(offer)
	if err := conn.SetRemoteDescription(webrtc.SessionDescription{Type: webrtc.SDPTypeAnswer, SDP: p.offer(offer.SDP).Answer}); err != nil {
		p.t.Fatal(err)
	}
	p.playUntil("the channel opens", func() bool { return channel.ReadyState() == webrtc.DataChannelStateOpen })
	p.send = func(datagram []byte) { _ = channel.Send(bytes.Clone(datagram)) }
	return received
}

func get(t *testing.T, client *http.Client, url string) string {
	t.Helper()
	response, err := client.Get(url)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	return string(body)
}

func TestPageMovesToWebRTCAndBack(t *testing.T) {
	t.Parallel()
	server := serve(t, host.ServerConfig{})
	p := openPage(t, server.URL(), nil)
	p.playUntil("it plays", func() bool { return p.Status() == client.Playing })
	for _, junk := range []string{"", "v=0\r\nm=audio 9 UDP/TLS/RTP/SAVPF 0\r\n"} {
		if answer := p.offer(junk); answer != (ws.Signal{}) {
			t.Errorf("%q got %+v", junk, answer)
		}
	}
	received := p.upgrade()
	p.playUntil("the server has moved", func() bool { return len(received) > 3 })
	metrics := httptest.NewRecorder()
	server.Metrics().ServeHTTP(metrics, httptest.NewRequest(http.MethodGet, "/", nil))
	for _, line := range []string{`entrain_browser_streams{transport="webrtc"} 1`, `entrain_players{sector="arena"} 1`, "entrain_connections 1", "entrain_tick_seconds_bucket", "go_goroutines"} {
		if !strings.Contains(metrics.Body.String(), line) {
			t.Errorf("the metrics lack %s", line)
		}
	}

	byChannel := p.send
	p.send = p.sendByWebSocket
	checks := p.Stats().HashChecks
	p.playUntil("it plays on", func() bool { return p.Stats().HashChecks > checks+1 })
	p.send = byChannel
	before := len(received)
	p.playUntil("the server has moved again", func() bool { return len(received) > before+1 })
	_ = server.Close()
	p.playUntil("the goodbye comes", func() bool { return p.Err() != nil })
	if !strings.Contains(p.Err().Error(), "shutting down") || p.Stats().Disconnects != 0 {
		t.Errorf("%v, after %d disconnects", p.Err(), p.Stats().Disconnects)
	}
}

func TestHTTPS(t *testing.T) {
	t.Parallel()
	lender := httptest.NewTLSServer(nil) // for its certificate, and a client that trusts it
	defer lender.Close()
	server := serve(t, host.ServerConfig{TLS: &tls.Config{Certificates: lender.TLS.Certificates}})
	if got := get(t, lender.Client(), server.URL()+"healthz"); got != "ok\n" || !strings.HasPrefix(server.URL(), "https://") {
		t.Errorf("%s answers %q", server.URL(), got)
	}
	p := openPage(t, server.URL(), &websocket.DialOptions{HTTPClient: lender.Client()})
	p.playUntil("it plays", func() bool { return p.Status() == client.Playing })
}

func TestBehindAProxyEachVisitorHasTheirOwnLimit(t *testing.T) {
	t.Parallel()
	server := serve(t, host.ServerConfig{Sector: sector.Config{MaxPerAddress: 1}})
	upstream, _ := url.Parse(server.URL())
	proxy := httptest.NewServer(http.StripPrefix("/game", &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(upstream)
		r.SetXForwarded()
		r.Out.Header.Set("X-Forwarded-For", r.In.Header.Get("Visitor"))
	}}))
	t.Cleanup(proxy.Close)
	visit := func(ip string) *page {
		return openPage(t, proxy.URL+"/game/", &websocket.DialOptions{HTTPHeader: http.Header{"Visitor": {ip}, "Origin": {proxy.URL}}})
	}
	for _, ip := range []string{"192.0.2.1", "192.0.2.2"} {
		p := visit(ip)
		p.playUntil("it plays", func() bool { return p.Status() == client.Playing })
	}
	if signal := <-visit("192.0.2.1").signals; !strings.Contains(signal.Refusal, "too many connections from this address") {
		t.Errorf("a second page from one address got %+v", signal)
	}
}
