// Package link turns datagrams into an encrypted connection that carries one unreliable payload
// per packet and, beside it, reliable ordered messages.
//
// It has no I/O, goroutines or clock, and takes its randomness from the caller, so one seed gives
// the same bytes. Times are durations from any origin, and never go back. Nothing here is safe for
// concurrent use. The link sends no keep-alives and has no idle timeout. docs/spec/link.md gives the format.
package link
