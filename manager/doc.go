// Package manager defines the requests (RPCs) that a client sends to a sector's manager:
// who the client is, what it asks for, what the sector allows, and the answer.
//
// It holds only data. A client sends a [Request] with its Ask method, a scene
// carries its [Access], and package sector decides. docs/manager.md is the guide.
package manager
