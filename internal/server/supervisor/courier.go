package supervisor

import (
	"context"
	"encoding/json"
	"time"

	"github.com/entrain/entrain/internal/server/handoff"
)

// pollDelay is the time between two sendings of a convoy to another server.
const pollDelay = 40 * time.Millisecond

// reply answers a call, which is a convoy or else empty.
type reply struct {
	Address string `json:"address"`
	Running bool   `json:"running,omitzero"` // the convoy's target, here
	Receipt uint64 `json:"receipt,omitzero"`
}

// dispatch sends a sector's saved departures on their way, as often as it takes.
func (s *Steward) dispatch(now time.Duration, sl *slot) {
	r := sl.run
	for _, convoy := range r.saved.Convoys(sl.scene.Name, r.room.Ledger()) {
		target := s.byName[convoy.To]
		if target != nil && target.home != "" && target.run == nil {
			s.send(now, sl, target, convoy)
		} else {
			r.room.Settle(convoy.To, s.receive(convoy).Receipt)
		}
	}
}

func (s *Steward) send(now time.Duration, sl, target *slot, convoy handoff.Convoy) {
	r, home := sl.run, target.home
	if r.couriers[convoy.To] == nil {
		r.couriers[convoy.To] = &chore{}
	}
	courier := r.couriers[convoy.To]
	if !courier.ready(now) {
		return
	}
	courier.next = now + pollDelay
	s.begin(courier, func(ctx context.Context) Result {
		answer, err := s.call(ctx, home, encode(convoy))
		return func(time.Duration) {
			if err != nil || !answer.Running {
				target.home = ""
			} else if sl.run == r && sl.open() {
				r.room.Settle(convoy.To, answer.Receipt)
			}
		}
	})
}

// receive gives a convoy to its target, or has that sought.
func (s *Steward) receive(convoy handoff.Convoy) reply {
	answer, target := reply{Address: s.config.Self.Address}, s.byName[convoy.To]
	switch {
	case target == nil:
	case target.open() && !target.run.room.Stopped():
		target.run.room.Receive(convoy)
		answer.Running, answer.Receipt = true, target.run.saved.Receipt(convoy)
	default:
		target.called = true
	}
	return answer
}

// Answer replies to another member's call.
func (s *Steward) Answer(now time.Duration, call []byte) []byte {
	s.Check(now)
	var convoy handoff.Convoy
	if json.Unmarshal(call, &convoy) != nil {
		convoy = handoff.Convoy{}
	}
	return encode(s.receive(convoy))
}

// call is for a job.
func (s *Steward) call(ctx context.Context, member string, call []byte) (answer reply, err error) {
	data, err := s.cluster.Call(ctx, member, call)
	if err == nil {
		err = json.Unmarshal(data, &answer)
	}
	return answer, err
}
