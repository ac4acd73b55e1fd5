// Package toolchain names the Go that compiles the page.
package toolchain

const (
	// FirstSIMD is the first version of Go that assembles wasm SIMD.
	FirstSIMD = "go1.27"
	// SIMD is a release of that version, as a value of GOTOOLCHAIN. The go command fetches it as it does a module.
	SIMD = "go1.27.3"
)
