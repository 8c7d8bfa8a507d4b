package main

import "fmt"

// x86 lowers to AVX2, or to AVX-512 if wide.
type x86 struct{ wide bool }

func (t x86) bank(c class) class {
	if c == mask && !t.wide {
		return vector
	}
	return c
}

func (t x86) registers(c class) []int {
	switch {
	case c == scalar:
		return upTo(len(x86Scalars))
	case c == mask:
		return upTo(8)[1:] // K0 cannot guard an instruction
	case t.wide:
		return upTo(32)
	}
	return upTo(16)
}

// pick returns the mnemonic for this back end.
func (t x86) pick(avx2, avx512 string) string {
	if t.wide {
		return avx512
	}
	return avx2
}

func (t x86) transfer(m *machine, c class, from, to operand) {
	m.add(map[class]string{scalar: "MOVQ", vector: "VMOVUPS", mask: "KMOVW"}[t.bank(c)], from, to)
}

func (t x86) materialize(m *machine, dst *reg, bits int64) {
	if dst.class == scalar {
		m.add("MOVQ", literal(bits), def(dst))
		return
	}
	source := m.inRegister(m.constant(scalar, bits))
	if t.bank(dst.class) == mask {
		m.add("KMOVW", use(source).low(4), def(dst))
		return
	}
	t.broadcast(m, source, dst)
}

func (t x86) broadcast(m *machine, source, dst *reg) {
	if t.wide {
		m.add("VPBROADCASTD", use(source).low(4), def(dst))
		return
	}
	first := &reg{class: vector}
	m.add("VMOVD", use(source).low(4), def(first).low(16))
	m.add("VPBROADCASTD", use(first).low(16), def(dst))
}

var (
	x86Jumps = map[op]string{
		opJumpLess: "JLT", opJumpNotLess: "JGE", opJumpEq: "JEQ", opJumpNotEq: "JNE", opJumpAny: "JNE", opJumpNone: "JEQ",
	}
	x86Scalar = map[op]string{
		opAdd: "ADDQ", opSub: "SUBQ", opMul: "IMULQ", opAnd: "ANDQ", opOr: "ORQ", opXor: "XORQ",
		opShiftLeft: "SHLQ", opShiftRight: "SARQ", opNot: "NOTQ",
	}
	x86Mask   = map[op]string{opAnd: "KANDW", opOr: "KORW", opXor: "KXORW", opClear: "KANDNW"}
	x86Unary  = map[op]string{opFSqrt: "VSQRTPS", opToFloat: "VCVTDQ2PS", opToInt: "VCVTTPS2DQ"}
	x86Shifts = map[op]string{opShiftLeft: "VPSLLD", opShiftRight: "VPSRAD"}
	x86Binary = map[op]string{
		opFAdd: "VADDPS", opFSub: "VSUBPS", opFMul: "VMULPS", opFDiv: "VDIVPS", opFMin: "VMINPS", opFMax: "VMAXPS",
		opAdd: "VPADDD", opSub: "VPSUBD", opMul: "VPMULLD", opMin: "VPMINSD", opMax: "VPMAXSD",
		opAnd: "VANDPS", opOr: "VORPS", opXor: "VXORPS", opClear: "VANDNPS", opEq: "VPCMPEQD", opLess: "VPCMPGTD",
		opFEq: "VCMPPS", opFLess: "VCMPPS", opFLessEq: "VCMPPS",
		opZipLow: "VUNPCKLPS", opZipHigh: "VUNPCKHPS", opPairLow: "VUNPCKLPD", opPairHigh: "VUNPCKHPD",
	}
	x86Predicates = map[op]int64{opFEq: 0x00, opFLess: 0x11, opFLessEq: 0x12} // ordered and quiet
	x86Loads      = map[op]string{opLoadInt: "MOVQ", opLoadInt32: "MOVLQSX", opLoad: "VMOVUPS", opLoadBroadcast: "VBROADCASTSS"}
)

func (t x86) lower(m *machine, in *inst) {
	switch {
	case in.op == opJump:
		m.jump("JMP", in.imm)
	case x86Jumps[in.op] != "":
		t.test(m, in)
		m.add(x86Jumps[in.op], literal(label(in.imm)))
	case x86Loads[in.op] != "":
		m.add(x86Loads[in.op], at(in.mem), def(in.dst))
	case in.op == opPrefetch:
		m.add("PREFETCHT0", at(in.mem))
	case in.op == opStoreBlock && in.imm == 0:
		m.add("VMOVUPS", use(in.args[0]).low(16), at(in.mem))
	case in.op == opStoreBlock:
		m.add(t.pick("VEXTRACTF128", "VEXTRACTF32X4"), literal(in.imm), use(in.args[0]), at(in.mem))
	case in.dst == nil:
		t.transfer(m, in.args[0].class, use(m.inRegister(in.args[0])), at(in.mem))
	case in.dst.class == scalar:
		t.lowerScalar(m, in)
	case x86Binary[in.op] != "":
		t.lowerBinary(m, in)
	case x86Unary[in.op] != "":
		m.add(x86Unary[in.op], useOrLoad(in.args[0]), def(in.dst))
	case x86Shifts[in.op] != "":
		m.add(x86Shifts[in.op], literal(in.imm), use(in.args[0]), def(in.dst))
	default:
		t.lowerSpecial(m, in)
	}
}

func immediateOr(r *reg) operand {
	if r.constant {
		return literal(r.bits)
	}
	return useOrLoad(r)
}

func (t x86) test(m *machine, in *inst) {
	first := use(m.inRegister(in.args[0]))
	if len(in.args) == 2 {
		m.add("CMPQ", first, immediateOr(in.args[1]))
	} else {
		m.add(t.pick("VTESTPS", "KORTESTW"), first, first)
	}
}

func (t x86) maskBits(m *machine, of *reg) *reg {
	bits := &reg{class: scalar}
	m.add(t.pick("VMOVMSKPS", "KMOVW"), use(m.inRegister(of)), def(bits).low(4))
	return bits
}

func (t x86) lowerScalar(m *machine, in *inst) {
	switch in.op {
	case opArgument, opTables:
		m.add("MOVQ", literal(symbol(in.op)), def(in.dst))
	case opCount:
		m.add("POPCNTL", use(t.maskBits(m, in.args[0])).low(4), def(in.dst).low(4))
	case opFirstLane:
		word := &reg{class: scalar}
		m.add("VMOVD", use(in.args[0]).low(16), def(word).low(4))
		m.add("MOVLQSX", use(word).low(4), def(in.dst))
	case opShiftLeft, opShiftRight:
		m.move(in.args[0], in.dst)
		m.add(x86Scalar[in.op], literal(in.imm), modify(in.dst))
	case opNot:
		m.move(in.args[0], in.dst)
		m.add(x86Scalar[in.op], modify(in.dst))
	case opMul:
		if in.args[1].constant {
			m.add("IMUL3Q", literal(in.args[1].bits), useOrLoad(in.args[0]), def(in.dst))
			return
		}
		m.move(in.args[1], in.dst)
		m.add(x86Scalar[in.op], useOrLoad(in.args[0]), modify(in.dst))
	default:
		m.move(in.args[0], in.dst)
		m.add(x86Scalar[in.op], immediateOr(in.args[1]), modify(in.dst))
	}
}

func (t x86) lowerBinary(m *machine, in *inst) {
	x, y := m.inRegister(in.args[0]), m.inRegister(in.args[1])
	if in.op == opClear || in.op == opLess {
		x, y = y, x // the instructions are ^x & y, and x > y
	}
	if t.bank(x.class) == mask {
		m.add(x86Mask[in.op], use(y), use(x), def(in.dst))
		return
	}
	operands, result := []operand{useOrLoad(y), use(x)}, def(in.dst)
	if predicate, compares := x86Predicates[in.op]; compares {
		operands = append([]operand{literal(predicate)}, operands...)
	}
	if in.guard != nil {
		operands = append(operands, use(m.inRegister(in.guard)))
	}
	if in.rest != nil {
		m.move(in.rest, in.dst)
		result = modify(in.dst)
		for i, o := range operands {
			if o.reg == in.rest { // so that it can share the result's register
				operands[i] = use(in.dst)
			}
		}
	}
	m.add(x86Binary[in.op], append(operands, result)...)
	// The order of a float sum's operands only picks between two NaNs, and none is stored.
	m.insts[len(m.insts)-1].commutes = commutes(in.op) || in.op == opFAdd || in.op == opFMul || in.op == opEq
}

func (t x86) lowerSpecial(m *machine, in *inst) {
	dst, args := def(in.dst), in.args
	switch in.op {
	case opNot:
		if t.bank(in.dst.class) == mask {
			m.add("KNOTW", use(args[0]), dst)
		} else {
			m.add("VXORPS", useOrLoad(m.constant(vector, -1)), use(args[0]), dst)
		}
	case opSelect:
		switch {
		case t.wide:
			m.add("VBLENDMPS", useOrLoad(args[1]), use(args[2]), use(args[0]), dst)
		case args[2].is(0):
			m.add("VANDPS", useOrLoad(args[1]), use(args[0]), dst)
		case args[1].is(0):
			m.add("VANDNPS", useOrLoad(args[2]), use(args[0]), dst)
		default:
			m.add("VBLENDVPS", use(args[0]), useOrLoad(args[1]), use(args[2]), dst)
		}
	case opBroadcast:
		t.broadcast(m, args[0], in.dst)
	case opSwapLanes:
		t.swapLanes(m, in)
	case opPackOrder:
		row := address{base: args[1], index: t.maskBits(m, args[0]), scale: 8, offset: tablePack8}
		m.add("VPMOVZXBD", at(row), dst)
	case opPack:
		if t.wide {
			m.add("VCOMPRESSPS_Z", use(args[1]), use(m.inRegister(args[0])), dst)
		} else {
			m.add("VPERMPS", useOrLoad(args[1]), use(args[0]), dst)
		}
	case opPermute:
		m.move(args[1], in.dst)
		m.add("VPERMT2PS", useOrLoad(args[2]), use(args[0]), modify(in.dst))
	case opLoadBlock:
		if in.imm == 0 {
			m.add("VMOVUPS", at(in.mem), dst.low(16))
		} else {
			m.add(t.pick("VINSERTF128", "VINSERTF32X4"), literal(in.imm), at(in.mem), use(args[0]), dst)
		}
	case opLoadHalf:
		if in.imm == 0 {
			m.add("VMOVUPS", at(in.mem), dst.low(32))
		} else {
			m.add("VINSERTF64X4", literal(in.imm), at(in.mem), use(args[0]), dst)
		}
	case opAlternate:
		m.add("VSHUFF32X4", literal(0b10_00_10_00+0b01_01_01_01*in.imm), useOrLoad(args[1]), use(args[0]), dst)
	case opAndOr:
		const truthTable = int64(0xf0&0xcc | 0xaa)
		m.move(args[0], in.dst)
		m.add("VPTERNLOGD", literal(truthTable), useOrLoad(args[2]), use(args[1]), modify(in.dst))
	case opGather:
		t.gather(m, in)
	default:
		panic(fmt.Errorf("no x86 form of %s", in.op))
	}
}

func (t x86) swapLanes(m *machine, in *inst) {
	const swapNeighbors, swapPairs = int64(0b10_11_00_01), int64(0b01_00_11_10)
	x, dst := use(in.args[0]), def(in.dst)
	switch {
	case in.imm == 1:
		m.add("VPERMILPS", literal(swapNeighbors), x, dst)
	case in.imm == 2:
		m.add("VPERMILPS", literal(swapPairs), x, dst)
	case !t.wide:
		m.add("VPERM2F128", literal(int64(1)), x, x, dst)
	case in.imm == 4:
		m.add("VSHUFF32X4", literal(swapNeighbors), x, x, dst)
	default:
		m.add("VSHUFF32X4", literal(swapPairs), x, x, dst)
	}
}

// gather marks the result and the mask as read too, which keeps them apart from the
// indexes' register, as the instruction demands.
func (t x86) gather(m *machine, in *inst) {
	pending, words := m.inRegister(m.boolean(true)), in.mem
	words.index, words.scale = in.args[0], 4
	m.materialize(m, in.dst, 0)
	if t.wide {
		m.add("VGATHERDPS", at(words), modify(pending), modify(in.dst))
	} else {
		m.add("VGATHERDPS", modify(pending), at(words), modify(in.dst))
	}
}
