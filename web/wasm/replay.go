//go:build js && wasm

package wasm

// play plays the argument as a recording, and takes ownership of its buffer.
//
//go:wasmexport play
func play() {
	client.Play(argument)
	argument = nil
}
