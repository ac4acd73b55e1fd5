package main

import (
	"go/ast"
	"go/types"
	"strings"
)

// A wide kernel tests one query against the eight lanes of a block, such as a node of a tree. Each field
// of a block is an array with a value for each lane, so a block has one layout on every target, and
// ordinary Go can fill it.

// wideKernel is what a back end is given. Its step is the query, and its row is the block.
type wideKernel struct {
	kernel
	output string // the type of a second block, which it may write; there may be none
}

// signature is that of the generated function, which returns a bit for each lane that is true.
func (k *wideKernel) signature() string {
	output := ""
	if k.output != "" {
		output = ", out *" + k.output
	}
	return "(s *" + k.step + ", r *" + k.row + output + ", lanes uint32) uint32"
}

func (k *wideKernel) arguments() string {
	if k.output == "" {
		return "(s, r, lanes)"
	}
	return "(s, r, out, lanes)"
}

func traceWide(src *source, decl *ast.FuncDecl) (k *wideKernel, err error) {
	defer catchTraceError(&err)
	t := &tracer{source: src, graph: newGraph(), item: &value{}}
	signature := src.info.Defs[decl.Name].(*types.Func).Signature()
	params := pointees(signature)
	if len(params) < 2 || len(params) > 3 || signature.Params().Len() != len(params)+1 {
		panic(t.unsupported(decl, "take anything but pointers to a query, a block and perhaps an output, and then a lane"))
	}
	k = &wideKernel{kernel: kernel{name: decl.Name.Name, step: typeName(params[0]), row: typeName(params[1])}}
	args := []*value{{target: memory(params[0], uniformSpace, nil)}, {target: memory(params[1], blockSpace, nil)}}
	if len(params) == 3 {
		k.output = typeName(params[2])
		args = append(args, &value{target: memory(params[2], outputSpace, nil)})
	}
	results := t.call(decl, append(args, &value{constant: 0})) // lane 0 stands for all
	if len(results) != 1 || results[0].node == nil || results[0].node.op != opLess {
		panic(t.unsupported(decl, "return anything but a comparison"))
	}
	for _, p := range t.stored {
		if p.space != outputSpace || t.final[p] == nil {
			panic(t.unsupported(decl, "store anything but float32, or store outside its output"))
		}
	}
	t.store(&location{space: maskSpace}, results[0].node)
	k.code = t.schedule()
	for _, n := range k.code {
		if p := n.location; p != nil && (p.space == blockSpace || p.space == outputSpace) && !strings.HasSuffix(p.path, "[0]") {
			panic(t.unsupported(decl, "use "+p.path+", which is not indexed by the lane"))
		}
	}
	return k, nil
}

// wideFiles returns the files of every target. For a kernel f, each defines fLanes.
func wideFiles(pkg string, kernels []*wideKernel) []*file {
	portable := newFile("wide_portable.go")
	body := &file{}
	for _, k := range kernels {
		body.linef("func %sPortable%s {", k.name, k.signature())
		body.linef("var mask uint32\nfor ; lanes != 0; lanes &= lanes - 1 {\ni := bits.TrailingZeros32(lanes) & %d", lanes-1)
		writeLane(body, &k.kernel)
		body.linef("}\nreturn mask\n}\n")
	}
	portable.linef("package %s\n\nimport (", pkg)
	if strings.Contains(string(body.text), "math.") {
		portable.linef(`"math"`)
	}
	portable.linef("\"math/bits\"\n)\n\n%s", body.text)

	files := []*file{portable}
	for _, m := range machines() {
		files = append(files, wideAssemblyFiles(m, pkg, kernels)...)
	}
	other := otherTargetsFile("wide_other.go", pkg)
	for _, k := range kernels {
		other.linef("func %sLanes%s {\nreturn %[1]sPortable%[3]s\n}\n", k.name, k.signature(), k.arguments())
	}
	return append(files, other)
}

func wideAssemblyFiles(m machine, pkg string, kernels []*wideKernel) []*file {
	t := m.traits()
	decls, asm := newFile("wide_"+t.arch+".go"), newFile("wide_"+t.arch+".s")
	decls.linef("//go:build %s\n\npackage %s\n", t.constraint, pkg)
	if t.supported != "" {
		decls.linef("import \"golang.org/x/sys/cpu\"\n")
	}
	asm.linef("//go:build %s\n\n#include \"textflag.h\"\n", t.constraint)
	functions := &file{}
	for _, k := range kernels {
		decls.linef("func %sLanes%s {", k.name, k.signature())
		if t.supported != "" {
			decls.linef("if !%s {\nreturn %sPortable%s\n}", t.supported, k.name, k.arguments())
		}
		decls.linef("return %s%s%s\n}\n", k.name, t.name, k.arguments())
		decls.linef("//go:noescape\nfunc %s%s%s\n", k.name, t.name, k.signature())

		code, spills := allocate(m, lower(&k.kernel, t), 0)
		frame := wideFrame{lanes: 16, result: 24}
		if k.output != "" {
			frame = wideFrame{hasOutput: true, lanes: 24, result: 32}
		}
		frameSize := int64(0)
		if spills > 0 {
			frame.spills = true
			frameSize = int64(spills+1)*t.vectorSize() + 8 // with room to align them
		}
		functions.linef("TEXT ·%s%s(SB), 0, $%d-%d", k.name, t.name, frameSize, frame.result+4)
		m.wideBody(functions, frame, code)
		functions.linef("")
	}
	m.preamble(asm)
	asm.text = append(asm.text, functions.text...)
	return []*file{decls, asm}
}

// wideFrame describes the stack frame of a wide kernel.
type wideFrame struct {
	hasOutput, spills bool
	lanes, result     int // offsets among the arguments
}
