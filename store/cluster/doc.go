// Package cluster keeps the sectors of several servers in NATS JetStream, which provides the consensus.
//
// The stream ENTRAIN_SECTORS has a subject for each log. The bucket entrain_members has a key for each
// server, and forgets it after [store.LeaseTime]. [Config] sets their replicas and the stream's size.
// Both are made again if NATS loses them.
package cluster
