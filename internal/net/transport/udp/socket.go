// Package udp carries datagrams over one UDP socket, which both sends and receives, so that
// answers pass back through the NAT that a request came by.
package udp

import (
	"bytes"
	"errors"
	"net"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	"github.com/entrain/entrain/internal/net/link"
	"github.com/entrain/entrain/internal/net/transport"
)

const (
	kernelBuffer = 4 << 20 // bytes asked for each way, to ride out a long tick; the system may grant less
	readSize     = 1500    // over the link's limit, so that an oversize datagram still looks oversize, and enough for DTLS
	flushTime    = time.Second
)

// Socket is safe for concurrent use.
type Socket struct {
	conn    *net.UDPConn
	outbox  outbox
	flushes chan struct{}
	unsent  atomic.Uint64
	divert  atomic.Pointer[func(transport.Datagram) bool]
	closing chan struct{}
	close   sync.Once
	reader  sync.WaitGroup
	writer  sync.WaitGroup
}

// Listen binds address, and puts what arrives in inbox. Up to queue datagrams may wait to be sent.
func Listen(address netip.AddrPort, inbox chan<- transport.Datagram, queue int) (*Socket, error) {
	conn, err := net.ListenUDP("udp", net.UDPAddrFromAddrPort(address))
	if err != nil {
		return nil, err
	}
	return Adopt(conn, inbox, queue), nil
}

// Adopt is Listen for a socket that is already bound.
func Adopt(conn *net.UDPConn, inbox chan<- transport.Datagram, queue int) *Socket {
	_ = conn.SetReadBuffer(kernelBuffer)
	_ = conn.SetWriteBuffer(kernelBuffer)
	var control []byte
	if conn.LocalAddr().(*net.UDPAddr).IP.IsUnspecified() {
		control = enablePacketInfo(conn)
	}
	s := &Socket{conn: conn, outbox: outbox{limit: queue}, flushes: make(chan struct{}, 1), closing: make(chan struct{})}
	s.reader.Go(func() { s.read(inbox, control) })
	s.writer.Go(s.write)
	return s
}

// Addr is the address that the socket is bound to.
func (s *Socket) Addr() netip.AddrPort { return unmapped(s.conn.LocalAddr().(*net.UDPAddr).AddrPort()) }

// Divert passes handle each datagram that is not the link's, such as STUN or DTLS. It must
// not block. If it returns false, the datagram goes to the inbox.
func (s *Socket) Divert(handle func(transport.Datagram) bool) { s.divert.Store(&handle) }

// Unsent counts the datagrams that found the queue full, or that the system refused.
func (s *Socket) Unsent() uint64 { return s.unsent.Load() }

// Send is Queue and Flush.
func (s *Socket) Send(to link.Addr, datagram []byte) {
	s.Queue(to, datagram)
	s.Flush()
}

// Queue keeps a copy of a datagram, to go by the next Flush. It leaves from to.Local, if that is set.
func (s *Socket) Queue(to link.Addr, datagram []byte) {
	if !s.outbox.add(to, datagram) {
		s.unsent.Add(1)
	}
}

// Flush starts to send what is queued, and does not wait.
func (s *Socket) Flush() {
	if !s.outbox.isEmpty() {
		select {
		case s.flushes <- struct{}{}:
		default:
		}
	}
}

// Close sends what is queued, for up to a second, and frees the port.
func (s *Socket) Close() (err error) {
	s.close.Do(func() {
		close(s.closing)
		_ = s.conn.SetWriteDeadline(time.Now().Add(flushTime))
		s.writer.Wait()
		err = s.conn.Close()
		s.reader.Wait()
	})
	return err
}

func (s *Socket) read(inbox chan<- transport.Datagram, control []byte) {
	buffer := make([]byte, readSize)
	for {
		size, controlSize, _, from, err := s.conn.ReadMsgUDPAddrPort(buffer, control)
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil {
			continue // it concerns one datagram: Windows reports ICMP and truncation this way
		}
		addr := link.Addr{IP: unmapped(from), Local: destination(control[:controlSize])}
		datagram := transport.Datagram{From: addr, Data: bytes.Clone(buffer[:size])}
		if divert := s.divert.Load(); divert != nil && !link.IsDatagram(datagram.Data) && (*divert)(datagram) {
			continue
		}
		select {
		case inbox <- datagram:
		case <-s.closing:
			return
		}
	}
}

func (s *Socket) write() {
	var taken batch
	for isOpen := true; isOpen; {
		select {
		case <-s.flushes:
		case <-s.closing:
			isOpen = false
		}
		taken = s.outbox.swap(taken)
		for _, out := range taken.datagrams {
			s.writeOne(out)
		}
	}
}

func (s *Socket) writeOne(out outgoing) {
	if out.to.Local.IsValid() {
		if _, _, err := s.conn.WriteMsgUDPAddrPort(out.data, sourceControl(out.to.Local), out.to.IP); err == nil {
			return
		}
		// That address may be gone, or a broadcast one; the system then picks another.
	}
	if _, err := s.conn.WriteToUDPAddrPort(out.data, out.to.IP); err != nil {
		s.unsent.Add(1)
	}
}

// unmapped gives an IPv4 peer the same address, whether the socket is IPv4 or dual-stack.
func unmapped(address netip.AddrPort) netip.AddrPort {
	return netip.AddrPortFrom(address.Addr().Unmap(), address.Port())
}
