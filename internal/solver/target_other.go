//go:build !(amd64 || arm64 || (wasm && go1.27)) || purego

package solver

func fastestKernels() *kernelSet { return &portableKernels }
