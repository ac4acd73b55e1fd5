// Package lab plays a whole match on virtual time: the real sector and clients,
// encryption included, over simulated links. It shows what a network does to a
// game, and what the game costs the network. One seed gives one result.
//
// [Run] plays one match. [Test] tries a game in "go test": it runs [SyncTest],
// then several matches over bad links, and prints the seed of any that fails.
package lab
