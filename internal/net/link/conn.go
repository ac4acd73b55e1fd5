package link

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"time"

	"github.com/flynn/noise"
)

const never = time.Duration(math.MaxInt64)

// Conn is one end of a connection.
type Conn struct {
	dialer   *dialer   // nil at the server
	halfOpen *halfOpen // at the server, until the client's first packet
	id       connID
	addr     Addr
	usage    *addressUsage // at the server
	proof    []byte        // at the client, a path challenge's cookie that is yet to be echoed
	now      time.Duration // the latest time that the caller gave
	err      error
	drops    Drops

	seal, open noise.Cipher
	counter    uint64 // the next packet's nonce: it only grows, though just 16 bits of it are sent
	replay     replayFilter
	sender     sender
	receiver   receiver

	plain, outgoing, incoming []byte // reused buffers
}

func (c *Conn) establish(seal, open *noise.CipherState, from direction, peerFirst uint64) {
	c.seal = seal.Cipher()
	c.open = open.Cipher()
	c.replay.next = peerFirst
	c.receiver = newReceiver(from, peerFirst)
}

// Established reports whether the handshake has succeeded.
func (c *Conn) Established() bool { return c.seal != nil }

// Addr is, at the server, the client's last validated address.
func (c *Conn) Addr() Addr { return c.addr }

// Drops counts the datagrams that this connection has discarded.
func (c *Conn) Drops() Drops { return c.drops }

// Err says why the connection ended: a refusal, a goodbye, a broken limit or Close. It is nil until then.
func (c *Conn) Err() error { return c.err }

// ServerBusy reports whether the server has rate-limited this client's handshake.
func (c *Conn) ServerBusy() bool { return c.dialer != nil && c.dialer.serverBusy }

// ServerKey is, at an established client, the server's public key.
func (c *Conn) ServerKey() []byte {
	if c.dialer == nil {
		return nil
	}
	return bytes.Clone(c.dialer.serverKey)
}

// Queue copies a message, to be delivered once and in order. An error leaves the connection as it was.
func (c *Conn) Queue(message []byte) error {
	if c.err != nil {
		return c.err
	}
	return c.sender.queue(message)
}

// Message returns the next whole message, which the caller may keep. It works after the connection has ended, too.
func (c *Conn) Message() ([]byte, bool) { return c.receiver.take() }

// Unacked is how many bytes of queued messages, length prefixes included, the other end has yet to acknowledge.
func (c *Conn) Unacked() int { return c.sender.unacked }

// Deadline is when Poll next has something to send without a payload: math.MaxInt64 if never.
// If that is at once, it is the latest time that the connection was given.
func (c *Conn) Deadline() time.Duration {
	switch {
	case c.err != nil:
		return never
	case len(c.proof) > 0:
		return c.now
	case c.Established():
		return max(c.now, min(c.sender.deadline(), c.receiver.ackDue))
	case c.dialer.helloSent:
		return c.dialer.due
	}
	return c.now
}

// Poll returns the next datagram, which carries payload and whatever acknowledgements and chunks are
// due and fit, or nil if there is nothing to send. Call it again, with no payload, until it returns nil.
// The datagram is valid until the next call. A payload given before the handshake ends is dropped.
func (c *Conn) Poll(now time.Duration, payload []byte) []byte {
	c.now = now
	if c.err == nil && len(payload) > MaxPayload {
		c.err = fmt.Errorf("a payload of %d bytes does not fit in a packet, which takes %d", len(payload), MaxPayload)
	}
	if c.err != nil {
		return nil
	}
	if !c.Established() {
		return c.dialer.poll(c.outgoing[:0], now)
	}
	if len(payload) == 0 && len(c.proof) > 0 {
		c.outgoing = c.sealPacket(c.outgoing[:0], kindProof, c.proof)
		c.proof = c.proof[:0]
		return c.outgoing
	}
	c.sender.expire(now)
	if len(payload) == 0 && now < c.receiver.ackDue && now < c.sender.sendTime() {
		return nil
	}

	room := MaxPayload - len(payload)
	kind := byte(kindData)
	plain := c.receiver.appendAck(c.plain[:0], room)
	ackSize := len(plain)
	if ackSize > 0 {
		kind |= flagAck
	}
	plain = c.sender.appendChunks(plain, now, c.counter, room-ackSize)
	if len(plain) > ackSize {
		kind |= flagChunks
	}
	plain = append(plain, payload...)
	c.plain = plain
	c.outgoing = c.sealPacket(c.outgoing[:0], kind, plain)
	return c.outgoing
}

// Close ends the connection and returns a goodbye, which the caller may keep and send a few times.
// It returns nil before the handshake has ended. Messages not yet acknowledged are given up.
func (c *Conn) Close(reason string) []byte {
	if c.err == nil {
		c.err = ErrClosed
	}
	if !c.Established() {
		return nil
	}
	return c.sealPacket(nil, kindGoodbye, []byte(printable(reason)))
}

// sealPacket builds a packet, given an empty buffer for its header. The header is authenticated, but not encrypted.
func (c *Conn) sealPacket(header []byte, kind byte, plain []byte) []byte {
	header = append(header, kind)
	if c.dialer != nil {
		header = append(header, c.id[:]...)
	}
	header = binary.BigEndian.AppendUint16(header, uint16(c.counter))
	nonce := c.counter
	c.counter++
	return c.seal.Encrypt(header, nonce, header, plain)
}

// Receive takes a datagram at the client's end. It reports whether this was an authentic packet, and
// returns its unreliable payload, if any, which is valid until the next call.
func (c *Conn) Receive(now time.Duration, datagram []byte) (payload []byte, authentic bool) {
	c.now = now
	result := malformed
	switch {
	case len(datagram) == 0 || len(datagram) > MaxDatagram:
	case datagram[0] == kindChallenge:
		result = c.receiveChallenge(datagram)
	case datagram[0] == kindProof: // only a client sends one
	case datagram[0] == kindGoodbye && (c.err != nil || !c.Established()):
		result = accepted // a duplicate, perhaps for the previous connection
	case !isSealed(datagram[0]):
		result = c.receiveHelloReply(datagram)
	case len(datagram) < OverheadDown:
	case !c.Established():
		result = unknown
	default:
		payload, result = c.receiveSealed(datagram, 1)
		authentic = result == accepted
	}
	c.drops.count(result)
	return payload, authentic
}

func (c *Conn) receiveSealed(datagram []byte, counterAt int) ([]byte, receiveResult) {
	header, sealed := datagram[:counterAt+counterSize], datagram[counterAt+counterSize:]
	counter := c.replay.expand(binary.BigEndian.Uint16(header[counterAt:]))
	if !c.replay.isFresh(counter) {
		return nil, replayed
	}
	if c.err != nil {
		return nil, unknown
	}
	plain, err := c.open.Decrypt(c.incoming[:0], counter, header, sealed)
	if err != nil {
		return nil, forged
	}
	c.incoming = plain
	c.replay.accept(counter)

	if header[0] == kindGoodbye {
		c.err = &ClosedError{Reason: printable(string(plain))}
		return nil, accepted
	}
	if header[0] == kindProof {
		return plain, accepted
	}
	if header[0]&flagAck != 0 {
		plain, err = c.sender.readAck(plain, c.now, c.counter)
	}
	if err == nil && header[0]&flagChunks != 0 {
		plain, err = c.receiver.readChunks(plain, c.now, counter)
	}
	if err != nil {
		// The packet is authentic, so this is the peer's fault and not the network's.
		c.err = fmt.Errorf("the other end broke the protocol: %w", err)
	}
	if len(plain) == 0 {
		return nil, accepted
	}
	return plain, accepted
}
