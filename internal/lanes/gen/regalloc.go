package main

import (
	"cmp"
	"math"
	"math/big"
	"math/bits"
	"slices"
)

// lifetime says where a register is in use: bit 2i as instruction i reads, 2i+1 as it writes.
type lifetime struct {
	reg     *reg
	points  big.Int
	written int     // the depth of the innermost loop that writes it
	weight  float64 // accesses, counting those in loops more
}

func (l *lifetime) meets(points *big.Int) bool {
	return new(big.Int).And(&l.points, points).Sign() != 0
}

// urgency ranks registers by how busy they are for the room that they take.
func (l *lifetime) urgency() float64 {
	length := 0
	for _, word := range l.points.Bits() {
		length += bits.OnesCount(uint(word))
	}
	return l.weight / math.Sqrt(float64(length))
}

// visit calls f with every register of an instruction, in a way that lets f replace it.
func (in *machineInst) visit(f func(r **reg, o operand)) {
	for i := range in.operands {
		o := &in.operands[i]
		if o.reg != nil {
			f(&o.reg, *o)
		}
		if o.mem != nil {
			for _, r := range []**reg{&o.mem.base, &o.mem.index} {
				if *r != nil {
					f(r, use(*r))
				}
			}
		}
	}
}

// allocate gives every virtual register a real one, busiest first, and keeps those
// for which there is none in the frame.
//
// Joining a loop's variable with what comes before and after makes it long-lived, and so likely to be spilled.
// A trial finds where that happens.
func (m *machine) allocate() {
	insts, frame := cloned(m.insts), m.frame
	joined := m.coalesce(nil)
	spilled := m.allocateOrSpill()
	m.insts, m.frame = insts, frame
	m.coalesce(func(r *reg) bool { return spilled[joined(r)] })
	m.allocateOrSpill()
	m.insts = slices.DeleteFunc(m.insts, func(in machineInst) bool {
		return in.isMove && m.assigned[in.operands[0].reg] == m.assigned[in.operands[1].reg]
	})
}

func cloned(insts []machineInst) []machineInst {
	insts = slices.Clone(insts)
	for i := range insts {
		insts[i].operands = slices.Clone(insts[i].operands)
		for j, o := range insts[i].operands {
			if o.mem != nil {
				insts[i].operands[j].mem = new(*o.mem)
			}
		}
	}
	return insts
}

func (m *machine) allocateOrSpill() (inFrame map[*reg]bool) {
	inFrame = map[*reg]bool{}
	fleeting := map[*reg]bool{} // made to carry a spilled value through one instruction
	for {
		lifetimes := m.lifetimes()
		rank := func(l *lifetime) float64 {
			if fleeting[l.reg] {
				return math.Inf(1)
			}
			return l.urgency()
		}
		slices.SortStableFunc(lifetimes, func(a, b *lifetime) int { return cmp.Compare(rank(b), rank(a)) })
		spilled := m.assign(lifetimes)
		if len(spilled) == 0 {
			return inFrame
		}
		for r := range spilled {
			inFrame[r] = true
		}
		m.spill(spilled, fleeting)
	}
}

// badGatherIndex is the vector register that QEMU 7.2 takes for "no index", as that number means
// among the general registers. Real CPUs do not mind, but a hash must hold under emulation too.
const badGatherIndex = 4

func (m *machine) indexesGather(r *reg) bool {
	return r.class == vector && slices.ContainsFunc(m.insts, func(in machineInst) bool {
		return slices.ContainsFunc(in.operands, func(o operand) bool { return o.mem != nil && o.mem.index == r })
	})
}

func (m *machine) assign(lifetimes []*lifetime) (spilled map[*reg]address) {
	m.assigned, spilled = map[*reg]int{}, map[*reg]address{}
	var busy [mask + 1][32]big.Int
	for _, l := range lifetimes {
		bank := m.bank(l.reg.class)
		choices := m.registers(bank)
		free := slices.IndexFunc(choices, func(n int) bool {
			return !l.meets(&busy[bank][n]) && (n != badGatherIndex || !m.indexesGather(l.reg))
		})
		if free < 0 {
			spilled[l.reg] = m.reserve(1)
			continue
		}
		taken := &busy[bank][choices[free]]
		taken.Or(taken, &l.points)
		m.assigned[l.reg] = choices[free]
	}
	return spilled
}

// coalesce makes one register of the two ends of a move, where their lifetimes allow, and returns what each has become.
// It leaves a wary register apart at the border of a loop that writes it.
func (m *machine) coalesce(wary func(*reg) bool) func(*reg) *reg {
	merged := map[*reg]*lifetime{}
	for _, l := range m.lifetimes() {
		merged[l.reg] = l
	}
	find := func(r *reg) *lifetime {
		for merged[r].reg != r {
			r = merged[r].reg
		}
		return merged[r]
	}
	moves := slices.DeleteFunc(slices.Clone(m.insts), func(in machineInst) bool { return !in.isMove })
	slices.SortStableFunc(moves, func(a, b machineInst) int { return b.depth - a.depth })
	for _, in := range moves {
		from, to := find(in.operands[0].reg), find(in.operands[1].reg)
		depth := max(from.written, to.written)
		if !from.meets(&to.points) && (wary == nil || !wary(to.reg) || in.depth >= depth) {
			to.written = depth
			to.points.Or(&to.points, &from.points)
			merged[from.reg] = to
		}
	}
	for i := range m.insts {
		m.insts[i].visit(func(r **reg, _ operand) { *r = find(*r).reg })
	}
	m.insts = slices.DeleteFunc(m.insts, func(in machineInst) bool {
		return in.isMove && in.operands[0].reg == in.operands[1].reg
	})
	return func(r *reg) *reg { return find(r).reg }
}

func (m *machine) spill(homes map[*reg]address, fleeting map[*reg]bool) {
	old := m.insts
	m.insts = nil
	for _, in := range old {
		m.depth = in.depth
		if in.isMove && m.spillMove(in.operands[0].reg, in.operands[1].reg, homes) {
			continue
		}
		if in.commutes {
			in.preferFolding(homes)
		}
		for i, o := range in.operands {
			if home, ok := homes[o.reg]; ok && o.foldable && !in.isMove {
				in.operands[i] = at(home)
			}
		}
		var stores []func()
		in.visit(func(r **reg, o operand) {
			home, ok := homes[*r]
			if !ok {
				return
			}
			carrier := &reg{class: (*r).class}
			*r, fleeting[carrier] = carrier, true
			if o.read {
				m.transfer(m, carrier.class, at(home), def(carrier))
			}
			if o.write {
				stores = append(stores, func() { m.transfer(m, carrier.class, use(carrier), at(home)) })
			}
		})
		m.insts = append(m.insts, in)
		for _, store := range stores {
			store()
		}
	}
}

// preferFolding puts a spilled register where it can be read from the frame.
func (in *machineInst) preferFolding(homes map[*reg]address) {
	first, second := &in.operands[0], &in.operands[1]
	if _, spilled := homes[second.reg]; spilled && first.reg != nil {
		first.reg, second.reg = second.reg, first.reg
	}
}

// spillMove turns a move with one spilled end into a load or a store.
func (m *machine) spillMove(from, to *reg, homes map[*reg]address) bool {
	source, fromSpilled := homes[from]
	destination, toSpilled := homes[to]
	switch {
	case fromSpilled == toSpilled:
		return false
	case fromSpilled:
		m.transfer(m, to.class, at(source), def(to))
	default:
		m.transfer(m, to.class, use(from), at(destination))
	}
	return true
}

// lifetimes lists the registers in order of first appearance.
func (m *machine) lifetimes() []*lifetime {
	var all []*lifetime
	number := map[*reg]int{}
	reads, writes := make([]big.Int, len(m.insts)), make([]big.Int, len(m.insts))
	for i := range m.insts {
		m.insts[i].visit(func(r **reg, o operand) {
			if _, seen := number[*r]; !seen {
				number[*r] = len(all)
				all = append(all, &lifetime{reg: *r})
			}
			all[number[*r]].weight += float64(int(1) << (3 * m.insts[i].depth))
			if o.read {
				reads[i].SetBit(&reads[i], number[*r], 1)
			}
			if o.write {
				all[number[*r]].written = max(all[number[*r]].written, m.insts[i].depth)
				writes[i].SetBit(&writes[i], number[*r], 1)
			}
		})
	}
	before, after := m.liveness(reads, writes)
	for i := range m.insts {
		for half, live := range []*big.Int{&before[i], after[i].Or(&after[i], &writes[i])} {
			for n, l := range all {
				if live.Bit(n) != 0 {
					l.points.SetBit(&l.points, 2*i+half, 1)
				}
			}
		}
	}
	return all
}

// liveness finds the registers whose values are still needed before and after each instruction.
func (m *machine) liveness(reads, writes []big.Int) (before, after []big.Int) {
	before, after = make([]big.Int, len(m.insts)+1), make([]big.Int, len(m.insts))
	labels := map[any]int{}
	for i, in := range m.insts {
		if in.name == "" {
			labels[in.operands[0].literal] = i
		}
	}
	for changed := true; changed; {
		changed = false
		for i, in := range slices.Backward(m.insts) {
			if !in.noReturn {
				after[i].Set(&before[i+1])
			}
			if destination, jumps := labels[in.operands[len(in.operands)-1].literal]; jumps && in.name != "" {
				after[i].Or(&after[i], &before[destination])
			}
			live := new(big.Int).AndNot(&after[i], &writes[i])
			live.Or(live, &reads[i])
			changed = changed || live.Cmp(&before[i]) != 0
			before[i].Set(live)
		}
	}
	return before, after
}
