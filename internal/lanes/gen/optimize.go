package main

import "slices"

// removeDead drops instructions whose results reach no store and no branch.
func removeDead(code []*inst) []*inst {
	needed := map[*reg]bool{}
	wanted := func(in *inst) bool { return in.dst == nil || needed[in.dst] }
	for known := -1; known != len(needed); {
		known = len(needed)
		for _, in := range slices.Backward(code) {
			if wanted(in) {
				for _, r := range in.inputs() {
					needed[r] = true
				}
			}
		}
	}
	return slices.DeleteFunc(code, func(in *inst) bool { return !wanted(in) })
}

// fuseNegations turns a & ^b into one instruction.
func fuseNegations(code []*inst) {
	for _, in := range code {
		if in.op != opAnd || in.dst.class == scalar {
			continue
		}
		for side, negated := range in.args {
			if negated.madeBy(opNot) {
				in.op, in.args = opClear, []*reg{in.args[1-side], negated.def.args[0]}
				break
			}
		}
	}
}

// fuseGuards folds a select, or the & of a comparison, into the instruction that feeds it,
// as AVX-512 can make any instruction conditional. It also has one instruction for a & b | c.
func fuseGuards(code []*inst) {
	uses := map[*reg]int{}
	for _, in := range code {
		for _, r := range in.inputs() {
			uses[r]++
		}
	}
	arithmetic := []op{opFAdd, opFSub, opFMul, opFMin, opFMax, opAdd, opSub, opMin, opMax, opOr, opXor}
	comparisons := []op{opFLess, opFLessEq, opFEq, opLess, opEq}
	inBlock := map[*inst]bool{}
	fusable := func(r *reg, ops []op) bool {
		return uses[r] == 1 && inBlock[r.def] && r.def.guard == nil && slices.Contains(ops, r.def.op)
	}
	for _, in := range code {
		switch {
		case in.op == opLabel || in.op == opMove:
			clear(inBlock)
		case in.op == opSelect && fusable(in.args[1], arithmetic):
			source := in.args[1].def
			in.guard, in.rest = in.args[0], in.args[2]
			in.op, in.args = source.op, source.args
		case in.op == opOr && in.dst.class == vector && fusable(in.args[0], []op{opAnd}):
			in.op, in.args = opAndOr, append(slices.Clone(in.args[0].def.args), in.args[1])
		case in.op == opAnd && in.dst.class == mask && fusable(in.args[1], comparisons):
			source := in.args[1].def
			in.guard = in.args[0]
			in.op, in.args = source.op, source.args
		}
		inBlock[in] = true
	}
}
