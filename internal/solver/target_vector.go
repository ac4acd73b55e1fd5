//go:build (arm64 || (wasm && go1.27)) && !purego

package solver

func fastestKernels() *kernelSet { return &vectorKernels }
