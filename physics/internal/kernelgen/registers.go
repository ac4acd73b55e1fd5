package main

import "slices"

// allocator gives registers to straight-line code. When it runs out, it gives
// up the vector whose next use is furthest off, and spills it only if there is
// no copy in memory.
type allocator struct {
	machine
	out       *file
	registers []*instruction
	uses      map[*instruction][]int   // the positions still to come
	inMemory  map[*instruction]address // where there is a copy in memory
	slots     []*instruction           // the spill area

	itemSize  int64
	addressed *element
}

// allocate returns the assembly for code, and how many spill slots it needs.
func allocate(m machine, code []*instruction, itemSize int64) (text []byte, spills int) {
	a := &allocator{
		machine: m, out: &file{}, registers: make([]*instruction, m.traits().registers),
		uses: map[*instruction][]int{}, inMemory: map[*instruction]address{}, itemSize: itemSize, addressed: &element{},
	}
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
	return a.out.text, len(a.slots)
}

func (a *allocator) emit(i *instruction, code []*instruction) {
	switch i.kind {
	case resident:
		a.inMemory[i] = i.address
	case computed:
		a.emitComputed(i)
	case rowStore:
		for _, old := range code {
			if a.inMemory[old] == i.address && len(a.uses[old]) > 0 {
				a.fetch(old, i.args)
				delete(a.inMemory, old)
			}
		}
		a.store(a.out, a.fetch(i.args[0], nil), i.address)
		if a.inMemory[i.args[0]].area == nowhere {
			a.inMemory[i.args[0]] = i.address
		}
		a.consume(i)
	case gatherQuad, gatherField:
		a.emitTransfer(i, a.allocateRegister(i, nil))
	case scatterQuad, scatterField:
		a.emitTransfer(i, a.fetch(i.args[0], nil))
		a.consume(i)
	}
}

func (a *allocator) emitTransfer(i *instruction, register int) {
	if e := i.quad.element; e != a.addressed {
		a.addressElements(a.out, e, a.addressed, a.itemSize)
		a.addressed = e
	}
	a.transfer(a.out, i, register)
}

func (a *allocator) emitComputed(i *instruction) {
	staysInMemory := func(v *instruction, operand int) bool {
		return !slices.Contains(a.registers, v) && a.mayAddress(i.op, operand, a.inMemory[v].area)
	}
	args := slices.Clone(i.args)
	if (i.op == opAdd || i.op == opMul) && staysInMemory(args[0], 1) &&
		(!staysInMemory(args[1], 1) || len(a.uses[args[0]]) < len(a.uses[args[1]])) {
		slices.Reverse(args)
	}
	operands := make([]operand, len(args))
	for n, arg := range slices.Backward(args) {
		if staysInMemory(arg, n) {
			operands[n].address = a.inMemory[arg]
		} else {
			operands[n].register = a.fetch(arg, args)
		}
	}
	a.consume(i)
	a.compute(a.out, i.op, a.allocateRegister(i, args), operands)
}

// consume notes that an instruction has read its operands.
func (a *allocator) consume(i *instruction) {
	for _, arg := range i.args {
		a.uses[arg] = a.uses[arg][1:]
		if r := slices.Index(a.registers, arg); r >= 0 && len(a.uses[arg]) == 0 {
			a.registers[r] = nil
		}
	}
}

// fetch returns the register that holds v, loading it if need be.
func (a *allocator) fetch(v *instruction, keep []*instruction) int {
	r := slices.Index(a.registers, v)
	if r < 0 {
		r = a.allocateRegister(v, keep)
		a.load(a.out, r, a.inMemory[v])
	}
	return r
}

// allocateRegister finds a register for v, without disturbing those in keep.
func (a *allocator) allocateRegister(v *instruction, keep []*instruction) int {
	best := slices.Index(a.registers, nil)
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
	if a.inMemory[v].area != nowhere {
		return
	}
	slot := slices.IndexFunc(a.slots, func(old *instruction) bool { return len(a.uses[old]) == 0 && !slices.Contains(keep, old) })
	if slot < 0 {
		slot = len(a.slots)
		a.slots = append(a.slots, nil)
	}
	a.slots[slot], a.inMemory[v] = v, address{inSpills, int64(slot) * a.traits().vectorSize()}
	a.store(a.out, r, a.inMemory[v])
}
