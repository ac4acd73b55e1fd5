package bridge

import (
	"errors"

	"github.com/entrain/entrain/client"
	"github.com/entrain/entrain/scene"
)

const (
	phaseConnecting   = "connecting"
	phasePlaying      = "playing"
	phaseReconnecting = "reconnecting"
	phaseTravelling   = "travelling"
	phaseClosed       = "closed"
)

// status is the state of the connection. Its JSON is Status in page/src/client/model.ts.
type status struct {
	Phase    string     `json:"phase"`
	Sector   string     `json:"sector"`
	Mode     scene.Mode `json:"mode"`
	Error    string     `json:"error"`
	Art      string     `json:"art"`
	Download int        `json:"download"` // percent of the scene; 0 unless a download is running
	Server   string     `json:"server,omitzero"`
}

func (b *Bridge) status() status {
	s := status{Phase: phaseConnecting, Sector: b.client.Sector(), Mode: b.client.Mode(), Art: b.client.Art(), Server: b.client.Server()}
	if received, size := b.client.Download(); size > 0 && b.client.Err() == nil {
		s.Download = max(1, 100*received/size)
	}
	switch err := b.client.Err(); {
	case errors.Is(err, client.ErrClosed):
		s.Phase = phaseClosed
	case err != nil:
		s.Phase = phaseClosed
		s.Error = err.Error()
	case b.client.Status() == client.Playing:
		s.Phase = phasePlaying
		b.sent.hasPlayed = true
		b.sent.destination = ""
	case b.sent.destination != "":
		s.Phase = phaseTravelling
		s.Sector = b.sent.destination
	case b.sent.hasPlayed:
		s.Phase = phaseReconnecting
	}
	return s
}
