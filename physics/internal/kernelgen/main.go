// Command kernelgen turns kernels, written in ordinary Go for one lane, into
// code that runs eight lanes: portable Go, and assembly for AVX2, NEON and wasm SIMD.
//
// It works on the package in the current directory. It runs each function
// marked //kernel:lanes or //kernel:wide on symbols instead of numbers, which yields a straight
// list of float32 operations, and hands that list to each back end. The rules
// that a kernel must follow are in docs/kernels.md.
package main

import (
	"fmt"
	"os"
)

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "kernelgen:", err)
		os.Exit(1)
	}
}

func run() error {
	files, err := generate(".")
	if err != nil {
		return err
	}
	for _, f := range files {
		if err := os.WriteFile(f.name, f.text, 0o644); err != nil {
			return err
		}
	}
	return nil
}
