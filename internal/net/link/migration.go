package link

import "time"

// A client's address changes when its NAT forgets it, or when a page moves between WebSocket and
// WebRTC. The server goes on writing to the old address until the client has repeated a cookie that
// was sent to the new one. Otherwise a client could aim a download at a stranger, by forging the
// source of a single packet.

// challenge is shorter than any packet that can bring it about.
func (l *Listener) challenge(now time.Duration, from Addr, c *Conn) []byte {
	cookie := l.cookieFor(now, from, c.id[:])
	l.reply = append(append(l.reply[:0], kindChallenge), cookie[:]...)
	return l.reply
}

// migrate takes note of where an authentic packet came from, and returns a challenge if one is called for.
func (l *Listener) migrate(now time.Duration, from Addr, c *Conn, isNewest bool, proof []byte) []byte {
	switch {
	case c.err != nil:
	case proof != nil && l.isCookie(proof, now, from, c.id[:]):
		c.addr = from
	case !isNewest: // a packet that was overtaken must not lead back to an address the client has left
	case from.IP == c.addr.IP && from.Stream == c.addr.Stream:
		c.addr.Local = from.Local
	default:
		return l.challenge(now, from, c)
	}
	return nil
}

// receiveChallenge keeps the cookie for the next Poll. A forged one only costs a packet to the server.
func (c *Conn) receiveChallenge(datagram []byte) receiveResult {
	switch {
	case len(datagram) != 1+cookieSize:
		return malformed
	case !c.Established():
		return unknown
	}
	c.proof = append(c.proof[:0], datagram[1:]...)
	return accepted
}
