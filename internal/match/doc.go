// Package match is one node's copy of a game in progress: a world, its players and the game's state.
// It is the untyped core of package game, and knows nothing of networks.
//
// A [Match] starts from a [Stage], which is a built scene with its game's [Rules]. All that changes it from
// outside is an [Entry]: an input, a join, a manager's [Command]. [Match.Step] runs one tick with its entries,
// so a keyframe and the entries since reproduce any later state.
//
// Package timeline adds rollback for late entries, and package record stores and replays them.
package match
