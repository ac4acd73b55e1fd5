// Package wasm is the entry point of the browser client, for GOOS=js GOARCH=wasm.
//
// Package web compiles a program that imports this package and the registered games,
// and calls Run. It is public only because that program may lie in a user's module.
package wasm
