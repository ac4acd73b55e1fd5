// Package engine lets something other than Entrain's own solver move a world's bodies.
//
// A [physics.World] stays the only data model: it holds the bodies, answers
// queries, and is what gets sent and drawn. An [Engine] is handed each [physics.EngineStep],
// and says where the dynamic bodies end up. Engines register by name, as
// database/sql drivers do, and a scene names the one that it wants.
//
// This package registers [Native], [None] and [Walker]. Packages engine/bullet
// and engine/ode add those libraries, and engine/enginetest checks any engine
// against what it claims.
package engine
