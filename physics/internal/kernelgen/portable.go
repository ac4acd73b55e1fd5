package main

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// portableFiles writes scalar Go that runs one lane at a time, with every call
// inlined and every product rounded on its own. A group's rows lie one after another.
func portableFiles(pkg string, kernels []*kernel) []*file {
	f := newFile("lanes_portable.go")
	f.header(pkg, "math")
	f.linef("// kernelSet holds every kernel, for one target.\ntype kernelSet struct {")
	for _, k := range kernels {
		f.linef("%s func%s", k.name, k.signature())
	}
	f.linef("}\n")
	f.kernelSet("portableKernels", kernels, "%sPortable")
	for _, k := range kernels {
		writePortable(f, k)
	}
	other := otherTargetsFile("lanes_other.go", pkg)
	other.linef("var fastestKernels = &portableKernels")
	return []*file{f, other}
}

var goExpressions = map[op]string{
	opAdd: "(%s + %s)", opSub: "(%s - %s)", opMul: "float32(%s * %s)", opDiv: "float32(%s / %s)",
	opNeg: "(- %s)", opLess: "(%s < %s)", opConvert: "float32(%s)",
	opAbs: "float32(math.Abs(float64(%s)))", opSqrt: "float32(math.Sqrt(float64(%s)))",
}

// longestInline bounds, in bytes, an expression that is written into its only user.
const longestInline = 70

type portableWriter struct {
	*file
	text      map[*node]string
	elements  map[*element]string
	variables int
}

func writePortable(f *file, k *kernel) {
	f.linef("func %sPortable%s {", k.name, k.signature())
	f.linef("for g := range groups {\nitems := groups[g].Items[:groups[g].Count]")
	f.linef("for i := range items {\nat := &items[i]")
	if k.row != "" {
		f.linef("r := &rows[g][i]")
	}
	writeLane(f, k)
	f.linef("}\n}\n}\n")
}

// writeLane writes the code of one lane.
func writeLane(f *file, k *kernel) {
	uses, written := map[*node]int{}, map[string]bool{}
	for _, n := range k.code {
		for _, arg := range n.operands() {
			uses[arg]++
		}
		if n.op == opStore {
			written[n.location.aliasClass()] = true
		}
	}
	w := &portableWriter{file: f, text: map[*node]string{}, elements: map[*element]string{}}
	for _, n := range k.code {
		switch n.op {
		case opConstant:
			w.text[n] = goConstant(n.bits)
		case opStore:
			if n.location.space == maskSpace {
				w.linef("if %s {\nmask |= 1 << i\n}", w.text[n.args[0]])
			} else {
				w.linef("%s = %s", w.name(n.location), w.text[n.args[0]])
			}
		case opMin, opMax, opPick:
			w.choose(n)
		case opLoad:
			w.text[n] = w.name(n.location)
			if uses[n] > 1 || written[n.location.aliasClass()] {
				w.bind(n)
			}
		default:
			w.compute(n)
			if uses[n] > 1 || len(w.text[n]) > longestInline {
				w.bind(n)
			}
		}
	}
}

func goConstant(bits uint32) string {
	return "float32(" + strconv.FormatFloat(float64(math.Float32frombits(bits)), 'g', -1, 32) + ")"
}

// bind computes a node now, into a variable.
func (w *portableWriter) bind(n *node) string {
	w.variables++
	name := fmt.Sprint("v", w.variables)
	w.linef("%s := %s", name, w.text[n])
	w.text[n] = name
	return name
}

func (w *portableWriter) compute(n *node) {
	if n.args[0].op == opConstant && (n.args[1] == nil || n.args[1].op == opConstant) {
		w.bind(n.args[0]) // Go's constants have no -0 or infinity
	}
	var args []any
	for _, arg := range n.operands() {
		args = append(args, w.text[arg])
	}
	w.text[n] = fmt.Sprintf(goExpressions[n.op], args...)
}

func (w *portableWriter) choose(n *node) {
	if n.op == opPick {
		w.text[n] = w.text[n.args[2]]
		w.linef("if %s {\n%s = %s\n}", w.text[n.args[0]], w.bind(n), w.text[n.args[1]])
		return
	}
	first, comparison := w.text[n.args[0]], "<"
	if !n.args[0].isLeaf() && first[0] != 'v' {
		first = w.bind(n.args[0])
	}
	if n.op == opMax {
		comparison = ">"
	}
	w.text[n] = w.text[n.args[1]]
	result := w.bind(n)
	w.linef("if %s %s %s {\n%[3]s = %[1]s\n}", first, comparison, result)
}

func (w *portableWriter) name(p *location) string {
	switch p.space {
	case uniformSpace:
		return "s" + p.path
	case rowSpace:
		return "r" + p.path
	case blockSpace:
		return "r" + strings.TrimSuffix(p.path, "[0]") + "[i]"
	case outputSpace:
		return "out" + strings.TrimSuffix(p.path, "[0]") + "[i]"
	default:
		if w.elements[p.element] == "" {
			w.elements[p.element] = fmt.Sprint("e", len(w.elements))
			w.linef("%s := &s%s[at%s]", w.elements[p.element], p.element.slice, p.element.index)
		}
		return w.elements[p.element] + p.path
	}
}
