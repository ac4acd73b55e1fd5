package link

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"time"

	"github.com/flynn/noise"
)

const helloInterval = 250 * time.Millisecond

var suite = noise.NewCipherSuite(noise.DH25519, noise.CipherChaChaPoly, noise.HashSHA256)

// noiseConfig binds the protocol version into the keys, so that it cannot be changed on the way.
func noiseConfig(protocol uint16, random io.Reader) noise.Config {
	return noise.Config{
		CipherSuite: suite,
		Pattern:     noise.HandshakeNX,
		Prologue:    binary.BigEndian.AppendUint16([]byte("entrain"), protocol),
		Random:      random,
	}
}

// dialer is the client's side of a handshake in progress.
type dialer struct {
	config      Config
	secret      [KeySize]byte // the ephemeral private key
	hello       []byte        // without a cookie
	cookie      []byte
	due         time.Duration // when to send the next hello
	helloSentAt time.Duration // when the first hello with this cookie was sent
	helloSent   bool
	serverBusy  bool // the server has replied with refusedBusy
	serverKey   []byte
}

// Dial returns the client's end of a connection. Poll and Receive carry out the handshake,
// and messages may be queued before it ends.
func Dial(config Config) (*Conn, error) {
	if err := config.validate(); err != nil {
		return nil, err
	}
	d := &dialer{config: config}
	if _, err := io.ReadFull(config.Random, d.secret[:]); err != nil {
		return nil, fmt.Errorf("link: drawing a key: %w", err)
	}
	_, hello, err := d.begin()
	if err != nil {
		return nil, fmt.Errorf("link: starting the handshake: %w", err)
	}
	d.hello = hello
	return &Conn{dialer: d, counter: config.FirstCounter, sender: newSender(upstream, config.FirstCounter)}, nil
}

// begin runs Noise up to the hello, with the same result each time. Every welcome is tried on a fresh
// state, because the library does not undo a read that fails on a low-order key.
func (d *dialer) begin() (*noise.HandshakeState, []byte, error) {
	config := noiseConfig(d.config.Protocol, bytes.NewReader(d.secret[:]))
	config.Initiator = true
	state, err := noise.NewHandshakeState(config)
	if err != nil {
		return nil, nil, err
	}
	prefix := binary.BigEndian.AppendUint16([]byte{kindHello}, d.config.Protocol)
	hello, _, _, err := state.WriteMessage(prefix, binary.AppendUvarint(nil, d.config.FirstCounter))
	return state, hello, err
}

// poll appends a hello if one is due.
func (d *dialer) poll(dst []byte, now time.Duration) []byte {
	if d.helloSent && now < d.due {
		return nil
	}
	if !d.helloSent {
		d.helloSent = true
		d.helloSentAt = now
	}
	d.due = now + helloInterval
	return append(append(dst, d.hello...), d.cookie...)
}

func (d *dialer) isEchoedBy(datagram []byte) bool {
	return bytes.Equal(datagram[1:1+echoSize], d.hello[helloPrefix:helloPrefix+echoSize])
}

// receiveHelloReply handles a cookie, a refusal or a welcome.
func (c *Conn) receiveHelloReply(datagram []byte) receiveResult {
	kind := datagram[0]
	size := len(datagram)
	d := c.dialer
	switch {
	case kind == kindCookie && size == 1+echoSize+cookieSize:
	case kind == kindRefusal && size == refusalSize:
	case kind == kindWelcome && size > 1+2*KeySize+idSize+2*tagSize:
	default:
		return malformed
	}
	switch {
	case c.Established() || c.err != nil:
		return replayed
	case kind == kindWelcome:
		return c.receiveWelcome(datagram[1:])
	case !d.isEchoedBy(datagram):
		return forged
	}
	body := datagram[1+echoSize:]
	switch {
	case kind == kindCookie && bytes.Equal(body, d.cookie):
		return replayed
	case kind == kindCookie:
		d.cookie = bytes.Clone(body)
		d.helloSent = false
	case body[0] == refusedVersion:
		c.err = &VersionError{Client: d.config.Protocol, Server: binary.BigEndian.Uint16(body[1:])}
	case body[0] == refusedFull:
		c.err = ErrServerFull
	case body[0] == refusedAddress:
		c.err = ErrAddressLimit
	case body[0] == refusedBusy:
		d.serverBusy = true
	default:
		return malformed
	}
	return accepted
}

func (c *Conn) receiveWelcome(message []byte) receiveResult {
	d := c.dialer
	state, _, err := d.begin()
	if err != nil {
		return forged
	}
	body, up, down, err := state.ReadMessage(nil, message)
	if err != nil {
		return forged
	}
	first, rest, ok := cutCounter(body)
	if !ok || len(rest) != idSize {
		return malformed
	}
	d.serverKey = state.PeerStatic()
	if d.config.ServerKey != nil && !bytes.Equal(d.config.ServerKey, d.serverKey) {
		c.err = ErrWrongKey
		return accepted
	}
	clear(d.secret[:])
	c.id = connID(rest)
	c.establish(up, down, downstream, first)
	c.sender.pacer.addRTTSample(c.now - d.helloSentAt)
	return accepted
}

// cutCounter parses the peer's first packet counter from the start of data.
func cutCounter(data []byte) (first uint64, rest []byte, ok bool) {
	first, size := binary.Uvarint(data)
	if size <= 0 || first > maxFirstCounter {
		return 0, nil, false
	}
	return first, data[size:], true
}
