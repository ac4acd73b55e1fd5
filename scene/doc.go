// Package scene describes what a sector starts from: its settings, its bodies
// and joints, and where players appear.
//
// A [Scene] is plain data. Write one in Go and [Register] it, or write a TOML
// file; [Open] takes either. docs/scenes.md is the reference for the files.
package scene
