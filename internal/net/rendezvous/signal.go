package rendezvous

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"strings"
	"time"
	"unicode"

	"github.com/coder/websocket"

	"github.com/entrain/entrain/internal/net/identity"
)

const (
	maxSignal     = 64 << 10 // bytes
	maxCandidates = 8
	signalTime    = 10 * time.Second // for each exchange
	checkInterval = 50 * time.Millisecond
	// RoomLength is how many characters a room's name has.
	RoomLength = 20
)

// ErrNotAService is the error for an address at which something else answers.
var ErrNotAService = errors.New("not a rendezvous")

// signal is a signalling message. Which fields are set depends on the step.
type signal struct {
	Refusal string `json:"refusal,omitempty"`

	Secret string `json:"secret,omitempty"` // from a host, to open its room
	Room   string `json:"room,omitempty"`   // the answer to that
	Ticket string `json:"ticket,omitempty"` // to a guest: its name and password for the relay

	// A guest's offer, or the host's answer.
	Guest      uint64           `json:"guest,omitempty"`
	Ufrag      string           `json:"ufrag,omitempty"`
	Password   string           `json:"password,omitempty"`
	Candidates []netip.AddrPort `json:"candidates,omitempty"`
	RelayPort  uint16           `json:"relay_port,omitempty"` // in an offer, from the service
	Sectors    json.RawMessage  `json:"sectors,omitempty"`    // in an answer
}

// RoomOf names the room that a secret opens. Knowing the name does not let anyone else open it.
func RoomOf(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return identity.Format(sum[:])[:RoomLength]
}

func parseSignal(data []byte) (s signal, err error) {
	if err := json.Unmarshal(data, &s); err != nil {
		return signal{}, fmt.Errorf("a bad message came: %w", err)
	}
	s.Candidates = s.Candidates[:min(len(s.Candidates), maxCandidates)]
	s.Refusal = strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return ' '
	}, s.Refusal[:min(len(s.Refusal), 256)])
	return s, nil
}

// signalConn is a WebSocket that carries signals.
type signalConn struct{ *websocket.Conn }

// noProxyClient ignores HTTP_PROXY, since the service must see the caller's own address.
var noProxyClient = &http.Client{
	Transport:     &http.Transport{DisableKeepAlives: true},
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

func dialService(ctx context.Context, service netip.AddrPort, path string) (signalConn, error) {
	ctx, cancel := context.WithTimeout(ctx, signalTime)
	defer cancel()
	conn, response, err := websocket.Dial(ctx, "ws://"+service.String()+path, &websocket.DialOptions{HTTPClient: noProxyClient})
	switch {
	case err != nil && response != nil && response.StatusCode == http.StatusServiceUnavailable:
		return signalConn{}, fmt.Errorf("the rendezvous at %v has too many connections", service)
	case err != nil && response != nil:
		return signalConn{}, fmt.Errorf("%v is %w: it answers with status %d", service, ErrNotAService, response.StatusCode)
	case err != nil:
		for errors.Unwrap(err) != nil {
			err = errors.Unwrap(err)
		}
		return signalConn{}, fmt.Errorf("cannot reach the rendezvous at %v: %w", service, err)
	}
	conn.SetReadLimit(maxSignal)
	return signalConn{conn}, nil
}

func (sc signalConn) send(ctx context.Context, s signal) error {
	ctx, cancel := context.WithTimeout(ctx, signalTime)
	defer cancel()
	text, err := json.Marshal(s)
	if err != nil {
		return err
	}
	return sc.Write(ctx, websocket.MessageText, text)
}

func (sc signalConn) receive(ctx context.Context) (signal, error) {
	_, data, err := sc.Read(ctx)
	if err != nil {
		return signal{}, err
	}
	return parseSignal(data)
}

// expect receives the next message within signalTime, and returns a refusal as an error.
func (sc signalConn) expect(ctx context.Context) (signal, error) {
	ctx, cancel := context.WithTimeout(ctx, signalTime)
	defer cancel()
	s, err := sc.receive(ctx)
	if err == nil && s.Refusal != "" {
		err = errors.New(s.Refusal)
	}
	return s, err
}
