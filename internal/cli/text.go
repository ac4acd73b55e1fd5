package cli

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/entrain/entrain/physics"
)

func bodyName(body physics.Body) string {
	if body.Name == "" {
		return fmt.Sprint("body", body.ID)
	}
	return body.Name
}

// forTerminal quotes a name that holds a line break, an escape code or the like.
func forTerminal(name string) string {
	if strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsPrint(r) }) {
		return strconv.Quote(name)
	}
	return name
}

func either(condition bool, then, otherwise string) string {
	if condition {
		return then
	}
	return otherwise
}
