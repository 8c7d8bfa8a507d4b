package main

import (
	"fmt"
	"slices"
)

// operand is an argument of a machine instruction: a register, an address, or a literal.
type operand struct {
	reg         *reg
	read, write bool
	foldable    bool // a spilled register may be replaced by its address
	bytes       int  // the part of the register that is meant; 0 is all
	mem         *address
	literal     any // an int64, a label, or a symbol
}

type (
	label  int64
	symbol op // opArgument or opTables
)

// machineInst is an instruction of one architecture, with operands in Go's order.
type machineInst struct {
	name     string
	operands []operand
	depth    int
	isMove   bool // a plain copy from the first operand to the last
	commutes bool // the foldable operand may change places with the next
	noReturn bool // an unconditional jump
}

func use(r *reg) operand       { return operand{reg: r, read: true} }
func useOrLoad(r *reg) operand { return operand{reg: r, read: true, foldable: true} }
func def(r *reg) operand       { return operand{reg: r, write: true} }
func modify(r *reg) operand    { return operand{reg: r, read: true, write: true} }
func at(a address) operand     { return operand{mem: &a} }
func literal(v any) operand    { return operand{literal: v} }

func (o operand) low(bytes int) operand {
	o.bytes = bytes
	return o
}

// target is a back end.
type target interface {
	// lower appends the machine instructions for one intermediate instruction.
	lower(m *machine, in *inst)
	// materialize sets dst to a constant.
	materialize(m *machine, dst *reg, bits int64)
	// transfer copies between two registers, or between a register and the frame.
	transfer(m *machine, c class, from, to operand)
	// registers lists the numbers that the allocator may hand out.
	registers(c class) []int
	// bank returns the class whose registers hold values of class c.
	bank(c class) class
}

// machine is one kernel in machine instructions.
type machine struct {
	target
	*builder
	name     string
	insts    []machineInst
	assigned map[*reg]int
}

func (m *machine) add(name string, operands ...operand) {
	m.insts = append(m.insts, machineInst{name: name, operands: operands, depth: m.depth})
}

func (m *machine) jump(name string, to int64) {
	m.add(name, literal(label(to)))
	m.insts[len(m.insts)-1].noReturn = true
}

func (m *machine) move(from, to *reg) {
	if from.constant && from.class != vector {
		m.materialize(m, to, from.bits)
		return
	}
	m.transfer(m, to.class, useOrLoad(from), def(to))
	m.insts[len(m.insts)-1].isMove = true
}

// inRegister returns r, or a fresh register that holds it if it is a scalar or mask constant.
func (m *machine) inRegister(r *reg) *reg {
	if !r.constant || r.class == vector {
		return r
	}
	loaded := &reg{class: r.class}
	m.materialize(m, loaded, r.bits)
	return loaded
}

// assemble lowers a kernel and allocates its registers.
func assemble(name string, b *builder, t target) *machine {
	m := &machine{target: t, builder: b, name: name}
	fuseNegations(b.code)
	b.code = removeDead(b.code)
	if t.bank(mask) == mask {
		fuseGuards(b.code)
		b.code = removeDead(b.code)
	}
	for _, in := range b.code {
		m.depth = in.depth
		switch in.op {
		case opMove:
			m.move(in.args[0], in.dst)
		case opLabel:
			m.add("", literal(label(in.imm)))
		default:
			t.lower(m, in)
		}
	}
	m.materializeVectors()
	m.allocate()
	return m
}

// materializeVectors builds the vector constants once, on entry. The allocator then keeps
// the busy ones in registers and the others in the frame.
func (m *machine) materializeVectors() {
	var built []*reg
	body := m.insts
	m.insts, m.depth = nil, 0
	for i := range body {
		body[i].visit(func(r **reg, _ operand) {
			if (*r).constant && !slices.Contains(built, *r) {
				built = append(built, *r)
				m.materialize(m, *r, (*r).bits)
			}
		})
	}
	m.insts = append(m.insts, body...)
}

func (l label) String() string { return fmt.Sprintf("l%d", int64(l)) }

// frameBytes leaves room to align the frame, as Go aligns its stacks to 8 or 16 bytes only.
func (m *machine) frameBytes() int64 { return m.frame + m.vectorBytes() }

func upTo(n int) []int {
	numbers := make([]int, n)
	for i := range numbers {
		numbers[i] = i
	}
	return numbers
}
