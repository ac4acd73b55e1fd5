//go:build js && wasm

package wasm

// play takes the inbox as a recording, and keeps it.
//
//go:wasmexport play
func play() {
	client.Play(incoming)
	incoming = nil
}
