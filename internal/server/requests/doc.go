// Package requests is a sector's manager. It decides on clients' requests (RPCs), turns those that
// change the world into commands in the match's stream, and answers each of them once.
//
// request.go follows a request from its arrival to its answer. Its steps are in validate.go,
// authorize.go, quota.go and workload.go; reads and watches are in read.go and watch.go.
//
// The manager sees its sector through [Sector], and a connection through [Conn]. It has no I/O or
// clock. Package manager holds the public data types.
package requests
