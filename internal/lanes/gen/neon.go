package main

import "fmt"

// neon lowers to arm64. Lower-case names are in neonEncodings; the others are Go's.
type neon struct{}

func (neon) bank(c class) class { return min(c, vector) }

func (neon) registers(c class) []int {
	if c == scalar { // R16 to R18 and R27 up belong to the linker, the platform and Go
		return append(upTo(16), 19, 20, 21, 22, 23, 24, 25)
	}
	return upTo(32)
}

func (neon) transfer(m *machine, c class, from, to operand) {
	switch {
	case c == scalar:
		m.add("MOVD", from, to)
	case from.reg != nil && to.reg != nil:
		m.add("mov", use(from.reg), to)
	default:
		m.add("FMOVQ", from, to)
	}
}

func (neon) materialize(m *machine, dst *reg, bits int64) {
	if dst.class == scalar {
		m.add("MOVD", literal(bits), def(dst))
	} else {
		m.add("dup", use(m.inRegister(m.constant(scalar, bits))), def(dst))
	}
}

var (
	neonJumps = map[op]string{
		opJumpLess: "BLT", opJumpNotLess: "BGE", opJumpEq: "BEQ", opJumpNotEq: "BNE", opJumpAny: "CBNZ", opJumpNone: "CBZ",
	}
	neonScalar = map[op]string{
		opAdd: "ADD", opSub: "SUB", opMul: "MUL", opAnd: "AND", opOr: "ORR", opXor: "EOR",
		opShiftLeft: "LSL", opShiftRight: "ASR",
	}
	neonLoads = map[op]string{opLoadInt: "MOVD", opLoadInt32: "MOVW", opLoad: "FMOVQ", opLoadBlock: "FMOVQ"}
	neonPlain = map[op]string{
		opFAdd: "fadd", opFSub: "fsub", opFMul: "fmul", opFDiv: "fdiv", opFSqrt: "fsqrt", opFEq: "fcmeq",
		opToFloat: "scvtf", opToInt: "fcvtzs", opAdd: "add", opSub: "sub", opMul: "mul", opMin: "smin", opMax: "smax",
		opAnd: "and", opOr: "orr", opXor: "eor", opClear: "bic", opNot: "not", opEq: "cmeq", opBroadcast: "dup",
		opZipLow: "zip1", opZipHigh: "zip2", opPairLow: "zip1.2d", opPairHigh: "zip2.2d",
	}
	neonSwapped = map[op]string{opFLess: "fcmgt", opFLessEq: "fcmge", opLess: "cmgt", opPack: "tbl"}
)

func (t neon) lower(m *machine, in *inst) {
	var args []operand
	for _, r := range in.args {
		args = append(args, use(m.inRegister(r)))
	}
	switch {
	case in.op == opJump:
		m.jump("B", in.imm)
	case neonJumps[in.op] != "" && len(args) == 2:
		m.add("CMP", args[1], args[0])
		m.add(neonJumps[in.op], literal(label(in.imm)))
	case neonJumps[in.op] != "":
		m.add(neonJumps[in.op], use(t.across(m, "umaxv", args[0])), literal(label(in.imm)))
	case neonLoads[in.op] != "":
		m.add(neonLoads[in.op], at(t.based(m, in.mem)), def(in.dst))
	case in.op == opPrefetch: // its offset would have to be small and aligned
		from, sum := t.based(m, in.mem), &reg{class: scalar}
		m.add("ADD", literal(from.offset), use(from.base), def(sum))
		m.add("PRFM", at(address{base: sum}), literal(int64(0)))
	case in.dst == nil:
		t.transfer(m, in.args[0].class, args[0], at(t.based(m, in.mem)))
	case in.dst.class == scalar:
		t.lowerScalar(m, in, args)
	case neonPlain[in.op] != "":
		m.add(neonPlain[in.op], append(args, def(in.dst))...)
	case neonSwapped[in.op] != "":
		m.add(neonSwapped[in.op], args[1], args[0], def(in.dst))
	default:
		t.lowerSpecial(m, in, args)
	}
}

// based adds the index to the base, since arm64 has no address with an index and an offset.
func (neon) based(m *machine, a address) address {
	if a.index == nil {
		return a
	}
	sum := &reg{class: scalar}
	m.add("index", at(a), def(sum))
	return address{base: sum, offset: a.offset}
}

// across combines the lanes of a vector into a scalar.
func (neon) across(m *machine, name string, x operand) *reg {
	combined, result := &reg{class: vector}, &reg{class: scalar}
	m.add(name, x, def(combined))
	m.add("smov", use(combined), literal(int64(0)), def(result))
	return result
}

func (t neon) lowerScalar(m *machine, in *inst, args []operand) {
	dst := def(in.dst)
	switch in.op {
	case opArgument, opTables:
		m.add("MOVD", literal(symbol(in.op)), dst)
	case opCount:
		m.add("NEG", use(t.across(m, "addv", args[0])), dst)
	case opFirstLane:
		m.add("smov", args[0], literal(int64(0)), dst)
	case opNot:
		m.add("MVN", args[0], dst)
	case opShiftLeft, opShiftRight:
		m.add(neonScalar[in.op], literal(in.imm), args[0], dst)
	default:
		m.add(neonScalar[in.op], args[1], args[0], dst)
	}
}

func (t neon) lowerSpecial(m *machine, in *inst, args []operand) {
	dst := def(in.dst)
	switch in.op {
	case opFMin, opFMax: // fmin and fmax differ from x86 on NaN and signed zeros
		greater, less := args[0], args[1]
		if in.op == opFMin {
			greater, less = less, greater
		}
		m.add("fcmgt", greater, less, dst)
		m.add("bsl", args[0], args[1], modify(in.dst))
	case opSelect:
		m.move(in.args[2], in.dst)
		m.add("bit", args[1], args[0], modify(in.dst))
	case opShiftLeft:
		m.add("shl", args[0], literal(in.imm), dst)
	case opShiftRight:
		m.add("sshr", args[0], literal(in.imm), dst)
	case opSwapLanes:
		if in.imm == 1 {
			m.add("rev64", args[0], dst)
		} else {
			m.add("ext", args[0], args[0], dst)
		}
	case opLoadBroadcast:
		word := &reg{class: vector}
		m.add("FMOVS", at(t.based(m, in.mem)), def(word))
		m.add("dup.lane", use(word), dst)
	case opPackOrder:
		weights, bits := &reg{class: vector}, &reg{class: vector}
		m.add("FMOVQ", at(address{base: in.args[1], offset: tableBit}), def(weights))
		m.add("and", args[0], use(weights), def(bits))
		row := address{base: in.args[1], index: t.across(m, "addv", use(bits)), scale: 16, offset: tablePack4}
		m.add("FMOVQ", at(t.based(m, row)), dst)
	case opGather:
		t.gather(m, in)
	default:
		panic(fmt.Errorf("no NEON form of %s", in.op))
	}
}

func (t neon) gather(m *machine, in *inst) {
	for lane := range int64(m.width) {
		index := &reg{class: scalar}
		m.add("smov", use(in.args[0]), literal(lane), def(index))
		word := t.based(m, address{base: in.mem.base, index: index, scale: 4})
		if lane == 0 {
			m.add("FMOVS", at(word), def(in.dst))
		} else {
			m.add("ld1", use(word.base), literal(lane), modify(in.dst))
		}
	}
}
