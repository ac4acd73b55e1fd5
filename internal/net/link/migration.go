package link

import "time"

// Connection migration. A client's address changes when its NAT mapping expires, or when a page
// switches between WebSocket and WebRTC. As in QUIC's path validation, the server keeps sending to the
// old address until the client has echoed a cookie sent to the new one. Otherwise one packet with a
// spoofed source could direct a download at a third party.

// challenge builds a path challenge. It is shorter than any packet that triggers it, so it cannot amplify.
func (l *Listener) challenge(now time.Duration, from Addr, c *Conn) []byte {
	cookie := l.cookieFor(now, from, c.id[:])
	l.reply = append(append(l.reply[:0], kindChallenge), cookie[:]...)
	return l.reply
}

// migrate handles an authentic packet's source address. It returns a challenge if that address needs validating.
func (l *Listener) migrate(now time.Duration, from Addr, c *Conn, isNewest bool, proof []byte) []byte {
	switch {
	case c.err != nil:
	case proof != nil && l.isCookie(proof, now, from, c.id[:]):
		c.addr = from
	case !isNewest: // a reordered packet must not migrate back to an old address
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
