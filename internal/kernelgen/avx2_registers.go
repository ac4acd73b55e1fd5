package main

import (
	"fmt"
	"slices"
	"strings"
)

var laneRegisters = [lanes]string{"BX", "CX", "R8", "R9", "R10", "R11", "R12", "R13"}

// allocator gives registers to straight-line code. When it runs out, it gives
// up the vector whose next use is furthest off, and spills it only if there is
// no copy in memory.
type allocator struct {
	lines     []string
	registers [16]*instruction
	uses      map[*instruction][]int  // the positions still to come
	homes     map[*instruction]string // where there is a copy in memory
	slots     []*instruction          // the spill area

	linkSize int64
	base     string // the slice whose base is in AX
	offsets  element
}

// allocate returns the assembly for code, and how many spill slots it needs.
func allocate(code []*instruction, linkSize int64) (lines []string, spills int) {
	a := &allocator{uses: map[*instruction][]int{}, homes: map[*instruction]string{}, linkSize: linkSize}
	needed := func(i *instruction) bool { return i.hasEffect() || len(a.uses[i]) > 0 }
	for position, i := range slices.Backward(code) {
		if needed(i) {
			for _, arg := range i.args {
				a.uses[arg] = slices.Insert(a.uses[arg], 0, position)
			}
		}
	}
	for _, i := range code {
		if needed(i) {
			a.emit(i, code)
		}
	}
	return a.lines, len(a.slots)
}

func (a *allocator) linef(format string, args ...any) {
	a.lines = append(a.lines, fmt.Sprintf(format, args...))
}

func (a *allocator) emit(i *instruction, code []*instruction) {
	switch i.kind {
	case resident, broadcast:
		a.homes[i] = i.address
	case computed:
		a.compute(i)
	case rowStore:
		for _, old := range code {
			if a.homes[old] == i.address && len(a.uses[old]) > 0 {
				a.fetch(old, i.args)
				delete(a.homes, old)
			}
		}
		a.linef("VMOVUPS Y%d, %s", a.fetch(i.args[0], nil), i.address)
		if a.homes[i.args[0]] == "" {
			a.homes[i.args[0]] = i.address
		}
		a.consume(i)
	case gatherPair:
		r := a.claim(i, nil)
		a.linef("VMOVUPS %s, X%d", a.laneAddress(i, 0), r)
		a.linef("VINSERTF128 $1, %s, Y%d, Y%[2]d", a.laneAddress(i, 4), r)
	case scatterPair:
		r := a.fetch(i.args[0], nil)
		a.linef("VMOVUPS X%d, %s", r, a.laneAddress(i, 0))
		a.linef("VEXTRACTF128 $1, Y%d, %s", r, a.laneAddress(i, 4))
		a.consume(i)
	case scatterOne:
		r := a.fetch(i.args[0], nil)
		for lane := range 4 {
			a.linef("VEXTRACTPS $%d, X%d, %s", lane, r, a.laneAddress(i, lane))
		}
		a.consume(i)
	}
}

func (a *allocator) compute(i *instruction) {
	onlyInMemory := func(v *instruction) bool { return v.kind != broadcast && !slices.Contains(a.registers[:], v) }
	args := slices.Clone(i.args)
	if i.commutes && onlyInMemory(args[1]) && (!onlyInMemory(args[0]) || len(a.uses[args[1]]) < len(a.uses[args[0]])) {
		slices.Reverse(args)
	}
	operands := make([]string, len(args))
	for n, arg := range args {
		if n == i.inMemory && onlyInMemory(arg) {
			operands[n] = a.homes[arg]
		} else {
			operands[n] = fmt.Sprint("Y", a.fetch(arg, args))
		}
	}
	a.consume(i)
	a.linef("%s %s, Y%d", i.mnemonic, strings.Join(operands, ", "), a.claim(i, args))
}

// consume notes that an instruction has read its operands.
func (a *allocator) consume(i *instruction) {
	for _, arg := range i.args {
		a.uses[arg] = a.uses[arg][1:]
		if r := slices.Index(a.registers[:], arg); r >= 0 && len(a.uses[arg]) == 0 {
			a.registers[r] = nil
		}
	}
}

// fetch returns the register that holds v, loading it if need be.
func (a *allocator) fetch(v *instruction, keep []*instruction) int {
	if r := slices.Index(a.registers[:], v); r >= 0 {
		return r
	}
	r, load := a.claim(v, keep), "VMOVUPS"
	if v.kind == broadcast {
		load = "VBROADCASTSS"
	}
	a.linef("%s %s, Y%d", load, a.homes[v], r)
	return r
}

// claim finds a register for v, without disturbing those in keep.
func (a *allocator) claim(v *instruction, keep []*instruction) int {
	best := slices.Index(a.registers[:], nil)
	if best < 0 {
		furthest := -1
		for r, held := range a.registers {
			if !slices.Contains(keep, held) && a.uses[held][0] > furthest {
				best, furthest = r, a.uses[held][0]
			}
		}
		a.spill(best, keep)
	}
	a.registers[best] = v
	return best
}

func (a *allocator) spill(r int, keep []*instruction) {
	v := a.registers[r]
	if a.homes[v] != "" {
		return
	}
	slot := slices.IndexFunc(a.slots, func(old *instruction) bool { return len(a.uses[old]) == 0 && !slices.Contains(keep, old) })
	if slot < 0 {
		slot, a.slots = len(a.slots), append(a.slots, nil)
	}
	a.slots[slot], a.homes[v] = v, fmt.Sprintf("%d(R14)", slot*vectorSize)
	a.linef("VMOVUPS Y%d, %s", r, a.homes[v])
}

// laneAddress returns where a gather or scatter finds the element of a later lane.
func (a *allocator) laneAddress(i *instruction, later int) string {
	e := i.element
	if a.base != e.slice {
		a.base = e.slice
		a.linef("MOVQ %d(DI), AX", e.sliceOffset)
	}
	if a.offsets.index != e.index || a.offsets.size != e.size {
		a.offsets = *e
		for lane, r := range laneRegisters {
			a.linef("IMUL3L $%d, %d(SI), %s", e.size, int64(lane)*a.linkSize+e.indexOffset, r)
		}
	}
	return fmt.Sprintf("%d(AX)(%s*1)", i.offset, laneRegisters[i.lane+later])
}
