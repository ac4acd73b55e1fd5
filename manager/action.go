package manager

import "slices"

// Action is what a [Request] asks for. Each comment names the fields that it reads.
type Action string

// The actions that a [Rule] allows or denies.
const (
	Read Action = "read" // Path. The path "bodies" gives a page of those after Body

	Teleport    Action = "teleport"     // Body, Position, Rotation (zero: as it is). The body arrives at rest
	Impulse     Action = "impulse"      // Body, Vector in N·s, At
	Force       Action = "force"        // Body, Vector in N, At; for one tick
	AddForce    Action = "add-force"    // Body, Name, Vector in N, At, Local, Seconds (zero: for ever)
	RemoveForce Action = "remove-force" // Body, Name

	Spawn  Action = "spawn"  // Position, Rotation, Name, Mass; and Shape with Size, or a Body to copy
	Remove Action = "remove" // Body
	Grab   Action = "grab"   // Body, At

	Grant  Action = "grant"  // Body, Player or Name, Scheme (zero: one that suits the body)
	Revoke Action = "revoke" // Body

	Edit      Action = "edit"      // Path of a body's parameter, Value
	Configure Action = "configure" // Path of one of the sector's properties, Value
	SetState  Action = "set-state" // Path of a body's state, Value
	Fly       Action = "fly"       // Body, Vector in m/s. It passes through everything until released
)

// The actions that need no right of their own.
const (
	Describe Action = "describe" // the answer's Value is a [Description]
	Set      Action = "set"      // Path, Value: Edit, Configure or SetState, as the path calls for
	Drag     Action = "drag"     // Position, to which the grabbed point is pulled
	Release  Action = "release"  // Body that is grabbed or flown, Vector in m/s (zero: as it moves)
)

// Rights returns the actions that a [Rule] may name.
func Rights() []Action {
	return []Action{Read, Teleport, Impulse, Force, AddForce, RemoveForce, Spawn, Remove, Grab, Grant, Revoke, Edit, Configure, SetState, Fly}
}

func (a Action) known() bool {
	return slices.Contains(Rights(), a) || a == Describe || a == Set || a == Drag || a == Release
}
