// Package manager is the language in which a client talks to a sector's manager:
// who it is, what it asks for, what the sector allows, and what it is told.
//
// It holds only data. A client sends a [Request] with its Ask method, a scene
// carries its [Access], and package sector decides. docs/manager.md is the guide.
package manager
