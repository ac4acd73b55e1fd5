// Package server is the server's end of the protocol: the workings of the public package sector,
// whose Server and Sector are this package's under other names. That package documents the calls
// and the fields that the two share. Nothing here does I/O, starts a goroutine or reads a clock.
//
//   - A [Server] routes datagrams to sessions, and gives each [Sector] its time slice (pacing.go).
//   - A session is one connection. It waits in the joinQueue for its sector, takes an upload of the
//     scene, and becomes a member: a player or a spectator. A transfer sends it on through a portal.
//   - A Sector runs its match through a mode.Server, and leaves requests to package requests.
//   - supervised.go is how package supervisor starts, saves and stops sectors.
package server
