package main

import (
	"maps"
	"slices"
	"strings"
)

// traits are what lowering and the allocator need to know of an instruction set.
type traits struct {
	name       string // in the names of functions
	arch       string
	constraint string
	supported  string // a condition to test at run time, if any
	width      int    // lanes in a vector; a group takes lanes/width passes
	registers  int
	hasMinMax  bool // with the meaning of opMin and opMax
	hasZip     bool
}

func (t traits) vectorSize() int64 { return 4 * int64(t.width) }

// operand is a register, or else an address.
type operand struct {
	register int
	address
}

// machine writes instructions in the assembly of one instruction set.
type machine interface {
	traits() traits
	// mayAddress reports whether an operation can take an operand straight from an area.
	mayAddress(o op, operand int, from area) bool

	load(f *file, register int, from address)
	store(f *file, register int, to address)
	compute(f *file, o op, result int, args []operand)
	// addressElements computes the address of each lane's element, for the transfers that follow. Last is
	// the element that it addressed before.
	addressElements(f *file, e, last *element, itemSize int64)
	// transfer gathers into a register, or scatters from it.
	transfer(f *file, i *instruction, register int)

	// loop writes a function's body around the code for one vector.
	loop(f *file, k *kernel, code []byte)
	// wideBody does so for a wide kernel. A store to the area inMask gives the vector's bits of the result.
	wideBody(f *file, frame wideFrame, code []byte)
	// preamble writes what the functions refer to. It is called after they are written.
	preamble(f *file)
}

func machines() []machine { return []machine{newAVX2(), newNEON(), newWasm()} }

// otherTargetsFile begins a file for the targets that have no machine.
func otherTargetsFile(name, pkg string) *file {
	var targets []string
	for _, m := range machines() {
		targets = append(targets, "("+m.traits().arch+" && "+m.traits().constraint+")")
	}
	f := newFile(name)
	f.linef("//go:build !(%s)\n\npackage %s\n", strings.Join(targets, " || "), pkg)
	return f
}

// assemblyFiles returns the kernels' files for one machine.
func assemblyFiles(m machine, pkg string, kernels []*kernel) []*file {
	t := m.traits()
	decls, asm := newFile("lanes_"+t.arch+".go"), newFile("lanes_"+t.arch+".s")
	decls.linef("//go:build %s\n", t.constraint)
	if t.supported == "" {
		decls.header(pkg, "unsafe")
		decls.linef("var fastestKernels = &vectorKernels\n") // so the linker drops the portable ones
	} else {
		decls.header(pkg, "unsafe", "golang.org/x/sys/cpu")
		decls.linef("var fastestKernels = &portableKernels\n")
		decls.linef("func init() {\nif %s {\nfastestKernels = &vectorKernels\n}\n}\n", t.supported)
	}
	decls.guardSizes(kernels)
	decls.kernelSet("vectorKernels", kernels, "%s"+t.name)
	asm.linef("//go:build %s\n\n#include \"textflag.h\"\n", t.constraint)
	functions := &file{}
	for _, k := range kernels {
		decls.linef("//go:noescape\nfunc %s%s%s\n", k.name, t.name, k.signature())
		code, spills := allocate(m, lower(k, t), k.itemSize)
		arguments := 56
		if k.row == "" {
			arguments = 32
		}
		// The frame has room for a counter, and to align the spills.
		functions.linef("TEXT ·%s%s(SB), 0, $%d-%d", k.name, t.name, int64(spills+1)*t.vectorSize()+8, arguments)
		m.loop(functions, k, code)
		functions.linef("")
	}
	m.preamble(asm)
	asm.text = append(asm.text, functions.text...)
	return []*file{decls, asm}
}

// guardSizes stops the build when a type has outgrown the assembly, which would corrupt memory.
func (f *file) guardSizes(kernels []*kernel) {
	sizes := map[string]int64{}
	for _, k := range kernels {
		sizes[k.item+"{}"] = k.itemSize
		if k.row != "" {
			sizes[k.row+"{}"] = k.rowSize
		}
		for _, n := range k.code {
			if n.location != nil && n.location.element != nil {
				sizes[k.step+"{}"+n.location.element.slice+"[0]"] = n.location.element.size
			}
		}
	}
	f.linef("var (")
	for _, value := range slices.Sorted(maps.Keys(sizes)) {
		f.linef("_ [%d]runGoGenerate = [unsafe.Sizeof(%s)]runGoGenerate{}", sizes[value], value)
	}
	f.linef(")\n\n// runGoGenerate is the advice in the error for a size that has changed.\ntype runGoGenerate struct{}\n")
}

// op writes an indented line of assembly.
func (f *file) op(format string, args ...any) { f.linef("\t"+format, args...) }
