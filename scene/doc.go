// Package scene describes what a sector starts from: its settings, its bodies
// and joints, and where players appear.
//
// A [Scene] is plain data. Write one in Go and [Register] it, or write a TOML
// or glTF file; [Open] takes any of them. docs/scenes.md and docs/gltf.md are the
// references for the files.
package scene
