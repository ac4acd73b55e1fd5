//go:build !amd64 || purego

package solver

func fastestKernels() *kernelSet { return &portableKernels }
