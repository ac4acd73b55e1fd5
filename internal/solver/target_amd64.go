//go:build !purego

package solver

import "golang.org/x/sys/cpu"

func fastestKernels() *kernelSet {
	if cpu.X86.HasAVX2 {
		return &vectorKernels
	}
	return &portableKernels
}
