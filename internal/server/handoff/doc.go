// Package handoff tracks who is in a sector, and transfers players through portals from one sector to another.
//
// A player is in exactly one sector, whatever crashes:
//
//  1. The source removes the player and adds a numbered [Departure], in one saved page.
//  2. Once that is saved, it sends its departures for the target in a [Batch], until they are acknowledged.
//  3. The target accepts those whose numbers are new, and stores the highest number, in one saved page.
//  4. Once that is saved, it replies with that number as the ack.
//  5. The source then replaces each departure with a [Forward], and tells the client.
//
// So a departure counts only while its number is above the target's. A target never drops a transfer: it sends
// a player whom it refuses back, by a departure of its own. The package is plain data, with no I/O.
package handoff
