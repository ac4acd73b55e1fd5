package gltf

import (
	"fmt"
	"slices"
	"strings"
)

const (
	maxNotes       = 100
	maxPlacesNamed = 3 // in one note
)

// notes say what was approximated or ignored: each thing once, however often it happens.
type notes []note

type note struct {
	text   string
	places []string
	more   int
}

// add records a note, about a place unless that is nil.
func (list *notes) add(at *value, format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	i := slices.IndexFunc(*list, func(n note) bool { return n.text == text })
	if i < 0 {
		i = len(*list)
		if i == maxNotes {
			return
		}
		*list = append(*list, note{text: text})
	}
	if at == nil {
		return
	}
	for v := at; v.parent != nil; v = v.parent {
		if v.parent.key == "nodes" {
			at = v // a node's name says enough
		}
	}
	switch n, place := &(*list)[i], at.place(); {
	case slices.Contains(n.places, place):
	case len(n.places) < maxPlacesNamed:
		n.places = append(n.places, place)
	default:
		n.more++
	}
}

func (list notes) lines(fileName string) (lines []string) {
	for _, n := range list {
		line := fileName + ": " + n.text
		if len(n.places) > 0 {
			line += ": " + strings.Join(n.places, ", ")
		}
		if n.more > 0 {
			line += fmt.Sprintf(" and %d more", n.more)
		}
		lines = append(lines, line)
	}
	return lines
}
