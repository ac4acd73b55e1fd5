// Package statesync is state synchronisation: the authoritative and relay modes. The [Server] runs
// the match and sends each [Client] the bodies in its area of interest.
//
// Motion travels in unreliable deltas. All else, such as spawns and game state, travels as reliable
// items. A client may also be assigned bodies to simulate itself. In authoritative mode it only
// predicts them, and in relay mode it owns them: the server accepts its states.
//
// What differs between the two modes is in a serverPolicy and a clientPolicy, each chosen once.
package statesync
