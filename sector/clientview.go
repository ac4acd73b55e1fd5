package sector

import (
	"slices"

	"github.com/entrain/entrain/internal/friend"
	"github.com/entrain/entrain/internal/netcode/delta"
	"github.com/entrain/entrain/internal/netcode/statesync"
)

func init() {
	friend.View = func(server, addr any) any { return server.(*Server).viewOf(addr.(Addr)) }
}

// viewOf returns what the newest client at an address is told of. The lab checks the client against it.
func (s *Server) viewOf(addr Addr) delta.View {
	for _, ses := range slices.Backward(s.sessions) {
		if ses.downlink != nil && Addr(ses.conn.Addr()) == addr {
			return statesync.ViewOf(ses.downlink)
		}
	}
	return delta.View{}
}
