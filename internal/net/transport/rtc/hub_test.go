package rtc

import (
	"context"
	"net/netip"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"github.com/entrain/entrain/internal/net/link"
	"github.com/entrain/entrain/internal/net/transport/icemux"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var offer = `v=0
o=- 1 2 IN IP4 127.0.0.1
s=-
t=0 0
a=group:BUNDLE 0
m=application 9 UDP/DTLS/SCTP webrtc-datachannel
c=IN IP4 0.0.0.0
a=candidate:1 1 udp 1 127.0.0.1 9 typ host
a=ice-ufrag:abcd
a=ice-pwd:abcdefghijklmnopqrstuvwx
a=fingerprint:sha-256 ` + strings.Repeat("AB:", 31) + `AB
a=setup:actpass
a=mid:0
a=sctp-port:5000
`

// answer fails the test if an offer alone makes the server send anything.
func answer(t *testing.T, offer string) (string, error) {
	hub, _ := NewHub(nil, icemux.New(func(to link.Addr, _ []byte) { t.Errorf("sent to %v", to) }))
	ctx, cancel := context.WithCancel(t.Context())
	defer hub.Wait()
	defer cancel()
	return hub.Answer(ctx, netip.AddrPort{}, offer, []Candidate{{"game.example", 7777}})
}

func TestAnswer(t *testing.T) {
	got, err := answer(t, offer)
	for _, want := range []string{"a=ice-lite\r\n", "a=setup:passive\r\n", "a=max-message-size:1200\r\n", " game.example 7777 typ host\r\n"} {
		if err != nil || !strings.Contains(got, want) || strings.Count(got, "a=candidate") != 1 {
			t.Fatalf("%v; want %q in\n%s", err, want, got)
		}
	}
	for _, bad := range []string{strings.Replace(offer, "actpass", "passive", 1), offer + "a=ice-lite\n", offer + "m=audio 9 UDP/TLS/RTP/SAVPF 0\n"} {
		if _, err := answer(t, bad); err == nil {
			t.Errorf("it answered\n%s", bad)
		}
	}
}

func FuzzOffer(f *testing.F) {
	f.Add(offer)
	f.Fuzz(func(t *testing.T, offer string) { _, _ = answer(t, offer) })
}
