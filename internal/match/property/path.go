package property

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/entrain/entrain/physics"
	"github.com/entrain/entrain/vec"
)

// ErrNoBody is wrapped by the error for a path whose body is missing.
var ErrNoBody = errors.New("there is no body")

// Bodies is a [physics.World], or a part of one.
type Bodies interface {
	Find(name string) (physics.BodyID, bool)
	Pose(physics.BodyID) (vec.Pose, bool)
}

// Locate reads a path of the form bodies/BODY or bodies/BODY/PROPERTY. BODY is a name, which may
// hold slashes, or an id. An id may follow a #, and must where a body has that number for its name.
func Locate(w Bodies, path string) (body physics.BodyID, property string, err error) {
	rest, ok := strings.CutPrefix(path, "bodies/")
	if !ok {
		return 0, "", fmt.Errorf("there is nothing at %.60q; a path starts with sector, players or bodies", path)
	}
	if body, ok := findBody(w, rest); ok {
		return body, "", nil
	}
	if slash := strings.LastIndexByte(rest, '/'); slash >= 0 {
		rest, property = rest[:slash], rest[slash+1:]
	}
	if body, ok := findBody(w, rest); ok {
		return body, property, nil
	}
	return 0, "", fmt.Errorf("%w %.60q", ErrNoBody, rest)
}

func findBody(w Bodies, name string) (physics.BodyID, bool) {
	digits, marked := strings.CutPrefix(name, "#")
	id, err := strconv.ParseUint(digits, 10, 64)
	if body, ok := w.Find(name); ok && name != "" && (!marked || err != nil) {
		return body, true
	}
	_, exists := w.Pose(physics.BodyID(id))
	return physics.BodyID(id), exists && err == nil
}
