package link

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
)

// Errors that a Conn reports.
var (
	ErrClosed       = errors.New("the connection is closed")
	ErrQueueFull    = errors.New("too much is waiting for the other end to acknowledge it")
	ErrServerFull   = errors.New("the server is full")
	ErrAddressLimit = errors.New("the server has too many connections from this address")
	ErrWrongKey     = errors.New("the server's key is not the expected one")
)

// ClosedError says that the other end said goodbye.
type ClosedError struct {
	Reason string // printable text, at most 256 bytes
}

func (e *ClosedError) Error() string {
	if e.Reason == "" {
		return "the other end closed the connection"
	}
	return "the other end closed the connection: " + e.Reason
}

// VersionError says that the server speaks another protocol.
type VersionError struct {
	Client, Server uint16
}

func (e *VersionError) Error() string {
	older := "client"
	if e.Server < e.Client {
		older = "server"
	}
	return fmt.Sprintf("the server speaks protocol version %d and this client version %d: update the %s",
		e.Server, e.Client, older)
}

// printable truncates a reason and blanks control characters, so that it is safe in a terminal or a log.
func printable(reason string) string {
	whole := strings.ToValidUTF8(reason[:min(len(reason), maxReason)], "")
	return strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return ' '
	}, whole)
}
