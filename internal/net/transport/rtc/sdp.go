package rtc

import (
	"errors"
	"fmt"
	"strings"
)

// Candidate is an address at which a browser may find the server's UDP port.
type Candidate struct {
	Host string // an IP or a name
	Port uint16
}

func isCandidate(line string) bool {
	return strings.HasPrefix(line, "a=candidate:") || strings.HasPrefix(line, "a=end-of-candidates")
}

// cleanOffer lets through one data channel and no media. It drops the peer's candidates: the server
// only answers checks, and so never writes to an address that a peer merely names.
func cleanOffer(offer string) (string, error) {
	var clean strings.Builder
	sections := 0
	for _, line := range strings.FieldsFunc(offer, func(r rune) bool { return r == '\r' || r == '\n' }) {
		if strings.HasPrefix(line, "m=") {
			sections++
			if sections > 1 || !strings.HasPrefix(line, "m=application ") {
				return "", errors.New("the offer has more than a data channel")
			}
		}
		if strings.HasPrefix(line, "a=ice-lite") || strings.HasPrefix(line, "a=setup:passive") {
			return "", errors.New("the offer asks the server to speak first, to an address that is not proved")
		}
		if !isCandidate(line) {
			clean.WriteString(line + "\r\n")
		}
	}
	if sections == 0 {
		return "", errors.New("the offer has no data channel")
	}
	return clean.String(), nil
}

// withCandidates replaces the candidates of an answer, whose only section comes last. Earlier ones are preferred.
func withCandidates(answer string, candidates []Candidate) string {
	const topPriority = 126<<24 | 65535<<8 | 255 // of a host candidate
	var text strings.Builder
	for line := range strings.Lines(answer) {
		if !isCandidate(line) {
			text.WriteString(line)
		}
	}
	for i, c := range candidates {
		fmt.Fprintf(&text, "a=candidate:%d 1 udp %d %s %d typ host\r\n", i+1, topPriority-i<<8, c.Host, c.Port)
	}
	return text.String() + "a=end-of-candidates\r\n"
}
