// Package rendezvous lets a guest reach a host when both are behind NATs.
//
// A [Service] is public. A [Host] keeps a WebSocket open to it, which is its room. A guest's [Path]
// swaps addresses with the host through that room, and both run ICE: first with STUN alone, then
// with the service's TURN relay. The service sees only encrypted game traffic, and since an invite
// pins the host's key it cannot pose as the host. docs/spec/protocol.md gives the messages.
package rendezvous
