package rtc

import (
	"bytes"
	"context"
	"errors"
	"io"
	"sync"
	"time"

	"github.com/pion/ice/v4"
	"github.com/pion/interceptor"
	"github.com/pion/webrtc/v4"

	"github.com/entrain/entrain/internal/net/link"
	"github.com/entrain/entrain/internal/net/transport"
	"github.com/entrain/entrain/internal/net/transport/icemux"
)

const (
	openTimeout = 20 * time.Second

	// SCTP halves its window on each loss and, on a timeout, waits a second with one packet in
	// flight, even on a channel that never resends. The link has a congestion control of its own,
	// so SCTP's is held open, and what it still cannot send is dropped.
	minWindow     = 1 << 20 // bytes
	maxRTO        = time.Second / 2
	maxBacklog    = 1 << 20 // bytes unsent or unacknowledged; pion sets no limit
	receiveBuffer = 256 << 10
)

// peer is one connection, with its one channel.
type peer struct {
	hub     *Hub
	addr    link.Addr
	stop    context.CancelFunc
	port    *icemux.Port
	conn    *webrtc.PeerConnection
	channel *webrtc.DataChannel
	opened  chan struct{}
}

func (p *peer) settings() webrtc.SettingEngine {
	s := webrtc.SettingEngine{LoggerFactory: icemux.Quiet}
	s.SetLite(true)
	s.SetICEUDPMux(p.port)
	s.SetICECredentials(p.port.Ufrag, p.port.Password)
	s.SetNetworkTypes([]webrtc.NetworkType{webrtc.NetworkTypeUDP4, webrtc.NetworkTypeUDP6})
	s.SetICEMulticastDNSMode(ice.MulticastDNSModeDisabled)
	_ = s.SetAnsweringDTLSRole(webrtc.DTLSRoleServer) // which asks for a cookie; it fails only for other roles
	s.SetSCTPMinCwnd(minWindow)
	s.SetSCTPRTOMax(maxRTO)
	s.SetSCTPMaxReceiveBufferSize(receiveBuffer)
	s.SetSCTPMaxMessageSize(link.MaxDatagram)
	s.DetachDataChannels()
	return s
}

func (p *peer) negotiate(ctx context.Context, certificate webrtc.Certificate, offer string) (answer string, err error) {
	p.port = p.hub.mux.Open()
	p.opened = make(chan struct{})
	api := webrtc.NewAPI(webrtc.WithSettingEngine(p.settings()), webrtc.WithMediaEngine(&webrtc.MediaEngine{}), webrtc.WithInterceptorRegistry(&interceptor.Registry{}))
	p.conn, err = api.NewPeerConnection(webrtc.Configuration{Certificates: []webrtc.Certificate{certificate}})
	if err != nil {
		return "", err
	}
	p.channel, err = p.conn.CreateDataChannel("", &webrtc.DataChannelInit{Negotiated: new(true), ID: new(uint16(0)), Ordered: new(false), MaxRetransmits: new(uint16(0))})
	if err != nil {
		return "", err
	}
	p.channel.OnOpen(func() { close(p.opened) })
	p.conn.OnDataChannel(func(*webrtc.DataChannel) { p.stop() })
	p.conn.OnConnectionStateChange(func(state webrtc.PeerConnectionState) {
		if state == webrtc.PeerConnectionStateFailed || state == webrtc.PeerConnectionStateClosed {
			p.stop()
		}
	})
	if err := p.conn.SetRemoteDescription(webrtc.SessionDescription{Type: webrtc.SDPTypeOffer, SDP: offer}); err != nil {
		return "", err
	}
	description, err := p.conn.CreateAnswer(nil)
	if err != nil {
		return "", err
	}
	return description.SDP, errors.Join(p.conn.SetLocalDescription(description), ctx.Err())
}

func (p *peer) run(ctx context.Context) {
	var reader sync.WaitGroup
	defer reader.Wait()
	defer p.close()
	select {
	case <-p.opened:
	case <-time.After(openTimeout):
		return
	case <-ctx.Done():
		return
	}
	stream, err := p.channel.Detach()
	if err != nil {
		return
	}
	outbox := p.hub.Add(p.addr.Stream)
	defer p.hub.Remove(p.addr.Stream)
	reader.Go(func() { defer p.stop(); p.read(ctx, stream) })
	for {
		select {
		case <-ctx.Done():
			return
		case datagram := <-outbox:
			if p.channel.BufferedAmount() > maxBacklog {
				p.hub.CountUnsent()
			} else if _, err := stream.Write(datagram); err != nil {
				return
			}
		}
	}
}

// read also ends at an oversize message, since pion would return it forever.
func (p *peer) read(ctx context.Context, stream io.Reader) {
	buffer := make([]byte, link.MaxDatagram)
	for {
		size, err := stream.Read(buffer)
		if err != nil {
			return
		}
		select {
		case p.hub.inbox <- transport.Datagram{From: p.addr, Data: bytes.Clone(buffer[:size])}:
		case <-ctx.Done():
			return
		}
	}
}

func (p *peer) close() {
	p.stop()
	if p.conn != nil {
		_ = p.conn.GracefulClose()
	}
	_ = p.port.Close()
}
