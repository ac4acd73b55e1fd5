package physics

// WithSourceKernels runs f with the kernels' source in place of the generated code.
func WithSourceKernels(f func()) {
	defer func(fastest *kernelSet) { fastestKernels = fastest }(fastestKernels)
	fastestKernels = &referenceKernels
	f()
}
