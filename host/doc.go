// Package host runs the state machines of packages sector and client on real time and real sockets.
//
// A [Server] takes UDP, WebRTC and WebSocket clients and HTTP requests on one port number. A [Client]
// plays over UDP, through NATs if it has an invite. Each has one goroutine, its loop, which alone touches the state machine and never
// waits for a socket or a peer. Other goroutines reach the state machine through Do.
package host
