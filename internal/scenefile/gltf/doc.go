// Package gltf turns a glTF file into bodies and joints, by the KHR and OMI
// physics extensions and their older drafts. It gives the same bits on every
// target, and is safe on any bytes. docs/gltf.md is the reference.
//
// [Read] checks the file's structure, [File.Import] makes a [Level] of it, and
// [File.Pack] gives what a browser needs to draw it.
package gltf
