// Package store says what a server needs of the place where it keeps its sectors.
//
// A [Store] holds logs of pages, and appends to one only for a writer who knows its last page. That
// check is all that keeps two servers from saving one sector. A [Cluster] adds leases and messages.
// Package disk is a store in a folder, and package cluster is one on NATS JetStream.
package store
