package link

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"io"
	"time"

	"github.com/flynn/noise"
)

const (
	cookiePeriod = 10 * time.Second // a cookie is valid in its own period and the next
	// A halfOpen outlives its cookie, so a replayed hello cannot open a second connection.
	halfOpenLifetime = 2 * cookiePeriod
)

type cookie [cookieSize]byte

// halfOpen records a hello that was answered with a welcome. The connection opens at the client's first packet.
type halfOpen struct {
	cookie  cookie
	from    Addr
	at      time.Duration
	conn    *Conn // nil, like welcome, once the client has shown that it has the keys
	welcome []byte
}

// receiveHello keeps no state, and replies with fewer bytes than it got, until a cookie validates the
// sender's address. This prevents amplification and memory exhaustion by spoofed hellos.
func (l *Listener) receiveHello(now time.Duration, from Addr, datagram []byte) ([]byte, receiveResult) {
	if len(datagram) < helloPrefix+KeySize {
		return nil, malformed
	}
	if binary.BigEndian.Uint16(datagram[1:]) != l.config.Protocol {
		return l.refusal(datagram, refusedVersion), refused
	}
	first, presented, ok := cutCounter(datagram[helloPrefix+KeySize:])
	if !ok || len(presented) != 0 && len(presented) != cookieSize {
		return nil, malformed
	}
	hello := datagram[:len(datagram)-len(presented)]
	current := l.cookieFor(now, from, hello)
	if len(presented) == 0 {
		return l.helloReply(kindCookie, hello, current[:]...), accepted
	}
	if !l.isCookie(presented, now, from, hello) {
		// An honest client's cookie may have expired, or its address changed.
		return l.helloReply(kindCookie, hello, current[:]...), forged
	}

	if h := l.halfOpens[cookie(presented)]; h != nil {
		if h.welcome == nil {
			return nil, replayed
		}
		return h.welcome, accepted
	}
	if l.open >= l.config.MaxConns {
		return l.refusal(hello, refusedFull), refused
	}
	usage, cause := l.quota.take(now, from.IP.Addr())
	if usage == nil {
		return l.refusal(hello, cause), refused
	}
	h := &halfOpen{cookie: cookie(presented), from: from, at: now}
	if err := l.acceptHandshake(h, hello[helloPrefix:], first); err != nil {
		usage.conns--
		return nil, malformed
	}
	h.conn.usage = usage
	l.conns[h.conn.id] = h.conn
	l.halfOpens[h.cookie] = h
	l.byAge = append(l.byAge, h)
	return h.welcome, accepted
}

// acceptHandshake runs the server's side of Noise, and sets the welcome and the connection of h.
func (l *Listener) acceptHandshake(h *halfOpen, message []byte, clientFirst uint64) error {
	id, err := l.freeID()
	if err != nil {
		return err
	}
	config := noiseConfig(l.config.Protocol, l.config.Random)
	config.StaticKeypair = l.key
	state, err := noise.NewHandshakeState(config)
	if err != nil {
		return err
	}
	if _, _, _, err := state.ReadMessage(nil, message); err != nil {
		return err
	}
	first := l.config.FirstCounter
	welcome, up, down, err := state.WriteMessage([]byte{kindWelcome}, append(binary.AppendUvarint(nil, first), id[:]...))
	if err != nil {
		return err
	}
	h.welcome = welcome
	h.conn = &Conn{id: id, addr: h.from, halfOpen: h, counter: first, sender: newSender(downstream, first)}
	h.conn.establish(down, up, upstream, clientFirst)
	return nil
}

func (l *Listener) freeID() (connID, error) {
	var id connID
	for range 64 {
		if _, err := io.ReadFull(l.config.Random, id[:]); err != nil {
			return id, err
		}
		if l.conns[id] == nil {
			return id, nil
		}
	}
	return id, errors.New("the random source repeats itself")
}

// cookieFor binds an address and a time to a hello, or to a connection's id.
func (l *Listener) cookieFor(now time.Duration, from Addr, purpose []byte) cookie {
	ip := from.IP.Addr().As16()
	subject := binary.BigEndian.AppendUint64(ip[:], uint64(now/cookiePeriod))
	subject = binary.BigEndian.AppendUint16(subject, from.IP.Port())
	subject = binary.BigEndian.AppendUint64(subject, from.Stream)
	mac := hmac.New(sha256.New, l.cookieKey[:])
	mac.Write(subject)
	mac.Write(purpose)
	return cookie(mac.Sum(nil))
}

func (l *Listener) isCookie(presented []byte, now time.Duration, from Addr, purpose []byte) bool {
	current, previous := l.cookieFor(now, from, purpose), l.cookieFor(now-cookiePeriod, from, purpose)
	return hmac.Equal(presented, current[:]) || hmac.Equal(presented, previous[:])
}

func (l *Listener) helloReply(kind byte, hello []byte, body ...byte) []byte {
	l.reply = append(l.reply[:0], kind)
	l.reply = append(l.reply, hello[helloPrefix:helloPrefix+echoSize]...)
	l.reply = append(l.reply, body...)
	return l.reply
}

func (l *Listener) refusal(hello []byte, cause byte) []byte {
	return l.helloReply(kindRefusal, hello, cause, byte(l.config.Protocol>>8), byte(l.config.Protocol))
}

func (l *Listener) expireHalfOpens(now time.Duration) {
	for len(l.byAge) > 0 && now-l.byAge[0].at >= halfOpenLifetime {
		h := l.byAge[0]
		l.byAge[0] = nil
		l.byAge = l.byAge[1:]
		delete(l.halfOpens, h.cookie)
		if h.conn != nil {
			l.Remove(h.conn)
		}
	}
}
