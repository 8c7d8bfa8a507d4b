package main

import (
	"bytes"
	"fmt"
	"math/bits"
	"strings"
)

const neonFrame = "R26"

// neonEncodings has each vector instruction with its registers zero: Rd goes at bit 0, Rn at
// bit 5 and Rm at bit 16. Go's assembler lacks most of them, so all are written as words.
var neonEncodings = map[string]uint32{
	"fadd": 0x4e20d400, "fsub": 0x4ea0d400, "fmul": 0x6e20dc00, "fdiv": 0x6e20fc00, "fsqrt": 0x6ea1f800,
	"fcmeq": 0x4e20e400, "fcmge": 0x6e20e400, "fcmgt": 0x6ea0e400, "scvtf": 0x4e21d800, "fcvtzs": 0x4ea1b800,
	"add": 0x4ea08400, "sub": 0x6ea08400, "mul": 0x4ea09c00, "smin": 0x4ea06c00, "smax": 0x4ea06400,
	"cmeq": 0x6ea08c00, "cmgt": 0x4ea03400, "shl": 0x4f205400, "sshr": 0x4f200400,
	"and": 0x4e201c00, "orr": 0x4ea01c00, "mov": 0x4ea01c00, "eor": 0x6e201c00, "bic": 0x4e601c00, "not": 0x6e205800,
	"bsl": 0x6e601c00, "bit": 0x6ea01c00, "tbl": 0x4e000000, "rev64": 0x4ea00800, "ext": 0x6e004000,
	"zip1": 0x4e803800, "zip2": 0x4e807800, "zip1.2d": 0x4ec03800, "zip2.2d": 0x4ec07800,
	"dup": 0x4e040c00, "dup.lane": 0x4e040400, "smov": 0x4e042c00, "ld1": 0x0d408000,
	"addv": 0x4eb1b800, "umaxv": 0x6eb0a800,
}

func printNEON(kernels []*machine) ([]byte, error) {
	var out bytes.Buffer
	out.WriteString(generatedHeader)
	for _, m := range kernels {
		fmt.Fprintf(&out, "\nTEXT ·%s(SB), $%d-8\n", m.name, m.frameBytes()+16)
		// The link register is saved at the bottom of the frame.
		fmt.Fprintf(&out, "\tADD $16, RSP, %s\n", neonFrame)
		for _, in := range m.insts {
			out.WriteString(m.neonLine(in) + "\n")
		}
		out.WriteString("\tRET\n")
	}
	return out.Bytes(), nil
}

func (m *machine) neonLine(in machineInst) string {
	switch {
	case in.name == "":
		return fmt.Sprintf("%v:", in.operands[0].literal)
	case in.name == "index":
		a := in.operands[0].mem
		return fmt.Sprintf("\tADD R%d<<%d, %s, R%d",
			m.assigned[a.index], bits.TrailingZeros64(uint64(a.scale)), m.neonBase(a), m.assigned[in.operands[1].reg])
	case neonEncodings[in.name] != 0:
		return m.neonWord(in)
	}
	var operands []string
	for _, o := range in.operands {
		operands = append(operands, m.neonOperand(o))
	}
	return fmt.Sprintf("\t%s %s", in.name, strings.Join(operands, ", "))
}

// neonWord encodes an instruction whose operands are Rn, then perhaps Rm or a number, then Rd.
func (m *machine) neonWord(in machineInst) string {
	first, last := in.operands[0], in.operands[len(in.operands)-1]
	word := neonEncodings[in.name] | uint32(m.assigned[first.reg])<<5 | uint32(m.assigned[last.reg])
	text := m.neonOperand(last) + ", " + m.neonOperand(first)
	if second := in.operands[1]; len(in.operands) == 3 {
		text += ", " + m.neonOperand(second)
		number, _ := second.literal.(int64)
		switch n := uint32(number); in.name {
		case "shl":
			word |= n << 16
		case "sshr":
			word |= (32 - n) << 16
		case "smov":
			word |= n << 19
		case "ld1":
			word |= n>>1<<30 | n&1<<12
		default:
			word |= uint32(m.assigned[second.reg]) << 16
		}
	} else if in.name == "mov" { // an orr of a register with itself
		word |= uint32(m.assigned[first.reg]) << 16
	}
	return fmt.Sprintf("\tWORD $0x%08x // %s %s", word, in.name, strings.ReplaceAll(text, "F", "V"))
}

func (m *machine) neonBase(a *address) string {
	if a.base == nil {
		return neonFrame
	}
	return fmt.Sprintf("R%d", m.assigned[a.base])
}

func (m *machine) neonOperand(o operand) string {
	switch v := o.literal.(type) {
	case label:
		return v.String()
	case symbol:
		if op(v) == opTables {
			return "·" + tablesName + "(SB)"
		}
		return "args+0(FP)"
	case int64:
		return fmt.Sprintf("$%d", v)
	}
	switch {
	case o.mem != nil:
		return fmt.Sprintf("%d(%s)", o.mem.offset, m.neonBase(o.mem))
	case o.reg.class == scalar:
		return fmt.Sprintf("R%d", m.assigned[o.reg])
	}
	return fmt.Sprintf("F%d", m.assigned[o.reg])
}
